"""Fits BayesLE's CONSTANTS: python -m benchmarks.bayesle.constants NATURAL_FOLDER

It also refits them without each source of natural sets, and scores that source's sets.
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax

from benchmarks.bayesle.cases import Case, natural, relabelled
from benchmarks.bayesle.scoring import geometric_mean, show, two_errors
from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayes import rules
from leaml_cli.enhancers.bayes.expectation import expect
from leaml_cli.enhancers.bayes.mass.scales import belief_before
from leaml_cli.enhancers.bayes.ticks import Reading, read_ticks, usual_count
from leaml_cli.numerics.matrices import sample_rows
from leaml_cli.numerics.sharing import SharedWork

_DEGREES = 6000  # of each case, sampled by row
# The natural sets' share of the cost, and the share of being told the rule.
_NATURAL, _TOLD = 0.5, 0.2
# Being worse than softmax(L) costs extra: these times the log ratio, and times its square.
_CAUTION = (2.0, 0.8)
_RIDGE = 0.008
_SIZE = len(Reading._fields)
_START = np.tile([*Reading(0.6, 1.2, 0.6, -0.5, 0.7), 0, 0, 1, 0], len(rules.CONSTANTS))


class Trial:
    """A case, with all that does not depend on the constants."""

    def __init__(self, case: Case, degrees: int = _DEGREES) -> None:
        c = case.L.shape[1]
        expectation, chosen = expect(case.X, case.L)[0], sample_rows(len(case.L), degrees // c)
        self.case, self.usual = case, usual_count(case.L)
        self.expectation, self.L = expectation.take(chosen), case.L[chosen]
        self.truth = case.truth[chosen]
        self.yardstick = two_errors(self.truth, softmax(self.L, axis=1))
        cues = rules.cues(expectation.skill, c, self.usual)
        weights = rules.weigh_rules(case.L, "unknown", 0.5, belief_before())
        self.auto, self.told = _design(weights, cues), _design({case.rule: 1}, cues)

    def ratios(self, reading: Array) -> Array:
        P = read_ticks(Reading(*reading), self.expectation, self.L, self.usual)
        return two_errors(self.truth, P) / self.yardstick

    def cost(self, reading: Array) -> float:
        logs = np.log(self.ratios(reading))
        worse = 0.05 * np.logaddexp(0, logs / 0.05)
        return np.mean(logs + _CAUTION[0] * worse + _CAUTION[1] * worse**2)


def _design(weights: dict[str, float], cues: Array) -> Array:
    """The matrix that takes the constants to a case's reading, as `mean_reading` does."""
    return np.kron([weights.get(name, 0) for name in rules.CONSTANTS], rules.design(cues))


def fit(trials: list[Trial]) -> Array:
    real = np.array([trial.case.way == "natural" for trial in trials])
    weights = np.where(real, _NATURAL / real.sum(), (1 - _NATURAL) / (~real).sum())

    def cost(constants: Array) -> tuple[float, Array]:
        # Each rule is drawn to the rules' mean, and that less firmly to the start.
        moved = (constants - _START).reshape(len(rules.CONSTANTS), -1)
        slope = 2 * _RIDGE * (moved - 0.95 * moved.mean(axis=0)).ravel()
        value = slope @ moved.ravel() / 2
        for weight, trial in zip(weights, trials, strict=True):
            for share, design in ((1 - _TOLD, trial.auto), (_TOLD, trial.told)):
                reading = design @ constants
                here = trial.cost(reading)
                steps = np.array([trial.cost(reading + 1e-3 * e) - here for e in np.eye(_SIZE)])
                value += weight * share * here
                slope += weight * share * steps @ design / 1e-3
        return value, slope

    return minimize(cost, _START, jac=True, method="L-BFGS-B", tol=1e-4).x


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    real = natural(folder)
    with SharedWork(2**28).charge():
        trials = [Trial(case) for case in (*real, *relabelled(real))]
    constants = fit(trials)
    for name, row in zip(rules.CONSTANTS, constants.reshape(len(rules.CONSTANTS), -1), strict=True):
        print(f'"{name}": {tuple(row.round(2).tolist())},', flush=True)
    ratios = {}
    for source in dict.fromkeys(case.source for case in real):
        without = fit([trial for trial in trials if trial.case.source != source])
        for case in (case for case in real if case.source == source):
            whole = Trial(case, case.L.size)
            ratios[case.name] = whole.ratios(whole.auto @ without)
    show(pd.DataFrame(ratios, ["cheb", "kl"]).T, 2)
    print(f"Leaving out each source: {geometric_mean(np.ravel(list(ratios.values()))):.3f}.")


if __name__ == "__main__":
    main()
