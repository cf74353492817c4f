"""leaml report, from a real run."""

import re
import shutil
import subprocess

import pytest

from tests.project import MINE

ODD = ["a_b & <c> 100%", "=1+1", "../x"]


@pytest.fixture
def report(project):
    methods = [{"name": "LP", "sweep": {"alpha": [0.1, 0.9]}}, {"name": "Softmax", "label": "$<b>"}]
    project.config(methods, [MINE | {"name": name} for name in ODD])
    project.run()
    project.leaml("report", "-o", "out/report")
    return project.folder / "out/report"


def test_the_page_is_whole_and_names_stay_text(report):
    page = (report / "index.html").read_text(encoding="utf-8")
    assert re.findall(r"<h3[^>]*>(.*?)<", page) == [
        "What was found",
        *("Data sets", "Results", "Tests", "Critical differences", "Posteriors"),
        *("Error against time", "Sensitivity", "A few rows", "How the run was made"),
    ]
    assert "a_b &amp; &lt;c&gt; 100%" in page
    assert "<c>" not in page
    assert all(source.startswith("data:") for source in re.findall(r'src="(.*?)"', page))
    linked = {report / link for link in re.findall(r'href="([^#].*?)"', page)}
    written = {path for path in report.parent.rglob("*") if path.is_file()}
    assert linked == written - {report / "index.html"}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles(report):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    done = subprocess.run(command, cwd=report, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout


def test_anyones_scores_make_a_report(project):
    project.write("s.csv", "dataset,method,metric,value\nd,A,kl,0.1\nd,B,kl,0.2\n")
    project.leaml("report", "--scores", "s.csv")
    page = (project.folder / "report/index.html").read_text(encoding="utf-8")
    assert "<b>0.1000(1)</b>" in page
    assert "two methods on two data sets" in page
