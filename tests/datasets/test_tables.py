"""Sheets as people save them give the clean file's arrays, or a message that names the cause."""

from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
from numpy.testing import assert_array_equal

from leaml_cli.datasets.loading import load
from leaml_cli.datasets.readers import opening, workbook
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError

CLEAN = "id,x,y,p,q\n007,0.5,1200,1,0\n008,-1.25,30,0,1\n009,2,4,1,1\n010,0.75,5,0,0\n"
X, L = [[0.5, 1200], [-1.25, 30], [2, 4], [0.75, 5]], [[1, 0], [0, 1], [1, 1], [0, 0]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
SAME = {
    "semicolons and decimal commas": GERMAN,
    "grouped thousands": GERMAN.replace("1200", "1.200"),
    "quoted thousands": CLEAN.replace("1200", '"1,200"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows lines": CLEAN.replace("\n", "\r\n"),
    "old Mac lines": CLEAN.replace("\n", "\r"),
    "title": "Survey of 2024, first wave,,,\n\n" + CLEAN,
    "separator line": "sep=;\n" + GERMAN,
    "blank rows": CLEAN.replace("\n", "\n\n,,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.split()),
    "padding": CLEAN.replace(",", " , "),
    "spaces": CLEAN.replace(",", "  "),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.split()),
    "words as labels": CLEAN.replace(",1,0\n", ",TRUE,no\n").replace(",1,1\n", ",yes,1.0\n"),
    "headings in capitals": CLEAN.replace("p,q", "P, Q"),
    "percent and a true minus": CLEAN.replace("0.5", "50%").replace("-", "−"),
    "remarks": CLEAN.replace("009", "# checked\n009") + "\nSource: our own survey\n",
    "row numbers from pandas": "".join(
        f"{i - 1 if i else ''},{line}\n" for i, line in enumerate(CLEAN.split())
    ),
    "units": CLEAN.replace("q\n", "q\n,(kg),-,,\n"),
    "header again": CLEAN.replace("009", "id,x,y,p,q\n009"),
    "totals": CLEAN + "Total,2,1239,2,2\n",
    "labels as -1 and 1": CLEAN.replace(",0,0", ",-1,-1")
    .replace(",0\n", ",-1\n")
    .replace(",0,1", ",-1,1"),
}
DEGREES = "x,p,q\n1,0.5,0.5\n2,0.333,0.666\n"
REFUSED = {
    "row 3: 'x' seems to hold numbers, but has 'oops'": CLEAN.replace("-1.25", "oops"),
    "row 2: 'x' seems to hold numbers, but has '0.5 kg'": CLEAN.replace("0.5", "0.5 kg"),
    "row 4: the label 'p' has no value": CLEAN.replace("4,1,1", "4,,1"),
    "row 4: the label 'p' is 2,": CLEAN.replace("4,1,1", "4,2,1"),
    "row 4: the degrees sum to 0.6": DEGREES + "3,0.3,0.3",
    "row 4: the degree of 'p' is -0.1": DEGREES + "3,-0.1,1.1",
    "row 3: column 6 has a value but no heading": CLEAN.replace("-1.25", "-1,25"),
    "row 2: 'y' is 1e+30": CLEAN.replace("1200", "1e30"),
    "'1,200' could have decimals or a thousands separator": "x;p;q\n1,200;1;0\n3;0;1",
    "2 columns named 'x'": CLEAN.replace("x,y", "x,x"),
    "no column 'q'. Did you mean qq": CLEAN.replace("q", "qq"),
    "not text in the encoding utf-8": CLEAN.replace("x", "größe").encode("cp1252"),
    "a quote is left open": CLEAN.replace("008", '"008'),
    "no rows of data": "id,x,y,p,q\n",
    "is empty": "",
}


@pytest.fixture
def read(tmp_path):
    def read(content, labels=("p", "q"), **options):
        (tmp_path / "d.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        return load(DataSpec(path=tmp_path / "d.csv", labels=labels, **options))

    return read


def assert_clean(data):
    assert_array_equal(data.X, X)
    assert_array_equal(data.logical, L)
    assert data.ids.values == ["007", "008", "009", "010"]


@pytest.mark.parametrize("case", SAME)
def test_same_as_the_clean_file(read, case):
    assert_clean(read(SAME[case]))


@pytest.mark.parametrize("message", REFUSED)
def test_refused_with_the_cause(read, message):
    with pytest.raises(InputError) as error:
        read(REFUSED[message])
    assert message in str(error.value)


def test_options_settle_what_is_ambiguous(read):
    assert read("x;p;q\n1,200;1;0\n3;0;1", decimal=",").X[0, 0] == 1.2
    assert read("x;p;q\n1,200;1;0\n3;0;1", decimal=".").X[0, 0] == 1200
    assert read(CLEAN.replace("x", "é").encode("cp1252"), encoding="cp1252").features[0].name == "é"


def test_rounded_degrees_are_a_distribution(read):
    assert read(DEGREES).truth.tolist() == [[0.5, 0.5], [0.333, 0.666]]


def test_ways_to_choose_columns(read):
    assert_clean(read(CLEAN, labels=-2))
    assert_clean(read(CLEAN.replace("p,q", "tag_p,tag_q"), labels="tag_*"))
    assert_clean(read(CLEAN.replace("id", "code"), id="code"))
    assert read(CLEAN.replace("0.5", "oops"), ignore="x").X.shape == (4, 1)
    assert read(CLEAN, features=["y", "x"]).X[0].tolist() == [1200, 0.5]
    assert read("0.5,3,1,0\n2,4,0,1", labels=-2).X.tolist() == [[0.5, 3], [2, 4]]
    with pytest.raises(InputError, match="hold only 0 and 1: p,q"):
        read(CLEAN, labels=None)


def test_gaps_and_text_columns(read):
    rows = [
        f"{x},{'abc'[i % 3]},note {i % 7},1,0" for i, x in enumerate(["", "NA", "?", *range(5)])
    ]
    data = read("\n".join(["x,kind,remark,p,q", *rows]))
    assert_array_equal(data.X[2:4], [[np.nan, 0, 0, 1], [0, 1, 0, 0]])
    assert "free text" in data.left_out["remark"]


def test_labels_in_a_second_file_are_matched_by_identifier(read, tmp_path):
    features = "".join(line.rsplit(",", 2)[0] + "\n" for line in CLEAN.split())
    (second := tmp_path / "labels.csv").write_text("id,p,q\n010,0,0\n009,1,1\n008,0,1\n007,1,0")
    assert_clean(read(features, labels=None, label_path=second))
    second.write_text("1,0\n0,1\n1,1\n0,0")
    assert_clean(read(features, labels=None, label_path=second))
    second.write_text("id,p,q\n007,1,0\n008,0,1\n009,1,1\n011,0,0")
    with pytest.raises(InputError, match="no row for '010'"):
        read(features, labels=None, label_path=second)


def test_a_file_past_the_limit_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr(opening, "MOST_BYTES", 10)
    with pytest.raises(InputError, match="the limit is"):
        read(b"\xff" * 11)


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(["A title"])
    book.active.append(["id", "x", "y", "p", "q"])
    for number, (x, labels) in enumerate(zip(X, L, strict=True), 7):
        book.active.append([f"{number:03}", *x, bool(labels[0]), labels[1]])
    return book


def from_book(book, folder, **options):
    book.save(folder / "d.xlsx")
    return load(DataSpec(path=folder / "d.xlsx", labels=["p", "q"], **options))


def test_a_workbook_gives_the_sheet_with_the_labels(book, tmp_path):
    notes = book.create_sheet("Notes", 0)
    notes["A1"], notes["B2"] = "About", "this file"
    assert_clean(from_book(book, tmp_path))
    book.copy_worksheet(book["Sheet"])
    with pytest.raises(InputError, match="the sheets 'Sheet', 'Sheet Copy'"):
        from_book(book, tmp_path)
    assert_clean(from_book(book, tmp_path, sheet="sheet copy"))


def test_a_formula_without_its_result_is_not_a_gap(book, tmp_path):
    book.active["B4"] = "=1+1"
    with pytest.raises(InputError, match="B4 has a formula"):
        from_book(book, tmp_path)


def test_a_formula_whose_result_is_empty_text_is_a_gap(book, tmp_path):
    book.active["B4"] = '=""'
    book.save(tmp_path / "raw.xlsx")
    with ZipFile(tmp_path / "raw.xlsx") as raw, ZipFile(tmp_path / "d.xlsx", "w") as saved:
        for part in raw.namelist():  # as Excel stores it
            saved.writestr(part, raw.read(part).replace(b'<c r="B4"', b'<c r="B4" t="str"'))
    data = load(DataSpec(path=tmp_path / "d.xlsx", labels=["p", "q"]))
    assert np.argwhere(np.isnan(data.X)).tolist() == [[1, 0]]


def test_an_error_in_a_cell_is_named(book, tmp_path):
    book.active["B4"] = "#REF!"
    with pytest.raises(InputError, match=r"row 4: 'x' .* '#REF!'"):
        from_book(book, tmp_path)


def test_cells_merged_downwards_share_their_value(book, tmp_path):
    book.active.merge_cells("C4:C5")
    book.active.merge_cells("H1:H9")
    assert from_book(book, tmp_path).X[:, 1].tolist() == [1200, 30, 30, 5]


@pytest.mark.parametrize("cell", ["Z100", "XFD1048576"])
def test_a_sheet_past_the_limit_is_refused(book, tmp_path, monkeypatch, cell):
    monkeypatch.setattr(workbook, "MOST_CELLS", 2000)
    book.active[cell] = 1
    with pytest.raises(InputError, match="limit of 2,000 cells"):
        from_book(book, tmp_path)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".mat", ".npz", ".npy"])
def test_a_file_that_is_not_what_its_name_says(tmp_path, suffix):
    (path := tmp_path / f"d{suffix}").write_text(CLEAN * 9)
    with pytest.raises(InputError, match="is damaged, or is not"):
        load(DataSpec(path=path))


def test_a_sheet_with_no_column_of_plain_numbers(read):
    data = read("colour,p,q\nred,TRUE,no\n\nblue,FALSE,yes\n")
    assert (data.X.tolist(), data.logical.tolist()) == ([[1], [0]], [[1, 0], [0, 1]])
