"""BayesLE beside the best published values: python -m benchmarks.bayesle.real"""

import pandas as pd

from benchmarks.bayesle.scoring import as_error, coverage, errors, geometric_mean, show
from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.spec import DataSpec
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.shipped_files import DATA


def best_published() -> pd.DataFrame:
    """The least printed error, by data set and metric."""
    printed = pd.read_csv(DATA / "published" / "other-le-papers.csv")
    printed["error"] = list(map(as_error, printed.metric, printed.value))
    best = printed.pivot_table("error", "dataset", "metric", "min", sort=False)
    # LP's printed 1.595 has the arguments of KL reversed.
    best.loc["Natural_Scene", "kl"] = 0.619
    return best


def main() -> None:
    best, ratios, fits = best_published(), {}, {}
    for name in best.index:
        data = load(DataSpec(name=name))
        assert data.truth is not None
        model = BayesLE().fit(data.X, binarise(data.truth))
        ratios[name] = errors(data.truth, model.distributions_) / best.loc[name]
        fits[name] = {"scale": model.scale_, **coverage(model, data.truth)}
    table = pd.DataFrame(ratios).T
    show(table.join(pd.DataFrame(fits).T), 2)
    cells = table.to_numpy().ravel()
    print(f"Wins: {(cells < 1).sum()} of {cells.size}. Error ratio: {geometric_mean(cells):.3f}.")


if __name__ == "__main__":
    main()
