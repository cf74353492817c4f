"""What the figures share: their style, a sheet measured in points, and how they are saved."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from leaml_cli.errors import InputError
from leaml_cli.notes import note

INK, GREY, ACCENT = "#1b1f24", "#8a929b", "#0b5cad"
SIZE = 9
_POINTS = 72
_STYLE: dict[Any, Any] = {
    "font.size": SIZE,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.parse_math": False,  # a $ in a name is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": SIZE,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "leaml",
}

Point = tuple[float, float]


@contextmanager
def styled(style: Path | None = None) -> Iterator[None]:
    """Draw and save figures inside this. Of the user's settings, only a `style` file applies."""
    with matplotlib.rc_context(), warnings.catch_warnings(record=True) as caught:
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        if style:
            _apply(style)
        warnings.simplefilter("always")
        yield
    for warning in caught:
        lacking = "missing from font" in str(warning.message)
        note(
            "The PDF figures' font lacks some letters: use the SVG."
            if lacking
            else str(warning.message)
        )


def _apply(style: Path) -> None:
    try:
        settings = matplotlib.rc_params_from_file(style, True, use_default_template=False)
    except ValueError as error:
        raise InputError(f"{style} is not a matplotlib style. {error}") from None
    if not settings:
        raise InputError(f"{style} holds no matplotlib setting, such as `font.size: 8`.")
    matplotlib.rcParams.update(settings)


def saved(figure: Figure, form: str) -> bytes:
    """The figure as "pdf" or "svg". It has no date, so the same figure gives the same bytes."""
    # Publishers refuse Type 3 fonts, and embedding the other kind is slow: PDFs get outlines.
    for text in figure.findobj(Text):
        text.set_path_effects([Normal()] if form == "pdf" else [])
    file = io.BytesIO()
    figure.savefig(file, format=form, metadata={"CreationDate" if form == "pdf" else "Date": None})
    return file.getvalue()


@cache
def width_of(text: str, bold: bool = False) -> float:
    font = FontProperties(family="DejaVu Sans", size=SIZE, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


class Sheet:
    """A figure with no axes, whose coordinates are points from its top left corner."""

    def __init__(self, width: float, height: float) -> None:
        self.figure = Figure(figsize=(width / _POINTS, height / _POINTS))
        flip = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
        self.points = flip + self.figure.transFigure

    def text(self, at: Point, text: str, align: str = "center", **style: Any) -> None:
        """Text whose small letters are centred on the height of `at`."""
        x, baseline = at[0], at[1] + 0.35 * SIZE
        style = {"color": INK} | style
        self.figure.text(x, baseline, text, ha=align, transform=self.points, **style)

    def lines(
        self, paths: Sequence[Sequence[Point]], colour: str = INK, width: float = 0.8
    ) -> None:
        lines = LineCollection(paths, colors=colour, linewidths=width, transform=self.points)
        self.figure.add_artist(lines)

    def dots(self, points: Sequence[Point], colour: str) -> None:
        xs, ys = [x for x, _ in points], [y for _, y in points]
        dots = Line2D(xs, ys, color=colour, ls="", marker="o", markersize=4, transform=self.points)
        self.figure.add_artist(dots)
