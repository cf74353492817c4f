import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

from leaml_cli.evaluation.metrics import score

rng = np.random.default_rng(0)
D, P = rng.multinomial(13, rng.dirichlet(np.ones(5), (2, 30))) / 13  # with ties and zeros


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("euclidean", distance.euclidean),
        ("chi2", lambda d, p: sum((a - b) ** 2 / (a + b) for a, b in np.c_[d, p] if a + b)),
        ("fidelity", lambda d, p: 1 - distance.sqeuclidean(d**0.5, p**0.5) / 2),
        ("js", lambda d, p: distance.jensenshannon(d, p) ** 2),
        ("spearman", lambda d, p: stats.spearmanr(d, p).statistic),
        ("kendall", lambda d, p: stats.kendalltau(d, p).statistic),
    ],
)
def test_against_scipy(name, reference):
    assert score([name], D, P)[name] == pytest.approx(np.mean(list(map(reference, D, P))))


def test_by_hand():
    truth, estimate = [[1, 0], [0.25, 0.75]], [[0.8, 0.2], [0.5, 0.5]]
    second = 0.25 * np.log(0.5) + 0.75 * np.log(1.5)
    mu = 1 - (np.log(1.25) + second) / (np.log(2) + second)
    expected = {"zero_one": 0.25, "error_probability": 0.25, "mu": mu, "kendall": 0.5}
    assert score(expected, truth, estimate) == pytest.approx(expected)
