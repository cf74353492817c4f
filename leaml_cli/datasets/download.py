"""Finding the registry's files on disk, and downloading those that are missing."""

import os
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_cache_path

from leaml_cli.datasets.registry import REGISTRY, RemoteFile
from leaml_cli.errors import InputError

RETRIES = 2
_TIMEOUTS = (4, 30)  # seconds to connect, and between two pieces of a file


def cache_folder() -> Path:
    return user_cache_path("leaml")


def folders() -> list[Path]:
    """Where files are looked for. Only the last is ever written to."""
    given = os.environ.get("LEAML_DATA")
    return [*([Path(given).expanduser()] if given else []), cache_folder()]


def on_disk(file: RemoteFile) -> Path | None:
    return next((path for f in folders() if (path := f / file.name).is_file()), None)


def is_present(name: str) -> bool:
    return all(map(on_disk, REGISTRY[name].files))


def fetch(names: Iterable[str]) -> None:
    """Download the sets' missing files. One error then names all that could not be had."""
    missing = [file for name in names for file in REGISTRY[name].files if not on_disk(file)]
    cause = ""
    for file in missing:
        try:
            _download(file)
        except ValueError:
            cause = f"what came for {file.name} has the wrong checksum"
        except OSError as error:
            if (response := getattr(error, "response", None)) is not None:
                cause = f"the server answered {response.status_code} for {file.name}"
                continue
            # The other files would wait out the same failure.
            cause = error.strerror or f"{urlsplit(file.url).hostname} cannot be reached"
            break
    if missing := [file for file in missing if not on_disk(file)]:
        raise InputError(
            f"These files are missing and could not be downloaded ({cause}):\n"
            + "".join(f"  {file.name}  from {file.url}\n" for file in missing)
            + f"Put them, under those names, in {' or '.join(map(str, folders()))}. "
            "LEAML_DATA names a folder of your own. `leaml run quick` (configs/quick.yaml) "
            "needs none."
        )


def _download(file: RemoteFile) -> None:
    import pooch

    pooch.get_logger().setLevel("ERROR")
    source = pooch.create(
        cache_folder(),
        base_url="",
        registry={file.name: f"sha256:{file.sha256}"},
        urls={file.name: file.url},
        retry_if_failed=RETRIES,
    )
    bar = _Bar(file)
    with bar.progress:
        source.fetch(file.name, downloader=pooch.HTTPDownloader(bar, 2**16, timeout=_TIMEOUTS))


class _Bar:
    """A progress bar with the methods that pooch calls."""

    def __init__(self, file: RemoteFile) -> None:
        from rich import progress
        from rich.console import Console

        console = Console(stderr=True)
        columns = (file.name, progress.BarColumn(), progress.DownloadColumn())
        self.progress = progress.Progress(
            *columns, console=console, disable=not console.is_terminal
        )
        self._task = self.progress.add_task(file.name, total=file.bytes)

    def update(self, size: int) -> None:
        self.progress.advance(self._task, size)

    def reset(self) -> None:
        pass

    def close(self) -> None:
        pass
