"""The numeric matrices in .mat, .npz and .npy files, by variable name."""

from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy import sparse

from leaml_cli.arrays import Matrix
from leaml_cli.datasets.readers.opening import inner_name
from leaml_cli.datasets.readers.sheet import Expected
from leaml_cli.numerics.matrices import dense

_SPARSE_NPZ = {"format", "shape", "data"}


def read(path: Path, file: IO[bytes], expected: Expected) -> dict[str, Matrix]:
    """A struct's fields are variables, and a cell array's views stand side by side."""
    start = file.read(6)
    file.seek(0)
    if start.startswith((b"PK", b"\x93NUMPY")):
        return _numeric(_read_numpy(inner_name(path).stem, file))
    from scipy.io import matlab

    if matlab.matfile_version(file)[0] != 2:
        return _numeric(_flat(matlab.loadmat(file, spmatrix=False)))
    import h5py

    with h5py.File(file) as content:
        return _numeric(_flat({n: _from_hdf5(item) for n, item in content.items() if n[0] != "#"}))


def _from_hdf5(item: Any) -> Any:
    """Version 7.3 stores the axes reversed, and a sparse matrix as a group of columns."""
    if "MATLAB_sparse" in item.attrs:
        parts = tuple(np.asarray(item.get(key, [])) for key in ("data", "ir", "jc"))
        return sparse.csc_array(parts, (int(item.attrs["MATLAB_sparse"]), len(parts[2]) - 1))
    if hasattr(item, "items"):
        return {name: _from_hdf5(field) for name, field in item.items()}
    if item.attrs.get("MATLAB_class") == b"cell":
        return [_from_hdf5(item.file[reference]) for reference in item[()].ravel()]
    return None if item.attrs.get("MATLAB_class") == b"char" else item[()].T


def _flat(variables: dict[str, Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in variables.items():
        if isinstance(value, np.ndarray) and value.dtype.names and value.size == 1:
            value = {field: value[field].item() for field in value.dtype.names}
        elif isinstance(value, np.ndarray) and value.dtype == object:
            value = list(value.ravel())
        if isinstance(value, dict):
            for field, part in _flat(value).items():
                found[f"{name}.{field}" if field in found | variables else field] = part
        else:
            found[name] = _side_by_side(value) if isinstance(value, list) else value
    return found


def _side_by_side(cells: list[Any]) -> Matrix | None:
    views = list(_numeric(dict(enumerate(cells))).values())  # type: ignore[arg-type]
    # They share their rows, which may be their columns.
    for axis in (0, 1) if views and len(views) == len(cells) else ():
        if len({view.shape[axis] for view in views}) == 1:
            return np.concatenate(list(map(dense, views)), axis=1 - axis)
    return None


def _read_numpy(name: str, file: IO[bytes]) -> dict[str, Any]:
    content = np.load(file)
    if isinstance(content, np.ndarray):
        return {name: content}
    if set(content.files) >= _SPARSE_NPZ:
        file.seek(0)
        return {name: sparse.load_npz(file)}
    variables = {}
    for key in content.files:
        with suppress(ValueError):  # an array of objects, which is never unpickled
            variables[key] = content[key]
    return variables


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
