"""Writing tables as text, Markdown, LaTeX or CSV. Whatever a name holds stays text."""

import csv
import io
import math
import re
from collections.abc import Callable, Sequence

from tabulate import SEPARATING_LINE, tabulate

from leaml_cli.names import resolve
from leaml_cli.output import guard_formula
from leaml_cli.reporting.tables.latex import latex
from leaml_cli.reporting.tables.narrow import narrow_grid, wrapped
from leaml_cli.reporting.tables.table import Strong, Table, starred

# An underscore inside a word means nothing to Markdown.
_MARKDOWN = re.compile(r"[\\`*|<>\[\]&$~]|(?<![^\W_])_|_(?![^\W_])")


def render(tables: Table | Sequence[Table], form: str = "text", width: int | None = None) -> str:
    """One table or several, as "text" that fits `width`, "markdown", "latex" or "csv"."""
    tables = [tables] if isinstance(tables, Table) else tables
    writers: dict[str, Callable[[Table], str]] = {
        "text": lambda table: _text(table, width),
        "markdown": _markdown,
        "latex": latex,
    }
    if (form := resolve(form, [*writers, "csv"], "format")) == "csv":
        return _csv(tables)
    return "\n\n".join(map(writers[form], tables)) + "\n"


def _text(table: Table, width: int | None) -> str:
    grid, caption, notes = _grid(table, "simple", starred), table.caption, table.notes
    if width:
        caption, notes = wrapped(caption, width), [wrapped(note, width) for note in notes]
        if max(map(len, grid.split("\n"))) > width:
            grid = narrow_grid(table, width)
    return "\n\n".join(filter(None, (caption, grid, "\n".join(notes))))


def _markdown(table: Table) -> str:
    def escape(text: str) -> str:
        escaped = _MARKDOWN.sub(r"\\\g<0>", text)
        return f"**{escaped}**" if isinstance(text, Strong) else escaped

    parts = (escape(table.caption), _grid(table, "pipe", escape), *map(escape, table.notes))
    return "\n\n".join(filter(None, parts))


def _grid(table: Table, style: str, spell: Callable[[str], str]) -> str:
    if not table.rows:
        return ""
    body, footer = ([list(map(spell, row)) for row in rows] for rows in (table.rows, table.footer))
    rule = [[SEPARATING_LINE]] if footer and style == "simple" else []
    return tabulate(
        [*body, *rule, *footer],
        list(map(spell, table.header)),
        tablefmt=style,
        colalign=["left" if j in table.words else "right" for j in range(len(table.header))],
        disable_numparse=True,
    )


def _csv(tables: Sequence[Table]) -> str:
    """One header for all the tables. Where there are several, a first column tells them apart."""
    records = [
        ({"table": table.name} if len(tables) > 1 else {}) | record
        for table in tables
        for record in table.records
    ]
    columns = list(dict.fromkeys(column for record in records for column in record))
    rows: list[Sequence[object]] = [
        columns,
        *([record.get(column) for column in columns] for record in records),
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_field, row) for row in rows if row)
    return text.getvalue()


def _field(value: object) -> object:
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    return guard_formula(value) if isinstance(value, str) else value
