"""BayesLE on simulated data: python -m benchmarks.bayesle.simulated --help"""

from collections.abc import Iterator
from unittest.mock import patch

import click
import numpy as np
import pandas as pd

from benchmarks.bayesle.scoring import coverage, errors, geometric_mean, show
from benchmarks.bayesle.simulator import Simulated, simulate
from leaml_cli.arrays import Array
from leaml_cli.datasets.binarise import Binariser, binarise
from leaml_cli.enhancers.baselines import Softmax
from leaml_cli.enhancers.bayesle import BayesLE

# Other values for each constant in leaml_cli.enhancers.bayes.
ALTERNATIVES = {
    "scales._CAUTIOUS_QUANTILE": [0.1, 0.5],
    "scales._SPREAD_DOUBT": [0.01, 1],
    "scales._UNUSUAL_ODDS": [0],
    "regression.LANDMARKS": [100],
    "regression._POOLING": [0, 1e6],
    "learning._ROUNDS": [24, 216],
    "learning._SPHERE_ROWS": [1e9],
    "learning._EVENING": [0, 0.1],
    "posterior.DRAWS": [40, 640],
    "rules.TOLERATED_SHARE": [0, 0.2],
}

sets_option = click.option("--sets", default=64, help="How many data sets.")
first_option = click.option("--first", default=1000, help="The first data set's number.")


@click.group()
def main() -> None:
    """Errors are geometric means, over data sets and the six metrics, of ratios to Uniform's."""


@main.command()
@sets_option
@first_option
def families(sets: int, first: int) -> None:
    """Errors and the intervals' coverage, by family of distributions."""
    rows = []
    for data, L in _labelled(first, sets, Binariser()):
        model = BayesLE().fit(data.X, L)
        estimates = {
            "BayesLE": model.distributions_,
            "Softmax": Softmax().fit_transform(data.X, L),
            "L / sum": L / L.sum(axis=1, keepdims=True),
        }
        logs = {name: np.log(_ratio(data, estimate)) for name, estimate in estimates.items()}
        rows.append({"family": data.family, **logs, **coverage(model, data.truth)})
    table = pd.DataFrame(rows).groupby("family", sort=False).mean()
    table.loc["all"] = table.mean()
    table[list(estimates)] = np.exp(table[list(estimates)])
    show(table, 2)


@main.command()
@sets_option
@first_option
@click.option("--noise", default=0.0, help="The label noise.")
@click.argument("names", nargs=-1, type=click.Choice(list(ALTERNATIVES)))
def constants(sets: int, first: int, noise: float, names: tuple[str, ...]) -> None:
    """The error with another value of a constant, over the error with the chosen one."""
    labelled = list(_labelled(first, sets, Binariser(noise=noise)))

    def logs() -> Array:
        return np.log([_ratio(data, BayesLE().fit_transform(data.X, L)) for data, L in labelled])

    chosen = logs()
    print(f"chosen constants: {np.exp(chosen.mean()):.3f} of Uniform's error", flush=True)
    for name in names or ALTERNATIVES:
        for value in ALTERNATIVES[name]:
            with patch(f"leaml_cli.enhancers.bayes.{name}", value):
                change = logs() - chosen
            doubt = change.std(ddof=1) / np.sqrt(sets)
            print(f"{name} = {value:g}: {np.exp(change.mean()):.3f} ± {doubt:.3f}", flush=True)


def _labelled(first: int, sets: int, binariser: Binariser) -> Iterator[tuple[Simulated, Array]]:
    for data in map(simulate, range(first, first + sets)):
        yield data, binarise(data.truth, binariser)


def _ratio(data: Simulated, estimate: Array) -> float:
    uniform = np.full(data.truth.shape, 1 / data.truth.shape[1])
    return geometric_mean(errors(data.truth, estimate) / errors(data.truth, uniform))


if __name__ == "__main__":
    main()
