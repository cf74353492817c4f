"""The signed-rank test's posterior, on the triangle of win, tie and lose."""

import math
from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.transforms import Bbox, TransformedBbox

from leaml_cli.evaluation.signed_rank import Posterior
from leaml_cli.reporting.figures.drawing import GREY, Sheet, width_of

_SIDE, _COLUMNS, _PIXEL = 90, 5, 2
_TOP, _HEIGHT = 32, 132
# Win, tie and lose, from the middle of the triangle's top.
_CORNERS = _SIDE * np.array([[-0.5, math.sqrt(3) / 2], [0, 0], [0.5, math.sqrt(3) / 2]])


def simplex_plots(posteriors: Mapping[str, Posterior]) -> Figure:
    """A triangle for each named opponent, shaded by the density of the draws."""
    panel = max(_SIDE + 30, *(width_of(name) + 12 for name in posteriors))
    columns = min(_COLUMNS, len(posteriors))
    width, height = columns * panel, math.ceil(len(posteriors) / columns) * _HEIGHT
    sheet = Sheet(width, height)
    shape = (math.ceil(height / _PIXEL), math.ceil(width / _PIXEL))
    counts, outlines, borders = np.zeros(shape[0] * shape[1]), [], []
    for index, (name, posterior) in enumerate(posteriors.items()):
        row, column = divmod(index, columns)
        corners = _CORNERS + np.array([(column + 0.5) * panel, row * _HEIGHT + _TOP])
        x, y = (corners.T @ posterior.samples / _PIXEL).astype(int)
        counts += np.bincount(y * shape[1] + x, minlength=len(counts))
        win, tie, lose = map(tuple, corners)
        outlines.append([win, tie, lose, win])
        centre = tuple(corners.mean(axis=0))
        borders += [[centre, tuple(middle)] for middle in (corners + np.roll(corners, 1, 0)) / 2]
        sheet.text((tie[0], tie[1] - 21), name)
        sheet.text((tie[0], tie[1] - 8), f"tie {posterior.tie:.2f}", size=7)
        sheet.text((win[0] - 4, win[1] + 8), f"win {posterior.win:.2f}", "left", size=7)
        sheet.text((lose[0] + 4, lose[1] + 8), f"lose {posterior.lose:.2f}", "right", size=7)
    # One small image for all the draws, which as points would make the files huge.
    extent = Bbox.from_bounds(0, shape[0] * _PIXEL, shape[1] * _PIXEL, -shape[0] * _PIXEL)
    shades = colormaps["Blues"].with_extremes(under="white")
    image = BboxImage(
        TransformedBbox(extent, sheet.points), cmap=shades, interpolation="nearest", origin="lower"
    )
    image.set_data(np.log1p(counts).reshape(shape))
    image.set_clim(0.1, np.log(300))
    sheet.figure.add_artist(image)
    sheet.lines(borders, GREY, 0.5)
    sheet.lines(outlines, width=0.6)
    sheet.dots(
        [_mean_point(outline, p) for outline, p in zip(outlines, posteriors.values(), strict=True)],
        "#d9480f",
    )
    return sheet.figure


def _mean_point(outline: list[tuple[float, float]], posterior: Posterior) -> tuple[float, float]:
    x, y = posterior.samples.mean(axis=1, dtype=float) @ np.array(outline[:3])
    return x, y
