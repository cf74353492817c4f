"""What holds for any sheet, tried on seeded random ones."""

import csv

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy.special import softmax

from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.datasets.summary import omissions
from leaml_cli.errors import InputError
from leaml_cli.models.preparation import FillGaps
from leaml_cli.notes import collect_notes

LABELS = ["joy", "fear", "anger", "calm"]
WORDS = [
    "",
    "x",
    "T",
    "N",
    "F",
    "Y",
    "yes",
    "No",
    "no",
    "none",
    "NA",
    "-",
    "1",
    "2",
    "0",
    "1.5",
    "low",
]
SENTENCES = [
    '"never again',
    '13" wide',
    "# one, two",
    "Total",
    "a\nb",
    "so, it goes: on",
    "NA",
    "=1",
]
seeds = pytest.mark.parametrize("seed", range(12))


def sample(seed, rows=80):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    D = softmax(rng.uniform(0.2, 2) * (X + rng.normal(size=X.shape)), axis=1)
    table = pd.DataFrame(X, columns=["w", "x", "y", "z"])
    table[LABELS] = binarise(D)
    return table, D, rng


def read(folder, table, name="d.csv", **options):
    table.to_csv(folder / name, index=False)
    return load(DataSpec(path=folder / name, **{"labels": LABELS} | options))


def names(data):
    return sorted(feature.name for feature in data.features)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), min_size=2, max_size=4, unique=True))
def test_values_that_differ_differ_in_x_or_the_column_is_named(tmp_path_factory, words):
    table = sample(0, 24)[0].assign(odd=np.resize(words, 24))
    try:
        with collect_notes() as notes:
            data = read(tmp_path_factory.getbasetemp(), table)
    except InputError as error:
        notes, distinct = [str(error)], 0
    else:
        notes += omissions(data)
        distinct = len(np.unique(FillGaps().fit_transform(data.X)[:, 4:], axis=0))
    assert (
        distinct == len({word.replace("NA", "") for word in words})
        or distinct == len(words)
        or any("odd" in text for text in notes)
    )


@seeds
@pytest.mark.parametrize("ending", ["csv", "tsv", "unquoted.tsv"])
def test_no_row_is_lost(tmp_path, seed, ending):
    rng, unquoted = np.random.default_rng(seed), ending.startswith("un")
    pool = [text for text in SENTENCES if not (unquoted and "\n" in text)]
    texts = [" ".join(rng.choice(pool, rng.integers(1, 4))) for _ in range(30)]
    L = rng.random((30, 4)) < 0.3
    rows = [
        ["text", *LABELS],
        *([t, *np.where(row, "x", "")] for t, row in zip(texts, L, strict=True)),
    ]
    with (path := tmp_path / f"d.{ending}").open("w", newline="") as file:
        if unquoted:
            file.writelines("\t".join(row) + "\n" for row in rows)
        else:
            csv.writer(file, delimiter="," if ending == "csv" else "\t").writerows(rows)
    assert_array_equal(load(DataSpec(path=path, labels=LABELS, text="text")).logical, L)


@seeds
def test_files_that_share_a_key_are_never_joined_against_it(tmp_path, seed):
    table, _, rng = sample(seed)
    keys = [
        rng.permutation(80),
        rng.choice(10**6, 80, replace=False),
        rng.random(80),
        np.arange(80) // 2,
    ]
    table["key"] = keys[seed % 4]
    shuffled = table.sample(frac=1, random_state=seed).reset_index(drop=True)
    shuffled[["key", *LABELS]].to_csv(tmp_path / "labels.csv", index=seed > 5)
    table.drop(columns=LABELS).to_csv(tmp_path / "d.csv", index=seed > 5)
    spec = DataSpec(path=tmp_path / "d.csv", label_path=tmp_path / "labels.csv", labels=LABELS)
    if seed % 4 == 3:
        with pytest.raises(InputError, match="both have 'key'"):
            load(spec)
    else:
        assert_array_equal((data := load(spec)).logical, table[LABELS])
        assert names(data) == list("wxyz")


@seeds
def test_a_column_that_only_numbers_the_rows_is_no_feature(tmp_path, seed):
    table, _, rng = sample(seed)
    numbers = [np.arange(80), rng.permutation(80), -np.arange(80), rng.integers(1, 99, 80).cumsum()]
    table.insert(rng.integers(8), "case", numbers[seed % 4] + rng.integers(1000))
    data = read(tmp_path, table.assign(age=rng.integers(18, 90, 80)))
    assert (data.ids.name, names(data)) == ("case", ["age", *"wxyz"])


@seeds
def test_the_labels_in_another_form_are_no_features(tmp_path, seed):
    table, D, rng = sample(seed)
    L = table[LABELS].to_numpy()
    forms = [D, (100 * D).round(1), (50 * D).round(), np.log(D), L, 5 * D / D.max(axis=1)[:, None]]
    table[["e", "f", "g", "h"]] = forms[seed % 6][:, rng.permutation(4)]
    table["tags"] = ["|".join(np.array(LABELS)[row > 0]) for row in L]
    table["said"] = np.where(L[:, 2], "yes", "no")
    table = table[rng.permutation(table.columns)]
    assert names(read(tmp_path, table)) == list("wxyz")
    table[LABELS] = D
    assert names(read(tmp_path, table.assign(top=D.argmax(axis=1)).drop(columns="said"))) == list(
        "wxyz"
    )


@seeds
def test_a_feature_that_gives_a_label_away_is_named_and_others_are_not(tmp_path, seed):
    table, _, rng = sample(seed, 200)
    with collect_notes() as notes:
        data = read(tmp_path, table.assign(refund=table.anger * rng.uniform(5, 90, 200)))
    assert "refund" in names(data)
    assert [text.split(".")[0] for text in notes] == [
        "refund alone all but gives away the label anger"
    ]
