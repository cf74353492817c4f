"""leaml methods"""

import inspect

import click

from leaml_cli.names import find, resolve

_MEANINGS = (
    "reconstruction: the paper leaves steps open and no code is public, so we completed them.\n"
    "ours: a method of this project.  baseline: a yardstick."
)


@click.command()
@click.argument("name", required=False)
def methods(name: str | None) -> None:
    """List the methods, or describe one."""
    from tabulate import tabulate

    from leaml_cli.models.roles import ROLES
    from leaml_cli.models.tuning import spell

    roles = {role.name: role.shipped for role in ROLES.values()}
    if name is None:
        for role, classes in roles.items():
            rows = [
                (key, cls.origin, spell(cls().get_params()), cls.source)
                for key, cls in classes.items()
            ]
            headers = (role.title(), "Origin", "Parameters", "Source")
            click.echo(tabulate(rows, headers, maxcolwidths=[None, None, 40, 36]) + "\n")
        click.echo(_MEANINGS)
        return
    name = resolve(name, [key for classes in roles.values() for key in classes], "method")
    pages = [
        f"{name} ({role}; {cls.origin})\n\n{inspect.getdoc(cls)}\n\n"
        f"Defaults: {spell(cls().get_params()) or 'it has no parameters'}\nSource: {cls.source}"
        for role, classes in roles.items()
        if find(name, classes) and (cls := classes[name])
    ]
    click.echo("\n\n".join(pages))
