"""Label-distribution learning: predict the distributions of held-out rows."""

from dataclasses import replace

from sklearn.base import RegressorMixin

from leaml_cli.datasets.dataset import Dataset
from leaml_cli.models.model import Model
from leaml_cli.models.tuning import Tuning
from leaml_cli.tasks.base import Fold, Given, Scored, Shown, Task
from leaml_cli.tasks.enhancement import Enhancement
from leaml_cli.tasks.splits import Rows


class DistributionLearning(Task):
    """The learners train on the true distributions."""

    name, role, keys = "ldl", "learner", ("learners", "split", "degrade")

    def given(self, fold: Fold, shown: Shown) -> Given:
        assert fold.truth is not None
        D = fold.degrade.apply(fold.truth, fold.seed) if fold.degrade else fold.truth
        return replace(super().given(fold, shown), y=D[fold.rows.train])

    def for_file(self, model: Model) -> Model:
        """No option says what a user's class is for, so its methods and its kind tell."""
        if any(hasattr(model.cls, name) for name in ("decision_function", "predict_proba")):
            return replace(model, role="classifier")
        return replace(model, normalise="sum") if issubclass(model.cls, RegressorMixin) else model

    def given_by_file(self, data: Dataset, model: Model) -> Given:
        data = self.answered(data)
        assert data.truth is not None
        return Given(data.inputs, data.truth)


class Teaching(Enhancement):
    """Enhancing the training rows, for a learner. Settings are judged by what it then predicts."""

    def tuning_metric(self, use_truth: bool) -> str:
        return "cheb" if use_truth else "average_precision"

    judge = Task.judge

    def scored(self, fold: Fold, shown: Shown) -> Scored:
        return super().scored(fold, Shown())  # a learner trains on the rated rows too

    def _validate(self, model: Model, given: Given, rows: Rows, tuning: Tuning) -> tuple:
        assert tuning.learner
        X, places = given.X[rows.train], {row: i for i, row in enumerate(rows.train.tolist())}
        rated = {places[row]: degrees for row, degrees in given.rated.items() if row in places}
        D = self.predict(model, Given(X, given.y[rows.train], rated=rated)).scores
        P = DistributionLearning().predict(tuning.learner, Given(X, D, given.X[rows.test])).scores
        answers = given.y if given.truth is None else given.truth
        return answers[rows.test], P, 1 / P.shape[1] < P


class LearningFromEnhancers(Task):
    """The learners train on what the enhancers recover from the training rows' 0/1 labels."""

    name, role, keys = "ldl", "learner", ("methods", "learners", "binarise", "split")

    def stages(self) -> dict[str, Task]:
        return {"methods": Teaching(), "learners": DistributionLearning()}
