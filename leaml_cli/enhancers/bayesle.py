"""Label enhancement as inference: labels are evidence of a distribution, of a doubtful kind."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from sklearn.utils.validation import check_is_fitted

from leaml_cli.arrays import Array, Matrix
from leaml_cli.enhancers.base import Enhancer
from leaml_cli.enhancers.bayes import trust
from leaml_cli.enhancers.bayes.calibration import calibrate
from leaml_cli.enhancers.bayes.estimate import Evidence, Settings
from leaml_cli.enhancers.bayes.expectation import expect
from leaml_cli.enhancers.bayes.intervals import (
    intervals,
    variance_of_draws,
    variance_of_peakedness,
    variance_of_ticks,
    variance_of_votes,
)
from leaml_cli.enhancers.bayes.mass.chain import fits_mass_rule
from leaml_cli.enhancers.bayes.mass.learning import learn_priors
from leaml_cli.enhancers.bayes.mass.posterior import posterior
from leaml_cli.enhancers.bayes.mass.scales import (
    TYPICAL,
    belief_before,
    cautious_index,
    doubt_of_scale,
)
from leaml_cli.enhancers.bayes.rated import rated_rows
from leaml_cli.enhancers.bayes.regression import LANDMARKS, LEARNING_ROWS, Regression
from leaml_cli.enhancers.bayes.rules import cues, doubt_of_rules, mean_reading, weigh_rules
from leaml_cli.enhancers.bayes.ticks import usual_count
from leaml_cli.enhancers.bayes.votes import read_votes
from leaml_cli.errors import InputError
from leaml_cli.estimator import Seed, method
from leaml_cli.notes import collect_notes, detail, note

# An estimate is a mean, and so is less peaked than the truth by about this factor.
_EXPLAINED = 0.8


@method
class BayesLE(Enhancer):
    """Each row's distribution, from its labels and from what its features lead one to expect.

    The labels may be 0/1, or counts of votes. A few rated rows, given to `fit`, calibrate it.

    rule: how 0/1 labels were made. "rater" is one person's ticks, and "agreed" a majority or a
        gold standard. "top_k" marks a fixed number of the largest degrees, and "mass" marks them
        until their sum exceeds `threshold`. "auto" weighs all these, and a threshold on the
        degrees, by the number of labels on each row. "unknown" does so too, without "mass".
    threshold: the share of the mass that the relevant labels exceed under "mass".
    scale: how peaked a typical row is, if you know: the standard deviation of its log degrees,
        from 0.05 (nearly uniform) to 12 (nearly all on one label).
    random_state: the seed of the sampler that "mass" needs.
    """

    source = "This project"
    origin = "ours"
    takes_any_units = True
    takes_votes = True

    rule: Literal["auto", "rater", "agreed", "mass", "top_k", "unknown"] = "auto"
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.5
    scale: Annotated[float, Field(ge=0.05, le=12)] | None = None
    random_state: Seed = 0

    def fit(self, X: ArrayLike, y: ArrayLike, rated: Any = None) -> Self:
        """`rated` holds some rows' degrees, percentages or counts, which the result keeps.

        It is {row: degrees}, a DataFrame of those rows, or an (n, c) array with NaN elsewhere.
        """
        features, labels = self._check_training(X, y)
        rows, truth = rated_rows({} if rated is None else rated, labels.shape, y, X)
        with collect_notes() as self.notes_:
            settings = self._weigh(features, labels)
        self.calibration_ = calibrate(self.evidence_, settings, rows, truth) if len(rows) else None
        self.distributions_ = self.evidence_.estimate(
            self.calibration_.settings if self.calibration_ else settings
        )
        self.distributions_[rows], self.rated_rows_ = truth, rows
        return self

    def _weigh(self, X: Matrix, L: Array) -> Settings:
        """Gather `evidence_`, and give the settings that hold without rated rows."""
        expectation, regression = expect(X, L)
        if len(L) > LEARNING_ROWS:
            detail(f"BayesLE learns from {LEARNING_ROWS:,} sampled rows, and applies that to all.")
        usual, belief, exact = usual_count(L), belief_before(self.scale), None
        self.root_errors_ = np.zeros(())
        if L.max() > 1:
            self.rules_ = {"votes": 1.0}
            exact, self.worth_ = read_votes(L, expectation)
        else:
            self.rules_ = weigh_rules(L, self.rule, self.threshold, belief)
        if self.rules_.get("mass") and L.shape[1] > 1:
            exact, belief = self._under_mass_rule(regression, L, belief)
        signs = cues(expectation.skill, L.shape[1], usual)
        reading = mean_reading(self.rules_, signs)
        self.doubt_ = doubt_of_rules(self.rules_, signs, doubt_of_scale(belief))
        settings = Settings(0, self.rules_.get("mass", 0) + self.rules_.get("votes", 0), reading)
        wanted = self.scale and _EXPLAINED * self.scale
        self.evidence_ = Evidence(expectation, L, usual, exact).levelled(settings, wanted)
        return settings

    def _under_mass_rule(
        self, regression: Regression, L: Array, belief: Array
    ) -> tuple[Array, Array]:
        if self.rule == "mass" and (broken := np.sum(~fits_mass_rule(L, self.threshold))):
            note(
                f"The mass rule cannot give the label count of {broken:,} of the {len(L):,} rows. "
                "For those, BayesLE uses only the labels' order."
            )
        rng = np.random.default_rng(self.random_state)
        priors = learn_priors(regression, L, self.threshold, belief, rng)
        mean, self.root_errors_ = posterior(L, self.threshold, priors, rng)
        self.scale_ = float(TYPICAL[cautious_index(priors.belief)])
        return mean, priors.belief

    def intervals(self, level: float = 0.9) -> tuple[Array, Array]:
        """The (n, c) lower and upper ends of intervals that hold a share `level` of the degrees."""
        check_is_fitted(self, "distributions_")
        if not 0 < level < 1:
            raise InputError(f"The level is {level:g}, but should lie between 0 and 1, like 0.9.")
        P, rated, check = self.distributions_.copy(), self.rated_rows_, self.calibration_
        if check:
            P[check.rows] = check.held_out
        lower, upper = intervals(P, self.evidence_.L > 0, self._variance(P), level, check)
        lower[rated] = upper[rated] = self.distributions_[rated]
        return lower, upper

    def _variance(self, P: Array) -> Array:
        if "votes" in self.rules_:
            return variance_of_votes(P, self.worth_)
        guessed, mass = not (self.calibration_ or self.scale), self.rules_.get("mass", 0)
        return (
            (1 - mass) * variance_of_ticks(P, guessed)
            + mass * variance_of_draws(P, self.root_errors_)
            + variance_of_peakedness(P, guessed * self.doubt_)
        )

    def summary(self) -> list[str]:
        """A few sentences on what was assumed, and on how far to trust the result."""
        check_is_fitted(self, "distributions_")
        L, votes = self.evidence_.L, "votes" in self.rules_
        lines = [
            trust.describe_votes(L)
            if votes
            else trust.describe_rules(self.rules_, told=len(self.rules_) == 1),
            trust.describe_features(self.evidence_.expectation, L),
        ]
        if self.calibration_:
            return [*lines, trust.describe_check(self.calibration_, L)]
        return lines if votes or self.scale else [*lines, trust.describe_guess(self.distributions_)]

    def contradictions(self, count: int = 10) -> list[trust.Contradiction]:
        """The rows whose labels the features contradict most, worst first."""
        check_is_fitted(self, "distributions_")
        return trust.contradictions(self.evidence_.expectation, self.evidence_.L, count)

    def memory(self, rows: int, features: int, labels: int) -> int:
        learning = min(rows, LEARNING_ROWS) * (36 * LANDMARKS + 50 * labels)
        return learning + rows * (24 * features + 48 * labels)
