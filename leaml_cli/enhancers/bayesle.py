"""Label enhancement as inference: logical labels are a censored view of a distribution."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.enhancers.bayes.learning import LEARNING_ROWS, learn_priors
from leaml_cli.enhancers.bayes.posterior import BLOCK, DRAWS, Posterior
from leaml_cli.enhancers.bayes.regression import LANDMARKS
from leaml_cli.enhancers.bayes.rules import Rule, counted_rows, detect_rule
from leaml_cli.enhancers.bayes.scales import TYPICAL, belief_before, cautious_index
from leaml_cli.errors import InputError
from leaml_cli.estimator import Seed, method


@method
class BayesLE(Enhancer):
    """The posterior mean of each distribution, given which labels are on top and how many.

    A row's distribution is softmax(s·z). Its scores z are Gaussian about a kernel regression on
    the features, and its scale s says how peaked it is. `intervals` gives credible intervals.

    rule: how the labels were made. "mass" marks the largest degrees until their sum exceeds
        `threshold`, so a row's label count tells its scale. Under "top_k" and "unknown" the count
        tells nothing, and only the order is used. "auto" is "mass" unless the counts rule it out.
    threshold: the share of the mass that the relevant labels exceed under "mass".
    scale: the typical s, from 0.05 (nearly uniform) to 12 (nearly all on one label). By default
        it is learnt from the label counts, and is a cautious 0.14 where they say nothing.
    random_state: the sampler's seed.
    """

    source = "This project"
    origin = "ours"

    rule: Literal["auto", "mass", "top_k", "unknown"] = "auto"
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    scale: Annotated[float, Field(ge=0.05, le=12)] | None = None
    random_state: Seed = 0

    def _enhance(self, X: Matrix, L: Array) -> Array:
        self.rule_: Rule = detect_rule(L, self.threshold) if self.rule == "auto" else self.rule
        self.posterior_: Posterior | None = None
        if L.shape[1] == 1:
            return np.ones(L.shape)
        counted = counted_rows(L, self.rule_, self.threshold)
        rng = np.random.default_rng(self.random_state)
        priors = learn_priors(X, L, counted, self.threshold, belief_before(self.scale), rng)
        self.scale_ = float(TYPICAL[cautious_index(priors.belief)])
        self.posterior_ = Posterior(L == 1, counted, self.threshold, priors, self.random_state)
        return self.posterior_.mean()

    def intervals(self, level: float = 0.9) -> tuple[Array, Array]:
        """The (n, c) lower and upper ends of each degree's central credible interval.

        An interval is stretched where needed to hold the degree in `distributions_`.
        """
        check_is_fitted(self, "distributions_")
        if not 0 < level < 1:
            raise InputError(f"The level is {level:g}, but should lie between 0 and 1, like 0.9.")
        lower = upper = self.distributions_
        if self.posterior_ is not None:
            lower, upper = self.posterior_.quantiles([(1 - level) / 2, (1 + level) / 2])
        return np.minimum(lower, self.distributions_), np.maximum(upper, self.distributions_)

    def memory(self, rows: int, features: int, labels: int) -> int:
        learning = min(rows, LEARNING_ROWS) * (30 * LANDMARKS + 150 * labels)
        return (
            learning + 16 * DRAWS * min(BLOCK, rows * labels) + rows * 16 * (features + 3 * labels)
        )
