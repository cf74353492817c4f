import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_series_equal

from leaml_cli.errors import InputError
from leaml_cli.experiment import datasets
from leaml_cli.shipped_files import CONFIGS
from leaml_cli.store import store
from leaml_cli.store.results import Run
from tests.project import LABELS, MINE, example, logical_example

OTHER = MINE | {"name": "other", "path": "other.csv"}


def forbid(*args, **kwargs):
    raise AssertionError("this should not be needed")


def test_scores_are_those_worked_out_by_hand(project):
    project.config(["Uniform"])
    assert "1 cells fitted" in project.run()
    expected = abs(example()[LABELS] - 1 / 3).max(axis=1).mean()
    assert project.scores()["mine", "Uniform", 0, "cheb"] == pytest.approx(expected, abs=1e-12)
    assert f"{expected:.4f}" in project.leaml("table", "--metric", "cheb").stdout


def test_a_reordered_config_refits_nothing_and_parses_no_data(project, monkeypatch):
    project.config(["Softmax", "LP"])
    project.run()
    before = project.scores()
    project.config([{"name": "lp", "params": {"alpha": 0.5}}, "softmax"])
    monkeypatch.setattr(datasets, "load", forbid)
    assert "0 cells fitted, 2 reused" in project.run()
    assert_series_equal(project.scores(), before)


def test_changed_parameters_data_or_seed_are_refitted(project):
    project.config()
    project.run()
    project.config(["Softmax", {"name": "LP", "params": {"alpha": 0.2}}])
    assert "1 cells fitted, 1 reused" in project.run()
    example(seed=1).to_csv("mine.csv", index=False)
    assert "2 cells fitted, 0 reused" in project.run()
    assert "2 cells fitted, 0 reused" in project.run("--force")
    project.config(seed=1)
    assert "2 cells fitted, 0 reused" in project.run()


def test_a_new_metric_needs_no_refit(project, monkeypatch):
    project.config()
    project.run()
    monkeypatch.setattr(store, "source_digest", lambda modules: "edited")
    monkeypatch.setattr(store, "score", lambda names, truth, D, decisions: {"new": D.sum()})
    assert "0 cells fitted" in project.run()
    assert project.scores()["mine", "LP", 0, "new"] == pytest.approx(60)


def test_a_narrowed_run_keeps_the_other_rows(project):
    example(seed=1).to_csv("other.csv", index=False)
    project.config(datasets=[MINE, OTHER])
    assert "2 cells fitted" in project.run("--dataset", "MINE")
    assert "1 cells fitted" in project.run("--dataset", "other", "--method", "lp")
    assert len(project.scores()) == 3 * 6
    assert project.leaml("run", "study.yaml", "--dry-run").stdout == "other\tSoftmax\n"


def test_a_dry_run_writes_nothing(project):
    project.config()
    assert "2 cells to fit" in project.run("--dry-run")
    assert not (project.folder / "results").exists()


def test_a_failing_cell_is_reported_and_stops_no_other(project):
    example(rows=3).to_csv("other.csv", index=False)
    project.config(["LEAML", "Softmax"], [MINE, OTHER])
    for fitted in (3, 0):
        said = project.run(code=1)
        assert "Failed: LEAML on other: k = 10" in said
        assert "there are 3" in said
        assert f"{fitted} cells fitted" in said
    assert len(project.cells()) == 3
    assert project.manifest()["failures"][0]["dataset"] == "other"


def test_worker_processes_give_the_same_scores(project):
    project.config(["LP", "ML", "LEAML", "FCM", "BayesLE"])
    project.run()
    project.run("--jobs", 2, "--results", "parallel")
    assert_series_equal(project.scores(), project.scores("parallel"), atol=1e-9)


