import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import distance
from scipy.special import rel_entr
from sklearn import metrics as sk
from sklearn.metrics import accuracy_score, f1_score

from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import (
    METRICS,
    known_metric,
    score,
    score_classification,
    score_distributions,
)
from leaml_cli.notes import collect_notes
from leaml_cli.papers import conventions

seeds = st.integers(0, 2**32 - 1)


def classified(seed, rows=12):
    """Labels, scores with many ties, and decisions."""
    rng = np.random.default_rng(seed)
    shape = (rows, rng.integers(2, 8))
    L = rng.random(shape) < rng.uniform(0.1, 0.9)
    L[:2, :2] = np.eye(2)
    return L, rng.integers(0, rng.choice([1, 3, 1000]), shape) / 7, rng.random(shape) < 0.5


def by_loops(L, S, decisions):
    rows = []
    for labels, s in zip(L, S, strict=True):
        yes, no = np.flatnonzero(labels), np.flatnonzero(~labels)
        if len(yes) and len(no):
            rank = [sum(other >= own for other in s) for own in s]
            rows.append(
                {
                    "ranking_loss": np.mean([s[j] <= s[k] for j in yes for k in no]),
                    "one_error": np.mean(~labels[s == s.max()]),
                    "coverage": max(rank[j] for j in yes) - 1,
                    "average_precision": np.mean([sum(s[yes] >= s[j]) / rank[j] for j in yes]),
                }
            )
    areas = [
        np.mean([(a > b) + (a == b) / 2 for a in s[labels] for b in s[~labels]])
        for labels, s in zip(L.T, S.T, strict=True)
        if 0 < labels.sum() < len(labels)
    ]
    means = {name: np.mean([row[name] for row in rows]) for name in rows[0]}
    return means | {"hamming": np.mean(decisions != L), "macro_auc": np.mean(areas)}


def test_distributions_by_hand():
    scores = score_distributions([[0.5, 0.5, 0]], [[0.25, 0.75, 0]])
    assert scores == pytest.approx(
        {
            "cheb": 0.25,
            "clark": math.hypot(1 / 3, 1 / 5),
            "canberra": 1 / 3 + 1 / 5,
            "kl": 0.5 * math.log(4 / 3),
            "cosine": 2 / math.sqrt(5),
            "intersection": 0.75,
        }
    )


def test_kl_floors_the_estimate_and_keeps_the_row():
    kl = score_distributions([[1, 0], [1, 0]], [[0, 1], [1, 0]])["kl"]
    assert kl == pytest.approx(52 * math.log(2) / 2)


@given(seeds)
def test_distributions_agree_with_scipy(seed):
    rng = np.random.default_rng(seed)
    D, P = rng.dirichlet(np.ones(rng.integers(2, 9)), (2, 6))
    expected = {
        "cheb": distance.chebyshev,
        "clark": lambda d, p: distance.seuclidean(d, p, (d + p) ** 2),
        "canberra": distance.canberra,
        "kl": lambda d, p: rel_entr(d, p).sum(),
        "cosine": lambda d, p: 1 - distance.cosine(d, p),
        "intersection": lambda d, p: 1 - distance.cityblock(d, p) / 2,
    }
    means = {name: np.mean(list(map(measure, D, P))) for name, measure in expected.items()}
    assert score_distributions(D, P) == pytest.approx(means)


@given(seeds)
def test_classification_agrees_with_double_loops_in_any_label_order(seed):
    L, S, decisions = classified(seed)
    order = np.random.default_rng(seed).permutation(L.shape[1])
    scores = score_classification(L[:, order], S[:, order], decisions[:, order])
    assert scores == pytest.approx(by_loops(L, S, decisions))


