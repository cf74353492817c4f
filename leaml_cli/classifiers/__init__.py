"""Multi-label classifiers."""

from leaml_cli.registry import Registry

CLASSIFIERS = Registry(
    __name__,
    "base:Classifier",
    {
        "LKLR": "lklr:LKLR",
        "LKLR-balanced": "lklr:LKLRBalanced",
        "ML2": "ml2:ML2",
        "ML-kNN": "ml_knn:MLkNN",
        "MLNB": "mlnb:MLNB",
        "MLFE": "mlfe:MLFE",
        "BP-MLL": "bp_mll:BPMLL",
        "LEAML": "enhancing:LEAML",
        "MDLRML": "enhancing:MDLRML",
        "PLEA": "enhancing:PLEA",
        "LDML-R": "enhancing:LDMLR",
        "Prior": "baselines:Prior",
        "RandomForest": "baselines:RandomForest",
        "KernelBlend": "kernel_blend:KernelBlend",
    },
)
__all__ = CLASSIFIERS.exported
__getattr__ = CLASSIFIERS.attribute
