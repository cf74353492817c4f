"""The report: one HTML page, with LaTeX tables and figures beside it."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from leaml_cli import __version__
from leaml_cli.evaluation.ranks import ALPHA
from leaml_cli.names import find, resolve
from leaml_cli.output import replacing
from leaml_cli.progress import tracked
from leaml_cli.reporting.figures.drawing import saved, styled
from leaml_cli.reporting.sections import Picture, sections
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables import latex
from leaml_cli.reporting.tables.table import Strong, Table

PAGE = "index.html"


@dataclass
class _Files:
    """The report's files. None is written until all are made."""

    contents: dict[str, bytes] = field(default_factory=dict)
    tables: list[str] = field(default_factory=list)
    figures: list[tuple[str, str]] = field(default_factory=list)

    def add_table(self, study: Study, table: Table) -> str:
        path = self._free_stem("tables", f"{study.name}-{table.name}", ".tex") + ".tex"
        self.contents[path] = (latex.latex(table) + "\n").encode()
        self.tables.append(path)
        return path

    def add_picture(self, study: Study, picture: Picture) -> tuple[str, str]:
        """Its path, less the ending, and the SVG in base 64."""
        stem = self._free_stem("figures", f"{study.name}-{picture.name}", ".svg")
        for form in ("pdf", "svg"):
            self.contents[f"{stem}.{form}"] = saved(picture.figure, form)
        self.figures.append((f"{stem}.pdf", picture.caption))
        return stem, b64encode(self.contents[f"{stem}.svg"]).decode()

    def _free_stem(self, folder: str, name: str, ending: str) -> str:
        """A name that is safe in a path, a link and LaTeX, whatever users called things."""
        stem = first = f"{folder}/{re.sub('[^a-z0-9_]+', '-', name.lower())[:100].strip('-')}"
        number = 1
        while stem + ending in self.contents:
            stem = f"{first}-{(number := number + 1)}"
        return stem


def write_report(
    studies: Sequence[Study],
    folder: Path,
    control: str | None = None,
    rope: float | None = None,
    alpha: float = ALPHA,
    style: Path | None = None,
) -> Path:
    """Write the report, and give the page's path. `control` applies where a study has it."""
    if control is not None:
        control = resolve(control, (m for study in studies for m in study.methods), "method")
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["strong"] = lambda cell: isinstance(cell, Strong)
    files = _Files()
    with styled(style):
        chapters = [
            (study, sections(study, control and find(control, study.methods), rope, alpha))
            for study in tracked(studies, "Testing and drawing")
        ]
        page = templates.get_template("report.html").render(
            chapters=chapters, files=files, version=__version__
        )
    files.contents["report.tex"] = latex.document(files.tables, files.figures).encode()
    files.contents[PAGE] = page.encode()
    for path, content in files.contents.items():
        with replacing(folder / path) as file:
            file.write(content)
    return folder / PAGE
