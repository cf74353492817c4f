import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import NotFittedError

from leaml_cli.datasets.binarise import Binariser, binarise
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import score_distributions


def sample(rows=400, labels=7, scale=1.0, signal=0.5, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    explained = X @ rng.normal(size=(4, labels))
    z = np.sqrt(signal) * explained / explained.std()
    z += np.sqrt(1 - signal) * rng.normal(size=z.shape)
    z -= z.mean(axis=1, keepdims=True)
    return X, softmax(scale * np.exp(rng.normal(0, 0.35, (rows, 1))) * z / z.std(), axis=1)


def kl(D, estimate):
    return score_distributions(D, estimate)["kl"]


def assert_keeps_the_order(P, L):
    assert (P > 0).all()
    assert P.sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert (np.where(L == 1, P, 2).min(axis=1) >= np.where(L == 0, P, -1).max(axis=1)).all()


@pytest.mark.parametrize("scale", [0.15, 0.6, 2.0])
def test_recovers_the_scale_and_covers_the_truth(scale):
    X, D = sample(scale=scale)
    L = binarise(D)
    model = BayesLE().fit(X, L)
    assert model.rule_ == "mass"
    assert model.scale_ == pytest.approx(scale, rel=0.2)
    assert_keeps_the_order(model.distributions_, L)
    assert kl(D, model.distributions_) < 0.7 * min(kl(D, softmax(L, axis=1)), kl(D, D * 0 + 1 / 7))
    for level in (0.5, 0.9):
        lower, upper = model.intervals(level)
        assert ((lower <= D) & (upper >= D)).mean() == pytest.approx(level, abs=0.07)
        assert ((lower <= model.distributions_) & (model.distributions_ <= upper)).all()


def test_uses_features_that_help_and_is_not_misled_by_others():
    X, D = sample(signal=0.9)
    noise = np.random.default_rng(1).normal(size=(400, 300))
    useful, useless, none = (
        kl(D, BayesLE().fit_transform(F, binarise(D))) for F in (X, noise, X * 0)
    )
    assert useful < 0.7 * none
    assert useless == pytest.approx(none, rel=0.05)


def test_rows_outside_the_learning_sample_gain_from_their_features(monkeypatch):
    X, D = sample(rows=900, signal=0.9)
    L = binarise(D)
    whole = kl(D, BayesLE().fit_transform(X, L))
    monkeypatch.setattr("leaml_cli.enhancers.bayes.learning.LEARNING_ROWS", 300)
    monkeypatch.setattr("leaml_cli.enhancers.bayes.posterior.BLOCK", 3000)
    model = BayesLE().fit(X, L)
    assert kl(D, model.distributions_) < 1.3 * whole
    assert any("300 sampled rows" in text for text in model.notes_)


@pytest.mark.parametrize(
    ("labels", "scale", "binariser", "rule"),
    [
        (4, 0.05, Binariser(), "mass"),
        (7, 1, Binariser(rule="top_k", k=2), "top_k"),
        (7, 0.3, Binariser(threshold=0.8), "unknown"),
        (7, 0.1, Binariser(noise=0.1), "unknown"),
    ],
)
def test_notices_the_rule(labels, scale, binariser, rule):
    X, D = sample(150, labels, scale)
    L = binarise(D, binariser)
    model = BayesLE().fit(X, L)
    assert model.rule_ == rule
    assert bool(model.notes_) == (rule != "mass")
    assert_keeps_the_order(model.distributions_, L)


def test_a_stated_threshold_gives_the_scale_back():
    X, D = sample(scale=0.8)
    model = BayesLE(threshold=0.8).fit(X, binarise(D, Binariser(threshold=0.8)))
    assert model.scale_ == pytest.approx(0.8, rel=0.2)


def test_a_stated_scale_is_used_where_the_counts_say_nothing():
    X, D = sample(200, scale=1.5)
    L = binarise(D, Binariser(rule="top_k", k=2))
    cautious, told = BayesLE().fit(X, L), BayesLE(scale=1.5).fit(X, L)
    assert (cautious.scale_, told.scale_) == pytest.approx((0.14, 1.5), rel=0.03)
    assert kl(D, told.distributions_) < 0.5 * kl(D, cautious.distributions_)
    lower, upper = cautious.intervals()
    assert ((lower <= D) & (upper >= D)).mean() > 0.7


def test_a_few_impossible_rows_leave_the_rest_to_the_mass_rule():
    X, D = sample()
    L = binarise(D)
    L[:3], L[3:6] = 0, 1
    model = BayesLE().fit(X, L)
    assert model.scale_ == pytest.approx(1, rel=0.2)
    assert "6 of the 400 rows" in model.notes_[0]
    assert kl(D[:6], model.distributions_[:6]) < kl(D[:6], np.full((6, 7), 1 / 7))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rule", ["auto", "mass"])
@pytest.mark.parametrize(
    "L",
    [
        [[1, 0, 0]],
        [[1], [0], [1]],
        [[0, 0, 0]] * 4,
        [[1, 1, 1]] * 4,
        [[1, 0, 0], [1, 1, 0], [1, 0, 0], [1, 1, 0]],
        np.eye(3, 30),
    ],
    ids=["one row", "one label", "no label", "all labels", "constant labels", "few rows"],
)
def test_degenerate_labels(L, rule, monkeypatch):
    monkeypatch.setattr("leaml_cli.enhancers.bayes.posterior._FULL_WIDTH", 1)
    L = np.array(L)
    model = BayesLE(rule=rule).fit(np.arange(len(L))[:, None] // 2, L)
    assert_keeps_the_order(model.distributions_, L)
    lower, upper = model.intervals()
    assert lower.shape == upper.shape == L.shape
    assert ((lower > 0) & (lower <= upper) & (upper <= 1)).all()


def test_only_the_seed_changes_the_result_and_little():
    X, D = sample(200, 5)
    L = binarise(D)
    P = BayesLE().fit_transform(X, L)
    assert (BayesLE().fit_transform(sparse.csr_array(X), L) == P).all()
    assert BayesLE().fit_transform(X * [2.0**40, 1, 2.0**-40, 4], L) == pytest.approx(P)
    assert 0 < np.abs(BayesLE(random_state=1).fit_transform(X, L) - P).mean() < 0.01


def test_intervals_need_a_fit_and_a_level():
    with pytest.raises(NotFittedError):
        BayesLE().intervals()
    with pytest.raises(InputError, match="level is 90, but should lie between 0 and 1"):
        BayesLE().fit([[0.0]], [[1]]).intervals(90)
