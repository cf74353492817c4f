"""How the commands' times grow when one side of their input is ten times as large."""

from collections.abc import Callable

from benchmarks import inputs
from benchmarks.bench import Bench, Table
from benchmarks.measure import Measurement


def shapes(bench: Bench) -> Table:
    folder, out = bench.folder, ("-o", bench.folder / "out.csv")

    def enhance(features: int, labels: int) -> Measurement:
        return bench.once("enhance", inputs.tagged_file(folder, 2000, features, labels), *out)

    def predict(features: int, labels: int) -> Measurement:
        files = (inputs.tagged_file(folder, rows, features, labels) for rows in (2000, 200))
        return bench.once("predict", *files, *out)

    def texts(rows: int) -> Measurement:
        model = ("-o", folder / "texts.model")
        return bench.once("fit", inputs.text_file(folder, rows), "--labels", "tags", *model)

    def run(values: int) -> Measurement:
        return bench.once("run", inputs.sweep_config(folder, values), "--results", folder)

    def report(values: int) -> Measurement:
        where = ("--results", folder, "--experiment", f"sweep{values}", "-o", folder / "report")
        return bench.once("report", *where)

    cases: list[tuple[str, int, Callable[[int], Measurement]]] = [
        ("`enhance`: labels", 500, lambda size: enhance(100, size)),
        ("`enhance`: sparse features", 10_000, lambda size: enhance(size, 10)),
        (
            "`enhance`: rows of votes",
            2500,
            lambda n: bench.once("enhance", inputs.votes_file(folder, n), *out),
        ),
        ("`predict`: labels", 500, lambda size: predict(100, size)),
        ("`predict`: sparse features", 10_000, lambda size: predict(size, 10)),
        ("`fit`: texts", 2000, texts),
        ("`run`: values of a sweep", 100, run),
        ("`report`: values of a sweep", 100, report),
    ]
    yield "Command, and what grows", "Size", "Time", "At ten times the size", "Growth"
    for name, size, timed in cases:
        small, large = timed(size), timed(10 * size)
        yield name, f"{size:,}", small, large, f"{large.seconds / small.seconds:.1f}"
