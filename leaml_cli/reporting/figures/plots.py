"""Plots on axes: error against time, a sweep's sensitivity, and rows' distributions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from leaml_cli.evaluation.scores import Grid
from leaml_cli.reporting.figures.drawing import width_of
from leaml_cli.reporting.tables.ranked import heading
from leaml_cli.store.cells import Predictions
from leaml_cli.store.manifest import MethodRecord

_MARKERS = "osD^vP*X<>h"
_LEGEND_ROWS = 20


def error_against_time(errors: Grid, times: Grid, labels: Mapping[str, str]) -> Figure | None:
    """Each timed method's mean score against the geometric mean of its seconds."""
    rows = errors.complete & times.complete
    columns = np.flatnonzero(errors.ranked & times.ranked)
    if not rows.any() or not columns.size:
        return None
    error = errors.mean[rows].mean(axis=0)
    seconds = np.exp(np.log(np.maximum(times.mean[rows], 1e-6)).mean(axis=0))
    order = sorted(columns, key=lambda j: error[j], reverse=errors.metric.higher_is_better)
    names = [labels[errors.methods[j]] for j in order]
    figure, (axes,) = _panels(1, names, size=(4.8, 3.3))
    for j in order:
        axes.plot(seconds[j], error[j], ls="", markersize=7, **_look(int(j)))
    axes.set(xscale="log", xlabel="Seconds (geometric mean)", ylabel=heading(errors.metric))
    if np.ptp(np.log10(seconds[columns])) < 1.5:
        axes.set_xlim(seconds[columns].min() / 3, seconds[columns].max() * 3)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    return _with_legend(figure, axes.lines, names)


def sensitivity(grids: Sequence[Grid], columns: Sequence[MethodRecord], parameter: str) -> Figure:
    """Each metric against one swept parameter.

    There is a line for each data set or, where more is swept, for each setting of the rest.
    """
    values = list(dict.fromkeys(str(column.swept[parameter]) for column in columns))
    settings: dict[str, list[MethodRecord]] = {}
    for column in columns:
        rest = ", ".join(f"{name}={v}" for name, v in column.swept.items() if name != parameter)
        settings.setdefault(rest, []).append(column)
    names = list(settings) if len(settings) > 1 else grids[0].datasets
    figure, panels = _panels(len(grids), names)
    for axes, grid in zip(panels, grids, strict=True):
        for own in settings.values():
            x = [values.index(str(column.swept[parameter])) for column in own]
            Y = grid.mean[:, [grid.methods.index(column.name) for column in own]]
            if len(settings) > 1:
                Y = Y[grid.complete].mean(axis=0, keepdims=True)
            for y in Y:
                axes.plot(x, y, markersize=4, linewidth=1, **_look(len(axes.lines)))
        axes.set(xlabel=parameter, title=heading(grid.metric))
        _name_ticks(axes, values)
    return _with_legend(figure, panels[0].lines, names)


def distributions(
    predictions: Mapping[str, Predictions], label_names: Sequence[str], shown: int = 3
) -> Figure:
    """The true degrees of a few evenly spaced rows, and each method's."""
    first = next(iter(predictions.values()))
    rows = np.unique(np.linspace(0, len(first.rows) - 1, shown).astype(int))
    names, x = ["Truth", *predictions], np.arange(len(label_names))
    figure, panels = _panels(len(rows), names)
    for axes, row in zip(panels, rows, strict=True):
        truth = axes.bar(x, first.truth[row], color="#d5dae0")
        for index, own in enumerate(predictions.values()):
            beside = x + 0.7 * ((index + 0.5) / len(predictions) - 0.5)
            axes.plot(beside, own.scores[row], ls="", markersize=4, **_look(index))
        axes.set_title(f"Row {first.rows[row] + 1}")
        _name_ticks(axes, label_names)
    panels[0].set_ylabel("Degree")
    return _with_legend(figure, [truth, *panels[-1].lines], names)


def _panels(
    count: int, legend: Sequence[str], size: tuple[float, float] = (2.6, 2.3)
) -> tuple[Figure, list[Axes]]:
    """Up to three panels a row, in a figure that has room for the legend on their right."""
    columns = min(3, count)
    rows = math.ceil(count / columns)
    room = (max(map(width_of, legend)) + 50) / 72 * math.ceil(len(legend) / _LEGEND_ROWS)
    height = max(rows * size[1], 0.2 * min(len(legend), _LEGEND_ROWS) + 0.3)
    figure = Figure(figsize=(columns * size[0] + room, height), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _with_legend(figure: Figure, handles: Sequence[Any], names: Sequence[str]) -> Figure:
    columns = math.ceil(len(names) / _LEGEND_ROWS)
    figure.legend(list(handles), names, loc="outside right upper", ncols=columns)
    # Laid out once, and not again for each format.
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine(None)
    return figure


def _name_ticks(axes: Axes, names: Sequence[str]) -> None:
    every = math.ceil(len(names) / 12)
    shown = [name if len(name) <= 16 else f"{name[:15]}…" for name in names[::every]]
    crowded = max(map(width_of, shown)) * len(shown) > 120
    axes.set_xticks(range(0, len(names), every), shown, rotation=90 if crowded else 0)


def _look(index: int) -> dict[str, Any]:
    """Colours and markers cycle at different lengths, so no two of 110 lines look alike."""
    return {"color": f"C{index % 10}", "marker": _MARKERS[index % len(_MARKERS)]}
