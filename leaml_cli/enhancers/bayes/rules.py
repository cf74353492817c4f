"""The ways in which 0/1 labels arise, how likely each is, and how each has its ticks read."""

from collections.abc import Mapping

import numpy as np
from scipy.special import softmax

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.counts import Counts
from leaml_cli.enhancers.bayes.mass.scales import TYPICAL
from leaml_cli.enhancers.bayes.ticks import Reading

DESCRIPTIONS = {
    "rater": "one rater's ticks",
    "agreed": "agreed labels",
    "threshold": "the degrees above a threshold",
    "top_k": "a fixed number of top labels",
    "mass": "the largest degrees up to a share of the mass",
}
_PRIOR = {"rater": 0.3, "agreed": 0.3, "threshold": 0.1, "top_k": 0.15, "mass": 0.15}
# The centre and the doubt of ν in `Counts.if_dispersed`.
_DISPERSION = {"rater": (0.4, 0.4), "agreed": (1.4, 0.5), "threshold": (3.0, 1.2)}
# Above this scale the mass rule's counts look like people's, and people's labels are commoner.
_RECOGNISABLE_SCALE = 0.9
# The mass rule needs a costly sampler, so its weight fades to 0 a little early.
_FADE = 0.05
# Within one rule, the standard deviation of ln(the true peakedness over the estimate's).
_PEAKEDNESS_DOUBT = 0.4

# For each rule, a `Reading`, and then what each of `cues` adds to the ticks' log weight.
# `python -m benchmarks.bayesle.constants` fits them.
CONSTANTS = {
    "rater": (0.85, 1.08, 0.6, -0.29, 0.64, 2.64, 1.72, 1.39, 0.36),
    "agreed": (0.23, 0.87, 0.47, -0.01, 0.52, 2.55, 1.52, 1.41, 0.73),
    "threshold": (0.13, 0.55, 0.19, -0.54, 0.74, 2.26, 1.7, 1.39, 0.62),
    "top_k": (0.27, 0.68, 0.27, -0.55, 0.66, 2.47, 1.5, 1.46, 0.19),
}


def weigh_rules(L: Array, rule: str, threshold: float, belief: Array) -> dict[str, float]:
    """The chance of each rule that `rule` leaves open. `belief` is the prior of the scale."""
    if rule in _PRIOR:
        return {rule: 1.0}
    counts = Counts(L)
    evidence = {name: counts.if_dispersed(*law) for name, law in _DISPERSION.items()}
    # One class a row is far commoner than any other fixed number.
    evidence["top_k"] = counts.if_fixed(np.r_[1, 0.1 / np.arange(2, L.shape[1] + 1) ** 2])
    if rule == "auto":
        recognisable = 1 / (1 + (TYPICAL / _RECOGNISABLE_SCALE) ** 12)
        evidence["mass"] = counts.if_cut_by_mass(threshold, belief * recognisable[:, None])
    logs = [np.log(_PRIOR[name]) + value for name, value in evidence.items()]
    weights = dict(zip(evidence, softmax(logs).tolist(), strict=True))
    if "mass" in weights:
        weights["mass"] = max(0.0, weights["mass"] - _FADE * (1 - weights["mass"]))
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}


def cues(skill: float, labels: int, usual: float) -> Array:
    """Signs of how peaked the rows are. Each is bounded, so that unusual data gets a usual reading.

    Labels that the features predict cannot be mostly noise. A dozen labels can all have a good
    share of a row, but hundreds cannot.
    """
    few, hundreds = 16 / (labels + 10) - 1, labels**2 / (labels**2 + 80**2)
    return np.array([skill / (skill + 0.15) - 0.5, few, hundreds, 1 - 1 / usual])


def design(signs: Array) -> Array:
    """The matrix that takes a rule's CONSTANTS to its reading of data with these cues."""
    identity = np.eye(len(Reading._fields))
    return np.hstack([identity, np.outer(identity[Reading._fields.index("ticks")], signs)])


def mean_reading(weights: Mapping[str, float], signs: Array) -> Reading:
    """The reading of the ticks, averaged over the rules that have one."""
    # A trace of each rule leaves a reading for rated rows to adjust, even under `mass`.
    shares = [weights.get(name, 0) + 1e-9 for name in CONSTANTS]
    constants = np.average(list(CONSTANTS.values()), axis=0, weights=shares)
    return Reading(*(design(signs) @ constants).tolist())


def doubt_of_rules(weights: Mapping[str, float], signs: Array, scale_doubt: float) -> float:
    """The standard deviation of the log peakedness, within the rules and between them."""
    mass, mean = weights.get("mass", 0), mean_reading(weights, signs).ticks
    variance = mass * min(scale_doubt, _PEAKEDNESS_DOUBT) ** 2 + mass * (1 - mass)
    for name in CONSTANTS:
        own = mean_reading({name: 1}, signs).ticks
        variance += weights.get(name, 0) * (_PEAKEDNESS_DOUBT**2 + (own - mean) ** 2)
    return variance**0.5
