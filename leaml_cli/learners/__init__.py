"""Label distribution learners: they train on distributions and predict those of new rows."""

from leaml_cli.learners.base import Learner
from leaml_cli.learners.knn import KNN
from leaml_cli.learners.maxent import MaxEnt

__all__ = ["KNN", "LEARNERS", "Learner", "MaxEnt"]

LEARNERS: dict[str, type[Learner]] = {"MaxEnt": MaxEnt, "KNN": KNN}
