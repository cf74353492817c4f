"""A label enhancer of your own. Edit it and run again: only its cells are refitted."""

from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors


class MyEnhancer:
    """Mix each row's labels with those of its neighbours."""

    def __init__(self, k=10, mix=0.5):
        self.k, self.mix = k, mix

    def fit_transform(self, X, L):
        """Given features (n, d) and 0/1 labels (n, c), return distributions (n, c)."""
        neighbours = NearestNeighbors(n_neighbors=self.k).fit(X).kneighbors(return_distance=False)
        return softmax((1 - self.mix) * L + self.mix * L[neighbours].mean(axis=1), axis=1)
