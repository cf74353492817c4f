"""Figures that may explain a printed value. They need predictions, so derived.json keeps them."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, ConfigDict, ValidationError

from leaml_cli.errors import InputError
from leaml_cli.evaluation.label_metrics import has_both_classes
from leaml_cli.evaluation.metrics import DISTRIBUTION_METRICS, score_distributions
from leaml_cli.models.source import source_digest
from leaml_cli.numerics.digests import digest
from leaml_cli.output import write_text
from leaml_cli.papers import conventions
from leaml_cli.papers.pairing import Pairing
from leaml_cli.shipped_files import REFERENCE
from leaml_cli.store.cells import Predictions
from leaml_cli.store.results import Run

FILE = "derived.json"
_SAME_ROW = 0.01  # six scores agree this closely

Scores = dict[str, float]


class Derived(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    key: str = ""
    refit_source: str = ""  # a digest of the code behind the yardstick and LP's other output
    # By data set, method and convention.
    alternatives: dict[str, dict[str, dict[str, Scores]]] = {}
    # By data set and printed method: the row, from 1, on which the uniform distribution matches.
    uniform_rows: dict[str, dict[str, int]] = {}
    # By data set.
    yardstick: dict[str, Scores] = {}
    labels_with_both_classes: dict[str, int] = {}
    notes: list[str] = []

    def save(self, folder: Path) -> None:
        write_text(folder / FILE, self.model_dump_json(indent=1) + "\n")


def derived_figures(pairing: Pairing) -> Derived:
    """Those stored with the run if they are current, or if it has no cells to renew them from."""
    folder, stored = pairing.run.folder, None
    with suppress(FileNotFoundError, ValidationError):
        stored = Derived.model_validate_json((folder / FILE).read_bytes())
    if not (folder / "cells").is_dir():
        return stored or Derived(notes=["The run has no stored predictions to explain cells by."])
    key = digest([cell.key for cell in pairing.run.manifest.cells], source_digest([__name__]))
    if stored and stored.key == key and not stored.notes:
        return stored
    derived = _derive(pairing, key)
    with suppress(OSError):  # the folder may be someone else's, and they are only a saving
        derived.save(folder)
    return derived


def _derive(pairing: Pairing, key: str) -> Derived:
    source = source_digest(["leaml_cli.papers.yardstick", "leaml_cli.enhancers.lp"])
    derived, run, examples = Derived(key=key, refit_source=source), pairing.run, {}
    for dataset, method in pairing.cells:
        splits = (run.predictions(dataset, method, split) for split in range(run.manifest.splits))
        if not (stored := [predictions for predictions in splits if predictions]):
            derived.notes.append(f"The predictions of {method} on {dataset} could not be read.")
            continue
        examples[dataset] = stored[0]
        scored = [dict(_rescored(predictions)) for predictions in stored]
        derived.alternatives.setdefault(dataset, {})[method] = {
            convention: {metric: fmean(s[convention][metric] for s in scored) for metric in scores}
            for convention, scores in scored[0].items()
        }
    for dataset, example in examples.items():
        if example.decisions is not None:
            both = has_both_classes(example.truth.T > 0)
            derived.labels_with_both_classes[dataset] = int(both.sum())
            continue
        derived.uniform_rows[dataset] = dict(_uniform_rows(pairing, dataset, example))
        try:
            if not _reuse(pairing, dataset, derived):
                _refit(pairing, dataset, derived)
        except InputError as error:
            derived.notes.append(f"There is no yardstick for {dataset}. {error}")
    return derived


def _rescored(predictions: Predictions) -> Iterator[tuple[str, Scores]]:
    truth, scores = predictions.truth, predictions.scores
    if predictions.decisions is None:
        yield "reversed KL", {"kl": conventions.reversed_kl(truth, scores)}
    else:
        yield "ties by index", {"coverage": conventions.coverage_by_index(truth > 0, scores)}
        yield "transposed", conventions.transposed(truth > 0, scores)


def _uniform_rows(
    pairing: Pairing, dataset: str, example: Predictions
) -> Iterator[tuple[str, int]]:
    printed = [
        score
        for score in pairing.paper.scores
        if score.dataset == pairing.datasets[dataset] and score.metric in DISTRIBUTION_METRICS
    ]
    for method in dict.fromkeys(score.method for score in printed):
        scores = [score for score in printed if score.method == method]
        row, miss = conventions.nearest_uniform_row(example.truth, scores)
        if miss <= _SAME_ROW:
            yield method, int(example.rows[row]) + 1


def _reuse(pairing: Pairing, dataset: str, derived: Derived) -> bool:
    """Take the refits from the shipped results, if the same code made them from the same data."""
    try:
        shipped = Derived.model_validate_json((REFERENCE / "le" / FILE).read_bytes())
        usual = [m.params for m in Run.open(REFERENCE / "le").manifest.methods if m.method == "LP"]
    except (FileNotFoundError, InputError):
        return False
    own = [
        m for m in pairing.run.manifest.methods if m.method == "LP" and m.name in pairing.methods
    ]
    same = shipped.refit_source == derived.refit_source and all(m.params in usual for m in own)
    if not same or dataset not in shipped.yardstick:
        return False
    derived.yardstick[dataset], others = shipped.yardstick[dataset], shipped.alternatives[dataset]
    for known in filter(None, (derived.alternatives[dataset].get(m.name) for m in own)):
        known |= {name: s for name, s in others["LP"].items() if name.startswith("softmax")}
    return True


def _refit(pairing: Pairing, dataset: str, derived: Derived) -> None:
    """Add what needs the features: the yardstick, and LP with its other output."""
    from leaml_cli.datasets.binarise import binarise
    from leaml_cli.datasets.loading import load
    from leaml_cli.datasets.spec import DataSpec
    from leaml_cli.enhancers.lp import LP
    from leaml_cli.papers.yardstick import held_out_distributions

    data = load(DataSpec(name=pairing.datasets[dataset]))
    assert data.truth is not None
    X, D, L = data.X, data.truth, binarise(data.truth)
    derived.yardstick[dataset] = score_distributions(D, held_out_distributions(X, L, D))
    for record in pairing.run.manifest.methods:
        if record.method == "LP" and (known := derived.alternatives[dataset].get(record.name)):
            P = LP(**record.params).set_params(output="softmax").fit_transform(X, L)
            known["softmax output"] = score_distributions(D, P)
            known["softmax output, reversed KL"] = {"kl": conventions.reversed_kl(D, P)}
