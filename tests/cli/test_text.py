"""From texts and tags to predictions."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.feature_extraction.text import TfidfVectorizer

from leaml_cli.arrays import WithText
from leaml_cli.models import text
from leaml_cli.store.results import Run

TOPICS = {"food": "soup cake bread", "sport": "match goal team", "trains": "late rail ticket"}


def comments(rows, seed=0):
    rng, filler = np.random.default_rng(seed), ["the", "a", "was", "so", "very", "my", "our", "it"]
    tags = [rng.choice(list(TOPICS), rng.integers(1, 3), replace=False) for _ in range(rows)]
    texts = [
        " ".join([*rng.choice(filler, 4), *(rng.choice(TOPICS[tag].split()) for tag in own)])
        for own in tags
    ]
    return pd.DataFrame(
        {"id": [f"c{i}" for i in range(rows)], "text": texts, "tags": map("|".join, tags)}
    )


def test_the_features_are_scikit_learns_tf_idf_of_the_training_rows():
    train, new = comments(40).text, ["the unseen words of cake", ""]
    options = [
        {"token_pattern": text._WORD, "ngram_range": (1, 2)},
        {"analyzer": "char_wb", "ngram_range": text._LETTERS},
    ]
    parts = [TfidfVectorizer(sublinear_tf=True, **each).fit(train) for each in options]
    expected = sum(part.transform(new) @ part.transform(train).T for part in parts) / 2
    rows, unseen = (
        WithText(np.empty((len(t), 0)), np.array(t, object)[:, None]) for t in (train, new)
    )
    features = text.TextFeatures(0).fit(rows)
    found = features.transform(unseen) @ features.transform(rows).T
    assert found.toarray() == pytest.approx(expected.toarray())


def test_a_file_of_texts_and_tags_needs_one_option(project):
    comments(120).to_csv("train.csv", index=False)
    (new := comments(30, seed=1)).drop(columns="tags").to_csv("new.csv", index=False)
    said = project.leaml(
        "predict", "train.csv", "new.csv", "--labels", "tags", "-o", "out.csv"
    ).stderr
    assert said.splitlines()[:4] == [
        "train.csv: 120 rows, identifier id.",
        "  3 labels, as 0/1: food, sport, trains.",
        "  Text: text.",
        "new.csv: 30 rows, identifier id.",
    ]
    found = pd.read_csv("out.csv")
    assert (found.filter(like="_predicted").to_numpy() == new.tags.str.get_dummies()).all(axis=None)
    project.leaml("fit", "train.csv", "--labels", "tags", "-o", "m.model")
    assert "again" not in project.leaml(
        "predict", "m.model", "new.csv", "-o", "again.csv"
    ).stderr.replace("again.csv", "")
    assert_frame_equal(pd.read_csv("again.csv"), found)


def test_beside_other_features_text_must_be_asked_for(project):
    comments(60).assign(length=np.sin(np.arange(60))).to_csv("d.csv", index=False)
    command = ("enhance", "d.csv", "--labels", "tags", "-o", "out.csv")
    assert "which --text would use: text." in project.leaml(*command).stderr
    assert (
        "  Numbers: length.\n  Text: text.\n"
        in project.leaml(*command, "--text", "text", "--scale", "zscore").stderr
    )


def test_a_file_with_no_feature_can_be_enhanced_but_not_learnt_from(project):
    comments(60).drop(columns="text").to_csv("d.csv", index=False)
    options = ("--labels", "tags", "-o", "out.csv")
    assert "No column is a feature" in project.leaml("enhance", "d.csv", *options).stderr
    assert pd.read_csv("out.csv", index_col=0).sum(axis=1).to_numpy() == pytest.approx(1)
    assert "nothing to predict from" in project.leaml("fit", "d.csv", *options, code=2).stderr


def test_a_config_with_text_groups_strata_and_metrics(project):
    comments(90).assign(author=np.arange(90) // 3).to_csv("d.csv", index=False)
    data = {"path": "d.csv", "labels": "tags", "group": "author"}
    split, metrics = (
        {"kind": "kfold", "folds": 3, "stratified": True},
        ["micro_f1", "subset_accuracy"],
    )
    project.config(
        [{"name": "KernelBlend", "params": {"decide": "f1"}}],
        [data],
        "mll",
        split=split,
        metrics=metrics,
    )
    assert "  Text: text." in project.run("--dry-run")
    project.run()
    assert set(project.scores().index.get_level_values("metric")) == set(metrics)
    assert project.scores().min() > 0.8
    tested = Run.open(project.folder / "results/study").predictions("d", "KernelBlend").rows
    assert set(np.bincount(tested // 3)) == {0, 3}
