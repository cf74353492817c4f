import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from leaml_cli.errors import InputError
from leaml_cli.notes import collect_notes
from leaml_cli.numerics import neighbours
from leaml_cli.numerics.neighbours import nearest
from tests.numerics import literal
from tests.numerics.samples import labelled, words

X = labelled(90)[0]
INPUTS = {
    "plain": X,
    "binary": words(),
    "halves": words() / 2,
    "grid": np.round(X[:, :2] * 4) / 4,
    "duplicates": np.repeat(X[:9], 10, axis=0),
    "far from the origin": X + 1e7,
    "one huge column": X * np.r_[1e6, np.ones(11)],
    "two distant clusters": X + 1e5 * (np.arange(90) % 2)[:, None],
    "huge": X * 1e100,
    "tiny": X * 1e-100,
    "large integers": np.round(X * 3) + 1e5,
    "zeros": np.zeros((20, 3)),
}


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("name", INPUTS)
def test_matches_a_full_sort(name, store):
    rows = INPUTS[name]
    assert_array_equal(nearest(store(rows), 5), literal.neighbours(rows, 5))
    known, new = rows[:-7], rows[-7:]
    assert_array_equal(nearest(store(known), 5, store(new)), literal.neighbours(known, 5, new))


@pytest.mark.parametrize("seed", range(6))
def test_screening_by_groups_loses_no_neighbour(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 6, (random.integers(300, 900), 4)) / random.choice([1, 4])
    k = random.integers(1, 12)
    squares = cdist(rows, rows, "sqeuclidean")
    np.fill_diagonal(squares, np.inf)
    assert_array_equal(nearest(rows, k), np.argsort(squares, axis=1, kind="stable")[:, :k])


def test_a_query_does_not_depend_on_the_others():
    known, new = words(), np.vstack([words(5, seed=1), np.full(120, 1000.3)])
    assert_array_equal(nearest(known, 6, new), [nearest(known, 6, row[None])[0] for row in new])


def test_too_few_rows_names_k_and_the_count():
    assert nearest(X[:10], 10, X[:1]).shape == (1, 10)
    with pytest.raises(InputError, match=r"k = 10 .* there are 10"):
        nearest(X[:10], 10)


@pytest.mark.parametrize("empty_columns", [0, 200])
def test_the_search_by_cells_reports_its_recall(monkeypatch, empty_columns):
    rows = np.pad(labelled(2000)[0], ((0, 0), (0, empty_columns)))
    exact = nearest(rows, 10)
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 1000)
    monkeypatch.setattr(neighbours, "_CELL_ROWS", 50)
    monkeypatch.setattr(neighbours, "_PROBES", 3)
    with collect_notes() as notes:
        found = nearest(rows, 10)
    recall = np.mean([np.isin(a, b).mean() for a, b in zip(found, exact, strict=True)])
    assert 0.85 < recall < 1
    assert int(notes[0].split("%")[0].split()[-1]) == pytest.approx(100 * recall, abs=2)
    assert (found != np.arange(2000)[:, None]).all()


def test_cells_with_too_few_rows_fall_back_on_the_full_search(monkeypatch):
    exact = nearest(X, 80)
    monkeypatch.setattr(neighbours, "EXACT_ROWS", 10)
    monkeypatch.setattr(neighbours, "_CELL_ROWS", 3)
    assert_array_equal(nearest(X, 80), exact)
