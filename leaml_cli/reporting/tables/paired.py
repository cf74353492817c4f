"""A ranked table with the marks of paired tests, and a win/tie/loss row."""

from collections import Counter
from dataclasses import replace

import numpy as np

from leaml_cli.errors import InputError
from leaml_cli.evaluation.paired import Outcome, paired_outcome
from leaml_cli.evaluation.ranks import ALPHA
from leaml_cli.names import resolve
from leaml_cli.reporting.study import Study
from leaml_cli.reporting.tables.table import GAP, Table

_MARKS = {"win": " •", "loss": " ◦"}
_ORDER: tuple[Outcome, ...] = ("win", "tie", "loss")


def with_control(
    table: Table, study: Study, control: str, corrected: bool = True, alpha: float = ALPHA
) -> Table:
    """`table` is one of the study's ranked tables."""
    control, methods = resolve(control, study.methods, "method"), list(study.methods)
    outcomes = _outcomes(study, table.name, control, corrected, alpha)
    if not outcomes:
        raise InputError(
            f"A paired test needs {control} and another method on two or more splits of a data "
            f"set, which {study.source} lacks. `leaml stats --control` tests across data sets."
        )
    rows, records = [], [dict(record) for record in table.records]
    for dataset, (name, *cells), record in zip(study.datasets, table.rows, records, strict=False):
        found = [outcomes.get((dataset, method), "") for method in methods]
        marked = (type(c)(c + _MARKS.get(o, "")) for c, o in zip(cells, found, strict=True))
        rows.append([name, *marked])
        record |= {_heading(study, m, control): o for m, o in zip(methods, found, strict=True) if o}
    counts = Counter((method, outcome) for (_, method), outcome in outcomes.items())
    tallies = {m: [counts[m, outcome] for outcome in _ORDER] for _, m in outcomes}
    # Words keep a spreadsheet from taking 3/1/10 for a date.
    spelt = {m: "{} win, {} tie, {} loss".format(*tally) for m, tally in tallies.items()}
    records.append(
        {"dataset": "Win/tie/loss"} | {_heading(study, m, control): spelt[m] for m in spelt}
    )
    note = (
        f"• {control} is better than this method, and ◦ worse, by the "
        f"{'corrected resampled' if corrected else 'plain paired'} t-test over the splits, at "
        f"α = {alpha}. Win/tie/loss counts {control}'s outcomes."
    )
    footer = [
        *table.footer,
        ["Win/tie/loss", *("/".join(map(str, tallies.get(m, GAP))) for m in methods)],
    ]
    notes = [note, *table.notes]
    return study.stamped(replace(table, rows=rows, records=records, footer=footer, notes=notes))


def _heading(study: Study, method: str, control: str) -> str:
    return f"{study.plain_label(control)} against {study.plain_label(method)}"


def _outcomes(
    study: Study, metric: str, control: str, corrected: bool, alpha: float
) -> dict[tuple[str, str], Outcome]:
    sign = 1 if study.grid(metric).metric.higher_is_better else -1
    cells: dict[tuple[str, str], dict[str, float]] = {}
    for score in study.scores:
        # A quoted column's folds are not ours, whatever their numbers.
        if score.metric == metric and "quoted" not in study.methods[score.method]:
            value = sign * min(max(score.value, -1e100), 1e100)
            cells.setdefault((score.dataset, score.method), {})[score.split] = value
    outcomes = {}
    for (dataset, method), theirs in cells.items():
        ours = cells.get((dataset, control), {})
        gains = np.array([ours[split] - theirs[split] for split in ours if split in theirs])
        if method != control and len(gains) > 1:
            overlap = _overlap(study, len(ours)) if corrected else 0
            outcomes[dataset, method] = paired_outcome(gains, overlap, alpha)
    return outcomes


def _overlap(study: Study, splits: int) -> float:
    """Test rows over training rows. A file of scores is taken for one cross-validation."""
    split = study.run.manifest.config.get("split", {}) if study.run else {"folds": splits}
    if "folds" in split:
        return 1 / (split["folds"] - 1)
    return 1 / split.get("train", 0.5) - 1
