import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from leaml_cli.datasets.dataset import Dataset
from leaml_cli.errors import InputError
from leaml_cli.models.preparation import preparation
from leaml_cli.notes import collect_notes
from leaml_cli.numerics.matrices import dense
from leaml_cli.tasks.splits import Split


@given(n=st.integers(10, 99), folds=st.integers(2, 10), seed=st.integers(0, 99))
def test_each_repeat_of_kfold_tests_every_row_once(n, folds, seed):
    split = Split(kind="kfold", folds=folds, repeats=2)
    parts = [split.rows(index, n, seed) for index in range(split.count)]
    for repeat in (parts[:folds], parts[folds:]):
        assert sorted(np.concatenate([rows.test for rows in repeat])) == list(range(n))
    assert all(sorted([*train, *test]) == list(range(n)) for train, test in parts)


def test_holdout_is_seeded_and_differs_between_repeats():
    split = Split(kind="holdout", train=0.7, repeats=2)
    train, test = split.rows(0, 100, seed=0)
    assert len(train) == 70
    assert sorted([*train, *test]) == list(range(100))
    assert_array_equal(train, split.rows(0, 100, seed=0).train)
    assert list(train) != list(split.rows(1, 100, seed=0).train)
    assert list(train) != list(split.rows(0, 100, seed=1).train)


def test_the_papers_split_takes_the_first_rows_where_their_order_is_known():
    split = Split(kind="paper")
    assert list(split.rows(0, 50, 0, Dataset(*[None] * 5, n_train=3)).train) == [0, 1, 2]
    assert list(split.rows(0, 50, 0, Dataset(*[None] * 5, n_train=3, ordered=False)).train) != [
        0,
        1,
        2,
    ]
    with pytest.raises(InputError, match="no split of its own"):
        split.rows(0, 50, 0)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_filling_and_scaling_use_the_training_rows_alone(form):
    train = form([[1, np.nan], [3, np.nan], [np.nan, np.nan]])
    test = form([[np.nan, np.nan], [102, 5]])
    with collect_notes() as notes:
        filled = preparation(train).fit(train).transform(test)
    assert_allclose(dense(filled), [[2, 0], [102, 5]])
    assert "column's mean" in notes[0]
    assert_allclose(preparation(train, "minmax").fit(train).transform(test)[:, 0], [0.5, 50.5])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("grouped", [False, True])
def test_stratified_folds_share_each_label_and_keep_groups_whole(seed, grouped):
    rng = np.random.default_rng(seed)
    L = (rng.random((300, 5)) < [0.02, 0.04, 0.1, 0.3, 0.6]).astype(np.int8)
    groups = rng.integers(150, size=300) if grouped else None
    data, split = (
        Dataset(L, L, None, [], [], groups=groups),
        Split(kind="kfold", folds=5, stratified=True),
    )
    folds = [split.rows(fold, 300, seed, data) for fold in range(5)]
    assert sorted(np.concatenate([rows.test for rows in folds])) == list(range(300))
    counts = np.array([L[rows.test].sum(axis=0) for rows in folds])
    assert np.ptp(counts[:, :2], axis=0).max() <= 2
    assert (np.ptp(counts, axis=0) <= 3 + 0.1 * counts.mean(axis=0)).all()
    assert np.ptp([len(rows.test) for rows in folds]) <= 8
    assert not grouped or not any(set(groups[train]) & set(groups[test]) for train, test in folds)