def test_missing_values_follow_one_rule_with_a_note(project):
    table = example()
    table.loc[4, "x2"] = np.nan
    table.to_csv("mine.csv", index=False)
    table.fillna(table.mean()).to_csv("other.csv", index=False)
    project.config(datasets=[MINE, OTHER])
    assert "filled with their column's mean" in project.run()
    assert_series_equal(project.scores()["mine"], project.scores()["other"])


@pytest.mark.parametrize("name", ["a_b & <c> 100%", "=1+1", "../x"])
def test_names_stay_text_and_write_nothing_outside(project, name):
    project.config([{"name": "LP", "label": name}, "Softmax"], [MINE | {"name": name}])
    project.run()
    assert {path.name for path in project.folder.iterdir()} == {"mine.csv", "study.yaml", "results"}
    assert [path.name for path in (project.folder / "results").iterdir()] == ["study"]
    assert set(project.scores().index.levels[0]) == {"'=1+1" if name == "=1+1" else name}
    assert name in project.leaml("table", "--metric", "cheb").stdout


def test_methods_share_their_splits_and_more_repeats_reuse_the_first(project):
    logical_example().to_csv("mine.csv", index=False)
    project.config(["Prior", "ML-kNN"], task="mll", split={"kind": "holdout", "repeats": 2})
    project.run()
    project.config(["Prior", "ML-kNN"], task="mll", split={"kind": "holdout", "repeats": 3})
    assert "2 cells fitted, 4 reused" in project.run()
    run = Run.open(project.folder / "results/study")
    assert list(run.predictions("mine", "Prior", 2).rows) == list(
        run.predictions("mine", "ML-kNN", 2).rows
    )
    assert "±" in project.leaml("table", "--metric", "hamming").stdout


def test_each_binariser_makes_a_row(project):
    project.config(["Softmax"], binarise=[{"rule": "top_k", "k": 1}, {"noise": 0.2}])
    project.run()
    top, noisy = (dataset["name"] for dataset in project.manifest()["datasets"])
    D = example()[LABELS].to_numpy()
    estimate = np.where(D.max(axis=1, keepdims=True) == D, np.e, 1) / (np.e + 2)
    cheb = project.scores()[:, "Softmax", 0, "cheb"]
    assert cheb[top] == pytest.approx(abs(D - estimate).max(axis=1).mean())
    assert cheb[noisy] > cheb[top]


def test_a_stand_in_keeps_the_split_and_shows_its_own_name(project):
    table = logical_example(rows=1100)
    np.savez("image-rebuilt.npz", X=table.drop(columns=LABELS), labels=table[LABELS])
    project.config(["Prior"], ["image"], "mll", split={"kind": "paper"})
    project.run("--use", "image=image-rebuilt.npz")
    run = Run.open(project.folder / "results/study")
    (dataset,) = run.manifest.datasets
    assert (dataset.name, dataset.registered, dataset.standard) == ("image-rebuilt", "image", False)
    assert len(run.predictions("image-rebuilt", "Prior").rows) == 100


def test_a_set_that_cannot_be_had_stops_no_other(project, monkeypatch):
    def offline(names):
        raise InputError("SJAFFE.mat is missing.")

    monkeypatch.setenv("LEAML_DATA", str(project.folder))
    monkeypatch.setattr(datasets, "fetch", offline)
    monkeypatch.setattr(datasets, "is_present", lambda name: False)
    project.config(datasets=["SJAFFE"])
    assert "SJAFFE.mat is missing" in project.run(code=2)
    project.config(datasets=["SJAFFE", MINE])
    assert "SJAFFE.mat is missing" in project.run(code=1)
    assert set(pd.read_csv("results/study/scores.csv").dataset) == {"mine"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(path.stem, marks=[pytest.mark.neural] if path.stem == "le-later" else [])
        for path in sorted(CONFIGS.glob("*.yaml"))
    ],
)
def test_shipped_configs_are_valid(project, name):
    assert " cells to fit, 0 stored" in project.leaml("run", name, "--dry-run").stderr
