"""Timing one command in a fresh process."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

_POLL_SECONDS = 0.005
_POLLS_PER_SAMPLE = 20


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int
    capped: bool = False

    def __str__(self) -> str:
        return f"{'> ' if self.capped else ''}{self.seconds:.3g} s, {self.peak_bytes / 1e6:,.0f} MB"


def measure(command: list[object], cap: float = 3600, self_timed: bool = False) -> Measurement:
    """A command's wall time, and the peak of the resident memory of all its processes.

    A self-timed command prints a line when its set-up is over, and then the seconds of its work.
    """
    with tempfile.TemporaryDirectory() as folder:
        out, err = Path(folder, "out"), Path(folder, "err")
        with out.open("w") as stdout, err.open("w") as stderr:
            start = time.perf_counter()
            process = psutil.Popen(list(map(str, command)), stdout=stdout, stderr=stderr)
        peak = polls = 0
        while process.poll() is None:
            if polls % _POLLS_PER_SAMPLE == 0:
                peak = max(peak, _resident(process))
            polls += 1
            time.sleep(_POLL_SECONDS)
            if self_timed and not out.stat().st_size:
                start = time.perf_counter()
            if time.perf_counter() - start > cap:
                process.kill()
                process.wait()
                return Measurement(cap, peak, capped=True)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.stderr.write(err.read_text())
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return Measurement(float(out.read_text().split()[-1]) if self_timed else seconds, peak)


def _resident(process: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
    return 0
