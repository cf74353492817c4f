import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from leaml_cli.enhancers import BayesLE
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import score_distributions
from tests.enhancers.bayes.samples import kl, sample, ticks, top_one


@pytest.mark.parametrize("scale", [0.08, 0.5, 6])
@pytest.mark.parametrize("label", [top_one, ticks])
def test_ten_rated_rows_settle_the_peakedness_and_the_intervals(scale, label):
    X, D = sample(600, scale=scale)
    L = label(D)
    model = BayesLE().fit(X, L, rated=dict(enumerate(D[:10])))
    P, (lower, upper) = model.distributions_, model.intervals(0.9)
    assert P[:10] == pytest.approx(D[:10])
    assert (lower[:10] == upper[:10]).all()
    trivial = min(kl(D[10:], E[10:]) for E in (softmax(L, axis=1), 0 * D + 1 / 7))
    assert kl(D[10:], P[10:]) < 1.05 * trivial
    assert ((lower <= D) & (upper >= D))[10:].mean() == pytest.approx(0.9, abs=0.11)


def test_intervals_reach_zero_and_one():
    X, D = sample(scale=8)
    D = np.random.default_rng(0).multinomial(5, D) / 5
    lower, upper = BayesLE().fit(X, top_one(D), rated=dict(enumerate(D[:30]))).intervals()
    assert (lower == 0)[30:][D[30:] == 0].mean() > 0.9
    assert (upper == 1)[30:][D[30:] == 1].mean() > 0.5


def test_the_stated_error_is_that_of_rows_left_out():
    X, D = sample(200)
    L, rated = top_one(D), dict(enumerate(D[:6]))
    held_out = [
        BayesLE().fit_transform(X, L, rated={i: D[i] for i in rated if i != row})[row]
        for row in rated
    ]
    said = BayesLE().fit(X, L, rated=rated).summary()[-1]
    for estimate in (held_out, softmax(L[:6], axis=1), L[:6], np.full((6, 7), 1 / 7)):
        assert f"{score_distributions(D[:6], estimate)['cheb']:.3f}" in said


def test_every_form_of_rated_rows_gives_one_result():
    X, D = sample(100, 3)
    L, rows = top_one(D), [40, 7, 63]
    expected = BayesLE().fit_transform(X, L, rated=dict(zip(rows, D[rows], strict=True)))
    gaps = np.full(D.shape, np.nan)
    gaps[rows] = 100 * D[rows]
    assert BayesLE().fit_transform(X, L, rated=gaps) == pytest.approx(expected, abs=1e-4)
    named, truth = (pd.DataFrame(A, np.arange(100)[::-1], list("abc")) for A in (L, D))
    found = BayesLE().fit_transform(X, named, rated=truth.iloc[rows, ::-1])
    assert np.asarray(found) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("rated", "message"),
    [
        ({100: [1, 2, 3]}, "names the row 100"),
        ({-1: [1, 2, 3]}, "names the row -1"),
        ({0: [1, 2]}, r"shape \(1, 2\)"),
        (np.ones((5, 3)), "NaN in the rows not rated"),
        ({3: [1, np.nan, 3]}, "rated row 3"),
        ({3: [0, 0, 0]}, "not all 0"),
        ({3: [1, -1, 1]}, "none below 0"),
    ],
)
def test_bad_rated_rows_are_refused(rated, message):
    X, D = sample(100, 3)
    with pytest.raises(InputError, match=message):
        BayesLE().fit(X, top_one(D), rated=rated)
