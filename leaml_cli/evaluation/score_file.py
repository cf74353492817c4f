"""Reading anyone's scores: a table with the columns dataset, method, metric and value."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from leaml_cli.datasets.readers.opening import DELIMITERS, as_text, check_file, open_bytes
from leaml_cli.datasets.readers.spelling import is_gap, tidy
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import known_metric
from leaml_cli.evaluation.scores import Score
from leaml_cli.names import fold
from leaml_cli.output import unguard_formula

if TYPE_CHECKING:
    from pandas import DataFrame

_NEEDED = ("dataset", "method", "metric", "value")
_SYNONYMS = {
    "algorithm": "method",
    "measure": "metric",
    "score": "value",
    "fold": "split",
    "repeat": "split",
    "run": "split",
    "seed": "split",
}
# A figure as papers print it: 0.123, 12.3%, 0.123±0.004, 0.123(2).
_FIGURE = re.compile(
    r"(?P<number>[+-]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?|inf(?:inity)?))(?P<percent>%?)"
    r"(?:(?:±|\+/?-)[\d.,]+%?)?(?:\([\d.,]+\))?"
)

Row = tuple[int, Sequence[str]]


def read_scores(path: Path, source: str | None = None, metric: str | None = None) -> list[Score]:
    """The scores in a file; with `source`, only those that its source column credits so.

    A file with a row for each data set and a column for each method holds the values of `metric`.
    """
    check_file(path)
    with (
        open_bytes(path) as (raw, _),
        as_text(path, raw, advice="Save it as CSV in UTF-8.") as file,
    ):
        lines = file.readlines()

    def rows(delimiter: str) -> Iterator[Row]:
        return enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1)

    try:
        headed = (d for d in DELIMITERS if any(_header(cells) for _, cells in islice(rows(d), 50)))
        if delimiter := next(headed, None):
            return _scores(rows(delimiter), str(path), source)
        header = next((line for line in lines if any(d in line for d in DELIMITERS[:-1])), "")
        widest = max(DELIMITERS[:-1], key=header.count)
        return _scores(_lengthened(rows(widest), path, metric), str(path))
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}.") from None


def _lengthened(rows: Iterator[Row], path: Path, metric: str | None) -> Iterator[Row]:
    """A wide table's cells, each as a row of its own."""
    filled = [(line, cells) for line, cells in rows if sum(bool(c.strip()) for c in cells) > 1]
    if not filled or metric is None or {"method", "value"} & set(map(fold, filled[0][1])):
        raise InputError(
            f"{path} needs the columns {', '.join(_NEEDED)}. If it has a row for each data set and "
            "a column for each method instead, name its one metric with --metric."
        )
    yield 0, _NEEDED
    header = filled[0][1]
    for line, cells in filled[1:]:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"{path}, row {line} has more cells than the header.")
        if not re.fullmatch(r"(?i)(avg|average|mean|total|sum)\W*(rank)?s?", cells[0].strip()):
            pairs = zip(header[1:], cells[1:], strict=False)
            yield from ((line, (cells[0], method, metric, value)) for method, value in pairs)


def frame_scores(frame: "DataFrame", name: str) -> list[Score]:
    rows = [frame.columns, *frame.astype(object).where(frame.notna(), "").to_numpy()]
    return _scores(enumerate([list(map(str, row)) for row in rows]), name)


def _scores(rows: Iterable[Row], name: str, source: str | None = None) -> list[Score]:
    records = [r for r in _records(iter(rows), name) if source in (None, r[1]["source"])]
    several = len({record["source"] for _, record in records}) > 1
    spellings: dict[tuple[str, str], str] = {}
    seen: dict[tuple[str, ...], int] = {}
    scores = []
    for line, record in records:
        if is_gap(text := "".join(record["value"].casefold().split())):
            continue
        if empty := [column for column in _NEEDED if not record[column]]:
            raise InputError(
                f"{name}, row {line}: the {empty[0]} is empty. Fill it in on every row."
            )
        if several and record["source"]:
            record["method"] += f" [{record['source']}]"
        record["metric"] = known_metric(record["metric"]) or record["metric"]
        dataset, method, metric = (
            spellings.setdefault((column, fold(record[column])), record[column])
            for column in _NEEDED[:3]
        )
        if (first := seen.get(place := (dataset, method, metric, record["split"]))) is not None:
            raise InputError(
                f"{name}, rows {first} and {line}: both give {metric} for {method} on {dataset}. "
                "Remove one, or tell them apart in a column named split."
            )
        seen[place] = line
        if (figure := _FIGURE.fullmatch(text)) is None:
            raise InputError(f"{name}, row {line}: the value {record['value']!r} is not a number.")
        number = Decimal(figure["number"].replace(",", ".")).scaleb(-2 if figure["percent"] else 0)
        decimals = -int(number.as_tuple().exponent) if number.is_finite() else None
        scores.append(
            Score(
                dataset, method, metric, float(number), record["split"], decimals, record["truth"]
            )
        )
    if not scores:
        raise InputError(f"{name} holds no scores.")
    return scores


def _records(rows: Iterator[Row], name: str) -> Iterator[tuple[int, dict[str, str]]]:
    if not (header := next(filter(None, (_header(cells) for _, cells in rows)), None)):
        raise InputError(f"{name} needs the columns {', '.join(_NEEDED)}.")
    for column in (*_NEEDED, "split"):
        if header.count(column) > 1:
            raise InputError(
                f"{name} has {header.count(column)} columns for the {column}. Keep one."
            )
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{name}, row {line} has more cells than the header. Quote a value with a comma."
            )
        if not (_header(cells) or "".join(cells[:1]).startswith("#")):
            texts = (unguard_formula(" ".join(tidy(cell).split())) for cell in cells)
            record = dict.fromkeys((*_NEEDED, "split", "source", "truth"), "")
            yield line, record | dict(zip(header, texts, strict=False))


def _header(cells: Sequence[str]) -> list[str] | None:
    """The columns' meanings, if this row names all that are needed."""
    names = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    names = [name if _SYNONYMS.get(name) in names else _SYNONYMS.get(name, name) for name in names]
    return names if set(_NEEDED) <= set(names) else None
