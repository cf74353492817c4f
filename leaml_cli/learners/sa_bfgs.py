"""SA-BFGS: the maximum-entropy model, fitted by quasi-Newton steps."""

from leaml_cli.estimator import method
from leaml_cli.learners.penalised import PenalisedLearner


@method
class SABFGS(PenalisedLearner):
    """A softmax of linear scores, with no ridge and no intercept.

    steps: the most L-BFGS steps. Stopping is all that regularises it.
    """

    source = "Geng, TKDE 2016"
