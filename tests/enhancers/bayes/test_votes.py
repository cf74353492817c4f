import numpy as np
import pytest
from scipy import sparse, stats
from scipy.optimize import approx_fprime
from scipy.special import gammaln, logsumexp, softmax

from leaml_cli.enhancers import BayesLE
from leaml_cli.enhancers.bayes import votes
from leaml_cli.enhancers.bayes.expectation import companions, expect
from leaml_cli.numerics.distributions import normalise
from tests.enhancers.bayes.samples import kl, sample


def test_the_likelihood_is_scipys_and_its_gradient_is_right():
    X, D = sample(30, 4)
    rng = np.random.default_rng(0)
    V = rng.multinomial(rng.integers(1, 6, 30), D).astype(float)
    expectation, vector = expect(X, V)[0], rng.normal(0, 0.7, 2 + 5 * votes._KINDS)
    mixture = votes._Mixture.of(vector)
    logs = expectation.frequency + mixture.power * expectation.features
    by_kind = [
        stats.dirichlet_multinomial.logpmf(
            V, np.exp(mixture.concentration) * softmax(logs + taste, axis=1), V.sum(axis=1)
        )
        for taste in mixture.tastes.T
    ]
    orders = gammaln(V.sum(axis=1) + 1).sum() - gammaln(V + 1).sum()
    expected = logsumexp(by_kind, axis=0, b=softmax(mixture.shares)[:, None]).sum() - orders

    def found(vector):
        return votes._log_likelihood(vector, expectation, sparse.coo_array(V))

    assert found(vector)[0] == pytest.approx(expected)
    assert found(vector)[1] == pytest.approx(approx_fprime(vector, lambda v: found(v)[0]), abs=1e-4)


@pytest.mark.parametrize("scale", [0.4, 1.5, 4])
def test_votes_beat_every_smoothing_and_more_votes_count_for_more(scale):
    X, D = sample(1200, scale=scale)
    numbers = np.resize([0, 1, 3, 60], 1200)
    V = np.random.default_rng(1).multinomial(numbers, D)
    model = BayesLE().fit(X, V)
    P, (lower, upper) = model.distributions_, model.intervals()
    assert kl(D, P) < 0.85 * min(kl(D, normalise(V + a)) for a in np.geomspace(0.01, 30, 20))
    assert kl(D[3::4], P[3::4]) < kl(D[2::4], P[2::4]) < kl(D[::4], P[::4])
    assert (upper - lower)[3::4].mean() < 0.7 * (upper - lower)[::4].mean()
    assert ((lower <= D) & (upper >= D)).mean() == pytest.approx(0.92, abs=0.07)
    assert "counts of votes, 0 to 60 a row" in model.summary()[0]


def test_labels_that_go_together_lift_each_other():
    pairs = np.array([[1, 1, 0, 0], [0, 0, 1, 1]] * 50 + [[1, 0, 0, 0]], bool)
    lifts = companions(pairs, np.ones(pairs.shape, np.float32))[-1]
    # Independent labels would pair 50/3 times each, and three imagined pairs damp both counts.
    seen, independent = np.array([50, 0, 0]) + 3, 50 / 3 + 3
    assert lifts == pytest.approx([0, *np.log(seen / independent)], abs=1e-3)
