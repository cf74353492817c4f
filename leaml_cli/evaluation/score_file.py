"""Reading anyone's scores: a table with the columns dataset, method, metric and value."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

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
_GAPS = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null"}
# A figure as papers print it: 0.123, 12.3%, 0.123±0.004, 0.123(2).
_FIGURE = re.compile(
    r"(?P<number>[+-]?(?:(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d{1,3})?|inf(?:inity)?))(?P<percent>%?)"
    r"(?:(?:±|\+/?-)[\d.,]+%?)?(?:\([\d.,]+\))?"
)

Row = tuple[int, Sequence[str]]


def read_scores(path: Path, source: str | None = None) -> list[Score]:
    """The scores in a file; with `source`, only those that its source column credits so."""
    import csv

    with path.open(encoding="utf-8-sig", newline="") as file:
        return _scores(enumerate(csv.reader(file), 1), str(path), source)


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
        if (text := "".join(record["value"].casefold().split())) in _GAPS:
            continue
        if empty := [column for column in _NEEDED if not record[column]]:
            raise InputError(f"{name}, row {line}: the {empty[0]} is empty. Fill it in on every row.")
        if several and record["source"]:
            record["method"] += f" [{record['source']}]"
        record["metric"] = known_metric(record["metric"]) or record["metric"]
        dataset, method, metric = (
            spellings.setdefault((column, fold(record[column])), record[column])
            for column in _NEEDED[:3]
        )
        if (first := seen.setdefault((dataset, method, metric, record["split"]), line)) != line:
            raise InputError(
                f"{name}, rows {first} and {line}: both give {metric} for {method} on {dataset}. "
                "Remove one, or tell them apart in a column named split."
            )
        if (figure := _FIGURE.fullmatch(text.replace("−", "-"))) is None:
            raise InputError(f"{name}, row {line}: the value {record['value']!r} is not a number.")
        number = Decimal(figure["number"].replace(",", ".")).scaleb(-2 if figure["percent"] else 0)
        decimals = -int(number.as_tuple().exponent) if number.is_finite() else None
        scores.append(Score(dataset, method, metric, float(number), record["split"], decimals))
    if not scores:
        raise InputError(f"{name} holds no scores.")
    return scores


def _records(rows: Iterator[Row], name: str) -> Iterator[tuple[int, dict[str, str]]]:
    for _, cells in rows:
        header = [re.sub(r"[\s_-]", "", cell.casefold()) for cell in cells]
        header = [_SYNONYMS.get(h, h) for h in header]
        if set(_NEEDED) <= set(header):
            break
    else:
        raise InputError(f"{name} needs the columns {', '.join(_NEEDED)}.")
    for line, cells in rows:
        record = dict.fromkeys((*_NEEDED, "split", "source"), "")
        yield line, record | {h: unguard_formula(" ".join(c.split())) for h, c in zip(header, cells)}
