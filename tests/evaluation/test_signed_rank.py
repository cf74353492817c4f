import numpy as np
import pandas as pd
import pytest
from baycomp import SignedRankTest

from leaml_cli.errors import InputError
from leaml_cli.evaluation.signed_rank import signed_rank
from leaml_cli.papers.published import PUBLISHED
from leaml_cli.reporting import Study


def shares(posterior):
    return posterior.win, posterior.tie, posterior.lose


@pytest.fixture(scope="module")
def table_11():
    """Each cell's gains, and its printed probabilities."""
    study = Study.from_file("leaml-2023")
    return [
        (study.grid(row.metric).gains("LEAML", row.against), (row.win, row.tie, row.lose))
        for row in pd.read_csv(PUBLISHED / "leaml-2023-bayes.csv").itertuples()
    ]


def test_all_of_table_11_reproduces_at_a_rope_of_0_0001(table_11):
    assert len(table_11) == 42
    for gains, printed in table_11:
        # The print fits plain floating-point comparison, which is no slack.
        assert shares(signed_rank(gains, 0.0001, slack=0)) == pytest.approx(printed, abs=0.005)
        assert signed_rank(gains, 0.0001).verdict == ("win", "tie", "lose")[np.argmax(printed)]


def test_eleven_cells_of_table_11_are_ties_at_the_stated_rope(table_11):
    assert [signed_rank(gains, 0.01).verdict for gains, _ in table_11].count("tie") == 11


@pytest.mark.parametrize(("n", "rope"), [(3, 0.02), (14, 0.02), (40, 0.015)])
def test_agrees_with_baycomp(n, rope):
    gains = np.random.default_rng(n).normal(0.01, 0.05, n)
    expected = SignedRankTest.probs(
        gains, np.zeros(n), rope, prior=0.6, nsamples=30_000, random_state=0
    )
    assert max(expected) < 0.95
    assert shares(signed_rank(gains, rope)) == pytest.approx(expected, abs=0.012)


def test_identical_methods_are_as_likely_to_win_as_to_lose():
    assert shares(signed_rank(np.zeros(9), 0)) == (0.5, 0, 0.5)
    assert signed_rank(np.zeros(9), 0).verdict == "tie"
    assert shares(signed_rank(np.zeros(9), 0.01)) == (0, 1, 0)


def test_neither_the_order_of_data_sets_nor_of_methods_matters():
    gains = np.random.default_rng(0).normal(0, 0.03, 12)
    forward = shares(signed_rank(gains, 0.01))
    assert shares(signed_rank(gains[::-1], 0.01)) == forward
    assert shares(signed_rank(-gains, 0.01)) == forward[::-1]


def test_gains_that_equal_the_rope_do_not_hang_on_floating_point_error():
    a = np.array([0.11, 0.23, 0.35, 0.47, 0.58])
    b = (a - 0.01).round(2)
    exact = shares(signed_rank(np.full(5, 0.01), 0.01))
    assert shares(signed_rank(a - b, 0.01)) == exact
    assert shares(signed_rank((1 - b) - (1 - a), 0.01)) == exact


@pytest.mark.parametrize(
    ("gains", "rope"), [([0.1, np.nan], 0.01), ([], 0.01), ([0.1], -1), ([0.1], np.nan)]
)
def test_bad_input_is_refused(gains, rope):
    with pytest.raises(InputError):
        signed_rank(gains, rope)
