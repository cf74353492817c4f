import os
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

from benchmarks.bayesle import natural, real
from benchmarks.bayesle.scoring import errors, geometric_mean
from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.evaluation.metrics import score_distributions
from leaml_cli.numerics.sharing import SharedWork

YEAST = ["spoem", "alpha", "cdc", "cold", "diau", "dtt", "elu", "heat", "spo", "spo5"]
SETS = ["SJAFFE", "Natural_Scene", "SBU_3DFE", "Movie", *(f"Yeast_{name}" for name in YEAST)]


@pytest.mark.real
@pytest.mark.parametrize("name", SETS)
def test_beats_the_three_yardsticks(name):
    data = load(DataSpec(name=name))
    L = binarise(data.truth).astype(float)
    model = BayesLE(rule="mass").fit(data.X, L)
    ours = score_distributions(data.truth, model.distributions_)
    for yardstick in (np.full(L.shape, 1 / L.shape[1]), softmax(L, 1), L / L.sum(1, keepdims=True)):
        theirs = score_distributions(data.truth, yardstick)
        assert ours["cheb"] < theirs["cheb"]
        assert ours["kl"] < theirs["kl"]


@pytest.mark.real
def test_told_nothing_it_beats_most_printed_values():
    best, wins = real.best_published(), 0
    with SharedWork(2**28).charge():
        for name in SETS:
            data = load(name)
            P = BayesLE().fit_transform(data.X, binarise(data.truth))
            wins += (errors(data.truth, P) / best.loc[name] < 1).sum()
    assert wins >= 70


@pytest.mark.real
@pytest.mark.skipif("LEAML_NATURAL" not in os.environ, reason="needs the sets of natural labels")
def test_labels_that_people_made():
    cases = natural.natural(Path(os.environ["LEAML_NATURAL"]))
    assert len(cases) == 8
    with SharedWork(2**30).charge():
        untold, rated, voted, shifts = (
            np.array(list(map(trial, cases)))
            for trial in (natural.untold, natural.rated, natural.voted, natural.shifts)
        )
    for found, mean, worst in ((untold, 0.70, 1.05), (rated, 0.51, 1), (voted, 0.88, 1.02)):
        assert geometric_mean(found[:, :2].ravel()) <= mean
        assert found[:, :2].max() <= worst
    assert np.sum(abs(rated[:, 2] - 0.9) <= 0.05) >= 6
    assert np.nanmax(shifts) < 0.03
