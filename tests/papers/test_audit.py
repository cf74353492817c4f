from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaml_cli.evaluation.metrics import score_distributions
from leaml_cli.evaluation.scores import Score
from leaml_cli.papers.audit import audit
from leaml_cli.papers.published import scores_of


def broken(decimals=4, **values):
    scores = [Score("d", "m", metric, value, decimals=decimals) for metric, value in values.items()]
    return [violation.rule for violation in audit(scores).violations]


def test_the_leaml_paper_has_23_violations():
    violations = audit(scores_of("leaml-2023")).violations
    assert Counter(violation.rule for violation in violations) == {
        "cheb + intersection ≤ 1": 10,
        "clark ≤ canberra": 5,
        "kl ≥ 2(1 − intersection)²": 8,
    }
    assert [(s.dataset, s.method, s.text) for s in violations[0].scores] == [
        ("Yeast_spoem", "LEAML", "0.0077"),
        ("Yeast_spoem", "LEAML", "0.9955"),
    ]


def test_its_one_figure_with_five_decimals_is_another_if_they_are_trusted():
    scores = scores_of("leaml-2023")
    (more,) = set(audit(scores, decimals=5).violations) - set(audit(scores).violations)
    assert (more.scores[0].method, more.scores[0].text) == ("LDML-R", "0.00003")


@settings(max_examples=400)
@given(
    seed=st.integers(0, 2**32 - 1),
    labels=st.integers(2, 20),
    rows=st.sampled_from([1, 2, 30]),
    peak=st.sampled_from([0.01, 0.3, 1, 1000]),
    nearness=st.sampled_from([0, 0.9, 0.999, 1]),
    decimals=st.lists(st.integers(0, 16), min_size=6, max_size=6),
)
def test_real_scores_are_never_flagged(seed, labels, rows, peak, nearness, decimals):
    D, other = np.random.default_rng(seed).dirichlet(np.full(labels, peak), (2, rows))
    values = score_distributions(D, nearness * D + (1 - nearness) * other)
    scores = [
        Score("d", "m", metric, round(value, places), decimals=places)
        for (metric, value), places in zip(values.items(), decimals, strict=True)
    ]
    found = audit(scores)
    assert (found.checks, found.violations) == (9, [])


def test_rounding_excuses_just_what_it_can():
    assert broken(cheb=0.1001, intersection=0.9) == []
    assert broken(cheb=0.1002, intersection=0.9) == ["cheb + intersection ≤ 1"]
    assert broken(None, cheb=0.1001, intersection=0.9) == ["cheb + intersection ≤ 1"]


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        ({"cosine": 1.02}, "0 ≤ cosine ≤ 1"),
        ({"kl": -0.01}, "kl ≥ 0"),
        ({"hamming": 7}, "0 ≤ hamming ≤ 1"),
    ],
)
def test_ranges(values, rule):
    assert broken(**values) == [rule]


def test_splits_are_checked_apart():
    scores = [Score("d", "m", "clark", 0.5, "0"), Score("d", "m", "canberra", 0.4, "1")]
    assert audit(scores).violations == []
