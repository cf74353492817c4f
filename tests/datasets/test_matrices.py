import h5py
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import io, sparse

from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.errors import InputError
from leaml_cli.numerics.matrices import dense
from tests.project import FEATURES, LABELS, example

X, D = example()[FEATURES].to_numpy(), example()[LABELS].to_numpy()
L = binarise(D)


def save_v73(path, variables):
    """As MATLAB lays it out: a text header, reversed axes, and a sparse matrix by its columns."""
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            if sparse.issparse(value):
                group, value = file.create_group(name), value.tocsc()
                group.attrs["MATLAB_sparse"] = np.uint64(value.shape[0])
                group["data"], group["ir"] = value.data, value.indices.astype(np.uint64)
                group["jc"] = value.indptr.astype(np.uint64)
            else:
                file[name] = value.T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


@pytest.fixture(params=["4", "5", "7.3"])
def read(request, tmp_path):
    def read(variables, **options):
        if request.param == "7.3":
            save_v73(tmp_path / "d.mat", variables)
        else:
            io.savemat(tmp_path / "d.mat", variables, format=request.param)
        return load(DataSpec(path=tmp_path / "d.mat", **options))

    return read


@pytest.mark.parametrize(
    "variables",
    [
        {"features": X, "labels": L},
        {"data": X, "target": 2.0 * L.T - 1},
        {"X": X.T, "Y": L},
        {"X": sparse.csc_array(X), "logicalLabel": sparse.csc_array(1.0 * L)},
        {"features": X, "labelDistribution": D, "logicalLabel": L},
        {
            "train_data": X[:40],
            "train_target": L[:40].T,
            "test_data": X[40:],
            "test_target": L[40:].T,
        },
    ],
    ids=lambda variables: " ".join(variables),
)
def test_the_same_arrays_as_the_clean_file(read, variables):
    data = read(variables)
    assert_array_equal(dense(data.X), X)
    assert_array_equal(data.logical, L)
    assert data.n_train == (40 if "train_data" in variables else None)
    assert (data.truth is not None) == ("labelDistribution" in variables)


def test_other_names_are_asked_for(read):
    with pytest.raises(InputError, match="usual for features.*Choose from A, B"):  # noqa: RUF043
        read({"A": X, "B": D})
    assert_array_equal(read({"A": X, "B": D}, features="A", labels="B").truth, D)
    with pytest.raises(InputError, match="The labels could be"):
        read({"X": X, "labels": L, "target": 1 - L})


def test_an_orientation_that_cannot_be_told_is_refused(read):
    square = {"X": X[:3], "labels": np.array([[1, 1, 0], [0, 1, 1], [0, 1, 0]])}
    with pytest.raises(InputError, match="either way up"):
        read(square)
    assert_array_equal(read(square, transposed=True).logical, square["labels"].T)
    assert_array_equal(read({"X": X[:3], "labels": D[:3].T}).truth, D[:3])
    with pytest.raises(InputError, match="60 x 4 and the labels 59 x 3"):
        read({"X": X, "labels": L[1:]})


def test_pickles_are_never_loaded(tmp_path):
    np.savez(tmp_path / "d.npz", X=X, labels=L.astype(object), other=L)
    with pytest.raises(InputError, match="usual for labels"):
        load(DataSpec(path=tmp_path / "d.npz"))


def test_every_format_gives_the_same_scores(project):
    table = example().round(12)  # a workbook holds fewer digits than a float
    x, d = table[FEATURES].to_numpy(), table[LABELS].to_numpy()
    table.to_csv("d.csv", index=False)
    table.to_csv("d.tsv", sep="\t")
    table.to_excel("d.xlsx", index=False)
    table.to_parquet("d.parquet")
    header = "".join(f"@attribute {name} numeric\n" for name in table)
    project.write(
        "d.arff", f"@relation d\n{header}@data\n{table.to_csv(index=False, header=False)}"
    )
    io.savemat("d.mat", {"features": x, "labels": d})
    save_v73(project.folder / "v73.mat", {"data": sparse.csc_array(x), "label_distribution": d.T})
    np.savez("d.npz", X=x, D=d)
    np.save("x.npy", x)
    np.save("d.npy", d)
    project.config(
        ["LP", "LEAML", "BayesLE"],
        [
            *(
                {"name": s, "path": f"d.{s}", "labels": LABELS}
                for s in ("csv", "tsv", "xlsx", "parquet", "arff")
            ),
            *({"name": file, "path": file} for file in ("d.mat", "v73.mat", "d.npz")),
            {"name": "two files", "path": "x.npy", "label_path": "d.npy"},
        ],
    )
    project.run()
    scores = project.scores().unstack("dataset")
    assert scores.shape == (18, 9)
    assert (scores.nunique(axis=1) == 1).all()
