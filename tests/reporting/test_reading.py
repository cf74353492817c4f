"""Output that a newcomer can read at once."""

import io
import re
import sys

import pandas as pd
import pytest

from leaml_cli.names import resolve_all
from leaml_cli.reporting import Study
from leaml_cli.reporting.sections import sections
from leaml_cli.reporting.tables.table import Strong
from leaml_cli.shipped_files import REFERENCE
from tests.project import MINE

COMMANDS = ["table", "stats", "compare", "datasets", "methods", "methods LEAML"]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_terminal_gets_80_columns_and_every_word(project, monkeypatch, command):
    piped = project.leaml(*command.split()).stdout
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True)
    shown = project.leaml(*command.split()).stdout
    assert max(map(len, shown.splitlines())) <= 80
    assert {word for word in piped.split() if word.strip("-")} <= set(shown.split())


def test_lists_of_names():
    known = ["LP", "ML", "a,b", "LP (a=1, b=2)"]
    assert resolve_all(["ml, LP (a=1, b=2)", "a,b", "ML"], known, "") == ["ML", known[3], "a,b"]


@pytest.mark.parametrize("command", ["table", "stats", "compare", "compare --summary"])
def test_shipped_results_say_so_in_csv(project, command):
    table = pd.read_csv(io.StringIO(project.leaml(*command.split(), "--format", "csv").stdout))
    assert table.source.str.contains("shipped reference").all()


def test_details_are_stored_and_not_printed(project):
    mlfe = {"name": "MLFE", "params": {"exact_rows": 5, "candidates": 5}}
    project.config([mlfe], task="mll", split={"kind": "holdout"})
    assert "nearest rows" not in project.run()
    assert "nearest rows" in str(project.manifest()["cells"])


def test_a_missing_extra_is_one_line(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "leaml_cli.enhancers.neural.levi", raising=False)
    project.config(["LEVI"])
    (line,) = project.run(code=2).splitlines()
    assert 'its "neural" extra' in line


def test_the_report_opens_with_the_leader_and_bold_means_best():
    study = Study.from_run(REFERENCE / "le").only(methods=["LP", "ML", "GLLE", "BayesLE"])
    found = {section.title: section for section in sections(study, None, None, 0.05)}
    assert next(iter(found.values())).text.startswith("BayesLE (ours) has the best average rank")
    dunn = next(table for table in found["Tests"].tables if table.name == "bonferroni_dunn")
    assert [row[0] for row in dunn.rows if isinstance(row[1], Strong)] == ["BayesLE (ours)"]
    assert "ML≠" in found["Results"].tables[0].header


def test_a_long_sweep_a_style_and_steady_markers(project):
    sweep = {"name": "Softmax", "sweep": {"sharpness": [k / 10 for k in range(25)]}}
    project.config([sweep, "LP"], [MINE, MINE | {"name": "same"}], metrics=["cheb"])
    project.run()
    project.write("my.mplstyle", "axes.facecolor: 123456\n")
    project.leaml("report", "--style", "my.mplstyle")
    figure = project.folder / "report/figures/study-sweep-softmax-sharpness-sets.svg"
    assert figure.read_text().count("#123456") == 2
    table = (project.folder / "report/tables/study-cheb.tex").read_text()
    assert re.findall(r"sharpness=([\d.]+)", table) == ["0.0", "0.6", "1.2", "1.8", "2.4"]
    looks = {}
    for section in sections(Study.from_run(project.folder / "results/study"), None, None, 0.05):
        for picture in (p for p in section.pictures if p.name.startswith(("time", "rows"))):
            (legend,) = picture.figure.legends
            for text, line in zip(legend.texts, legend.legend_handles, strict=True):
                if text.get_text() != "Truth":
                    look = line.get_color(), line.get_marker()
                    assert looks.setdefault(text.get_text(), look) == look
    assert len(set(looks.values())) == 6
