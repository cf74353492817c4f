"""Tables for LaTeX. They need the packages booktabs and graphicx, and a long one longtable."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from leaml_cli.reporting.tables.table import Strong, Table

_MOST_ROWS_ON_A_PAGE = 40
_LONGEST_UNBROKEN = 40
_GREEK = "αβγδεζηθικμνξπρστυφχψω"
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # A row that began with one of these would be read as part of the \\ before it.
    | {sign: f"{{{sign}}}" for sign in "[*"}
    | {letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in _GREEK}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "λ": r"$\lambda$",
        "†": r"$^\dagger$",
        "‡": r"$^\ddagger$",
        "§": r"$^\S$",
        "¶": r"$^\P$",
        "•": r"$\bullet$",
        "◦": r"$\circ$",
        "≠": r"$^\neq$",
        "±": r"$\pm$",
        "↓": r"$\downarrow$",
        "↑": r"$\uparrow$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "−": "$-$",
        "²": "$^2$",
        "∞": r"$\infty$",
    }
)


def escape(text: str) -> str:
    escaped = re.sub("-(?=-)", "-{}", text.translate(_ESCAPES)).replace("–", "--")
    return rf"\textbf{{{escaped}}}" if isinstance(text, Strong) else escaped


def latex(table: Table) -> str:
    columns = "".join("l" if j in table.words else "r" for j in range(len(table.header)))
    caption = rf"\caption{{{escape(table.caption)}}}"
    head = [r"\toprule", _row(table.header), r"\midrule"]
    footer = [r"\midrule", *map(_row, table.footer)] if table.footer else []
    body = [*map(_row, table.rows), *footer, r"\bottomrule"]
    notes = [rf"{{\raggedright\footnotesize {escape(note)}\par}}" for note in table.notes]
    if len(table.rows) > _MOST_ROWS_ON_A_PAGE:
        content = [caption + r"\\", *head, r"\endfirsthead", *head, r"\endhead", *body]
        if max(len(row[-1]) for row in table.rows) > _LONGEST_UNBROKEN:
            columns = columns[:-1] + r"p{0.3\linewidth}"
        small = r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}"
        lines = [small, *_within("longtable", content, f"{{{columns}}}"), r"\endgroup", *notes]
    else:
        tabular = _within("tabular", [*head, *body], f"{{{columns}}}")
        shrink = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        content = [r"\centering", caption, r"\smallskip", shrink, *tabular[:-1], tabular[-1] + "}"]
        lines = _within("table", [*content, r"\par\smallskip", *notes], "[htbp]")
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx,longtable}", *lines])


def document(inputs: Iterable[str], figures: Iterable[tuple[str, str]]) -> str:
    """A document that shows the tables in the files `inputs`, and each (file, caption) figure."""
    body = [rf"\input{{{name}}}\clearpage" for name in inputs]
    for name, caption in figures:
        size = r"width=\linewidth,height=0.4\textheight,keepaspectratio"
        picture = rf"\includegraphics[{size}]{{{name}}}"
        body += _within("center", [picture + r"\\*", escape(caption)])
    preamble = [
        r"\documentclass{article}",
        r"\usepackage[a4paper,margin=2cm]{geometry}",
        r"\usepackage{booktabs,graphicx,longtable}",
    ]
    return "\n".join([*preamble, *_within("document", body)]) + "\n"


def _within(environment: str, lines: list[str], arguments: str = "") -> list[str]:
    return [rf"\begin{{{environment}}}{arguments}", *lines, rf"\end{{{environment}}}"]


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(escape, cells)) + r" \\"
