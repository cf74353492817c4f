"""The published data sets, as found through LEAML_DATA."""

import arff
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.download import fetch, on_disk
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.readers.formats import read_file
from leaml_cli.datasets.registry import REGISTRY
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.numerics.matrices import dense

pytestmark = pytest.mark.real

YEAST = {"spoem": 2480, "alpha": 21943, "cdc": 18146, "cold": 4930, "diau": 9077, "dtt": 4930}
YEAST |= {"elu": 17188, "heat": 7394, "spo": 7264, "spo5": 4743}
ONES = {"SJAFFE": 574, "Natural_Scene": 3781, "SBU_3DFE": 6517, "Movie": 15444}
ONES |= {f"Yeast_{name}": ones for name, ones in YEAST.items()}
# The LKLR paper's Table 1: label cardinality, and distinct label sets.
TABLE_1 = {"emotions": (1.869, 27), "medical": (1.245, 94), "cal500": (26.044, 502)}
TABLE_1 |= {"birds": (1.014, 133), "enron": (3.378, 753), "yeast": (4.237, 198)}
TABLE_1 |= {"scene": (1.074, 15), "corel5k": (3.522, 3175), "bibtex": (2.402, 2856)}
ARFF = [file for name in TABLE_1 for file in REGISTRY[name].files if file.name.endswith(".arff")]


@pytest.mark.parametrize("name", [*ONES, *TABLE_1])
def test_sizes_and_label_counts(name):
    data, entry = load(name), REGISTRY[name]
    assert (*data.X.shape, len(data.label_names)) == (entry.rows, entry.features, entry.labels)
    if name in ONES:
        assert binarise(data.truth).sum() == ONES[name]
    else:
        found = data.logical.sum() / entry.rows, len(np.unique(data.logical, axis=0))
        assert found == pytest.approx(TABLE_1[name], abs=0.001)


@pytest.mark.parametrize("file", ARFF, ids=lambda file: file.name)
def test_arff_values_agree_with_liac_arff(file):
    fetch(name for name in TABLE_1 if file in REGISTRY[name].files)
    path = on_disk(file)
    table = read_file(path, DataSpec(path=path))
    theirs = arff.loads(path.read_text(encoding="utf-8"), encode_nominal=True)["data"]
    assert_array_equal(dense(table.values), np.array(theirs, float))
