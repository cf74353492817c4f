"""BayesLE on labels that people made: python -m benchmarks.bayesle.natural NATURAL_FOLDER

An error ratio is an error over that of softmax(L). With votes, it is over the least error that any
add-α smoothing of the votes has.
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import softmax

from benchmarks.bayesle.cases import Case, natural
from benchmarks.bayesle.scoring import coverage, geometric_mean, show, two_errors, with_rated
from leaml_cli.arrays import Array
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.numerics.distributions import normalise
from leaml_cli.numerics.sharing import SharedWork

DRAWS = 5


def ratios(case: Case, model: BayesLE, rows: Array | slice = slice(None)) -> Array:
    truth, L = case.truth[rows], case.L[rows]
    return two_errors(truth, model.distributions_[rows]) / two_errors(truth, softmax(L, axis=1))


def untold(case: Case, rule: str = "auto") -> list[float]:
    model = BayesLE(rule=rule).fit(case.X, case.L)
    return [*ratios(case, model), coverage(model, case.truth)]


def rated(case: Case, count: int = 10) -> list[float]:
    fits = [with_rated(BayesLE(), case.X, case.L, case.truth, count, i) for i in range(DRAWS)]
    errors = np.exp(np.log([ratios(case, *fit) for fit in fits]).mean(axis=0))
    return [*errors, np.mean([coverage(model, case.truth) for model, _ in fits])]


def voted(case: Case, votes: int = 3, seed: int = 0) -> list[float]:
    V = np.random.default_rng(seed).multinomial(votes, case.truth)
    smoothed = [two_errors(case.truth, normalise(V + a)) for a in np.geomspace(1e-3, 30, 40)]
    model = BayesLE().fit(case.X, V)
    errors = two_errors(case.truth, model.distributions_) / np.min(smoothed, axis=0)
    return [*errors, coverage(model, case.truth)]


def shifts(case: Case) -> tuple[float, float]:
    """How far the other rows' top degree moves when 2% of the rows lose their labels, and when
    the last 0.5% of rows with two labels go from a file of rows with one."""

    def top(L: Array, rows: Array) -> Array:
        return BayesLE().fit_transform(case.X[rows], L[rows]).max(axis=1)

    n, counts = len(case.L), case.L.sum(axis=1)
    kept, everyone = np.random.default_rng(0).random(n) > 0.02, np.arange(n)
    untagged = abs(top(case.L, everyone) - top(case.L * kept[:, None], everyone))[kept].mean()
    single, double = np.flatnonzero(counts == 1), np.flatnonzero(counts == 2)
    if not (len(single) and len(double)):
        return untagged, np.nan
    before = top(case.L, np.r_[single, double[: max(3, len(single) // 200)]])[: len(single)]
    return untagged, abs(before - top(case.L, single)).mean()


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    cases = natural(folder)
    trials = {
        "default": untold,
        "told the rule": lambda case: untold(case, case.rule),
        "10 rated rows": rated,
        "3 votes": voted,
    }
    with SharedWork(2**30).charge():
        for title, trial in trials.items():
            table = pd.DataFrame({c.name: trial(c) for c in cases}, ["cheb", "kl", "coverage"]).T
            print(f"{title}: error ratio {geometric_mean([*table.cheb, *table.kl]):.3f}")
            show(table)
        show(pd.DataFrame({c.name: shifts(c) for c in cases}, ["untagged", "two labels"]).T)


if __name__ == "__main__":
    main()