@pytest.mark.parametrize("seed", range(20))
def test_classification_agrees_with_scikit_learn(seed):
    L, S, decisions = classified(seed, rows=30)
    rows, labels = (L.any(axis=axis) & ~L.all(axis=axis) for axis in (1, 0))
    scores = score_classification(L, S, decisions)
    del scores["one_error"]  # scikit-learn has none
    assert scores == pytest.approx(
        {
            "hamming": sk.hamming_loss(L, decisions),
            "ranking_loss": sk.label_ranking_loss(L[rows], S[rows]),
            "coverage": sk.coverage_error(L[rows], S[rows]) - 1,
            "average_precision": sk.label_ranking_average_precision_score(L[rows], S[rows]),
            "macro_auc": sk.roc_auc_score(L[:, labels], S[:, labels]),
        }
    )


def test_many_blocks_give_what_one_does():
    arrays = classified(1)
    D, P = np.random.default_rng(0).dirichlet(np.ones(4), (2, 7))
    many = [np.tile(A, (3001, 1)) for A in (*arrays, D, P)]
    assert score_classification(*many[:3]) == pytest.approx(score_classification(*arrays))
    assert score_distributions(*many[3:]) == pytest.approx(score_distributions(D, P))


def test_rows_with_one_class_are_left_out_and_counted():
    L = [[0, 0], [1, 1], [1, 0]]
    with collect_notes() as notes:
        scores = score_classification(L, [[0, 1], [0, 1], [-np.inf, np.inf]], L)
    assert (scores["ranking_loss"], scores["one_error"], scores["coverage"]) == (1, 1, 1)
    assert notes[0].startswith("2 of 3 scored rows")


def test_only_hamming_is_defined_without_any_label():
    scores = score_classification([[0, 0]], [[0.2, 0.7]], [[0, 1]])
    assert {name: value for name, value in scores.items() if not math.isnan(value)} == {
        "hamming": 0.5
    }


@pytest.mark.parametrize(
    ("estimate", "message"), [([[1.0]], "one shape"), ([[np.nan, 1.0]], "NaN")]
)
def test_what_cannot_be_scored_is_refused(estimate, message):
    with pytest.raises(InputError, match=message):
        score_distributions([[0.5, 0.5]], estimate)


def test_metrics_are_known_by_the_names_in_print():
    assert all(known_metric(metric.title) == name for name, metric in METRICS.items())
    printed = ["Chebyshev ↓", "K-L", "One-Error", "accuracy"]
    assert list(map(known_metric, printed)) == ["cheb", "kl", "one_error", None]


def test_reversed_kl_drops_infinite_rows():
    D, P = np.array([[0.5, 0.5], [1, 0]]), np.array([[1, 0], [0.5, 0.5]])
    assert conventions.reversed_kl(D, P) == pytest.approx(math.log(2))


def test_coverage_by_index_counts_an_empty_row_as_minus_one():
    L = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 0]], dtype=bool)
    assert conventions.coverage_by_index(L, np.zeros((3, 3))) == pytest.approx((2 + 0 - 1) / 3)


def test_transposed_scoring_exchanges_auc_and_ranking_loss():
    L, _, decisions = classified(3, rows=40)
    S = np.random.default_rng(0).random(L.shape)
    proper, transposed = score_classification(L, S, decisions), conventions.transposed(L, S)
    assert transposed["ranking_loss"] == pytest.approx(1 - proper["macro_auc"])
    assert transposed["macro_auc"] == pytest.approx(1 - proper["ranking_loss"])


@pytest.mark.parametrize("seed", range(3))
def test_the_f1_metrics_and_subset_accuracy_agree_with_scikit_learn(seed):
    L, decided = np.random.default_rng(seed).random((2, 40, 5)) < [0, 0.1, 0.3, 0.3, 0.5]
    found = score(["micro_f1", "macro_f1", "example_f1", "subset_accuracy"], L, decided, decided)
    expected = [
        f1_score(L, decided, average=a, zero_division=np.nan) for a in ("micro", "macro", "samples")
    ]
    assert list(found.values()) == pytest.approx([*expected, accuracy_score(L, decided)])
