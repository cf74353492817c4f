"""What holds for every enhancer."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from leaml_cli.enhancers import ENHANCERS, LEAML
from leaml_cli.errors import InputError
from leaml_cli.numerics.sharing import SharedWork
from tests.numerics.samples import AWKWARD, labelled, words

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X, L = labelled()
READINGS = [LEAML(eigenvectors=name) for name in ("dominant", "smallest", "regression")]


@pytest.fixture(params=ENHANCERS.without_extras)
def enhancer(request):
    return ENHANCERS[request.param]()


def assert_distributions(P, shape):
    assert P.shape == shape
    assert P.dtype == np.float64
    assert (P >= 0).all()
    assert_allclose(P.sum(axis=1), 1, atol=1e-12)


def test_fitting_gives_distributions_and_leaves_its_input_alone(enhancer):
    features, labels = X.copy(), L.copy()
    features.flags.writeable = labels.flags.writeable = False
    parameters = enhancer.get_params()
    assert enhancer.fit(features, labels) is enhancer
    assert_distributions(enhancer.distributions_, L.shape)
    assert enhancer.get_params() == parameters


def test_refits_clones_and_pickles_agree(enhancer):
    first = enhancer.fit_transform(X, L)
    assert_array_equal(pickle.loads(pickle.dumps(enhancer)).distributions_, first)
    assert_array_equal(clone(enhancer).fit_transform(X.tolist(), L.astype(bool)), first)
    enhancer.fit(*labelled(40, 5, 3, seed=1))
    assert_array_equal(enhancer.fit_transform(X, L), first)


def test_reused_work_changes_nothing(enhancer):
    other = L[:, ::-1]
    alone, notes = enhancer.fit_transform(X, other), enhancer.notes_
    with SharedWork(2**28).charge():
        enhancer.fit(X, L)
        assert_array_equal(enhancer.fit_transform(X, other), alone)
    assert enhancer.notes_ == notes


@pytest.mark.parametrize("rows", [X, words(60)], ids=["filled", "mostly zeros"])
def test_sparse_and_dense_features_agree(enhancer, rows):
    found = enhancer.fit_transform(sparse.csr_array(rows), L)
    assert_allclose(found, enhancer.fit_transform(rows, L), atol=1e-6)


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_gives_distributions(enhancer, case):
    features, labels = AWKWARD[case]
    assert_distributions(enhancer.fit_transform(features, labels), labels.shape)


@pytest.mark.parametrize("reading", READINGS, ids=lambda reading: reading.eigenvectors)
def test_awkward_data_in_each_reading_of_leaml(reading):
    for features, labels in [*AWKWARD.values(), labelled(12, 5, 15)]:
        assert_distributions(reading.fit_transform(features, labels), labels.shape)


@pytest.mark.parametrize("rows", [1, 3])
def test_few_rows_work_or_name_the_cause(enhancer, rows):
    if "k" in enhancer.get_params():
        with pytest.raises(InputError, match=rf"= \d+ .* there are {rows}\b"):
            enhancer.fit(X[:rows], L[:rows])
    else:
        assert_distributions(enhancer.fit_transform(X[:rows], L[:rows]), (rows, 4))


def test_bad_input_is_refused(enhancer):
    with pytest.raises(InputError, match="0 or 1"):
        enhancer.fit(X, L / 2)
    with pytest.raises(InputError, match="60 rows"):
        enhancer.fit(X, L[1:])
    with pytest.raises(ValueError, match="NaN"):
        enhancer.fit(X * np.nan, L)


def test_every_parameter_is_checked_and_described(enhancer):
    for name in enhancer.get_params():
        assert name in enhancer.__doc__
        with pytest.raises(InputError, match=name):
            clone(enhancer).set_params(**{name: "nonsense"}).fit(X, L)


def test_large_data_is_planned_without_a_square_matrix(enhancer):
    assert 0 < enhancer.memory(25_000, 100, 10) < 2**31


def test_a_data_frame_in_gives_a_data_frame_out(enhancer):
    index, expected = np.arange(100, 160), enhancer.fit_transform(X, L)
    frames = pd.DataFrame(X, index), pd.DataFrame(L, index, list("abcd"))
    found = enhancer.set_output(transform="pandas").fit_transform(frames[0], y=frames[1])
    assert (list(found.index), list(found.columns)) == (list(index), list("abcd"))
    assert_allclose(found, expected)


def test_a_subclass_uses_its_own_default():
    class Bare(LEAML):
        k = 3

    class Annotated(Bare):
        rho: float = 0.9
        seen: list = []  # noqa: RUF012 (no parameter)

    assert (Bare().k, Bare(k=4).k, clone(Annotated()).k, Annotated().rho) == (3, 4, 3, 0.9)
    assert_array_equal(Bare().fit_transform(X, L), LEAML(k=3).fit_transform(X, L))
