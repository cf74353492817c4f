"""leaml beside other tools, on the same arrays."""

import json

import numpy as np

from benchmarks import inputs
from benchmarks.bench import Bench, Table
from benchmarks.measure import Measurement
from leaml_cli.datasets.loading import registered_files
from leaml_cli.datasets.registry import REGISTRY
from leaml_cli.evaluation.metrics import METRICS, score_classification

_BOOSTED_SETS = ("emotions", "birds", "medical", "cal500", "yeast", "scene", "enron")
_ALL_ROWS = {"batch": 10**6}
# Our parameters and the arguments of PyLDL's fit, for the same size and number of steps.
_SAME_WORK = {
    "enhancer": {
        "LP": ({}, {}),
        "ML": ({}, {}),
        "KM": ({}, {}),
        "GLLE": ({"steps": 10}, {"max_iterations": 10}),  # PyLDL's stops itself there
        "LEVI": ({"hidden": 64, "latent": 1, "epochs": 200} | _ALL_ROWS, {"epochs": 200}),
        "LIBLE": ({"hidden": 64, "pretraining": 1, "epochs": 199} | _ALL_ROWS, {"epochs": 200}),
    },
    "learner": {
        "SA-BFGS": ({}, {"max_iterations": 300}),
        "SA-IIS": ({}, {"max_iterations": 50}),
        "PT-SVM": ({}, {}),
        "LDSVR": ({}, {}),
        "LDLSF": ({}, {"max_iterations": 100}),
        "LDL-SCL": ({}, {"epochs": 100}),
        "LDL-LRR": ({"steps": 50}, {"max_iterations": 50}),
        "AA-BP": ({}, {"epochs": 300}),
        "CPNN": ({"hidden": 64}, {"epochs": 100}),
        "LDLF": ({"steps": 100} | _ALL_ROWS, {"epochs": 100}),
    },
}


def pyldl(bench: Bench) -> Table:
    yield "Work", "PyLDL", "leaml", "Times faster"
    for role, dataset in (("enhancer", "Yeast_cold"), ("learner", "SBU_3DFE")):
        arrays = inputs.real_arrays(bench.folder, dataset)
        for name, (params, options) in _SAME_WORK[role].items():
            theirs = bench.theirs(role, name, arrays, json.dumps(options))
            ours = bench.ours(role, name, arrays, json.dumps(params))
            yield f"{name}, {dataset}", theirs, ours, _ratio(theirs, ours)


def peers(bench: Bench) -> Table:
    cases = [("Signed-rank test, 14 sets", "baycomp", ("signed_rank",))]
    for name in ("yeast", "corel5k", "bibtex"):
        task = ("classifier", "ML-kNN", inputs.real_arrays(bench.folder, name))
        cases.append((f"ML-kNN, {name}", "scikit-multilearn-ng", task))
    for name in ("scene", "bibtex"):
        path = registered_files(REGISTRY[name]).path
        cases.append((f"Parsing {path.name}", "liac-arff", ("parser", path)))
    yield "Work", "Peer", "The peer", "leaml", "Times faster"
    for work, peer, task in cases:
        theirs, ours = bench.theirs(*task), bench.ours(*task)
        yield work, peer, theirs, ours, _ratio(theirs, ours)


def boosters(bench: Bench) -> Table:
    """KernelBlend's error over each tuned peer's, in geometric mean over the six metrics."""
    yield "Data set", "Peer", "Our error over its", "Our time", "Its time, tuned", "One fit"
    out = bench.folder / "scores.npz"
    for dataset in _BOOSTED_SETS:
        arrays = inputs.real_arrays(bench.folder, dataset)
        truth = np.load(arrays)["L"][np.load(arrays)["n_train"] :]
        ours, errors = bench.ours("blend", arrays, out), _errors(truth, np.load(out)["P"])
        for peer in ("LightGBM", "CatBoost", "BOOMER"):
            if (theirs := bench.theirs("booster", peer, arrays, out)).capped:
                yield dataset, peer, "", ours, theirs, ""
                continue
            found = np.load(out)
            ratio = np.exp(np.log(errors / _errors(truth, found["P"])).mean())
            yield dataset, peer, f"{ratio:.3f}", ours, theirs, f"{found['seconds']:.3g} s"


def _errors(truth: np.ndarray, P: np.ndarray) -> np.ndarray:
    scores = score_classification(truth, P, P >= 0.5)
    return np.array([1 - v if METRICS[name].higher_is_better else v for name, v in scores.items()])


def _ratio(theirs: Measurement, ours: Measurement) -> str:
    return f"{'> ' * theirs.capped}{theirs.seconds / ours.seconds:.1f}"
