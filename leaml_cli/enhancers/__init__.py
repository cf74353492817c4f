"""Label enhancement: from features and logical labels to label distributions."""

from leaml_cli.registry import Registry

ENHANCERS = Registry(
    __name__,
    "base:Enhancer",
    {
        "LEAML": "leaml:LEAML",
        "LP": "lp:LP",
        "ML": "ml:ML",
        "GLLE": "glle:GLLE",
        "LESC": "lesc:LESC",
        "MDLRML": "mdlrml:MDLRML",
        "PLEA": "plea:PLEA",
        "LDML": "ldml:LDML",
        "LDML-R": "ldml:LDMLR",
        "FCM": "fcm:FCM",
        "KM": "km:KM",
        "LEVI": "neural.levi:LEVI",
        "LIBLE": "neural.lible:LIBLE",
        "ConLE": "neural.conle:ConLE",
        "Uniform": "baselines:Uniform",
        "Softmax": "baselines:Softmax",
        "Share": "baselines:Share",
        "BayesLE": "bayesle:BayesLE",
    },
)
__all__ = ENHANCERS.exported
__getattr__ = ENHANCERS.attribute
