"""Label distribution learners: they train on distributions and predict those of new rows."""

from leaml_cli.registry import Registry

LEARNERS = Registry(
    __name__,
    "base:Learner",
    {
        "MaxEnt": "maxent:MaxEnt",
        "KNN": "knn:KNN",
    },
)
__all__ = list(LEARNERS.classes)
__getattr__ = LEARNERS.attribute
