"""BayesLE beside the best published values: python -m benchmarks.bayesle.real"""

import pandas as pd

from benchmarks.bayesle.scoring import as_error, coverage, errors, geometric_mean, show, with_rated
from leaml_cli.datasets.binarise import binarise
from leaml_cli.datasets.loading import load
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.numerics.sharing import SharedWork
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
    best, tables = best_published(), {"default": {}, "rule=mass": {}, "30 rated rows": {}}
    for name in best.index:
        data = load(name)
        X, L, D = data.X, binarise(data.truth), data.truth
        rated, others = with_rated(BayesLE(), X, L, D, 30, seed=0)
        fits = (BayesLE().fit(X, L), BayesLE(rule="mass").fit(X, L), rated)
        for table, model in zip(tables.values(), fits, strict=True):
            rows = others if model is rated else slice(None)
            ratios = errors(D[rows], model.distributions_[rows]) / best.loc[name]
            more = {"mass": model.rules_["mass"], "coverage": coverage(model, D)}
            table[name] = {**ratios, **more}
    for title, rows in tables.items():
        table = pd.DataFrame(rows).T
        cells = table[best.columns].to_numpy().ravel()
        print(f"{title}: wins {(cells < 1).sum()} of 84, error ratio {geometric_mean(cells):.3f}")
        show(table, 2)


if __name__ == "__main__":
    with SharedWork(2**28).charge():
        main()
