"""Finding the registry's files on disk, and downloading those that are missing."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_cache_path

from leaml_cli.datasets.registry import REGISTRY, RemoteFile
from leaml_cli.errors import InputError
from leaml_cli.output import replacing
from leaml_cli.progress import report

RETRIES = 2
_BUSY = (429, 500, 502, 503, 504)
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
        except InputError as error:
            cause = str(error)
        except OSError as error:
            cause = _cause(error, file)
            break  # the other files would wait out the same failure
    if missing := [file for file in missing if not on_disk(file)]:
        raise InputError(
            f"These files are missing and could not be downloaded ({cause}):\n"
            + "".join(f"  {file.name}  from {file.url}\n" for file in missing)
            + f"Put them, under those names, in {' or '.join(map(str, folders()))}. "
            "LEAML_DATA names a folder of your own. `leaml run quick` (configs/quick.yaml) "
            "needs none."
        )


def _download(file: RemoteFile) -> None:
    import requests
    from urllib3.util import Retry

    # A busy server is asked again, after the pause that it names.
    retry = Retry(RETRIES, status_forcelist=_BUSY, backoff_factor=0.5, raise_on_status=False)
    with requests.Session() as session:
        session.mount(file.url, requests.adapters.HTTPAdapter(max_retries=retry))
        for tries_left in reversed(range(RETRIES + 1)):
            response = session.get(file.url, stream=True, timeout=_TIMEOUTS)
            if not response.ok:
                raise InputError(f"the server answered {response.status_code} for {file.name}")
            content = bytearray()
            with response, suppress(requests.exceptions.ChunkedEncodingError):
                for piece in response.iter_content(2**16):
                    content += piece
                    report(f"Downloading {file.name}", len(content), file.bytes)
            if hashlib.sha256(content).hexdigest() == file.sha256:
                with replacing(cache_folder() / file.name) as stored:
                    stored.write(content)
                return
            if not tries_left:
                promised = int(response.headers.get("Content-Length", 0))
                fault = "was cut short" if len(content) < promised else "has the wrong checksum"
                raise InputError(f"what came for {file.name} {fault}")


def _cause(error: OSError, file: RemoteFile) -> str:
    from requests import exceptions

    host = urlsplit(file.url).hostname
    match error:
        case exceptions.SSLError():
            return f"the certificate of {host} is not trusted; REQUESTS_CA_BUNDLE names others"
        case exceptions.ProxyError():
            return "the proxy cannot be reached"
        case exceptions.ConnectionError() | exceptions.Timeout():
            return f"{host} cannot be reached"
    return error.strerror or str(error).removesuffix(".")
