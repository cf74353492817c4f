"""What the runner promises about settings, time, memory and shared work."""

import pickle
import threading
import tracemalloc
from concurrent.futures import Future
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from leaml_cli import memory
from leaml_cli.classifiers import CLASSIFIERS
from leaml_cli.datasets.binarise import binarise
from leaml_cli.enhancers import ENHANCERS, LP
from leaml_cli.evaluation.metrics import score_classification, score_distributions
from leaml_cli.experiment import jobs, runner
from leaml_cli.experiment.config import read_config
from leaml_cli.experiment.ledger import Ledger
from leaml_cli.experiment.plan import make_plan
from leaml_cli.learners import KNN
from leaml_cli.numerics import sharing
from leaml_cli.numerics.sharing import SharedWork, shared
from leaml_cli.store.results import Run
from leaml_cli.tasks.splits import Split
from tests.numerics.samples import labelled
from tests.project import FEATURES, LABELS, MINE, example

X, D = example()[FEATURES].to_numpy(), example()[LABELS].to_numpy()
L, HALVES = binarise(D), {"kind": "holdout"}
TRAIN, TEST = Split(**HALVES).rows(0, 60, seed=0)


def predictions(method, dataset="mine"):
    return Run.open(Path("results/study")).predictions(dataset, method).scores


def test_per_dataset_changes_that_set_alone_and_says_so(project):
    lp = {"name": "LP", "per_dataset": {"other": {"alpha": 0.9}}}
    project.config([lp], [MINE, MINE | {"name": "other"}])
    project.run()
    assert predictions("LP") == pytest.approx(LP().fit_transform(X, L))
    assert predictions("LP", "other") == pytest.approx(LP(alpha=0.9).fit_transform(X, L))
    notes = [cell["notes"] for cell in project.manifest()["cells"]]
    assert notes == [[], ["The config sets alpha=0.9 for this data set."]]


def test_seconds_include_the_work_that_a_cell_reuses(project, monkeypatch):
    class Clock:
        ticks = count()

        def perf_counter(self):
            return float(next(self.ticks))

    for module in (jobs, sharing):
        monkeypatch.setattr(module, "time", Clock())
    monkeypatch.setattr(jobs, "_work", SharedWork(2**28))
    project.config([{"name": "LP", "sweep": {"alpha": [0.1, 0.5]}}, "Uniform"])
    project.run()
    seconds = [s.value for s in Run.open(Path("results/study")).scores() if s.metric == "seconds"]
    # The first reads the clock twice more, around the graph. The second is charged for that span.
    assert seconds == [3, 2, 1]


@pytest.mark.parametrize(("cells_that_fit", "most_at_once"), [(1.5, 1), (2.5, 2)])
def test_cells_wait_while_they_would_not_fit_together(
    project, monkeypatch, cells_that_fit, most_at_once
):
    busy, seen = set(), []

    class Watched(runner.Local):
        def __init__(self, slots, started, early):
            self.slots = 3

        def submit(self, slot, job):
            busy.add(future := Future())
            seen.append(len(busy))
            threading.Timer(0, future.set_result, [jobs.perform(job)]).start()
            return future

        def result(self, future):
            busy.remove(future)
            return future.result()

        def close(self):
            pass

    monkeypatch.setattr(runner, "Local", Watched)
    project.config([{"name": "LP", "sweep": {"alpha": [0.1, 0.2, 0.3, 0.4]}}])
    plan = make_plan(read_config("study.yaml"))
    each = Ledger(plan, Path("unused")).memory(plan.cells[0])
    assert "4 cells fitted" in project.run("--memory", cells_that_fit * each / 1e9)
    assert max(seen) == most_at_once


@pytest.mark.parametrize("use_truth", [False, True])
def test_both_ways_of_tuning_an_enhancer_for_a_learner(project, use_truth):
    def quality(alpha, fold):
        fit, held = (TRAIN[rows] for rows in Split(kind="kfold", folds=3).rows(fold, 30, seed=0))
        P = KNN(k=1).fit(X[fit], LP(alpha=alpha).fit_transform(X[fit], L[fit])).predict(X[held])
        if use_truth:
            return -score_distributions(D[held], P)["cheb"]
        return -score_classification(L[held], P, P > 1 / 3)["hamming"]

    values = [0, 0.3, 0.6, 0.8, 0.99]
    best = max(values, key=lambda alpha: sum(quality(alpha, fold) for fold in range(3)))
    tune = {"grid": {"alpha": values}} | (
        {"use_truth": True} if use_truth else {"metric": "hamming"}
    )
    learner = {"name": "KNN", "params": {"k": 1}}
    project.config([{"name": "LP", "tune": tune}], task="ldl", split=HALVES, learners=[learner])
    assert f"Tuning chose alpha={float(best)}" in project.run()
    taught = KNN(k=1).fit(X[TRAIN], LP(alpha=best).fit_transform(X[TRAIN], L[TRAIN]))
    assert predictions("LP") == pytest.approx(taught.predict(X[TEST]))
    assert project.manifest()["methods"][0]["truth"] == ("tuned" if use_truth else "unused")


