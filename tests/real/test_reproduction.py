"""The printed values that can be reproduced, through the shipped configs."""

import pandas as pd
import pytest

from leaml_cli.evaluation.metrics import METRICS
from leaml_cli.experiment.config import read_config
from leaml_cli.shipped_files import DATA, REFERENCE

pytestmark = pytest.mark.real

GENG = [data.name for data in read_config("le").config.datasets]
# How far rounding may move a method's errors between machines. It moves those most that stop short
# of a minimum. Uniform's errors are within 0.1% of LEAML's on some sets.
DRIFT = {"LP": 1e-4, "LEAML": 1e-4, "GLLE": 0.06, "LESC": 0.06, "ML-kNN": 1e-3}
ORDERED = ["medical", "cal500", "birds", "enron", "yeast", "scene", "corel5k", "bibtex"]


def scores(path, dataset):
    table = pd.read_csv(path)
    table = table[table.dataset.str.lower() == dataset.lower()]
    return table.set_index(["method", "metric"]).value.sort_index()


def run(project, config, dataset, methods):
    options = [word for name in methods for word in ("--method", name)]
    project.leaml("run", config, "--jobs", 1, "--dataset", dataset, *options)
    return scores(f"results/{config}/scores.csv", dataset)


def assert_reference_is_current(ours, config, dataset):
    ours = ours.drop("seconds", level="metric")
    shipped = scores(REFERENCE / config / "scores.csv", dataset)[ours.index]
    for (method, metric), value in ours.items():
        errors = [
            1 - v if METRICS[metric].higher_is_better else v
            for v in (value, shipped[method, metric])
        ]
        assert errors[0] == pytest.approx(errors[1], rel=DRIFT[method]), (method, metric)


@pytest.mark.parametrize("dataset", GENG)
def test_label_enhancement(project, dataset):
    ours = run(project, "le", dataset, ["LP", "GLLE", "LESC", "LEAML"])
    printed = scores(DATA / "published/leaml-2023.csv", dataset)
    if dataset != "Movie":
        assert ours["LP", "cheb"] == pytest.approx(printed["LP", "cheb"], abs=0.001)
    for method in ("GLLE", "LESC"):
        assert ours[method, "cheb"] == pytest.approx(printed[method, "cheb"], rel=0.05)
    assert_reference_is_current(ours, "le", dataset)


@pytest.mark.parametrize("dataset", ORDERED)
def test_multi_label_learning(project, dataset):
    ours = run(project, "mll", dataset, ["ML-kNN", "ML2", "MLFE", "LKLR-balanced"])
    printed = scores(DATA / "published/lklr-2019.csv", dataset)
    for metric in ("hamming", "ranking_loss", "one_error", "macro_auc"):
        assert round(ours["ML-kNN", metric], 4) == printed["ML-kNN", metric]
    for method in ("ML2", "MLFE"):
        assert ours[method, "hamming"] == pytest.approx(printed[method, "hamming"], abs=0.01)
    if dataset in ("medical", "cal500", "birds"):
        assert ours["MLFE", "macro_auc"] == pytest.approx(printed["MLFE", "macro_auc"], abs=0.03)
    if dataset in ("corel5k", "enron", "scene", "yeast", "birds"):
        expected = pytest.approx(printed["LKLR", "hamming"], abs=0.002)
        assert ours["LKLR-balanced", "hamming"] == expected
    assert_reference_is_current(ours[["ML-kNN"]], "mll", dataset)


@pytest.mark.parametrize("dataset", ["scene", "emotions"])
def test_every_classifier_beats_prior(project, dataset):
    precision = run(project, "mll", dataset, [])[:, "average_precision"]
    assert len(precision) == 14
    assert (precision.drop("Prior") > precision["Prior"]).all()


def test_km_and_ml_are_near_xus_columns(project):
    printed = pd.read_csv(DATA / "published/other-le-papers.csv")
    printed = printed.query("source == 'xu-2021' and metric == 'cheb'")
    project.config(["KM", "ML"], GENG, metrics=["cheb"])
    project.run()
    ours = project.scores().droplevel(["split", "metric"]).unstack()
    theirs = printed.pivot(index="dataset", columns="method", values="value").loc[ours.index]
    assert (abs(ours.KM - theirs.KM) <= 0.004).sum() >= 12
    assert (ours.ML <= 2 * theirs.ML).all()
