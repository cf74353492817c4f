"""Fitting the settings to rows whose distributions are known."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes.estimate import Evidence, Settings
from leaml_cli.enhancers.bayes.ticks import Reading
from leaml_cli.evaluation.distribution_metrics import kl
from leaml_cli.numerics.matrices import sample_rows
from leaml_cli.progress import tracked

# The prior's standard deviation for each setting, about its value without rated rows.
DOUBTS = Settings(0.7, 0.2, Reading(0.3, 0.5, 0.3, 0.9, 0.3))
# Truth can be twenty times flatter than any guess, so the prior has Student's tails.
_FREEDOM = 6
# A row's errors are correlated, and count as at most this many independent ones.
_ERRORS_PER_ROW = 2
_FOLDS = 10
# Seven settings are known well enough from this many degrees.
_ENOUGH_DEGREES = 30_000


@dataclass(frozen=True)
class Calibration:
    settings: Settings
    rows: Array  # the rated rows that were used
    truth: Array
    held_out: Array  # each one's estimate, from settings that were fitted without it


def calibrate(evidence: Evidence, prior: Settings, rows: Array, truth: Array) -> Calibration:
    used = sample_rows(len(rows), 50 + _ENOUGH_DEGREES // truth.shape[1])
    rows, truth = rows[used], truth[used]
    rated, held_out = evidence.take(rows), np.empty(truth.shape)
    folds = np.arange(len(rows)) % _FOLDS
    for fold in tracked(np.unique(folds), "Checking on the rated rows"):
        held = folds == fold
        settings = _likeliest(rated.take(~held), prior, truth[~held])
        held_out[held] = rated.take(held).estimate(settings)
    return Calibration(_likeliest(rated, prior, truth), rows, truth, held_out)


def _likeliest(rated: Evidence, prior: Settings, truth: Array) -> Settings:
    """The posterior mode, if the errors' size is unknown: only their ratios then matter."""
    if not len(truth):
        return prior
    centre, doubts = prior.vector(), DOUBTS.vector()
    errors = len(truth) * min(truth.shape[1] - 1, _ERRORS_PER_ROW)

    def cost(steps: Array) -> float:
        P = rated.estimate(prior.at(centre + doubts * steps))
        distance = np.sqrt(np.square(truth - P).sum(axis=1) + 1e-12).mean()
        divergence = max(kl(truth.T, P.T).mean(), 0) + 1e-12
        surprise = (_FREEDOM + 1) / 2 * np.log1p(steps**2 / _FREEDOM).sum()
        return errors / 4 * np.log(distance**2 * divergence) + surprise

    found = minimize(cost, 0 * centre, method="L-BFGS-B", bounds=[(-8, 8)] * len(centre), tol=1e-6)
    return prior.at(centre + doubts * found.x)
