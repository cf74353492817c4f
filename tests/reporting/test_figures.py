"""Figures say what the tests say, and nothing in them overlaps or is cut off."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.lines import Line2D

from leaml_cli.evaluation.ranks import nemenyi, rank_rows
from leaml_cli.evaluation.signed_rank import signed_rank
from leaml_cli.reporting.figures.drawing import saved, styled
from leaml_cli.reporting.figures.rank_diagram import bars, rank_diagram
from leaml_cli.reporting.figures.simplex import simplex_plots


def average_ranks(methods, seed=0, tied=False):
    errors = np.random.default_rng(seed).normal(np.arange(methods) / 3, 1, (10, methods))
    if tied:
        errors[:, 1::2] = errors[:, :1]
    names = (f"Method {'long ' * (j % 3)}{j}" for j in range(methods))
    return dict(zip(names, rank_rows(errors).mean(axis=0), strict=True))


@given(st.integers(2, 15), st.integers(0, 1000), st.booleans(), st.floats(0.3, 6))
def test_a_bar_joins_exactly_the_methods_that_do_not_differ(methods, seed, tied, cd):
    ranks = average_ranks(methods, seed, tied)
    spans = bars(ranks, cd, None)
    for a, b in combinations(ranks, 2):
        joined = any(all(s.start <= ranks[m] <= s.end for m in (a, b)) for s in spans)
        assert joined == (abs(ranks[a] - ranks[b]) < cd)
    control = next(iter(ranks))
    (bar,) = bars(ranks, cd, control)
    assert bar.members == [m for m in ranks if abs(ranks[m] - ranks[control]) < cd]


@pytest.mark.parametrize("methods", [2, 5, 15])
@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("control", [None, "Method 0"])
def test_text_is_inside_the_diagram_and_apart(methods, tied, control):
    with styled():
        figure = rank_diagram(average_ranks(methods, tied=tied), nemenyi(methods, 10), control)
        renderer = FigureCanvasAgg(figure).get_renderer()
        boxes = [text.get_window_extent(renderer) for text in figure.texts]
    assert all(figure.bbox.contains(*b.p0) and figure.bbox.contains(*b.p1) for b in boxes)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_each_posterior_is_shaded_around_its_mean():
    rng = np.random.default_rng(0)
    posteriors = {f"m{i}": signed_rank(rng.normal(i / 4 - 0.7, 1, 14), 0.3) for i in range(7)}
    with styled():
        figure = simplex_plots(posteriors)
        (dots,) = figure.findobj(Line2D)
        dots.set_visible(False)
        (canvas := FigureCanvasAgg(figure)).draw()
    pixels = np.asarray(canvas.buffer_rgba()).astype(int)
    for x, y in dots.get_transform().transform(dots.get_xydata()).astype(int):
        red, _, blue, _ = pixels[len(pixels) - y, x]
        assert blue > red + 50


def test_files_are_repeatable_and_pdfs_need_no_font():
    with styled():
        files = [saved(rank_diagram(average_ranks(3), 1), f) for f in ("pdf", "svg") * 2]
    assert files[:2] == files[2:]
    assert b"/FontDescriptor" not in files[0]
    assert b"Method 0" in files[1]
