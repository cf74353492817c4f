import numpy as np
import pytest
from scipy.special import softmax

from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.evaluation.metrics import score_distributions

YEAST = ["spoem", "alpha", "cdc", "cold", "diau", "dtt", "elu", "heat", "spo", "spo5"]
SETS = ["SJAFFE", "Natural_Scene", "SBU_3DFE", "Movie", *(f"Yeast_{name}" for name in YEAST)]


@pytest.mark.real
@pytest.mark.parametrize("name", SETS)
def test_beats_the_three_yardsticks(name):
    data = load(DataSpec(name=name))
    L = binarise(data.truth).astype(float)
    model = BayesLE().fit(data.X, L)
    assert model.rule_ == "mass"
    ours = score_distributions(data.truth, model.distributions_)
    for yardstick in (np.full(L.shape, 1 / L.shape[1]), softmax(L, 1), L / L.sum(1, keepdims=True)):
        theirs = score_distributions(data.truth, yardstick)
        assert ours["cheb"] < theirs["cheb"]
        assert ours["kl"] < theirs["kl"]
