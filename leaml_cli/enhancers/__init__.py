"""Label enhancement: from features and logical labels to label distributions."""

from leaml_cli.enhancers.base import Enhancer
from leaml_cli.enhancers.baselines import Share, Softmax, Uniform
from leaml_cli.enhancers.bayesle import BayesLE
from leaml_cli.enhancers.fcm import FCM
from leaml_cli.enhancers.glle import GLLE
from leaml_cli.enhancers.km import KM
from leaml_cli.enhancers.ldml import LDML, LDMLR
from leaml_cli.enhancers.leaml import LEAML
from leaml_cli.enhancers.lesc import LESC
from leaml_cli.enhancers.lp import LP
from leaml_cli.enhancers.mdlrml import MDLRML
from leaml_cli.enhancers.ml import ML
from leaml_cli.enhancers.plea import PLEA

__all__ = [
    "ENHANCERS",
    "FCM",
    "GLLE",
    "KM",
    "LDML",
    "LDMLR",
    "LEAML",
    "LESC",
    "LP",
    "MDLRML",
    "ML",
    "PLEA",
    "BayesLE",
    "Enhancer",
    "Share",
    "Softmax",
    "Uniform",
]

ENHANCERS: dict[str, type[Enhancer]] = {
    "LEAML": LEAML,
    "LP": LP,
    "ML": ML,
    "GLLE": GLLE,
    "LESC": LESC,
    "MDLRML": MDLRML,
    "PLEA": PLEA,
    "LDML": LDML,
    "LDML-R": LDMLR,
    "FCM": FCM,
    "KM": KM,
    "Uniform": Uniform,
    "Softmax": Softmax,
    "Share": Share,
    "BayesLE": BayesLE,
}
