"""Critical-difference diagrams (Demšar, JMLR 7, 2006, Figure 1)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from matplotlib.figure import Figure

from leaml_cli.evaluation.ranks import differ, groups
from leaml_cli.reporting.figures.drawing import ACCENT, GREY, INK, Sheet, width_of

_AXIS_LENGTH, _AXIS_HEIGHT = 270, 48
_MARGIN, _ELBOW, _ROW, _BAR = 6, 12, 13, 7
_MOST_TICKS = 16


@dataclass(frozen=True)
class Bar:
    start: float
    end: float
    members: list[str]


def bars(ranks: Mapping[str, float], cd: float, control: str | None) -> list[Bar]:
    """The spans of ranks in which methods do not differ: from the control, or from each other."""
    if control is None:
        return [Bar(ranks[group[0]], ranks[group[-1]], group) for group in groups(dict(ranks), cd)]
    centre = ranks[control]
    members = [name for name, rank in ranks.items() if not differ(rank, centre, cd)]
    return [Bar(max(1, centre - cd), min(len(ranks), centre + cd), members)]


def rank_diagram(ranks: Mapping[str, float], cd: float, control: str | None = None) -> Figure:
    """Average ranks, best first: Nemenyi's diagram, or with a control Bonferroni-Dunn's."""
    k, spans = len(ranks), bars(ranks, cd, control)
    names = sorted(ranks, key=ranks.__getitem__)
    # The outermost method on each side takes the top row, so no two lines cross.
    left, right = names[: (k + 1) // 2], names[(k + 1) // 2 :][::-1]
    labels = {name: f"{name}  {ranks[name]:.2f}" for name in left}
    labels |= {name: f"{ranks[name]:.2f}  {name}" for name in right}
    start, after = (
        _MARGIN + _ELBOW + 3 + max(width_of(labels[name], name == control) for name in side)
        for side in (left, right)
    )
    step = _AXIS_LENGTH / max(k - 1, cd)
    first_row = _AXIS_HEIGHT + 10 + _BAR * len(spans) + 4
    sheet = Sheet(start + _AXIS_LENGTH + after, first_row + _ROW * len(left))

    def x(rank: float) -> float:
        return start + (rank - 1) * step

    ticks = range(1, k + 1, math.ceil(k / _MOST_TICKS))
    sheet.lines(
        [
            [(x(1), _AXIS_HEIGHT), (x(k), _AXIS_HEIGHT)],
            *([(x(tick), _AXIS_HEIGHT - 4), (x(tick), _AXIS_HEIGHT)] for tick in ticks),
            [(x(1), 20), (x(1 + cd), 20)],
            *([(x(end), 17), (x(end), 23)] for end in (1, 1 + cd)),
        ]
    )
    sheet.text((x(1 + cd / 2), 10), f"CD = {cd:.3f}")
    for tick in ticks:
        sheet.text((x(tick), _AXIS_HEIGHT - 11), str(tick))

    leaders = []
    for side, edge, sign in ((left, x(1) - _ELBOW, -1), (right, x(k) + _ELBOW, 1)):
        for row, name in enumerate(side):
            y = first_row + _ROW * row
            leaders.append([(x(ranks[name]), _AXIS_HEIGHT), (x(ranks[name]), y), (edge, y)])
            style = {"color": ACCENT, "weight": "bold"} if name == control else {}
            sheet.text((edge + 3 * sign, y), labels[name], "left" if sign > 0 else "right", **style)
    sheet.lines(leaders, GREY)

    # A dot for each member settles the cases that are too close to see, and shows tied ranks.
    levels = [(bar, _AXIS_HEIGHT + 9 + _BAR * level) for level, bar in enumerate(spans)]
    colour = INK if control is None else ACCENT
    sheet.lines([[(x(bar.start), y), (x(bar.end), y)] for bar, y in levels], colour, 2)
    sheet.dots([(x(ranks[name]), y) for bar, y in levels for name in bar.members], colour)
    return sheet.figure
