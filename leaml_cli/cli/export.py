"""leaml export"""

from pathlib import Path

import click

from leaml_cli.errors import InputError


@click.command()
@click.argument("config")
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to.",
)
def export(config: str, output: Path) -> None:
    """Write what a method may see of a config's data, as MATLAB files.

    Predictions made from them elsewhere can then enter the run, as a method with `files`.
    """
    from scipy.io import savemat

    from leaml_cli.experiment.config import read_config
    from leaml_cli.experiment.features import prepare
    from leaml_cli.experiment.prediction_files import file_stem
    from leaml_cli.experiment.subjects import make_subjects
    from leaml_cli.numerics.matrices import dense
    from leaml_cli.output import replacing

    file = read_config(config)
    subjects, whole = make_subjects(file, {}), file.config.task == "le"
    suffixes = [""] if whole else [f"-{split}" for split in range(file.config.splits)]
    paths = {
        s.name: [output / f"{file_stem(s.name)}{end}.mat" for end in suffixes] for s in subjects
    }
    # The data's own files are likely to have these very names.
    if taken := [path for group in paths.values() for path in group if path.exists()]:
        raise InputError(f"{taken[0]} exists, so nothing was written. Choose an empty folder.")
    for subject in subjects:
        data = subject.load(file.config)
        for split, path in enumerate(paths[subject.name]):
            seen = data.inputs(split)
            X, new = prepare(seen.X, seen.new, "none")
            variables = {"features": dense(X), "labels": seen.L}
            if new is not None:
                variables = {f"train_{name}": value for name, value in variables.items()}
                variables["test_features"] = dense(new)
            with replacing(path) as stream:
                savemat(stream, variables, do_compression=True)
    click.echo(f"Wrote {len(subjects) * len(suffixes)} files in {output}.", err=True)
