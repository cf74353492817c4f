"""Multi-label classifiers."""

from leaml_cli.classifiers.base import Classifier
from leaml_cli.classifiers.baselines import Prior, RandomForest
from leaml_cli.classifiers.bp_mll import BPMLL
from leaml_cli.classifiers.enhancing import LDMLR, LEAML, MDLRML, PLEA
from leaml_cli.classifiers.kernel_blend import KernelBlend
from leaml_cli.classifiers.lklr import LKLR, LKLRBalanced
from leaml_cli.classifiers.ml2 import ML2
from leaml_cli.classifiers.ml_knn import MLkNN
from leaml_cli.classifiers.mlfe import MLFE
from leaml_cli.classifiers.mlnb import MLNB

__all__ = [
    "BPMLL",
    "CLASSIFIERS",
    "LDMLR",
    "LEAML",
    "LKLR",
    "MDLRML",
    "ML2",
    "MLFE",
    "MLNB",
    "PLEA",
    "Classifier",
    "KernelBlend",
    "LKLRBalanced",
    "MLkNN",
    "Prior",
    "RandomForest",
]

CLASSIFIERS: dict[str, type[Classifier]] = {
    "LKLR": LKLR,
    "LKLR-balanced": LKLRBalanced,
    "ML2": ML2,
    "ML-kNN": MLkNN,
    "MLNB": MLNB,
    "MLFE": MLFE,
    "BP-MLL": BPMLL,
    "LEAML": LEAML,
    "MDLRML": MDLRML,
    "PLEA": PLEA,
    "LDML-R": LDMLR,
    "Prior": Prior,
    "RandomForest": RandomForest,
    "KernelBlend": KernelBlend,
}
