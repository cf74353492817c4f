"""The examples in the docs run as written."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNABLE = ["config", "enhance", "own-method", "running", "tuning"]


@pytest.mark.parametrize("name", RUNNABLE)
def test_examples_run(project, name):
    """Blocks headed by a file's name are saved; `sh` and `python` blocks are run."""
    page = (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")
    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if heading := re.match(r"# ([\w-]+\.\w+)\n", text):
            project.write(heading[1], text[heading.end() :] if language == "csv" else text)
        elif language == "python":
            exec(text, {})
        elif language == "sh":
            for line in text.splitlines():
                program, *arguments = shlex.split(line, comments=True)
                assert program == "leaml"
                project.leaml(*arguments, *(["--jobs", 1] if arguments[0] == "run" else []))
    assert {*project.folder.glob("results/*/scores.csv"), *project.folder.glob("distributions.csv")}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
