"""Scores of independent trial implementations, with row i in fold i mod 10."""

import numpy as np
import pytest

from leaml_cli.datasets.loading import load
from leaml_cli.evaluation.metrics import score_distributions
from leaml_cli.learners import AAKNN, SABFGS, Mean

pytestmark = pytest.mark.real


@pytest.mark.parametrize(
    ("dataset", "learner", "expected", "share"),
    [
        ("SJAFFE", Mean(), ".1193 .4252 .8872 .0728 .9314 .8488", 0),
        ("SJAFFE", AAKNN(), ".0956 .3415 .7038 .0509 .9515 .8789", 0),
        ("SJAFFE", SABFGS(steps=30), ".0894 .3335 .6856 .0451 .9581 .8852", 0.02),
        ("SJAFFE", SABFGS(), ".0855 .3278 .6662 .0417 .9617 .8892", 0.03),
        ("SJAFFE", SABFGS(steps=3000), ".1325 .5218 1.0790 .1107 .9079 .8215", 0.1),
        ("Natural_Scene", Mean(), ".3640 2.4826 6.8601 .9761 .6490 .4535", 0),
        ("Natural_Scene", AAKNN(), ".3126 1.9104 4.5539 1.0862 .7112 .5629", 0),
        ("Yeast_cold", Mean(), ".0517 .1409 .2426 .0124 .9884 .9402", 0),
        ("Yeast_cold", AAKNN(), ".0541 .1470 .2540 .0135 .9873 .9373", 0.005),
        ("Yeast_cold", SABFGS(), ".0511 .1394 .2399 .0122 .9886 .9409", 0),
        ("Yeast_alpha", Mean(), ".0135 .2105 .6822 .0055 .9946 .9623", 0),
        ("Yeast_alpha", SABFGS(), ".0134 .2099 .6816 .0055 .9946 .9624", 0),
    ],
)
def test_check_values(dataset, learner, expected, share):
    """`share` allows for rounding in unconverged steps, and for ties among Yeast's duplicates."""
    data, scores = load(dataset), []
    for fold in range(10):
        test = np.arange(len(data.truth)) % 10 == fold
        P = learner.fit(data.X[~test], data.truth[~test]).predict(data.X[test])
        scores.append(list(score_distributions(data.truth[test], P).values()))
    ours, theirs = np.mean(scores, axis=0), np.array(expected.split(), float)
    ours[4:], theirs[4:] = 1 - ours[4:], 1 - theirs[4:]
    assert ours == pytest.approx(theirs, rel=share, abs=1e-4)
