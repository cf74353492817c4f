"""How peaked the rows are: the law of s in d = softmax(s·z), and what label counts say of it.

log s is logistic about log(typical), with standard deviation `spread`. All three lie on grids, so
every posterior is a table, and a law of s is its cumulative distribution over `SCALES`.
"""

from functools import cache

import numpy as np
from numpy.random import Generator
from scipy.special import expit, softmax

from leaml_cli.arrays import Array

SCALE_BITS = 8
SCALES = np.geomspace(0.003, 40, 2**SCALE_BITS - 1)
TYPICAL = np.geomspace(0.05, 12, 110)
SPREADS = np.geomspace(0.1, 1, 7)

# The typical scale is log-uniform in this range. Outside, only the counts can make a case for it.
_USUAL_RANGE, _UNUSUAL_ODDS = (0.09, 3.0), 0.01
_SPREAD_MEDIAN, _SPREAD_DOUBT = 0.35, 0.3
# Too flat an estimate is at worst as bad as 1/c, but too peaked a one can be many times worse. So
# where the counts leave the typical scale open, a value below its median has the least error.
_CAUTIOUS_QUANTILE = 0.25


def belief_before(typical: float | None = None) -> Array:
    """The prior over (TYPICAL, SPREADS). A known `typical` scale takes its nearest grid point."""
    if typical is None:
        odds = np.where(TYPICAL.clip(*_USUAL_RANGE) == TYPICAL, 1, _UNUSUAL_ODDS)
    else:
        odds = np.arange(len(TYPICAL)) == np.abs(np.log(TYPICAL / typical)).argmin()
    spread = softmax(-0.5 * (np.log(SPREADS / _SPREAD_MEDIAN) / _SPREAD_DOUBT) ** 2)
    return np.outer(odds / odds.sum(), spread)


def belief_after(belief: Array, first: Array, stop: Array) -> Array:
    """`belief`, once it is known that row i has one of SCALES[first[i]:stop[i]]."""
    pairs, rows = np.unique(first << SCALE_BITS | stop, return_counts=True)
    first, stop = np.divmod(pairs, 2**SCALE_BITS)
    chances = np.maximum(_laws()[stop] - _laws()[first], 1e-300)
    with np.errstate(divide="ignore"):
        return softmax(np.tensordot(rows, np.log(chances), 1) + np.log(belief))


def cautious_index(belief: Array) -> int:
    """The place in TYPICAL of the scale that point estimates use."""
    return int(np.searchsorted(np.cumsum(belief.sum(axis=1)), _CAUTIOUS_QUANTILE))


def cautious_law(belief: Array) -> Array:
    """The law of s for point estimates."""
    index = cautious_index(belief)
    return _laws()[:, index] @ belief[index] / belief[index].sum()


def doubt_of_scale(belief: Array) -> float:
    """The root mean square of ln(the typical scale over the one that point estimates use)."""
    logs = np.log(TYPICAL / TYPICAL[cautious_index(belief)])
    return float(np.sqrt(belief.sum(axis=1) @ logs**2))


def chances_of_scales() -> Array:
    """[g, h] is the chance of SCALES[g] under law h, in the order of `belief.ravel()`."""
    return np.diff(_laws(), axis=0).reshape(len(SCALES), -1)


def draw_scales(law: Array, first: Array, stop: Array, rng: Generator) -> Array:
    """One of SCALES[first:stop] for each row, by the inverse of the cumulative distribution."""
    index = np.searchsorted(law, rng.uniform(law[first], law[stop]), side="right") - 1
    return SCALES[np.clip(index, first, stop - 1)]


@cache
def _laws() -> Array:
    """[g, i, j] is the chance that s is below SCALES[g], for TYPICAL[i] and SPREADS[j]."""
    edges = np.r_[-np.inf, np.log(SCALES[1:] * SCALES[:-1]) / 2, np.inf]
    standard = (edges[:, None] - np.log(TYPICAL))[..., None] / SPREADS
    return expit(standard * np.pi / np.sqrt(3))
