"""A table in a terminal that is too narrow for it. Nothing is cut."""

import textwrap

from rich.cells import cell_len

from leaml_cli.reporting.tables.table import Table, starred

_GAP, _INDENT = "  ", "    "
_SHORTEST_REMARK = 20


def wrapped(text: str, width: int, indent: str = "") -> str:
    width = max(width, 10)
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def narrow_grid(table: Table, width: int) -> str:
    """Long remarks go beneath their rows. The other columns go in blocks, each with the first."""
    rows = [list(map(starred, row)) for row in (table.header, *table.rows, *table.footer)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    remarks: list[int] = []
    while (last := len(widths) - 1) in table.words - {0} and widths[last] > _SHORTEST_REMARK:
        remarks.insert(0, last)
        widths.pop()
    blocks = [[0]]
    for j in range(1, len(widths)):
        if (
            len(blocks[-1]) > 1
            and sum(widths[k] + len(_GAP) for k in blocks[-1]) + widths[j] > width
        ):
            blocks.append([0])
        blocks[-1].append(j)

    def padded(cell: str, j: int) -> str:
        space = " " * (widths[j] - cell_len(cell))
        return cell + space if j in table.words else space + cell

    lines = []
    for block in blocks:
        rule = _GAP.join("-" * widths[j] for j in block)[:width]
        for i, row in enumerate(rows):
            lines += [rule] * (i in (1, 1 + len(table.rows)))
            line = _GAP.join(padded(row[j], j) for j in block).rstrip()
            lines.append(line if len(line) <= width else wrapped(line, width))
            if block is blocks[-1]:
                lines += [wrapped(row[j], width, _INDENT) for j in remarks if row[j]]
        lines.append("")
    return "\n".join(lines[:-1])
