"""The numeric matrices in .mat, .npz and .npy files, by variable name."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Matrix

_SPARSE_NPZ = {"format", "shape", "data"}


def read_mat(path: Path) -> dict[str, Matrix]:
    from scipy.io import matlab

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:
            return _numeric(_read_hdf5(path))
        return _numeric(matlab.loadmat(file, spmatrix=False))


def _read_hdf5(path: Path) -> dict[str, Any]:
    """Version 7.3, which stores the axes reversed, and a sparse matrix as a group of columns."""
    import h5py

    variables = {}
    with h5py.File(path) as file:
        for name, item in file.items():
            if "MATLAB_sparse" in item.attrs:
                parts = tuple(np.asarray(item.get(key, [])) for key in ("data", "ir", "jc"))
                shape = (int(item.attrs["MATLAB_sparse"]), len(parts[2]) - 1)
                variables[name] = sparse.csc_array(parts, shape)
            elif isinstance(item, h5py.Dataset) and item.attrs.get("MATLAB_class") != b"char":
                variables[name] = item[()].T
    return variables


def read_numpy(path: Path) -> dict[str, Matrix]:
    with path.open("rb") as file:
        content = np.load(file)
        if isinstance(content, np.ndarray):
            return _numeric({path.stem: content})
        if set(content.files) >= _SPARSE_NPZ:
            return _numeric({path.stem: sparse.load_npz(path)})
        variables = {}
        for name in content.files:
            with suppress(ValueError):  # an array of objects, which is never unpickled
                variables[name] = content[name]
    return _numeric(variables)


def _numeric(variables: dict[str, Any]) -> dict[str, Matrix]:
    found: dict[str, Matrix] = {}
    for name, value in variables.items():
        if getattr(value, "ndim", 0) not in (1, 2) or value.dtype.kind not in "biuf":
            continue
        if sparse.issparse(value):
            value = value.tocsc() if value.format not in ("csr", "csc") else value
            value.check_format()
            found[name] = sparse.csr_array(value, dtype=float)
        elif value.size:
            found[name] = np.ascontiguousarray(value.reshape(len(value), -1), dtype=float)
    return found
