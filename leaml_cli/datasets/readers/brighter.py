"""BRIGHTER's files, which have a row for each text and emotion, and a column for each rater."""

import pandas as pd

from leaml_cli.datasets.readers.frames import from_records
from leaml_cli.datasets.readers.sheet import Expected, Sheet
from leaml_cli.datasets.spec import DataSpec


def read_brighter(spec: DataSpec) -> Sheet:
    """One row for each rating, with the columns item, text and rater, and one for each emotion."""
    assert spec.path
    frame = pd.read_csv(spec.path, keep_default_na=False, na_values=[""])
    frame["item"] = pd.factorize(frame["text"])[0] + 1
    raters = [name for name in frame if str(name).lower().startswith("annotator")]
    long = frame.melt(["item", "text", "emotion"], raters, "rater").dropna()
    ratings = long.pivot(index=["item", "text", "rater"], columns="emotion", values="value")
    return from_records(str(spec.path), ratings.dropna().reset_index(), Expected(spec), "rating")
