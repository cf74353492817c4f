"""Getting checked predictions out of any estimator: ours, scikit-learn's or a user's."""

from typing import Any, Literal

import numpy as np
from scipy.special import softmax
from sklearn.base import is_classifier
from sklearn.utils import get_tags

from leaml_cli.arrays import Array, Matrix
from leaml_cli.classifiers.base import Classifier
from leaml_cli.errors import InputError
from leaml_cli.estimator import Method
from leaml_cli.numerics.matrices import dense

Normalise = Literal["softmax", "sum"] | None

# Predictions saved with three decimals are still distributions.
_ROUNDING = 5e-4


def enhance(model: Any, X: Matrix, L: Array, normalise: Normalise, **options: Any) -> Array:
    """The distributions that `model` recovers from X and L."""
    if hasattr(model, "fit_transform"):
        output = model.fit_transform(_given(model, X), L.copy(), **options)
    else:
        output = _scores(_fitted(model, X, L), _given(model, X))
    return as_distributions(output, L.shape, normalise)


def learn(model: Any, X: Matrix, D: Array, new: Matrix, normalise: Normalise) -> Array:
    """The distributions that `model` predicts for new rows, once trained on X and D."""
    output = _fitted(model, X, D).predict(_given(model, new))
    return as_distributions(output, (new.shape[0], D.shape[1]), normalise)


def classify(model: Any, X: Matrix, L: Array, new: Matrix) -> tuple[Array, Array]:
    """The scores and 0/1 decisions that `model` gives new rows, once trained on X and L."""
    fitted, new = _fitted(model, X, L), _given(model, new)
    shape = (new.shape[0], L.shape[1])
    scores = as_table(_scores(fitted, new), shape)
    decisions = fitted.decide(scores) if isinstance(fitted, Classifier) else fitted.predict(new)
    return scores, (as_table(decisions, shape) >= 0.5).astype(np.int8)


def as_table(output: Any, shape: tuple[int, ...]) -> Array:
    table = np.asarray(output.toarray() if hasattr(output, "toarray") else output, dtype=float)
    if table.shape != shape:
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
    if normalise == "sum":
        D = np.maximum(D, 0)
        D[~D.any(axis=1)] = 1
    else:
        sums, least = D.sum(axis=1), D.min(axis=1)
        if (bad := np.flatnonzero((abs(sums - 1) > _ROUNDING * shape[1]) | (least < -1e-9))).size:
            raise InputError(
                f"Row {bad[0] + 1} of the output is not a distribution: it sums to "
                f"{sums[bad[0]]:.4g} and its least degree is {least[bad[0]]:.4g}. Return "
                "distributions, or add `normalise: softmax` or `normalise: sum` to the method."
            )
        D = np.maximum(D, 0)
    return D / D.sum(axis=1, keepdims=True)


def _given(model: Any, X: Matrix) -> Matrix:
    """X as the model takes it. Others' code gets a copy, since later cells use X too."""
    if isinstance(model, Method):
        return X
    takes_sparse = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
    return X.copy() if takes_sparse or isinstance(X, np.ndarray) else dense(X)


def _fitted(model: Any, X: Matrix, Y: Array) -> Any:
    X = _given(model, X)
    if model.fit.__module__.startswith("sklearn.") and not _takes_many_labels(model):
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.multioutput import MultiOutputRegressor

        model = (OneVsRestClassifier if is_classifier(model) else MultiOutputRegressor)(model)
    model.fit(X, Y.copy())
    return model


def _takes_many_labels(model: Any) -> bool:
    tags = get_tags(model)
    return tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)


def _scores(model: Any, X: Matrix) -> Any:
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    if not hasattr(model, "predict_proba"):
        return model.predict(X)
    chances = model.predict_proba(X)
    if isinstance(chances, list):  # a table for each label, with a column for each class seen
        pairs = zip(chances, model.classes_, strict=True)
        return np.column_stack([table @ (classes == 1) for table, classes in pairs])
    return chances
