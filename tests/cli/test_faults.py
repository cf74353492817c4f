"""No fault loses a finished cell, and each ends with a clear message."""

import errno
import os
import signal
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_series_equal

from tests.project import wait_for

# While the file `hold` exists, a fit with a large `power` tells its process and waits.
HELD = """
    import os, time
    from pathlib import Path

    class Held:
        def __init__(self, power=1, crash=False):
            self.power, self.crash = power, crash

        def fit_transform(self, X, L):
            if self.crash:
                os._exit(1)
            if self.power > 2 and Path("hold").exists():
                Path(f"held-{os.getpid()}").touch()
                while Path("hold").exists():
                    time.sleep(0.02)
            D = (1 + L) ** self.power
            return D / D.sum(axis=1, keepdims=True)
"""


@pytest.fixture
def held(project):
    """A study of five cells whose third waits. Gives its scores when nothing disturbs it."""
    project.write("held.py", HELD)
    project.config([{"name": "Held", "class": "held:Held", "sweep": {"power": [1, 2, 3, 4, 5]}}])
    project.run("--results", "unbroken")
    project.write("hold", "")
    yield project.scores("unbroken")
    (project.folder / "hold").unlink(missing_ok=True)


def holders():
    return [int(path.name.removeprefix("held-")) for path in Path().glob("held-*")]


def start_until_held(project, *arguments):
    run = project.start("--jobs", 2, *arguments)
    wait_for(lambda: run.poll() is not None or (len(holders()) == 2 and len(project.cells()) == 2))
    assert run.poll() is None, run.stderr.read()
    return run


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_sigkill_and_a_second_run_in_the_same_folder(project, held):
    run = start_until_held(project)
    assert "Another run is writing" in project.run(code=2)
    run.kill()
    run.communicate()
    wait_for(lambda: all(map(ended, holders())))
    Path("hold").unlink()
    assert "3 cells fitted, 2 reused" in project.run()
    assert_series_equal(project.scores(), held)


def test_ctrl_c(project, held):
    # In a shell's background Ctrl-C is ignored, and the run would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    run = start_until_held(project)
    os.killpg(run.pid, signal.SIGINT)
    said = run.communicate()[1]
    assert run.returncode == 1
    assert "Interrupted. Finished cells are stored" in said
    assert "Traceback" not in said
    assert len(project.scores()) == 2 * 6


def test_a_killed_worker(project, held):
    run = start_until_held(project)
    os.kill(holders()[0], signal.SIGKILL)
    Path("hold").unlink()
    assert "A worker died" in run.communicate()[1]
    assert run.returncode == 0
    assert_series_equal(project.scores(), held)


def test_a_method_that_always_crashes_fails_alone(project):
    project.write("held.py", HELD)
    project.config([{"name": "Crash", "class": "held:Held", "params": {"crash": True}}, "LP"])
    assert "Failed: Crash on mine: Its worker died twice" in project.run("--jobs", 2, code=1)
    assert len(project.cells()) == 1


def test_a_dask_cluster_that_loses_a_worker(project, held):
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        run = project.start("--scheduler", cluster.scheduler_address)
        wait_for(lambda: run.poll() is not None or holders())
        Path("held.py").unlink()  # the code travels with the cells
        os.kill(holders()[0], signal.SIGKILL)
        Path("hold").unlink()
        said = run.communicate()[1]
    assert run.returncode == 0, said
    assert_series_equal(project.scores(), held)


def test_a_full_disk(project, monkeypatch):
    def fsync(descriptor):
        if project.cells():
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    project.config()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "No space left on device. Finished cells are stored" in project.run(code=1)
    assert not list(project.folder.glob("**/*.partial"))
    assert "1 cells fitted, 1 reused" in project.run()


@pytest.mark.parametrize(
    "damage",
    [lambda b: b"", lambda b: b[: len(b) // 2], lambda b: b[:-900] + bytes(8) + b[-892:]],
    ids=["emptied", "cut", "altered"],
)
def test_a_damaged_cell_is_fitted_again(project, damage):
    project.config()
    project.run()
    before, cell = project.scores(), project.cells()[0]
    cell.write_bytes(damage(cell.read_bytes()))
    said = project.run()
    assert "was damaged" in said
    assert "1 cells fitted, 1 reused" in said
    assert_series_equal(project.scores(), before)


def test_a_cell_too_large_for_memory_is_not_started(project):
    project.config(["LP"])
    said = project.run("--memory", 1e-6, code=1)
    assert "It needs about" in said
    assert "was not started" in said
    assert not project.cells()


def test_sigterm_writes_the_tables_as_ctrl_c_does(project, held):
    run = start_until_held(project)
    run.terminate()
    assert "Finished cells are stored" in run.communicate()[1]
    assert len(project.scores()) == 2 * 6


def test_a_method_that_exits_is_a_failed_cell_even_if_it_is_the_only_one(project):
    project.write("held.py", HELD.replace("_exit(1)", "_exit(0)"))
    project.config([{"name": "Exit", "class": "held:Held", "params": {"crash": True}}])
    assert "Failed: Exit on mine: Its worker died twice" in project.run(code=1)


def test_on_dask_a_crash_kills_no_worker_warnings_are_kept_and_other_source_is_refused(
    project, monkeypatch
):
    from distributed import LocalCluster

    project.write(
        "held.py", HELD.replace("D = (1", "import warnings; warnings.warn('odd'); D = (1")
    )
    project.config([{"name": "Held", "class": "held:Held", "sweep": {"crash": [True, False]}}])
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        before = [worker.pid for worker in cluster.workers.values()]
        said = project.run("--scheduler", cluster.scheduler_address, code=1)
        assert [worker.pid for worker in cluster.workers.values()] == before
        assert "Its worker died twice" in said
        assert "UserWarning: odd" in said
        project.config(["LP"])
        monkeypatch.setattr("leaml_cli.experiment.workers.folder_digest", lambda: "edited")
        said = project.run("--scheduler", cluster.scheduler_address, code=1)
    assert "other leaml source" in said
    assert len(project.cells()) == 1
