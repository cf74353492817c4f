"""LIBSVM's sparse text, with one or several labels a row, and perhaps a first line of sizes."""

import io
import re
from pathlib import Path
from typing import IO

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import MultiLabelBinarizer

from leaml_cli.datasets.readers.opening import as_text
from leaml_cli.datasets.readers.sheet import Expected, Sheet
from leaml_cli.errors import InputError

MOST_COLUMNS = 5_000_000


def read(path: Path, file: IO[bytes], expected: Expected) -> Sheet:
    """Feature i is the column fi, and label j the column j."""
    with as_text(path, file, expected.spec.encoding) as text:
        content = text.read()
    sizes = re.match(r"\s*(\d+) (\d+) (\d+) *\n", content)
    rows, features, labels = map(int, sizes.groups()) if sizes else (0, 0, 0)
    try:
        body = io.BytesIO(content[sizes.end() if sizes else 0 :].encode())
        X, marks = load_svmlight_file(body, multilabel=True, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path}: a row should read `1,3 2:0.5 7:1`, but: {error}") from None
    if not marks or (sizes and rows != len(marks)):
        raise InputError(
            f"{path} has {len(marks)} rows" + f", but says that it has {rows}" * bool(sizes) + "."
        )
    # A file of new rows need not mention the last of the training rows' features.
    wanted = [int(name[1:]) for name in expected.spec.features if re.fullmatch(r"f\d+", name)]
    if (width := max(X.shape[1], features, 1 + max(wanted, default=0))) + labels > MOST_COLUMNS:
        raise InputError(
            f"{path} has {width + labels:,} columns, and the limit is {MOST_COLUMNS:,}."
        )
    first = 0 if sizes or 0 in wanted or 0 in X.indices else 1
    X = sparse.csr_array((X.data, X.indices, X.indptr), (len(marks), width))[:, first:]
    classes = sorted({mark for row in marks for mark in row})
    classes = classes if len(classes) >= labels else sorted({*classes, *range(labels)})
    L = MultiLabelBinarizer(classes=classes, sparse_output=True).fit_transform(marks)
    label_names = [f"{mark:.15g}" for mark in classes]
    names = [f"f{i}" for i in range(first, width)] + label_names
    values = sparse.hstack([X, sparse.csr_array(L, dtype=np.float64)], format="csr")
    return Sheet(str(path), names, values, labels=label_names)
