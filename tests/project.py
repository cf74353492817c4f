"""A throwaway study, driven through the command line."""

import json
import subprocess
import sys
import textwrap
import time

import numpy as np
import pandas as pd
import yaml
from click.testing import CliRunner
from scipy.special import softmax

from leaml_cli.cli import main

FEATURES = ["x1", "x2", "x3", "x4"]
LABELS = ["joy", "fear", "anger"]
MINE = {"name": "mine", "path": "mine.csv", "labels": LABELS}


def example(rows=60, seed=0):
    """A table of features and true distributions."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    D = softmax(X[:, :3] + rng.normal(0, 0.3, (rows, 3)), axis=1)
    return pd.DataFrame(np.hstack([X, D]), columns=FEATURES + LABELS)


def logical_example(rows=60, seed=0):
    table = example(rows, seed)
    table[LABELS] = (table[LABELS] > 0.3).astype(int)
    return table


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Project:
    def __init__(self, folder):
        self.folder = folder
        example().to_csv(folder / "mine.csv", index=False)

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text), encoding="utf-8")

    def config(self, methods=("Softmax", "LP"), datasets=(MINE,), task="le", **more):
        content = {"task": task, "datasets": list(datasets), "methods": list(methods), **more}
        self.write("study.yaml", yaml.safe_dump(content, sort_keys=False))

    def leaml(self, *arguments, code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    def run(self, *arguments, code=0):
        """What `leaml run` says, in this process."""
        return self.leaml("run", "study.yaml", "--jobs", 1, *arguments, code=code).stderr

    def start(self, *arguments, **options):
        """`leaml run` as a process group of its own."""
        return subprocess.Popen(
            [sys.executable, "-m", "leaml_cli", "run", "study.yaml", *map(str, arguments)],
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            **options,
        )

    def scores(self, results="results"):
        """Every score but the seconds, by data set, method, split and metric."""
        table = pd.read_csv(self.folder / results / "study" / "scores.csv")
        table = table[table.metric != "seconds"]
        return table.set_index(["dataset", "method", "split", "metric"]).value.sort_index()

    def manifest(self):
        return json.loads((self.folder / "results/study/run.json").read_text(encoding="utf-8"))

    def cells(self):
        return sorted(self.folder.glob("results/study/cells/*.npz"))
