"""The last step of a model: any estimator in one of three roles, with its output checked."""

from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.utils import get_tags

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers import CLASSIFIERS
from leaml_cli.classifiers.base import Classifier
from leaml_cli.enhancers import ENHANCERS
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.learners import LEARNERS
from leaml_cli.numerics.distributions import normalise as over_sum
from leaml_cli.numerics.matrices import dense
from leaml_cli.registry import Registry

Normalise = Literal["softmax", "sum"] | None

# Predictions saved with three decimals are still distributions.
_ROUNDING = 5e-4


class Prediction(NamedTuple):
    scores: Array  # (m, c): distributions, or a classifier's scores
    decisions: Array | None = None  # (m, c): a classifier's 0 and 1


class Role(BaseEstimator):
    name: ClassVar[str]
    shipped: ClassVar[Registry]
    interfaces: ClassVar[dict[str, tuple[str, ...]]] = {"fit and predict": ("fit", "predict")}

    def __init__(self, estimator: Any, normalise: Normalise = None) -> None:
        self.estimator, self.normalise = estimator, normalise

    def fit(self, X: Matrix, y: Array) -> Self:
        model, self.labels_ = self.estimator, y.shape[1]
        if model.fit.__module__.startswith("sklearn.") and not _takes_many_labels(model):
            from sklearn.multiclass import OneVsRestClassifier
            from sklearn.multioutput import MultiOutputRegressor

            model = (OneVsRestClassifier if is_classifier(model) else MultiOutputRegressor)(model)
        model.fit(self._given(X), y.copy())
        self.fitted_ = model
        return self

    def _given(self, X: Matrix) -> Matrix:
        """X as the estimator takes it. Others' code gets a copy, which it may write to."""
        model = self.estimator
        if isinstance(model, Method) and type(model).__module__.startswith("leaml_cli."):
            return X
        takes_sparse = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
        return X.copy() if takes_sparse or isinstance(X, np.ndarray) else dense(X)


class Enhancing(Role):
    name, shipped = "enhancer", ENHANCERS
    interfaces: ClassVar = {"fit_transform(X, L)": ("fit_transform",)} | Role.interfaces

    def fit_predict(self, X: Matrix, y: Array, **options: Any) -> Prediction:
        model = self.estimator
        # Some regressors also transform, and that output is no label's.
        predicts = hasattr(model, "__sklearn_tags__") and is_regressor(model)
        if hasattr(model, "fit_transform") and not predicts:
            output = model.fit_transform(self._given(X), y.copy(), **options)
        else:
            output = _scores(self.fit(X, y).fitted_, self._given(X))
        return Prediction(as_distributions(output, y.shape, self.normalise))


class Classifying(Role):
    name, shipped = "classifier", CLASSIFIERS

    def predict(self, X: Matrix) -> Prediction:
        model, shape = self.fitted_, (X.shape[0], self.labels_)
        if getattr(type(model), "decision_function", None) is Classifier.decision_function:
            scores = model.label_scores(self._given(X))
            same = type(model).predict is Classifier.predict
            decisions = model.margins(scores) > 0 if same else model.predict(self._given(X))
        else:
            scores, decisions = _scores(model, self._given(X)), model.predict(self._given(X))
        return Prediction(as_table(scores, shape), (as_table(decisions, shape) >= 0.5).astype("i1"))


class Learning(Role):
    name, shipped = "learner", LEARNERS

    def predict(self, X: Matrix) -> Prediction:
        output = self.fitted_.predict(self._given(X))
        return Prediction(as_distributions(output, (X.shape[0], self.labels_), self.normalise))


ROLES: dict[str, type[Role]] = {role.name: role for role in (Enhancing, Classifying, Learning)}


def as_table(output: Any, shape: tuple[int, ...]) -> Array:
    table = np.asarray(output.toarray() if hasattr(output, "toarray") else output, dtype=float)
    if (table := table[:, None] if table.ndim == 1 == shape[1] else table).shape != shape:
        raise InputError(
            f"The output has shape {table.shape}, but should have {shape[0]} rows and "
            f"{shape[1]} columns, one for each label."
        )
    if (bad := np.flatnonzero(~np.isfinite(table).all(axis=1))).size:
        raise InputError(f"Row {bad[0] + 1} of the output has a value that is NaN or infinite.")
    return table


def as_distributions(output: Any, shape: tuple[int, ...], normalise: Normalise) -> Array:
    D = as_table(output, shape)
    if normalise == "softmax":
        return softmax(D, axis=1)
    sums, least = D.sum(axis=1), D.min(axis=1)
    bad = np.flatnonzero((abs(sums - 1) > _ROUNDING * shape[1]) | (least < -1e-9))
    if bad.size and not normalise:
        raise InputError(
            f"Row {bad[0] + 1} of the output is not a distribution: it sums to "
            f"{sums[bad[0]]:.4g} and its least degree is {least[bad[0]]:.4g}. Return "
            "distributions, or add `normalise: softmax` or `normalise: sum` to the method."
        )
    return over_sum(D)


def _takes_many_labels(model: Any) -> bool:
    tags = get_tags(model)
    return tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)


def _scores(model: Any, X: Matrix) -> Any:
    if type(model).__name__ == "OneVsRestClassifier" and hasattr(
        model.estimator, "decision_function"
    ):
        # A label with one class gets a constant 0 or 1, which is no margin. It ranks last or first.
        margins = np.column_stack([each.decision_function(X) for each in model.estimators_])
        constant = [type(each) is not type(model.estimator) for each in model.estimators_]
        return np.where(constant, (2 * margins - 1) * np.finfo(np.float32).max, margins)
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    if not hasattr(model, "predict_proba"):
        return model.predict(X)
    chances = model.predict_proba(X)
    if isinstance(chances, list):  # a table for each label, with a column for each class seen
        pairs = zip(chances, model.classes_, strict=True)
        return np.column_stack([table @ (classes == 1) for table, classes in pairs])
    return chances
