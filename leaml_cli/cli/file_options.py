"""The options of the commands that apply one method to a user's file."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from leaml_cli.cli.options import Command, together
from leaml_cli.errors import InputError

if TYPE_CHECKING:
    from leaml_cli.datasets.spec import DataSpec

FILE = click.Path(allow_dash=True, path_type=Path)


def _names(ctx: click.Context, param: click.Parameter, text: str | None) -> list[str] | int | None:
    if text and param.name == "labels" and re.fullmatch(r"-?[1-9]\d*", text):
        return int(text)
    return [name.strip() for name in next(csv.reader([text])) if name.strip()] if text else None


def _params(ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    from leaml_cli.experiment.yaml_file import parse_value

    parts = [pair.partition("=") for pair in pairs]
    if not all(key and value for key, _, value in parts):
        raise click.BadParameter("Write it as KEY=VALUE.")
    return {key.strip(): parse_value(value) for key, _, value in parts}


def file_options(
    default: str, output: str = "The CSV file to write; - is standard output."
) -> Callable[[Command], Command]:
    listing: dict[str, Any] = {"metavar": "A,B", "callback": _names}
    return together(
        click.option("-o", "--output", required=True, type=FILE, help=output),
        click.option(
            "--labels",
            **listing,
            help="The label columns, -3 for the last three, or a column of tags.",
        ),
        click.option(
            "--method", default=default, show_default=True, help="A name, or module:Class."
        ),
        click.option(
            "--param",
            "params",
            multiple=True,
            metavar="KEY=VALUE",
            callback=_params,
            help="A parameter of the method.",
        ),
        click.option(
            "--scale",
            type=click.Choice(["auto", "none", "zscore", "minmax", "maxabs", "unit"]),
            default="auto",
            help="Scale the features first.  [default: auto, where the method needs it]",
        ),
        click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True),
        click.option("--features", **listing, help="The feature columns.  [default: the others]"),
        click.option("--text", **listing, help="Columns of free text to make features of."),
        click.option("--ignore", **listing, help="Columns to leave out."),
        click.option("--id", metavar="NAME", help="The identifier column, which the output keeps."),
        click.option(
            "--label-file", "label_path", type=FILE, help="The labels, if in a second file."
        ),
        click.option(
            "--rater", metavar="NAME", help="Each row is this column's rating of the item --id."
        ),
        click.option(
            "--separator", metavar="SIGN", help="What stands between tags: a sign, space or none."
        ),
        click.option(
            "--labels-are",
            type=click.Choice(["votes", "weights"]),
            help="Read the labels as counts, or divide each row by its sum.",
        ),
        click.option(
            "--unknown",
            type=click.Choice(["irrelevant", "drop"]),
            help="Count unknown labels as 0, or leave out their rows.",
        ),
        click.option("--xml", type=FILE, help="Mulan's list of an ARFF file's labels."),
        click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
        click.option("--encoding", metavar="NAME", help="The text's encoding.  [default: Unicode]"),
        click.option(
            "--transposed/--not-transposed",
            default=None,
            help="Whether a label matrix is stored labels x rows.",
        ),
    )


def data_spec(path: Path, reading: dict[str, Any]) -> DataSpec:
    from pydantic import ValidationError

    from leaml_cli.datasets.spec import DataSpec

    given = {key: value for key, value in reading.items() if value is not None}
    try:
        return DataSpec(name=str(path), path=path, **given)
    except ValidationError as error:
        raise InputError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
