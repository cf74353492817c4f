"""The large-data paths, on data small enough to have the exact answer too."""

import numpy as np
import pytest

from leaml_cli.enhancers import GLLE, KM, LESC, LP, MDLRML, lp
from leaml_cli.numerics import elimination, kernels, low_rank
from tests.numerics.samples import labelled

X, L = labelled(700)


@pytest.mark.parametrize(
    ("enhancer", "remark", "error"),
    [
        (LP(), "graph is approximate", 0.02),
        (LP(width=0.1), "graph is approximate", 1e-4),
        (GLLE(exact_below=0), "kernel is approximated", 0.01),
        (LESC(exact_below=0), "kernel is approximated", 0.01),
        (KM(), "kernel is approximated", 0.002),
        (MDLRML(), "sampled rows", 0.005),
    ],
    ids=repr,
)
def test_an_approximation_is_close_and_noted(monkeypatch, enhancer, remark, error):
    exact = enhancer.fit_transform(X, L)
    assert remark not in " ".join(enhancer.notes_)
    for module in (lp, elimination, low_rank):
        monkeypatch.setattr(module, "DENSE_ROWS", 100)
    monkeypatch.setattr(lp, "_SAMPLED_ROWS", 300)
    monkeypatch.setattr(kernels, "_WIDTH_SAMPLE", 400)
    monkeypatch.setattr(low_rank, "_LARGE_DATA_RANK", 200)
    monkeypatch.setattr(elimination, "_MOST_BANDED_FLOPS", 0)
    assert np.abs(enhancer.fit_transform(X, L) - exact).max(axis=1).mean() < error
    assert remark in " ".join(enhancer.notes_)
