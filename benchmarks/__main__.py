"""python -m benchmarks [--peers PYTHON] [SUITE]...: each suite prints one Markdown table."""

import tempfile
from pathlib import Path

import click

from benchmarks import inputs
from benchmarks.bench import Bench, Table
from benchmarks.peers import boosters, peers, pyldl
from benchmarks.shapes import shapes
from leaml_cli.classifiers import CLASSIFIERS
from leaml_cli.enhancers import ENHANCERS
from leaml_cli.learners import LEARNERS
from leaml_cli.shipped_files import REFERENCE

_SMALL, _LARGE, _HUGE = 2500, 25_000, 250_000


def enhancers(bench: Bench) -> Table:
    files = [inputs.generated_arrays(bench.folder, rows) for rows in (_SMALL, _LARGE)]
    data = inputs.generated_file(bench.folder, _SMALL, ".mat")
    yield "Enhancer", f"{_SMALL:,} rows", f"{_LARGE:,} rows", f"`leaml enhance`, {_SMALL:,} rows"
    for name in ENHANCERS.without_extras:
        command = bench.leaml("enhance", data, "--method", name, "-o", bench.folder / "out.csv")
        yield name, *(bench.ours("enhancer", name, file) for file in files), command


def classifiers(bench: Bench) -> Table:
    sizes = (_SMALL, _LARGE)
    files = [inputs.generated_arrays(bench.folder, rows, inputs.NEW_ROWS) for rows in sizes]
    data = [inputs.generated_file(bench.folder, rows, ".mat") for rows in (_SMALL, inputs.NEW_ROWS)]
    yield "Classifier", f"{_SMALL:,} rows", f"{_LARGE:,} rows", f"`leaml predict`, {_SMALL:,} rows"
    for name in CLASSIFIERS:
        command = bench.leaml("predict", *data, "--method", name, "-o", bench.folder / "out.csv")
        yield name, *(bench.ours("classifier", name, file) for file in files), command


def learners(bench: Bench) -> Table:
    files = [inputs.generated_arrays(bench.folder, n, inputs.NEW_ROWS) for n in (_SMALL, _LARGE)]
    yield "Learner", f"{_SMALL:,} rows", f"{_LARGE:,} rows"
    for name in LEARNERS:
        yield name, *(bench.ours("learner", name, file) for file in files)


def large(bench: Bench) -> Table:
    data = inputs.generated_file(bench.folder, _HUGE, ".csv")
    options = ("--labels", ",".join(inputs.LABEL_NAMES), "-o", bench.folder / "out.csv")
    yield "`leaml enhance` on a CSV file", f"{_HUGE:,} rows"
    for name in ("BayesLE", "LEAML"):
        yield name, bench.leaml("enhance", data, "--method", name, *options)


def readers(bench: Bench) -> Table:
    yield "Reading and scoring", f"{_SMALL:,} rows", f"{_LARGE:,} rows"
    for suffix in (
        ".mat",
        ".npz",
        ".arff",
        ".csv",
        ".csv.gz",
        ".jsonl",
        ".svm",
        ".parquet",
        ".xlsx",
    ):
        files = [inputs.generated_file(bench.folder, rows, suffix) for rows in (_SMALL, _LARGE)]
        labels = (
            [] if suffix in (".mat", ".npz", ".arff", ".svm") else [",".join(inputs.LABEL_NAMES)]
        )
        yield suffix, *(bench.ours("reader", file, *labels) for file in files)
    for kind in ("le", "mll"):
        times = (bench.ours("metrics", kind, rows, 100) for rows in (_SMALL, _LARGE))
        yield f"The six {kind.upper()} metrics, 100 labels", *times


def commands(bench: Bench) -> Table:
    reference = ("--results", REFERENCE)
    yield "Command", "Wall time, peak memory"
    for arguments, more in [
        ("--help", ()),
        ("methods", ()),
        ("datasets", ()),
        ("run quick", ("--force", "--results", bench.folder)),
        ("table --metric cheb", reference),
        ("stats", reference),
        ("compare", reference),
        ("table --experiment learners --control KernelBlend", reference),
        ("report", (*reference, "-o", bench.folder / "report")),
    ]:
        yield f"`leaml {arguments}`", bench.leaml(*arguments.split(), *more)
    yield "`leaml audit`", bench.leaml("audit", REFERENCE / "le" / "scores.csv")


def experiments(bench: Bench) -> Table:
    yield "Config", "From an empty store", "Run again", "The first report"
    for name in ("le", "mll"):
        use = ("--use", f"image={bench.image}") if bench.image and name == "mll" else ()
        command = ("run", name, "--results", bench.folder, *use)
        report = (
            "report",
            "--results",
            bench.folder,
            "--experiment",
            name,
            "-o",
            bench.folder / "r",
        )
        yield name, bench.once(*command), bench.leaml(*command), bench.once(*report)


SUITES = {
    suite.__name__: suite
    for suite in (
        peers,
        pyldl,
        boosters,
        experiments,
        commands,
        shapes,
        enhancers,
        classifiers,
        learners,
        large,
        readers,
    )
}


@click.command()
@click.argument("suites", nargs=-1, type=click.Choice(list(SUITES)))
@click.option("--peers", type=click.Path(exists=True, path_type=Path), help="The peers' Python.")
@click.option("--cap", default=120.0, show_default=True, help="Seconds that a peer may take.")
@click.option("--repeats", default=3, show_default=True, help="Runs of work that is under 2 s.")
@click.option("--image", type=click.Path(exists=True), help="A stand-in for the image set.")
def main(
    suites: tuple[str, ...], peers: Path | None, cap: float, repeats: int, image: str | None
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), peers, cap, repeats, image)
        for name in suites or SUITES:
            for number, row in enumerate(SUITES[name](bench)):
                click.echo(f"| {' | '.join(map(str, row))} |")
                if number == 0:
                    click.echo("|---" * len(row) + "|")
            click.echo()


if __name__ == "__main__":
    main()
