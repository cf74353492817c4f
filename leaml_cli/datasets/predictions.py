"""A file of predictions for some rows of a data set."""

from pathlib import Path

from leaml_cli.arrays import Array
from leaml_cli.datasets.dataset import Dataset
from leaml_cli.datasets.joining import rows_by_key
from leaml_cli.datasets.readers.formats import read_file
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.numerics.matrices import dense


def read_predictions(path: Path, data: Dataset, rows: Array) -> Array:
    """The scores for `rows`: by identifier if the file has one, and else in the file's order."""
    content = read_file(
        path, DataSpec(name="predictions", path=path, id=data.ids and data.ids.name)
    )
    if isinstance(content, dict):
        if len(content) != 1:
            raise InputError(f"{path} should hold one matrix, but holds {len(content)}.")
        return dense(*content.values())
    table = content.select(content.resolve(data.label_names)) if content.named else content
    table.check_usable()
    if text := [name for name in table.names if name in table.categories]:
        raise InputError(f"{path}: the column {text[0]!r} holds text.")
    if data.ids and content.named and (key := content.matching(data.ids.name)):
        wanted = [data.ids.values[row] for row in rows]
        return dense(table.values)[rows_by_key(content, key[0], wanted)]
    return dense(table.values)
