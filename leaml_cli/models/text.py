"""Features from free text: tf-idf of its words and pairs of words, and of its runs of letters."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer

from leaml_cli.arrays import Array, WithText
from leaml_cli.numerics.sharing import shared

# Hashed, so that a saved model holds arrays and no vocabulary.
_HASHING = {"n_features": 2**22, "alternate_sign": False, "norm": None}
_WORD = r"\w+(?:['’]\w+)?|[^\w\s]"
_LETTERS = (3, 5)
_FEW_ROWS = 200  # with more, a term must occur in two rows


class TextFeatures(TransformerMixin, BaseEstimator):
    """Of one of the text columns. Each row has length 1, half from words and half from letters."""

    def __init__(self, column: int) -> None:
        self.column = column

    def fit(self, X: WithText, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: WithText, y: object = None) -> sparse.csr_array:
        parts, self.terms_ = _counts(X.texts[:, self.column]), []
        for part in parts:
            terms, rows = np.unique(part.indices, return_counts=True)
            kept = terms[rows > (part.shape[0] > _FEW_ROWS)]
            self.terms_.append(kept if len(kept) else np.array([0]))
        counts = [part[:, terms] for part, terms in zip(parts, self.terms_, strict=True)]
        self.weights_ = [TfidfTransformer(sublinear_tf=True).fit(part) for part in counts]
        return self._weighted(counts)

    def transform(self, X: WithText) -> sparse.csr_array:
        parts = zip(_counts(X.texts[:, self.column]), self.terms_, strict=True)
        return self._weighted([part[:, terms] for part, terms in parts])

    def _weighted(self, counts: list[sparse.csr_array]) -> sparse.csr_array:
        parts = [tfidf.transform(part) for tfidf, part in zip(self.weights_, counts, strict=True)]
        return sparse.csr_array(sparse.hstack(parts, format="csr") / np.sqrt(2))


@shared
def _counts(texts: Array) -> tuple[sparse.csr_array, sparse.csr_array]:
    words = HashingVectorizer(token_pattern=_WORD, ngram_range=(1, 2), **_HASHING).transform(texts)
    # Runs of letters stay within a word, so each different word is cut up only once.
    tokens = CountVectorizer(token_pattern=r"\S+", dtype=np.float64)
    uses = tokens.fit_transform([*texts, "."])[:-1]
    letters = HashingVectorizer(analyzer="char_wb", ngram_range=_LETTERS, **_HASHING)
    runs = uses @ letters.transform(tokens.get_feature_names_out())
    return sparse.csr_array(words), sparse.csr_array(runs).sorted_indices()
