"""The methods that need PyTorch. It is imported inside the tests, so that collecting needs none."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.special import softmax

from leaml_cli.datasets.binarise import binarise
from leaml_cli.enhancers import ENHANCERS
from leaml_cli.errors import InputError

pytestmark = pytest.mark.neural

X = np.random.default_rng(0).normal(size=(150, 4))
D = softmax(X[:, :3], axis=1)
L = binarise(D)
QUICK = {
    "LEVI": {"epochs": 40},
    "LIBLE": {"pretraining": 30, "epochs": 30, "hidden": 64, "batch": 32, "beta": 0.01},
    "ConLE": {"steps": 200, "alpha": 0.5},
}


@pytest.mark.parametrize("name", QUICK)
def test_enhancers_learn_and_are_seeded(name):
    import torch

    state = torch.get_rng_state()
    P = ENHANCERS[name](**QUICK[name]).fit_transform(X, L)
    assert torch.equal(torch.get_rng_state(), state)
    assert_allclose(P.sum(axis=1), 1)
    # Their peakedness differs, but each must move the degrees to the labels that are on.
    assert (P * L).sum(axis=1).mean() > L.mean() + 0.08
    assert_array_equal(ENHANCERS[name](**QUICK[name]).fit_transform(sparse.csr_array(X), L), P)
    assert (ENHANCERS[name](**QUICK[name], random_state=1).fit_transform(X, L) != P).any()


def test_a_missing_device_is_named():
    with pytest.raises(InputError, match="device 'abacus'"):
        ENHANCERS["LEVI"](device="abacus").fit(X, L)


def test_the_contrast_and_the_prior_are_their_formulas():
    import torch

    from leaml_cli.enhancers.neural.conle import contrast
    from leaml_cli.enhancers.neural.training import standard_kl

    def s(a, b):
        return np.exp(a @ b / np.linalg.norm(a) / np.linalg.norm(b) / 0.5)

    def con(Z, Q):
        others = [sum(s(Z[i], Z[j]) + s(Z[i], Q[j]) for j in range(6) if j != i) for i in range(6)]
        return np.mean([-np.log(s(Z[i], Q[i]) / others[i]) for i in range(6)])

    Z, Q = map(torch.tensor, (X[:6], X[6:12]))
    assert float(contrast(Z, Q, 0.5)) == pytest.approx(con(X[:6], X[6:12]) + con(X[6:12], X[:6]))
    normal = torch.distributions.Normal
    assert_allclose(
        standard_kl(Z, Q.abs()), torch.distributions.kl_divergence(normal(Z, Q.abs()), normal(0, 1))
    )


@pytest.mark.real
@pytest.mark.parametrize(("name", "published"), [("LEVI", 0.0748), ("LIBLE", 0.071)])
def test_sjaffe_is_near_the_authors_figure(name, published):
    from leaml_cli.datasets.loading import load

    data = load("SJAFFE")
    P = ENHANCERS[name]().fit_transform(data.X, binarise(data.truth))
    assert abs(P - data.truth).max(axis=1).mean() == pytest.approx(published, rel=0.1)