def test_a_fold_is_enhanced_once_for_all_learners(project, monkeypatch):
    calls, enhance = [], LP._enhance
    monkeypatch.setattr(LP, "_enhance", lambda *given: calls.append(1) or enhance(*given))
    for learners in (["KNN"], ["KNN", "MaxEnt", {"name": "KNN", "label": "3", "params": {"k": 3}}]):
        project.config(["LP"], task="ldl", split=HALVES, learners=learners)
        project.run("--prune")
    assert len(calls) == 1


def test_shared_results_are_read_only_and_keyed_by_content():
    @shared
    def doubled(value):
        return 2 * np.asarray(value)

    with SharedWork(2**20).charge():
        with pytest.raises(ValueError, match="read-only"):
            doubled([1, 2])[0] = 0
        assert doubled([[1], [2]]).shape == (2, 1)
        with pytest.raises(TypeError, match="cannot be identified by its content"):
            doubled(example())


@pytest.mark.parametrize(
    ("groups", "limit"),
    [
        ("0::/job/step", "job/memory.max"),
        ("5:cpu:/\n4:memory:/job", "memory/job/memory.limit_in_bytes"),
    ],
    ids=["v2", "v1"],
)
def test_a_control_groups_limit_is_seen(tmp_path, monkeypatch, groups, limit):
    (tmp_path / limit).parent.mkdir(parents=True)
    (tmp_path / limit).write_text("12345\n")
    (tmp_path / "groups").write_text(groups)
    monkeypatch.setattr(memory, "_GROUPS", tmp_path / "groups")
    monkeypatch.setattr(memory, "_MOUNT", tmp_path)
    assert memory.available_memory() == 12345


@pytest.mark.parametrize(
    "cls", [*map(ENHANCERS.get, ENHANCERS.without_extras), *CLASSIFIERS.values()], ids=repr
)
def test_memory_estimates_hold_the_measured_use(cls):
    features, labels = labelled(1000, 30, 6)
    cls().fit(features[:80], labels[:80])  # its imports are not counted
    tracemalloc.start()
    model = cls().fit(features, labels)
    used = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    used = max(used, len(pickle.dumps(model)))  # trees are allocated out of tracemalloc's sight
    # Blocks of a fixed size take up to about 15 MB, whatever the data's size.
    assert used - 15e6 < cls().memory(1000, 30, 6) < 4 * used + 10e6


def test_an_infinite_parameter_is_recorded(project):
    own = {"name": "A", "class": "sklearn.linear_model:LogisticRegression"}
    project.config([own | {"sweep": {"C": [np.inf]}}], task="mll", split=HALVES)
    project.run()
    manifest = project.manifest()
    assert float(manifest["methods"][0]["params"]["C"]) == np.inf
    assert float(manifest["config"]["methods"][0]["sweep"]["C"][0]) == np.inf


@pytest.mark.parametrize("tuned", ["methods", "learners"])
def test_tuning_keeps_a_groups_rows_together(project, monkeypatch, tuned):
    table = example(20).assign(who=[f"p{i}" for i in range(20)])
    table.loc[table.index.repeat(6)].to_csv("mine.csv", index=False)  # six equal rows each
    leaks, fit, predict = [], KNN._fit, KNN._predict
    monkeypatch.setattr(KNN, "_fit", lambda s, X, D: setattr(s, "seen", X) or fit(s, X, D))
    monkeypatch.setattr(
        KNN, "_predict", lambda s, X: leaks.append(np.isin(X, s.seen).any()) or predict(s, X)
    )
    lists = {"methods": [{"name": "LP"}], "learners": [{"name": "KNN"}]}
    lists[tuned][0]["tune"] = {"grid": {"alpha": [0, 0.5]} if tuned == "methods" else {"k": [1, 2]}}
    project.config(datasets=[MINE | {"group": "who"}], task="ldl", split=HALVES, **lists)
    project.run()
    assert len(leaks) > 6
    assert not any(leaks)
