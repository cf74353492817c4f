"""The sampler against rejection sampling, which needs only the model and the binarisation rule."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import softmax

from leaml_cli.enhancers.bayes.mass import chain as chains
from leaml_cli.enhancers.bayes.mass import covariance, scales
from leaml_cli.enhancers.bayes.mass.chain import Chain
from leaml_cli.enhancers.bayes.mass.covariance import Covariance
from leaml_cli.enhancers.bayes.mass.learning import RowPriors
from leaml_cli.enhancers.bayes.mass.posterior import posterior

MEAN = np.array([0.5, -0.2, 0.1, -0.6, 0.2])
MIXING = np.eye(5) + np.random.default_rng(3).normal(0, 0.4, (5, 5))
TYPICAL, SPREAD = 60, 4


def count_by_mass(D, threshold):
    return (np.cumsum(-np.sort(-D, axis=1), axis=1) <= threshold).sum(axis=1) + 1


def top(D, counts):
    return (-D).argsort(axis=1).argsort(axis=1) < np.reshape(counts, (-1, 1))


def log_scales(rng, typical, spread, size):
    return rng.logistic(np.log(typical), spread * np.sqrt(3) / np.pi, size)


@pytest.fixture(scope="module")
def prior_draws():
    rng = np.random.default_rng(0)
    z = MEAN + rng.normal(size=(1_000_000, 5)) @ MIXING
    s = np.exp(log_scales(rng, scales.TYPICAL[TYPICAL], scales.SPREADS[SPREAD], (len(z), 1)))
    return softmax(s * z, axis=1)


def posterior_of(labels, threshold):
    centring = np.eye(5) - 1 / 5
    variances, directions = np.linalg.eigh(centring @ MIXING.T @ MIXING @ centring)
    belief = np.zeros_like(scales.belief_before())
    belief[TYPICAL, SPREAD] = 1
    law = Covariance(directions[:, 2:], variances[2:], rest=variances[1])
    priors = RowPriors(MEAN[:, None].astype(np.float32), law, belief)
    return posterior(np.array([labels], float), threshold, priors, np.random.default_rng(0))


@pytest.mark.parametrize("labels_at_once", [2, 32])
@pytest.mark.parametrize(
    ("labels", "threshold"),
    [
        ([1, 0, 0, 0, 0], 0.5),
        ([0, 1, 0, 0, 1], 0.5),
        ([1, 0, 1, 0, 1], 0.5),
        ([1, 0, 1, 0, 0], 0.3),
        ([1, 1, 1, 0, 1], 0.8),
        ([1, 1, 1, 1, 1], 0.9),
        ([0, 1, 1, 1, 1], None),
        ([0, 0, 0, 0, 0], None),
    ],
)
def test_posterior_matches_rejection_sampling(
    prior_draws, labels, threshold, labels_at_once, monkeypatch
):
    monkeypatch.setattr(chains, "_LABELS_AT_ONCE", labels_at_once)
    counts = sum(labels) if threshold is None else count_by_mass(prior_draws, threshold)
    accepted = prior_draws[(top(prior_draws, counts) == labels).all(axis=1)]
    assert len(accepted) > 2000
    (mean,), (variance,) = posterior_of(labels, threshold or 0.5)
    assert mean == pytest.approx(accepted.mean(axis=0), abs=0.005)
    assert variance == pytest.approx(((accepted**0.5 - mean**0.5) ** 2).mean(axis=0), rel=0.15)


@pytest.mark.parametrize(("labels", "threshold"), [(3, 0.5), (8, 0.3), (8, 0.5), (20, 0.75)])
def test_every_draw_gives_back_its_labels(labels, threshold):
    rng = np.random.default_rng(labels)
    D = rng.dirichlet(np.ones(labels), 500)
    L = top(D, count_by_mass(D, threshold))
    chain = Chain(L, threshold, rng)
    law = scales.cautious_law(scales.belief_before(1.0))
    for _ in range(10):
        chain.move_scores(np.zeros_like(chain.z), Covariance.sphere(labels))
        chain.move_scales(law, chain.allowed_scales())
    for _ in range(10):
        chain.move_scores(np.zeros_like(chain.z), Covariance.sphere(labels))
        drawn = chain.distributions().T
        assert (top(drawn, count_by_mass(drawn, threshold)) == L).all()


def test_allowed_scales_are_those_at_which_the_rule_gives_the_count():
    rng = np.random.default_rng(1)
    z = rng.normal(size=(200, 7))
    counts = count_by_mass(softmax(z, axis=1), 0.5)
    chain = Chain(top(z, counts), 0.5, rng)
    chain.z = z.T.astype(np.float32)
    gives = np.array([count_by_mass(softmax(s * z, axis=1), 0.5) == counts for s in scales.SCALES])
    first, stop = chain.allowed_scales()
    assert (first == gives.argmax(axis=0)).all()
    assert (stop - first == gives.sum(axis=0)).all()


def test_scales_are_drawn_from_the_truncated_law():
    rng = np.random.default_rng(2)
    law = scales.cautious_law(scales.belief_before(1.0))
    drawn = scales.draw_scales(law, np.full(20_000, 150), np.full(20_000, 175), rng)
    assert set(drawn) == set(scales.SCALES[150:175])
    chances = np.diff(law)[150:175]
    found = np.unique(drawn, return_counts=True)[1]
    assert stats.chisquare(found, 20_000 * chances / chances.sum()).pvalue > 0.01


def test_censored_scales_reveal_their_law():
    rng = np.random.default_rng(4)
    index = np.searchsorted(np.log(scales.SCALES), log_scales(rng, 0.8, 0.46, 5000))
    first = np.clip(index // 20 * 20, 0, 220)
    belief = scales.belief_after(scales.belief_before(), first, first + 20)
    assert scales.TYPICAL[scales.cautious_index(belief)] == pytest.approx(0.8, rel=0.05)
    assert belief.sum(axis=0) @ scales.SPREADS == pytest.approx(0.46, rel=0.05)


@pytest.mark.parametrize("rank", [2, 20])
def test_the_covariance_is_the_samples_or_its_principal_part(rank, monkeypatch):
    monkeypatch.setattr(covariance, "RANK", rank)
    z = (np.random.default_rng(5).normal(size=(200_000, 5)) @ MIXING).T.astype(np.float32)
    z -= z.mean(axis=0)
    law = Covariance.sphere(5)
    for _ in range(40):
        law = law.refitted(z)
    variances, directions = np.linalg.eigh(np.cov(z))
    variances, directions = variances[1:], directions[:, 1:]
    if rank == 2:
        variances[:2] = variances[:2].mean()
    A, B = law.precision()
    expected = directions / variances @ directions.T
    assert (np.eye(5) - A @ B.T) / law.rest == pytest.approx(expected, abs=0.02)
