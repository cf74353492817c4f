"""leaml init"""

import shlex
from pathlib import Path

import click

from leaml_cli.errors import InputError
from leaml_cli.output import write_text
from leaml_cli.shipped_files import DATA


@click.command()
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path) -> None:
    """Write a small working study to start from.

    It has a config, a method of your own and a CSV file of generated data.
    """
    files = {
        name: (DATA / "starter" / name).read_text(encoding="utf-8")
        for name in ("study.yaml", "my_method.py")
    }
    files["my_data.csv"] = _example_data()
    if taken := [str(folder / name) for name in files if (folder / name).exists()]:
        raise InputError(
            f"Nothing was written, since that would replace {', '.join(taken)}. "
            "Name a new folder: leaml init FOLDER"
        )
    for name, text in files.items():
        write_text(folder / name, text)
    command = shlex.join(["leaml", "run", str(folder / "study.yaml")])
    click.echo(f"Wrote {', '.join(files)} in {folder}. Try: {command}", err=True)


def _example_data() -> str:
    import numpy as np
    from scipy.special import softmax

    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 5))
    D = softmax(X @ rng.normal(scale=0.25, size=(5, 4)) + rng.normal(0, 0.2, (150, 4)), axis=1)
    lines = ["id,x1,x2,x3,x4,x5,joy,fear,anger,calm"] + [
        f"item{number}," + ",".join(f"{value:.6f}" for value in row)
        for number, row in enumerate(np.hstack([X, D]), 1)
    ]
    return "\n".join(lines) + "\n"
