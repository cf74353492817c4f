import math
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from leaml_cli.errors import InputError
from leaml_cli.evaluation import ranks
from leaml_cli.evaluation.friedman import friedman
from leaml_cli.reporting import Study

PRINTED = {
    "leaml-2023": {
        "cheb": 60.173,
        "clark": 75.152,
        "canberra": 68.567,
        "kl": 78.780,
        "cosine": 55.250,
        "intersection": 153.692,
    },
    "lklr-2019": {
        "hamming": 9.072,
        "ranking_loss": 1.045,
        "one_error": 1.601,
        "coverage": 0.302,
        "macro_auc": 17.786,
        "seconds": 21.405,
    },
}


@pytest.mark.parametrize(("paper", "critical"), [("leaml-2023", 2.112), ("lklr-2019", 2.634)])
def test_friedman_of_the_printed_tables(paper, critical):
    study = Study.from_file(paper)
    tests = {metric: friedman(study.grid(metric).ranks) for metric in PRINTED[paper]}
    assert {metric: round(test.statistic, 3) for metric, test in tests.items()} == PRINTED[paper]
    assert {round(test.critical, 3) for test in tests.values()} == {critical}


@given(st.integers(0, 2**32 - 1))
def test_ranks_agree_with_scipy_in_either_direction(seed):
    errors = np.random.default_rng(seed).integers(0, 5, (4, 6)) / 10
    expected = stats.rankdata(errors, axis=1)
    np.testing.assert_array_equal(ranks.rank_rows(errors), expected)
    np.testing.assert_array_equal(ranks.rank_rows(1 - errors, higher_is_better=True), expected)


def test_floating_point_error_does_not_break_a_tie():
    assert ranks.rank_rows([[0.1 + 0.2, 0.3, np.inf, np.inf]]).tolist() == [[1.5, 1.5, 3.5, 3.5]]


def test_friedman_agrees_with_scipy():
    values = np.random.default_rng(0).random((19, 4))
    chi2 = stats.friedmanchisquare(*values.T).statistic
    test = friedman(ranks.rank_rows(values))
    assert test.statistic == pytest.approx(18 * chi2 / (19 * 3 - chi2))
    assert test.p_value == pytest.approx(stats.f.sf(test.statistic, 3, 54))


@pytest.mark.parametrize(("n", "k"), [(2, 2), (7, 3), (14, 11)])
def test_friedman_is_infinite_when_all_agree_and_zero_when_all_tie(n, k):
    agreed = friedman(np.tile(np.arange(1, k + 1), (n, 1)))
    assert (agreed.statistic, agreed.significant) == (math.inf, n > 2)
    assert agreed.p_value == pytest.approx(math.factorial(k) ** (1.0 - n), rel=1e-9, abs=0)
    assert friedman(ranks.rank_rows(np.ones((n, k)))).statistic == 0


@pytest.mark.parametrize(("n", "k"), [(6, 2), (4, 3), (3, 4), (2, 5)])
def test_small_tables_agree_with_counting_every_permutation(n, k):
    values = np.random.default_rng(k).normal(np.arange(k), 1, (n, k)).round()
    R = ranks.rank_rows(values)
    spreads = [np.square(np.sum(rows, axis=0)).sum() for rows in product(*map(permutations, R))]
    expected = np.mean(np.array(spreads) >= np.square(R.sum(axis=0)).sum())
    test = friedman(R)
    assert test.p_value == pytest.approx(expected, abs=0.005 if k == 5 else 1e-12)
    assert test.significant == (expected <= 0.05)


def test_too_little_to_test_is_refused():
    with pytest.raises(InputError, match="two data sets"):
        friedman([[1, 2]])
    with pytest.raises(InputError, match="no gaps"):
        ranks.rank_rows([[1, np.nan]])


def test_critical_difference_of_the_lklr_paper():
    assert round(ranks.bonferroni_dunn_quantile(5), 3) == 2.498
    assert round(ranks.bonferroni_dunn(5, 10), 3) == 1.766


@pytest.mark.parametrize("k", [2, 5, 15, 200])
@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.1])
def test_nemenyi_quantile_agrees_with_scipy(k, alpha):
    expected = stats.studentized_range.ppf(1 - alpha, k, np.inf) / math.sqrt(2)
    assert ranks.nemenyi_quantile(k, alpha) == pytest.approx(expected, rel=1e-6)


@given(st.lists(st.integers(2, 20), min_size=2, max_size=9), st.floats(0.1, 6))
def test_groups_join_exactly_the_pairs_that_do_not_differ(halves, cd):
    average = {f"m{i}": half / 2 for i, half in enumerate(halves)}
    groups = [set(group) for group in ranks.groups(average, cd)]
    for a, b in combinations(average, 2):
        assert any({a, b} <= group for group in groups) == (abs(average[a] - average[b]) < cd)
    assert not any(a <= b or b <= a for a, b in combinations(groups, 2))
