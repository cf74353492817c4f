"""Showing progress on standard error: a bar in a terminal, and occasional lines in a log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from leaml_cli.progress import watching

_SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress() -> Iterator[None]:
    from rich import progress
    from rich.console import Console

    console, last_line = Console(stderr=True), time.monotonic()
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn())
    bar = progress.Progress("{task.description}", *columns, console=console, transient=True)
    task = bar.add_task("", start=False)

    def show(doing: str, done: int, total: int) -> None:
        nonlocal last_line
        if console.is_terminal:
            if doing != bar.tasks[0].description:
                bar.reset(task)
            bar.update(task, description=doing, completed=done, total=total)
            bar.start()
        elif time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            click.echo(f"{doing}: {done:,} of {total:,}.", err=True)

    try:
        with watching(show):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()
