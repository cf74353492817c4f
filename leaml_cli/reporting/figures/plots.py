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

_MARKERS = "osD^vP*X<>d"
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
    values, lines = _sweep_lines(grids[0], columns, parameter)
    names = list(lines) if len(lines) > 1 else grids[0].datasets
    figure, panels = _panels(len(grids), names)
    for axes, grid in zip(panels, grids, strict=True):
        for x, places in lines.values():
            Y = grid.mean[:, places]
            for y in Y[grid.complete].mean(axis=0, keepdims=True) if len(lines) > 1 else Y:
                _curve(axes, x, y)
        axes.set(xlabel=parameter, title=heading(grid.metric))
        _name_ticks(axes, values)
    return _with_legend(figure, panels[0].lines, names)


def sensitivity_by_dataset(grid: Grid, columns: Sequence[MethodRecord], parameter: str) -> Figure:
    """One metric against one swept parameter, with a panel and an axis for each data set."""
    values, lines = _sweep_lines(grid, columns, parameter)
    names = [name or columns[0].sweep_of or "" for name in lines]
    figure, panels = _panels(len(grid.datasets), names, size=(2.4, 1.9))
    for axes, dataset, means in zip(panels, grid.datasets, grid.mean, strict=True):
        for x, places in lines.values():
            _curve(axes, x, means[places])
        axes.set(xlabel=parameter, title=dataset)
        _name_ticks(axes, values, most=5)
    return _with_legend(figure, panels[0].lines, names)


def _sweep_lines(
    grid: Grid, columns: Sequence[MethodRecord], parameter: str
) -> tuple[list[str], dict[str, tuple[list[int], list[int]]]]:
    """The parameter's values; and for each setting of the rest, its x and its grid columns."""
    values: dict[str, int] = {}
    lines: dict[str, tuple[list[int], list[int]]] = {}
    places = {name: j for j, name in enumerate(grid.methods)}
    for column in columns:
        rest = ", ".join(f"{name}={v}" for name, v in column.swept.items() if name != parameter)
        x, own = lines.setdefault(rest, ([], []))
        x.append(values.setdefault(str(column.swept[parameter]), len(values)))
        own.append(places[column.name])
    shown = list(lines)[:: math.ceil(len(lines) / _LEGEND_ROWS)]
    return list(values), {rest: lines[rest] for rest in shown}


def _curve(axes: Axes, x: Sequence[int], y: Any) -> None:
    look = _look(len(axes.lines))
    axes.plot(x, y, markersize=4, linewidth=1, markevery=math.ceil(len(x) / 20), **look)


def distributions(
    predictions: Mapping[str, Predictions],
    label_names: Sequence[str],
    methods: Sequence[str],
    shown: int = 3,
) -> Figure:
    """The true degrees of a few evenly spaced rows, and each method's.

    A method's place among all the `methods` decides its marker.
    """
    first = next(iter(predictions.values()))
    rows = np.unique(np.linspace(0, len(first.rows) - 1, shown).astype(int))
    names, x = ["Truth", *predictions], np.arange(len(label_names))
    figure, panels = _panels(len(rows), names)
    for axes, row in zip(panels, rows, strict=True):
        truth = axes.bar(x, first.truth[row], color="#d5dae0")
        for index, (name, own) in enumerate(predictions.items()):
            beside = x + 0.7 * ((index + 0.5) / len(predictions) - 0.5)
            axes.plot(beside, own.scores[row], ls="", markersize=4, **_look(methods.index(name)))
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


def _name_ticks(axes: Axes, names: Sequence[str], most: int = 12) -> None:
    every = math.ceil(len(names) / most)
    shown = [name if len(name) <= 16 else f"{name[:15]}…" for name in names[::every]]
    crowded = max(map(width_of, shown)) * len(shown) > 120
    axes.set_xticks(range(0, len(names), every), shown, rotation=90 if crowded else 0)


def _look(index: int) -> dict[str, Any]:
    """Colours and markers cycle at different lengths, so no two of 110 lines look alike."""
    return {"color": f"C{index % 10}", "marker": _MARKERS[index % len(_MARKERS)]}
