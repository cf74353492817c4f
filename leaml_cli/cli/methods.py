"""leaml methods"""

import inspect
import re
from dataclasses import replace

import click

from leaml_cli.cli.options import show, terminal_width
from leaml_cli.names import find, resolve
from leaml_cli.registry import Registry

_MEANINGS = [
    "reconstruction: the paper leaves steps open, or we have only a third party's reading of it.",
    "ours: a method of this project. baseline: a simple method that others should beat.",
    "`leaml methods NAME` explains a method's parameters.",
]


@click.command()
@click.argument("name", required=False)
def methods(name: str | None) -> None:
    """List the methods, or describe one."""
    from leaml_cli.models.roles import ROLES
    from leaml_cli.models.tuning import spell
    from leaml_cli.reporting.tables.narrow import wrapped
    from leaml_cli.reporting.tables.table import Table

    roles = {role.name: role.shipped for role in ROLES.values()}
    if name is None:
        tables = [
            Table(role, "", [role.title(), "Origin", "Source"], _rows(classes), [], words={0, 1, 2})
            for role, classes in roles.items()
        ]
        show([*tables[:-1], replace(tables[-1], notes=_MEANINGS)], "text")
        return
    name = resolve(name, [key for classes in roles.values() for key in classes], "method")
    pages = [
        f"{name} ({role}; {cls.origin})\n\n{inspect.getdoc(cls)}\n\n"
        f"Defaults: {spell(cls().get_params()) or 'it has no parameters'}\nSource: {cls.source}"
        for role, classes in roles.items()
        if find(name, classes) and (cls := classes[name])
    ]
    text = "\n\n".join(pages)
    if width := terminal_width():
        # A docstring's lines are joined first, but each parameter starts its own.
        lines = re.sub(r"(?<=\S)\n(?!\w+(, \w+)*: ) *(?=\S)", " ", text).split("\n")
        text = "\n".join(wrapped(line, width) for line in lines)
    click.echo(text)


def _rows(classes: Registry) -> list[list[str]]:
    """PyTorch is not imported for a list."""
    return [
        [name, classes[name].origin, classes[name].source]
        if name in classes.without_extras
        else [name, "", 'Needs the extra "neural"']
        for name in classes
    ]
