import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import NotFittedError

from leaml_cli.datasets.binarise import Binariser, binarise
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.errors import InputError
from tests.enhancers.bayes.samples import kl, sample, ticks, top_one


def assert_keeps_the_order(P, L):
    assert (P > 0).all()
    assert P.sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert (np.where(L == 1, P, 2).min(axis=1) >= np.where(L == 0, P, -1).max(axis=1)).all()


@pytest.mark.parametrize("scale", [0.15, 0.6, 2.0])
def test_recovers_the_scale_and_covers_the_truth(scale):
    X, D = sample(scale=scale)
    L = binarise(D)
    model = BayesLE(rule="mass").fit(X, L)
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
    monkeypatch.setattr("leaml_cli.enhancers.bayes.regression.LEARNING_ROWS", 300)
    monkeypatch.setattr("leaml_cli.enhancers.bayes.mass.posterior.CHAINS_AT_ONCE", 400)
    model = BayesLE().fit(X, L)
    assert kl(D, model.distributions_) < 1.3 * whole
    assert len(model.evidence_.expectation.features) == 900


@pytest.mark.parametrize(
    ("way", "scale", "rule"),
    [
        ("mass", 0.2, "mass"),
        ("top 1", 1, "top_k"),
        ("ticks", 0.7, "rater"),
        ("cut", 0.5, "threshold agreed"),
    ],
)
def test_weighs_the_rule_by_the_label_counts(way, scale, rule):
    X, D = sample(600, 10, scale)
    L = {"mass": binarise(D), "top 1": top_one(D), "ticks": ticks(D), "cut": D > 0.14}[way]
    model = BayesLE().fit(X, L)
    assert sum(model.rules_.values()) == pytest.approx(1)
    assert sum(model.rules_[name] for name in rule.split()) > 0.6
    assert "mass" not in BayesLE(rule="unknown").fit(X, L).rules_


@pytest.mark.parametrize("rule", ["auto", "agreed", "top_k", "unknown"])
def test_one_class_a_row_is_not_nearly_uniform(rule):
    X, D = sample(scale=3, signal=0.7)
    L = top_one(D)
    assert kl(D, BayesLE(rule=rule).fit_transform(X, L)) < 0.6 * kl(D, softmax(L, axis=1))


def test_a_raters_ticks_on_flat_rows_stay_flat_and_may_be_wrong_about_the_order():
    X, D = sample(1000, 19, scale=0.6, signal=0.7)
    L = ticks(D)
    P = BayesLE().fit_transform(X, L)
    assert kl(D, P) < 0.8 * min(kl(D, softmax(L, axis=1)), kl(D, 0 * D + 1 / 19))
    assert (np.where(L, P, 2).min(axis=1) < np.where(L, 0, P).max(axis=1)).any()


@pytest.mark.parametrize("seed", range(3))
def test_the_output_moves_smoothly_with_the_labels(seed):
    X, D = sample(500, 8, scale=2, seed=seed)
    L, tops = top_one(D), []
    for share in (0, 0.02, 0.04, 0.06, 0.08):
        untagged = L * (np.arange(500) >= 500 * share)[:, None]
        tops.append(BayesLE().fit_transform(X, untagged)[50:].max(axis=1))
    assert abs(np.diff(tops, axis=0)).mean(axis=1).max() < 0.03
    L[:4] = binarise(D[:4], Binariser(rule="top_k", k=2))
    assert abs(BayesLE().fit_transform(X, L)[50:].max(axis=1) - tops[0]).mean() < 0.03


def test_a_row_with_no_label_gets_what_its_features_suggest():
    X, D = sample(800, scale=1.5, signal=0.9)
    L = binarise(D, Binariser(rule="top_k", k=2))
    L[:200] = 0
    assert kl(D[:200], BayesLE().fit_transform(X, L)[:200]) < 0.7 * kl(D[:200], L[:200] + 1 / 7)


def test_contradictions_are_the_rows_with_swapped_labels():
    classes = np.arange(300) % 4
    X = np.eye(4)[classes] + np.random.default_rng(0).normal(0, 0.15, (300, 4))
    marked = np.r_[(classes[:5] + 1) % 4, classes[5:]]
    found = BayesLE().fit(X, np.eye(4)[marked]).contradictions(10)
    assert sorted(row[:3] for row in found) == [(i, marked[i], classes[i]) for i in range(5)]


def test_a_stated_threshold_gives_the_scale_back():
    X, D = sample(scale=0.8)
    model = BayesLE(threshold=0.8).fit(X, binarise(D, Binariser(threshold=0.8)))
    assert model.scale_ == pytest.approx(0.8, rel=0.2)


def test_a_stated_scale_is_used_where_the_counts_say_nothing():
    X, D = sample(200, scale=1.5)
    L = binarise(D, Binariser(rule="top_k", k=2))
    cautious, told = BayesLE().fit(X, L), BayesLE(scale=1.5).fit(X, L)
    assert np.log(told.distributions_).std(axis=1).mean() == pytest.approx(0.8 * 1.5, rel=0.1)
    assert kl(D, told.distributions_) < kl(D, cautious.distributions_)
    lower, upper = cautious.intervals()
    assert ((lower <= D) & (upper >= D)).mean() > 0.7


def test_a_few_impossible_rows_leave_the_rest_to_the_mass_rule():
    X, D = sample()
    L = binarise(D)
    L[:3], L[3:6] = 0, 1
    model = BayesLE(rule="mass").fit(X, L)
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
        [[3, 0, 0]] * 4,
        [[2], [0], [5]],
    ],
    ids=[
        "one row",
        "one label",
        "no label",
        "all labels",
        "constant labels",
        "few rows",
        "same votes",
        "votes for one label",
    ],
)
def test_degenerate_labels(L, rule, monkeypatch):
    monkeypatch.setattr("leaml_cli.enhancers.bayes.mass.posterior._FULL_WIDTH", 1)
    L = np.array(L)
    model = BayesLE(rule=rule).fit(np.arange(len(L))[:, None] // 2, L)
    assert model.distributions_.sum(axis=1) == pytest.approx(1)
    assert all(model.summary())
    lower, upper = model.intervals()
    assert lower.shape == upper.shape == L.shape
    assert ((lower >= 0) & (lower <= upper) & (upper <= 1)).all()


def test_only_the_seed_changes_the_result_and_little():
    X, D = sample(200, 5)
    L = binarise(D)
    P = BayesLE().fit_transform(X, L)
    assert (BayesLE().fit_transform(sparse.csr_array(X), L) == P).all()
    assert abs(BayesLE().fit_transform(X * [2.0**40, 1, 2.0**-40, 4], L) - P).mean() < 0.01
    assert 0 < np.abs(BayesLE(random_state=1).fit_transform(X, L) - P).mean() < 0.01


def test_intervals_need_a_fit_and_a_level():
    with pytest.raises(NotFittedError):
        BayesLE().intervals()
    with pytest.raises(InputError, match="level is 90, but should lie between 0 and 1"):
        BayesLE().fit([[0.0]], [[1]]).intervals(90)
