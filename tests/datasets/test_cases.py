"""Small files that once went wrong, each with its right result."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.enhancers import LP
from leaml_cli.errors import InputError
from leaml_cli.notes import collect_notes
from leaml_cli.numerics.matrices import dense

CASES, ABCD = Path(__file__).with_name("cases"), list("abcd")


def read(name, labels=None, **options):
    return load(DataSpec(path=CASES / name, labels=labels, **options))


def names(data):
    return [feature.name for feature in data.features]


def test_a_stray_quote_swallows_no_row():
    data = read("stray-quotes.tsv", ["glad", "cross"])
    assert data.ids.values == [f"p{i}" for i in range(8)]
    assert data.logical[:, 0].tolist() == [0, 1] * 4


def test_files_that_share_a_key_are_joined_by_it():
    data = read("participants.csv", label_path=CASES / "participants-labels.csv")
    theirs = np.loadtxt(CASES / "participants-labels.csv", delimiter=",", skiprows=1)
    assert_array_equal(data.logical, theirs[::-1, :4])
    assert (data.ids.name, names(data), data.label_names) == ("participant", ["f0", "f1"], ABCD)


@pytest.mark.parametrize(
    ("file", "labels", "identifier", "features"),
    [
        ("sorted-row-numbers.csv", ABCD, "participant", ["f0", "f1", "f2"]),
        ("repeated-id.csv", ["calm", "tense"], "id", ["loudness"]),
        ("gas.csv", ABCD, None, ["f0", "NO", "NO2"]),
        ("both-kinds.csv", list("abdc"), None, ["f0", "f1", "f2"]),
        ("both-kinds.csv", "p_*", None, ["f0", "f1", "f2"]),
        ("both-kinds-percent.csv", ABCD, None, ["f0", "f1", "f2"]),
        ("both-kinds-percent.csv", "p_*", None, ["f0", "f1", "f2"]),
        ("named-index.parquet", "l*", "subject", ABCD),
        ("text-only.csv", ["glad", "cross"], "id", ["text"]),
        ("rows.jsonl", "cats", "id", ["x", "y"]),
        ("tags-spaces.csv", "tags", "name", ["width"]),
    ],
)
def test_which_columns_are_features(file, labels, identifier, features):
    data = read(file, labels)
    assert (data.ids and data.ids.name, names(data)) == (identifier, features)


def test_the_degrees_stay_out_with_one_of_them_empty(tmp_path):
    text = (CASES / "both-kinds-percent.csv").read_text().replace(",21.49,", ",,")
    (tmp_path / "d.csv").write_text(text)
    assert names(load(DataSpec(path=tmp_path / "d.csv", labels=ABCD))) == ["f0", "f1", "f2"]


def test_letters_are_categories_and_ticks_are_ones():
    assert read("letters.csv", ABCD).features[1].categories == ("f", "n", "t", "y")
    assert read("yes-no-unknown.csv", ABCD).features[1].categories == ("no", "unknown", "yes")
    assert read("ticks.csv", ABCD).X[:2, 2:].tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize(
    ("file", "labels", "message"),
    [
        ("none-or-count.csv", ABCD, "'kids' seems to hold numbers, but has 'none'"),
        ("uncalculated.xlsx", "l*", "has a formula with no stored result"),
        ("many-labels.csv", None, "36 columns hold only 0 and 1: --labels -36"),
        ("rater-shares.csv", -3, "--labels-are weights"),
        ("unknown-labels.arff", None, "--unknown"),
    ],
)
def test_refusals_name_the_cause(file, labels, message):
    with pytest.raises(InputError, match=message):
        read(file, labels)


@pytest.mark.parametrize(
    ("file", "options", "shape", "labels"),
    [
        ("libsvm.txt", {}, (12, 2), ["0", "1"]),
        ("libsvm-header.txt", {}, (6, 4), ["0", "1", "2"]),
        ("tags-spaces.csv", {"labels": "tags"}, (8, 1), ["road", "sea", "sky", "tree"]),
        ("tags-lists.csv", {"labels": "labels"}, (8, 1), ["0", "1", "2"]),
        ("rows.jsonl", {"labels": "cats"}, (6, 2), list("abc")),
        ("views.mat", {}, (12, 4), ["label1", "label2", "label3"]),
        ("struct.mat", {}, (12, 4), ["label1", "label2", "label3"]),
        ("odd-names.mat", {"labels": "train_p_target"}, (8, 4), ["label1", "label2", "label3"]),
        ("songs_train_1.arff", {}, (3, 1), ["calm", "loud"]),
        ("unknown-labels.arff", {"unknown": "irrelevant"}, (4, 1), ["a", "b"]),
        ("unknown-labels.arff", {"unknown": "drop"}, (3, 1), ["a", "b"]),
    ],
)
def test_sizes_and_labels(file, options, shape, labels):
    data = read(file, **options)
    assert (data.X.shape, data.label_names) == (shape, labels)


def test_values():
    data = read("libsvm-header.txt")
    assert data.logical[:3].tolist() == [[1, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert dense(data.X)[0].tolist() == [0, 0.5, 0, 1.25]
    assert read("tags-lists.csv", "labels").logical[2:4].tolist() == [[0, 1, 1], [0, 0, 0]]
    assert read("vote-counts.csv", -3).votes[0].tolist() == [7, 2, 1]
    assert_allclose(read("rater-shares.csv", -3, labels_are="weights").truth[0], [0.6, 0.4, 0])
    assert read("text-only.csv", -2).texts[1, 0] == "what a fine day"


def test_a_second_matrix_of_labels_is_named():
    with collect_notes() as notes:
        read("two-label-matrices.mat")
    assert "the labels are target, but partial_target would fit too" in notes[0]


def test_large_values_give_a_result():
    data = read("large-values.csv", ABCD)
    assert_allclose(LP().fit_transform(data.X, data.logical).sum(axis=1), 1)


def test_a_wide_table_of_scores_needs_its_metric(project):
    command = ("table", "--scores", CASES / "wide-scores.csv")
    assert "--metric" in project.leaml(*command, code=2).stderr
    assert "3 methods, 6 data sets" in project.leaml(*command, "--metric", "cheb").stdout


def test_a_name_that_looks_like_a_number_is_kept(project):
    project.write(
        "study.yaml",
        "task: le\nmethods: Softmax\ndatasets: {name: 47e812, path: mine.csv, labels: -3}",
    )
    project.run()
    assert "\n47e812 " in project.leaml("table", "--metric", "kl").stdout
