import arff
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from leaml_cli.datasets.loading import load
from leaml_cli.datasets.readers.formats import read_file
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.notes import collect_notes
from leaml_cli.numerics.matrices import dense
from tests.datasets.mutations import SAMPLES, mutated, read_or_refuse

HEAD = "@relation 'r: -C -1'\n@attribute x numeric\n@attribute c {a,b}\n@attribute y {0,1}\n@data\n"


@pytest.fixture
def read(tmp_path):
    def read(text, xml=(), name="d.arff", **options):
        (tmp_path / name).write_text(text, encoding="utf-8")
        if xml:
            labels = "".join(f'<label name="{label}"></label>' for label in xml)
            (tmp_path / "d.xml").write_text(f'<labels xmlns="urn:mulan">{labels}</labels>')
        return load(DataSpec(path=tmp_path / name, **options))

    return read


def binary(relation, *names):
    rows = "\n".join(",".join(map(str, row)) for row in np.eye(len(names), dtype=int))
    return "\n".join(
        [f"@relation {relation}", *(f"@attribute {n} {{0,1}}" for n in names), "@data", rows]
    )


def test_an_omitted_value_is_the_first_declared_or_zero(read):
    data = read(HEAD + "{0 2}\n{1 b, 2 1}\n{0 ?}\n{}")
    assert sparse.issparse(data.X)
    assert_array_equal(dense(data.X), [[2, 0], [0, 1], [np.nan, 0], [0, 0]])
    assert data.logical.ravel().tolist() == [0, 1, 0, 0]


def test_a_label_declared_with_one_first_is_one_where_omitted(read):
    text = "@relation 'r: -C -1'\n@attribute x real\n@attribute y {1,0}\n@data\n{0 2}\n{1 0}"
    assert read(text).logical.ravel().tolist() == [1, 0]


def test_only_a_bare_question_mark_is_missing(read):
    data = read(HEAD.replace("{a,b}", "{'?',b}") + "1,'?',0\n2,?,1\n3,b,1")
    assert_array_equal(data.X[:, 1], [0, np.nan, 1])


def test_an_escaped_name_matches_the_xml(read):
    data = read(binary("r", "x", r"'Swainson\'s Thrush'"), xml=["Swainson's Thrush"])
    assert data.label_names == ["Swainson's Thrush"]


def test_labels_keep_the_arffs_order(read):
    assert read(binary("r", "x", "p", "q"), xml=["q", "p"]).label_names == ["p", "q"]


def test_the_xml_wins_over_a_stale_meka_option(read):
    assert read(binary("'r: -C 3'", *"abcde")).label_names == list("abc")
    assert read(binary("'r: -C -3'", *"abcde")).label_names == list("cde")
    assert read(binary("'r: -C 3'", *"abcde"), xml="cde").label_names == list("cde")


def test_a_train_and_test_pair_shares_its_xml(read, tmp_path):
    text = binary("r", "x", "p", "q")
    (tmp_path / "d-test.arff").write_text(text)
    data = read(text, xml="pq", name="d-train.arff", test_path=tmp_path / "d-test.arff")
    assert (data.X.shape, data.n_train) == ((6, 1), 3)


def test_nominal_features(read):
    text = """@relation 'r: -C -1'
        @attribute name string
        @attribute flag {YES,NO}
        @attribute colour {red,green,blue}
        @attribute site {2,10,1}
        @attribute y {0,1}
        @data
        'n 1',YES,red,10,1
        n2,NO,blue,1,0
        n3,NO,green,2,0
        n4,YES,red,2,1"""
    data = read(text)
    assert data.X.tolist() == [[1, 0, 0, 1, 10], [0, 1, 0, 0, 1], [0, 0, 1, 0, 2], [1, 0, 0, 1, 2]]
    assert data.ids.values == ["n 1", "n2", "n3", "n4"]


def test_weights_comments_tabs_and_letter_case(read):
    text = (
        HEAD.upper().replace("{A,B}", "{ a , b }") + "% remark\r\n1\ta\t1, {2} % late\n{1 b}, {1}"
    )
    with collect_notes() as notes:
        assert dense(read(text).X).tolist() == [[1, 0], [0, 1]]
    assert "weights" in notes[0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,a", "2 values, but 3 attributes"),
        ("1,c,0", "'c' is not among the values"),
        ("one,a,0", "should be a finite number"),
        ("1e999,a,0", "should be a finite number"),
        ("1,'a,0", "a quote is not closed"),
        ("{3 1}", "should be from 0 to 2"),
        ("{0 1,0 2}", "given twice"),
        ("{0 1", "a sparse row should read"),
        ("1,a,?", "the label 'y' has no value"),
    ],
)
def test_errors_give_the_file_and_line(read, row, message):
    with pytest.raises(InputError, match=rf"d\.arff, line 8: .*{message}"):
        read(f"{HEAD}1,a,0\n\n{row}\n")


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_liac_arff(tmp_path, seed):
    rng = np.random.default_rng(seed)
    words = [["0", "1"], ["7", "3", "5"], ["a b", "c,d", "e"]][seed % 3]
    rows = [[float(rng.normal()), str(rng.choice(words)), float(rng.integers(2))] for _ in range(9)]
    if seed % 2:
        rows = [{j: v for j, v in enumerate(row) if j == 0 or rng.random() < 0.6} for row in rows]
    attributes = [("x", "REAL"), ("c", words), ("n", "NUMERIC")]
    text = arff.dumps({"relation": "r", "attributes": attributes, "data": rows})
    (path := tmp_path / "d.arff").write_text(text)
    expected = arff.loads(text, encode_nominal=True)["data"]
    assert_array_equal(dense(read_file(path, DataSpec(path=path)).values), expected)


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 2**32 - 1))
def test_a_mutated_file_gives_data_or_a_clear_error(tmp_path_factory, name, seed):
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(mutated(SAMPLES[name], seed))
    assert read_or_refuse(path) in ("data", "refused")
