"""What every suite is given: a folder, and ways to time leaml and its peers."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.measure import Measurement, measure

Table = Iterator[tuple[object, ...]]

_TASKS = Path(__file__).with_name("tasks.py")


@dataclass(frozen=True)
class Bench:
    folder: Path
    peers: Path | None
    cap: float
    repeats: int
    image: str | None

    def ours(self, *task: object) -> Measurement:
        return self._median([sys.executable, _TASKS, *task], self_timed=True)

    def theirs(self, task: str, *arguments: object) -> Measurement:
        if self.peers is None:
            raise click.UsageError("This suite needs --peers. `make bench` sets that up.")
        command = [self.peers, _TASKS, f"peer_{task}", *arguments]
        return self._median(command, cap=self.cap, self_timed=True)

    def leaml(self, *arguments: object) -> Measurement:
        return self._median([sys.executable, "-m", "leaml_cli", *arguments])

    def once(self, *arguments: object) -> Measurement:
        """For a command whose second run would find its work done."""
        return measure([sys.executable, "-m", "leaml_cli", *arguments])

    def _median(self, command: list[object], **options: float | bool) -> Measurement:
        """Work that takes seconds is steady enough to be timed once."""
        runs = [measure(command, **options)]
        while len(runs) < self.repeats and runs[0].seconds < 2:
            runs.append(measure(command, **options))
        return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
