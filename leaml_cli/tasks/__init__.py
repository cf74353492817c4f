"""The kinds of experiment. Nothing outside this package asks which one it is running."""

from collections.abc import Collection

from leaml_cli.names import resolve
from leaml_cli.tasks.base import Task
from leaml_cli.tasks.classification import Classification
from leaml_cli.tasks.distribution_learning import DistributionLearning, LearningFromEnhancers
from leaml_cli.tasks.enhancement import Enhancement

TASKS = (Enhancement(), Classification(), LearningFromEnhancers(), DistributionLearning())


def find_task(name: str, keys: Collection[str]) -> Task:
    """The task of that name. Where two share it, the first whose columns the config lists."""
    name = resolve(name, dict.fromkeys(task.name for task in TASKS), "task")
    named = [task for task in TASKS if task.name == name]
    return next((task for task in named if task.keys[0] in keys), named[0])


def task_of(role: str) -> Task:
    """The task in which a method of that role works alone."""
    return next(task for task in TASKS if task.role == role and len(task.stages()) == 1)
