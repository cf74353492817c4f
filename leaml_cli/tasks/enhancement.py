"""Label enhancement: recover the distributions of the very rows whose 0/1 labels are given."""

import numpy as np

from leaml_cli.arrays import Array
from leaml_cli.errors import InputError
from leaml_cli.evaluation.metrics import score
from leaml_cli.models.model import Model
from leaml_cli.models.roles import Prediction
from leaml_cli.models.tuning import Tuning
from leaml_cli.tasks.base import Fold, Given, Scored, Shown, Task
from leaml_cli.tasks.splits import Split, Unsplit


class Enhancement(Task):
    name, role, keys = "le", "enhancer", ("methods", "binarise")
    exported_as = "{dataset}.mat"

    def splitter(self, asked: Split) -> Unsplit:
        return Unsplit()

    def given(self, fold: Fold, shown: Shown) -> Given:
        assert fold.truth is not None
        rows = fold.rows.train
        truth = fold.truth[rows]
        rated = {int(row): truth[row] for row in _rated_rows(fold, shown)}
        seen = truth if shown.truth else None
        return Given(fold.X[rows], 1.0 * fold.L[rows], None, seen, rated, fold.groups)

    def scored(self, fold: Fold, shown: Shown) -> Scored:
        assert fold.truth is not None
        among = np.delete(np.arange(len(fold.rows.train)), _rated_rows(fold, shown))
        return Scored(fold.rows.train[among], fold.truth[fold.rows.train[among]], among)

    def predict(self, model: Model, given: Given) -> Prediction:
        options = {"method__rated": given.rated} if given.rated else {}
        return model.pipeline(given.X).fit_predict(given.X, given.y, **options)

    def tuning_metric(self, use_truth: bool) -> str:
        if not use_truth:
            raise InputError(
                "Recovery has no held-out rows, so only the true distributions could choose these "
                "parameters. To do that, as the literature does, add `use_truth: true`; tables "
                "will mark the column. Or compare the settings with `sweep`."
            )
        return "cheb"

    def judge(self, model: Model, given: Given, tuning: Tuning) -> float:
        assert given.truth is not None
        return score([tuning.metric], given.truth, self.predict(model, given).scores)[tuning.metric]

    def exported(self, X: Array, y: Array, new: Array | None) -> dict[str, Array | None]:
        return {"features": X, "labels": y}


def _rated_rows(fold: Fold, shown: Shown) -> Array:
    if shown.rated >= (rows := len(fold.rows.train)):
        raise InputError(f"rated is {shown.rated}, which leaves none of the {rows} rows to score.")
    return np.random.default_rng([fold.seed, 11]).permutation(rows)[: shown.rated]
