"""The two rules of docs/architecture.md."""

import ast
import re
from pathlib import Path

import leaml_cli
from leaml_cli.tasks import TASKS

PACKAGE = Path(leaml_cli.__file__).parent
MODULES = {
    path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in PACKAGE.glob("*/**/*.py")
}


def test_only_tasks_asks_which_task_it_is():
    words = {word for task in TASKS for word in (task.name, task.role)}
    asking = [
        f"{path}: {ast.unparse(node)}"
        for path, module in MODULES.items()
        for node in ast.walk(module)
        if path.parts[0] != "tasks" and isinstance(node, ast.Compare | ast.MatchValue)
        for part in ast.walk(node)
        if isinstance(part, ast.Constant) and part.value in words
    ]
    assert asking == []


def test_imports_point_down_the_list_of_packages():
    page = (PACKAGE.parent / "docs/architecture.md").read_text("utf-8")
    rows = [re.findall(r"\w+", row) for row in re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)]
    depth = {package: number for number, row in enumerate(rows) for package in row}
    upward = [
        f"{path}: {node.module}"
        for path, module in MODULES.items()
        for node in ast.walk(module)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("leaml_cli.")
        if depth.get(node.module.split(".")[1], len(rows)) < depth[path.parts[0]]
    ]
    assert upward == []
