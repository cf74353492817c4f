"""What was understood of a file, in a few lines."""

import numpy as np

from leaml_cli.datasets.dataset import Dataset

_KINDS = {"number": "Numbers", "tick": "Ticks", "category": "Categories", "text": "Text"}
_MOST_LISTED = 8


def summarise(source: str, data: Dataset) -> list[str]:
    identifier = "no identifier"
    if data.ids:
        repeats = len(set(data.ids.values)) < len(data.ids.values)
        identifier = (
            f"identifier {data.ids.name or 'in the first column'}{', which repeats' * repeats}"
        )
    lines = [f"{source}: {data.X.shape[0]:,} rows, {identifier}."]
    if labels := _labels(data):
        lines.append(
            f"  {len(data.label_names):,} labels, as {labels}: {_listed(data.label_names)}."
        )
        for kind, title in _KINDS.items():
            named = [f for f in data.features if f.kind == kind]
            names = [f.name + f" ({len(f.categories)})" * (kind == "category") for f in named]
            lines += [f"  {title}: {_listed(names)}."] if names else []
        lines += [] if data.features else ["  No column is a feature."]
    return lines + [f"  {line}" for line in omissions(data)]


def omissions(data: Dataset) -> list[str]:
    """Which columns were left out, and why."""
    reasons: dict[str, list[str]] = {}
    for name, why in data.left_out.items():
        reasons.setdefault(why, []).append(name or "the first column")
    return [f"Left out, since {why}: {_listed(names)}." for why, names in reasons.items()]


def _labels(data: Dataset) -> str:
    kinds = []
    if data.logical is not None:
        blank = np.count_nonzero(~data.logical.any(axis=1))
        kinds.append("0/1" + f" (none on {blank:,} rows)" * bool(blank))
    if data.truth is not None:
        kinds.append("distributions" if data.votes is None else "counts of votes")
    return " and ".join(kinds)


def _listed(names: list[str]) -> str:
    if len(names) <= _MOST_LISTED:
        return ", ".join(names)
    return f"{', '.join(names[: _MOST_LISTED - 2])}, ... {names[-1]} ({len(names):,} in all)"
