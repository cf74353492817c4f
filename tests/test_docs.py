"""The examples in the docs run as written."""

import re
import shlex
from pathlib import Path

import pytest
import yaml

from leaml_cli.datasets.spec import DataSpec
from leaml_cli.experiment.config import read_config
from leaml_cli.papers.published import PAPERS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = ["config", "enhance", "own-method", "running", "tuning"]
# These read the shipped results, and store nothing.
READING = ["reproduction", "tables"]


@pytest.mark.parametrize("name", RUNNABLE)
def test_examples_run(project, name):
    run_blocks(project, name)
    assert {*project.folder.glob("results/*/scores.csv"), *project.folder.glob("distributions.csv")}


@pytest.mark.parametrize("name", READING)
def test_examples_on_the_shipped_results_run(project, name):
    run_blocks(project, name)
    for command in re.findall(
        r"`leaml (compare -[^`]+|stats -[^`]+|audit [^`]+)` \|", page_of(name)
    ):
        assert project.leaml(*command.split()).stdout
    assert not (project.folder / "results").exists()


@pytest.mark.neural
def test_the_learners_example_runs(project, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "torch")
    assert r"$\bullet$" in run_blocks(project, "learners")


def test_the_papers_commands_run_on_their_columns(project):
    """The printed tables stand in for the runs, which need the real data."""
    for config, paper in (("leaml-paper", "leaml-2023"), ("lklr-paper", "lklr-2019")):
        columns = {method.name for method in read_config(config).config.methods}
        assert columns == {score.method for score in PAPERS[paper].scores}
        for command in re.findall(rf"`leaml (\w+ --experiment {config}[^`]*)`", page_of("papers")):
            project.leaml(*command.replace(f"--experiment {config}", f"--scores {paper}").split())


def test_the_data_pages_entries_are_valid():
    (block,) = re.findall(r"^```yaml\n(.*?)^```", page_of("data"), re.DOTALL | re.MULTILINE)
    assert len([DataSpec(**entry) for entry in yaml.safe_load(block)["datasets"]]) == 4


def page_of(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def run_blocks(project, name):
    """Blocks headed by a file's name are saved; `sh` and `python` blocks are run."""
    page, printed = page_of(name), ""
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if heading := re.match(r"# ([\w-]+\.\w+)\n", text):
            project.write(heading[1], text[heading.end() :] if language == "csv" else text)
        elif language == "python":
            exec(text, {})
        elif language == "sh":
            for line in text.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "leaml"
                jobs = ["--jobs", 1] if arguments[0] == "run" else []
                printed = project.leaml(*arguments, *jobs).stdout
    return printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
