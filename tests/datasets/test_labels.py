"""Tags, ticks, votes and ratings, and the formats that hold them."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

from leaml_cli.datasets.binarise import Binariser, relabel
from leaml_cli.datasets.files import read_new_rows
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.readers import opening
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from tests.project import LABELS, logical_example

L = [[1, 0, 1], [0, 1, 0], [0, 0, 0], [1, 1, 0]]
X = [[0.5], [0.25], [1.5], [0.75]]


@pytest.fixture
def read(tmp_path):
    def read(columns, name="d.csv", **options):
        table = pd.DataFrame({"x": np.resize(X, len(next(iter(columns.values()))))} | columns)
        if name.endswith("jsonl"):
            table.to_json(tmp_path / name, orient="records", lines=True)
        else:
            getattr(table, f"to_{name.split('.')[1]}")(tmp_path / name, index=False)
        return load(DataSpec(path=tmp_path / name, **{"labels": list(columns)} | options))

    return read


@pytest.mark.parametrize(
    "columns",
    [
        {"tags": ["a|c", "b", "", "b|a"]},
        {"tags": ["a, c", "b", "", "B ,a"]},
        {"tags": ["a;c;", "b", "-", "a;b"]},
        {"tags": ["['a', 'c']", "['b']", "[]", '["a","b"]']},
        {"tag1": ["a", "b", "", "b"], "tag2": ["c", "", "", "a"]},
        {"a": ["x", "", "", "X"], "b": ["", "✓", "", "✓"], "c": ["c", "", "", ""]},
        {"a": ["1", "", "", "1"], "b": ["", "1", "", "1"], "c": ["yes", "", "", ""]},
    ],
    ids=str,
)
def test_ways_to_write_the_same_labels(read, columns):
    data = read(columns)
    assert ([name.lower() for name in data.label_names], data.logical.tolist()) == (list("abc"), L)


@pytest.mark.parametrize("name", ["d.csv", "d.jsonl", "d.parquet"])
@pytest.mark.parametrize("cells", [L, [[0, 2], [1], [], [0, 1]]], ids=["marks", "numbers"])
def test_lists_in_any_format(read, name, cells):
    data = read({"y": cells, "other": [["u"], [], ["v", "w"], []]}, name, labels="y")
    assert (data.logical.tolist(), data.X.tolist()) == (L, X)


def test_class_names(read):
    assert read({"city": ["New York", "New Jersey", "Rome", "Rome"]}).logical.shape == (4, 3)
    assert read({"digit": [7, 3, 3, 10]}).label_names == ["3", "7", "10"]
    grades = {"grade": ["very good", "good", "bad", "very bad"]}
    with pytest.raises(InputError, match="--separator"):
        read(grades)
    assert_array_equal(read(grades, separator="none").logical.sum(axis=1), 1)


def test_an_empty_label_is_unknown_where_others_say_no(read):
    columns = {"a": ["1", "", "0", "1"], "b": ["0", "1", "0", "1"]}
    with pytest.raises(InputError, match="row 3: the label 'a' has no value"):
        read(columns)
    assert read(columns, unknown="drop").X.tolist() == [X[0], X[2], X[3]]


def test_percentages_are_distributions(read):
    assert_allclose(read({"a": [12.5, 50], "b": [87.5, 50]}).truth, [[0.125, 0.875], [0.5, 0.5]])


@pytest.fixture
def ratings():
    rng, items = np.random.default_rng(0), np.repeat(np.arange(30), np.arange(30) % 3 + 3)
    table = pd.DataFrame({"item": [f"p{i}" for i in items], "x": np.sin(items).round(4)})
    table["who"] = "r" + table.groupby("item").cumcount().astype(str)
    return table.assign(said=rng.choice(list("abc"), len(items)), seconds=rng.random(len(items)))


def test_one_row_a_rating_gives_what_the_counts_give(project, ratings):
    wide = pd.get_dummies(ratings.said, dtype=int)
    counts = wide.groupby([ratings.item, ratings.x], sort=False).sum()
    counts.to_csv("counts.csv")
    ratings.to_csv("long.csv", index=False)
    ratings.drop(columns="said").join(wide).to_csv("ticks.csv", index=False)
    project.leaml("enhance", "counts.csv", "--labels", "a,b,c", "-o", "expected.csv")
    for file, labels in {"long.csv": "said", "ticks.csv": "a,b,c"}.items():
        options = ("--labels", labels, "--id", "item", "--rater", "who", "-o", "out.csv")
        assert (
            "differs between an item's ratings: seconds"
            in project.leaml("enhance", file, *options).stderr
        )
        assert_frame_equal(pd.read_csv("out.csv"), pd.read_csv("expected.csv"))
    pd.concat([ratings, ratings[:1]]).to_csv("long.csv", index=False)
    with pytest.raises(InputError, match="'r0' has rated 'p0' before"):
        load(DataSpec(path="long.csv", labels="said", id="item", rater="who"))


@pytest.mark.parametrize("known_raters", [True, False])
def test_the_raters_who_make_the_labels_are_left_out_of_the_truth(project, ratings, known_raters):
    ratings.to_csv("long.csv", index=False)
    data = load(DataSpec(path="long.csv", labels="said", id="item", rater="who"))
    data = data if known_raters else data.take(np.arange(30))
    L, truth = relabel(data, Binariser(rule="rater"), seed=0)
    assert_array_equal(L.sum(axis=1), 1)
    assert_array_equal(L + truth, data.votes)
    L, truth = relabel(data, Binariser(rule="majority"), seed=0)
    assert_array_equal((data.votes - truth).sum(axis=1), 3)
    assert_array_equal(L, data.votes - truth >= 2)
    L, _ = relabel(data, Binariser(rule="threshold", threshold=0.3), seed=0)
    assert_array_equal(L, data.votes / data.votes.sum(axis=1, keepdims=True) > 0.3)


@pytest.mark.parametrize(
    "name",
    ["d.csv.gz", "d.csv.bz2", "d.csv.xz", "d.csv.zip", "d.jsonl.gz", "d.json", "d.ods", "folder"],
)
def test_packed_files_and_other_formats(project, name):
    table = logical_example().round(6)
    if name == "folder":
        (project.folder / name).mkdir()
        table[:25].to_parquet("folder/part-0.parquet", index=False)
        table[25:].to_parquet("folder/part-1.parquet", index=False)
    elif "json" in name:
        table.to_json(name, orient="records", lines="jsonl" in name)
    else:
        (table.to_excel if name == "d.ods" else table.to_csv)(name, index=False)
    data = load(DataSpec(path=name, labels=LABELS))
    assert_allclose(np.hstack([data.X, data.logical]), table)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_standard_input(monkeypatch, form):
    table = logical_example().round(6)
    text = (
        table.to_csv(index=False) if form == "csv" else table.to_json(orient="records", lines=True)
    )
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert_array_equal(load(DataSpec(path="-", labels=LABELS)).logical, table[LABELS])


def test_a_packed_file_past_the_limit_is_refused_before_it_is_unpacked(project, monkeypatch):
    content = np.random.default_rng(0).choice(list(b"01,"), 40_000_000).astype("u1").tobytes()
    (project.folder / "d.csv.gz").write_bytes(gzip.compress(content, 1))
    with zipfile.ZipFile("d.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("d.csv", bytes(len(content)))
    sizes, check = [], opening.check_size
    monkeypatch.setattr(opening, "MOST_BYTES", 35_000_000)
    monkeypatch.setattr(opening, "_TELLING_BYTES", 1000)
    monkeypatch.setattr(
        opening, "check_size", lambda path, size: sizes.append(size) or check(path, size)
    )
    for name in ("d.csv.gz", "d.zip"):
        with pytest.raises(InputError, match="the limit is"):
            load(DataSpec(path=name, labels=-1))
    assert 2 * 2**24 not in sizes


def test_a_line_that_is_not_json_is_named(project):
    project.write("d.jsonl", json.dumps({"x": 1, "a": 0}) + "\n\n{'x': 2}")
    with pytest.raises(InputError, match="line 3 is not JSON"):
        load(DataSpec(path="d.jsonl", labels="a"))


def test_a_parquet_decimal_is_a_number_under_any_mark(project):
    column = pa.array(["1.250", "2.500"]).cast(pa.decimal128(5, 3))
    pa.parquet.write_table(pa.table({"x": column, "a": [0, 1]}), "d.parquet")
    assert load(DataSpec(path="d.parquet", labels="a", decimal=",")).X.tolist() == [[1.25], [2.5]]


def test_a_row_on_the_data_line_counts(project):
    project.write(
        "d.arff", "@relation 'r -C -1'\n@attribute x real\n@attribute y {0,1}\n@data 1.5,1\n2.5,0"
    )
    assert load(DataSpec(path="d.arff")).X.tolist() == [[1.5], [2.5]]


@pytest.mark.parametrize(
    "new",
    ["y;x\n2;1,250\n", "1,250;2\n", "p9;1,250;2\n", "p9;1,250;2;0\n", "x,y\n1.25,2\n"],
    ids=repr,
)
def test_new_rows_take_the_training_files_decimal_mark_and_column_order(project, new):
    project.write("train.csv", "id;x;y;a\np1;0,5;7;1\np2;1,5;3;0\n")
    project.write("new.csv", new)
    spec = DataSpec(path="train.csv", labels="a")
    assert read_new_rows(project.folder / "new.csv", spec, load(spec)).X.tolist() == [[1.25, 2]]
