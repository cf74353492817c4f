"""How close a model comes when it is shown the true distributions, which no enhancer is."""

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold, cross_val_predict

from leaml_cli.arrays import Array, Matrix
from leaml_cli.numerics.distributions import normalise
from leaml_cli.numerics.low_rank import kernel_factor
from leaml_cli.numerics.matrices import compact, unit_variance

_FOLDS = 5
_RANK = 300
_RIDGES = np.logspace(-3, 2, 6)
_LEAST_DEGREE = 1e-4  # a degree of 0 would cost without limit in KL


def held_out_distributions(X: Matrix, L: Array, D: Array) -> Array:
    """Each row's distribution, by kernel ridge from X and L to the D of the other folds."""
    factor, _ = kernel_factor(unit_variance(compact(X)), _RANK)
    # What a label says about its degree depends on how many labels the row has.
    counts = L.sum(axis=1, keepdims=True)
    features = np.hstack([factor, L, *(L * (counts == count) for count in np.unique(counts))])
    folds = KFold(_FOLDS, shuffle=True, random_state=0)
    fitted = cross_val_predict(RidgeCV(_RIDGES), features.astype(np.float64), D, cv=folds)
    return normalise(np.maximum(fitted, _LEAST_DEGREE))
