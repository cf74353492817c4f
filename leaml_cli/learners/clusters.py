"""Groups of rows with like distributions."""

import numpy as np
from sklearn.cluster import KMeans

from leaml_cli.arrays import Array


def cluster(D: Array, count: int, seed: int) -> tuple[Array, Array]:
    """The k-means centres, and each row's cluster. There are no more than distinct rows."""
    found = KMeans(min(count, len(np.unique(D, axis=0))), n_init=1, random_state=seed).fit(D)
    return found.cluster_centers_, found.labels_
