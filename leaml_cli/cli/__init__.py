"""The `leaml` command. Each subcommand imports what it needs only when it is called."""

import errno
import io
import os
import sys
from typing import Any

import click

from leaml_cli import __version__
from leaml_cli.cli.audit import audit
from leaml_cli.cli.compare import compare
from leaml_cli.cli.datasets import datasets, fetch
from leaml_cli.cli.export import export
from leaml_cli.cli.init import init
from leaml_cli.cli.merge import merge
from leaml_cli.cli.methods import methods
from leaml_cli.cli.own_data import enhance, fit, predict
from leaml_cli.cli.report import report
from leaml_cli.cli.run import run
from leaml_cli.cli.stats import stats
from leaml_cli.cli.table import table
from leaml_cli.errors import InputError, describe_os_error


class _Refusal(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _Refusal(str(error)) from None
        except MemoryError:
            raise _Refusal("There is not enough memory for this.") from None
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly under `| head`
                raise
            raise _Refusal(describe_os_error(error)) from None


@click.group(
    cls=_Commands,
    commands=[
        *(run, table, stats, compare, audit, report, merge),
        *(enhance, fit, predict),
        *(datasets, fetch, methods, init, export),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="leaml")
def main() -> None:
    """Label enhancement and multi-label learning experiments.

    Try `leaml run quick`, and then `leaml table --metric cheb`.
    """
    # NumPy and SciPy each bring a BLAS, whose idle threads would spin in the other's way.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows' own encodings lack the tables' arrows
        sys.stdout.reconfigure(encoding="utf-8")
