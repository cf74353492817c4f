import pytest

from leaml_cli.errors import InputError
from leaml_cli.experiment.yaml_file import MAX_BYTES, parse_value, read_yaml


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "c.yaml").write_bytes(text.encode(encoding))
        return read_yaml(tmp_path / "c.yaml").content

    return read


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-3", 0.001),
        ("1E3", 1000.0),
        (".5", 0.5),
        ("010", 10),
        ("10_000", 10000),
        ("1:30", "1:30"),
        ("2024-01-02", "2024-01-02"),
        ("no", False),
        ("[1e-2, 3]", [0.01, 3]),
    ],
)
def test_values_read_as_typed(read, text, value):
    assert repr(read(f"tol: {text}")["tol"]) == repr(parse_value(text)) == repr(value)


def test_a_repeated_key_is_refused_with_both_lines(read):
    with pytest.raises(InputError, match=r"line 4: 'k' is set twice, here and on line 2"):
        read("params:\n  k: 5\n  rho: 1\n  k: 10\n")


def test_a_merged_key_may_be_overridden(read):
    assert read("a: &a {k: 5, rho: 1}\nb: {<<: *a, k: 10}")["b"] == {"k": 10, "rho": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(read, encoding):
    assert read("name: café\r\nseed: 1\r\n", encoding) == {"name": "café", "seed": 1}


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: " + "[" * 50_000, "nested more than 32 deep"),
        (ALIASES, "aliases expanded"),
        ("a: &a [*a]", "aliases expanded"),
        ("#" * (MAX_BYTES + 1), "larger than"),
        ("a:\n\t- b", "line 2.*Indent with spaces"),
        ("a: !!python/name:os.getcwd", "could not determine a constructor"),
    ],
    ids=["nesting", "aliases", "cycle", "size", "tab", "tag"],
)
def test_refusals(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_another_encoding_is_named_as_the_cause(read):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read("name: café\n", "cp1252")
