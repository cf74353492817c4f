"""The registry, binarisation, and downloads from a server on loopback."""

import hashlib
import io
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import numpy as np
import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from leaml_cli.datasets import download
from leaml_cli.datasets.binarise import Binariser, binarise
from leaml_cli.datasets.loading import load
from leaml_cli.datasets.registry import REGISTRY, RemoteFile


def test_binarisation_by_hand():
    D = np.array([[0.25, 0.25, 0.25, 0.25], [0.1, 0.5, 0.2, 0.2], [0.1, 0.1, 0.2, 0.6]])
    assert binarise(D).tolist() == [[1, 1, 1, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    assert binarise(D, Binariser(rule="top_k", k=1)).argmax(axis=1).tolist() == [0, 1, 3]


@given(st.integers(0, 999), st.integers(1, 9), st.floats(0.05, 0.95))
def test_the_mass_rule_marks_just_enough_of_the_top(seed, labels, threshold):
    D = np.random.default_rng(seed).dirichlet(np.ones(labels), 20)
    L = binarise(D, Binariser(threshold=threshold)) == 1
    mass, least = (D * L).sum(axis=1), np.where(L, D, 2).min(axis=1)
    assert (mass > threshold).all()
    assert (mass - least <= threshold).all()
    assert (least >= (D * ~L).max(axis=1)).all()


def test_noise_flips_its_share_of_the_labels():
    D = np.random.default_rng(0).dirichlet(np.ones(8), 2000)
    assert np.mean(binarise(D, Binariser(noise=0.1)) != binarise(D)) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("name", [name for name, entry in REGISTRY.items() if entry.generated])
def test_a_generated_set_is_as_listed(name):
    data, entry = load(name), REGISTRY[name]
    assert name.startswith("synthetic-")
    assert (*data.X.shape, len(data.label_names)) == (entry.rows, entry.features, entry.labels)
    assert (data.truth is not None) == (entry.holds == "distributions")


@pytest.fixture
def server(project, monkeypatch):
    """Serves SJAFFE's entry. Each request takes the next of `answers`: a status, and a body."""
    savemat(file := io.BytesIO(), {"features": np.eye(5, 3), "labels": np.full((5, 4), 0.25)})

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, *headers = self.server.answers.pop(0)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.good, server.cache = (content := file.getvalue()), project.folder / "cache"
        url = f"http://127.0.0.1:{server.server_port}/SJAFFE.mat"
        remote = RemoteFile("SJAFFE.mat", len(content), hashlib.sha256(content).hexdigest(), url)
        server.pauses = []
        monkeypatch.setitem(REGISTRY, "SJAFFE", replace(REGISTRY["SJAFFE"], files=[remote]))
        monkeypatch.setattr(download, "cache_folder", lambda: server.cache)
        monkeypatch.setattr(
            "urllib3.util.retry.time", SimpleNamespace(sleep=server.pauses.append, time=time.time)
        )
        monkeypatch.setenv("LEAML_DATA", str(project.folder))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_is_retried_until_its_checksum_holds(project, server):
    server.answers = [(503, b""), (200, server.good[:-1]), (200, server.good)]
    project.leaml("fetch", "sjaffe")
    assert (server.cache / "SJAFFE.mat").read_bytes() == server.good
    assert not (project.folder / "SJAFFE.mat").exists()


def test_a_wrong_download_is_not_kept(project, server):
    server.answers = [(200, b"a login page")] * 3
    assert "wrong checksum" in project.leaml("fetch", "SJAFFE", code=2).stderr
    assert not list(server.cache.glob("*"))


def test_with_no_network_one_message_says_what_to_do(project, server):
    server.shutdown()
    server.server_close()
    project.config(datasets=["SJAFFE"])
    said = project.run(code=2)
    for part in ("SJAFFE.mat  from http://127.0.0.1", str(server.cache), "configs/quick.yaml"):
        assert said.count(part) == 1


def test_a_file_on_disk_needs_no_network_and_is_never_replaced(project, server):
    server.answers = [(200, server.good)]
    (path := project.folder / "SJAFFE.mat").write_bytes(server.good)
    project.config(datasets=["SJAFFE"])
    project.run()
    path.write_bytes(b"edited")
    assert "checksum differs" in project.leaml("fetch", "SJAFFE", code=2).stderr
    assert (path.read_bytes(), len(server.answers)) == (b"edited", 1)


def test_the_list_shows_what_is_missing(project, server):
    lines = project.leaml("datasets").stdout.splitlines()
    (line,) = (line for line in lines if line.startswith("SJAFFE"))
    assert line.split()[1:5] == ["213", "243", "6", "missing"]


def test_a_busy_server_is_given_its_pause_and_the_file_gets_the_usual_mode(project, server):
    server.answers = [(429, b"", ("Retry-After", "7")), (200, server.good)]
    project.leaml("fetch", "SJAFFE")
    assert server.pauses == [7]
    assert (server.cache / "SJAFFE.mat").stat().st_mode == (
        project.folder / "mine.csv"
    ).stat().st_mode


def test_a_cut_body_is_called_so(project, server):
    server.answers = [(200, server.good[:50], ("Content-Length", len(server.good)))] * 3
    assert "was cut short" in project.leaml("fetch", "SJAFFE", code=2).stderr


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (requests.exceptions.SSLError(), "the certificate of 127.0.0.1 is not trusted"),
        (requests.exceptions.InvalidSchema("Missing dependencies for SOCKS support."), "SOCKS"),
    ],
)
def test_a_failure_to_connect_names_its_cause(project, server, monkeypatch, error, cause):
    def send(*arguments, **options):
        raise error

    monkeypatch.setattr(requests.adapters.HTTPAdapter, "send", send)
    assert cause in project.leaml("fetch", "SJAFFE", code=2).stderr
