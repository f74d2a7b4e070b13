import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import tenor

pytest.importorskip("fastapi")
pytest.importorskip("lancedb")
httpx = pytest.importorskip("httpx")


@pytest.fixture(scope="session")
def folders(tmp_path_factory, example, example_file, tickets):
    root = tmp_path_factory.mktemp("served")
    example.save(root / "out")
    tenor.Index(root / "idx").add(example_file.with_name("handbook"))
    tenor.train(tickets, root / "model", method="tfidf")
    tenor.Recommender.fit(example_file.with_name("purchases.csv"), root / "rec")
    return root


@pytest.fixture
def copy(folders, tmp_path):
    """Of the example's analysis, for a test to edit."""
    return shutil.copytree(folders / "out", tmp_path / "out")


def with_addresses(client):
    """Of the newest analysis, if there is one."""
    listed = client.get("/api/analyses")
    for each in listed.json()["results"][:1] if listed.is_success else ():
        client.key, client.page = each["id"], f"/analyses/{each['id']}"
        client.api = f"/api{client.page}"
    return client


@pytest.fixture(scope="session")
def serving(folders, tmp_path_factory):
    """A server in its own process, which is killed at the end."""

    @contextmanager
    def run(*arguments, uploads=None, **options):
        uploads = uploads or tmp_path_factory.mktemp("uploads")
        line = [sys.executable, "-m", "tenor", "serve", *map(str, arguments)]
        line += ["--port", "0", "--uploads", str(uploads)]
        log = tmp_path_factory.mktemp("log") / "server.txt"
        with (
            log.open("w") as file,
            subprocess.Popen(line, cwd=folders, stderr=file, **options) as server,
        ):
            try:
                while not (found := re.search(r"http://\S+(?= )", log.read_text())):
                    assert server.poll() is None, log.read_text()
                    time.sleep(0.05)
                base, _, token = found[0].partition("?token=")
                with httpx.Client(base_url=base, timeout=120, follow_redirects=True) as client:
                    client.printed_address, client.uploads = found[0], uploads
                    client.headers.update({"Authorization": f"Bearer {token}"} if token else {})
                    yield with_addresses(client)
            finally:
                server.kill()
                print(log.read_text())

    return run


@pytest.fixture(scope="session")
def in_process(tmp_path_factory):
    """The same without a process, which is quicker to start."""
    from fastapi.testclient import TestClient

    from tenor.models.hardware import Hardware
    from tenor.server.app import create_app
    from tenor.server.served import Served
    from tenor.server.token import Token

    @contextmanager
    def run(*analyses, uploads=None):
        uploads = uploads or tmp_path_factory.mktemp("uploads")
        served, token = Served.of(analyses, Hardware(), {}, None), Token("made-up", False, "none")
        headers = {"Authorization": "Bearer made-up"}
        with TestClient(
            create_app(served, uploads, token), "http://localhost", headers=headers
        ) as client:
            client.uploads = uploads
            yield with_addresses(client)

    return run


@pytest.fixture(scope="session")
def client(serving):
    with serving("out", "idx", "model", "rec") as opened:
        yield opened


@pytest.fixture(scope="session")
def ended():
    """Waits for the work on an upload, and gives what the API then says of it."""

    def wait(client, key):
        deadline = time.monotonic() + 240
        while (found := client.get(f"/api/analyses/{key}").json())["status"] == "working":
            assert time.monotonic() < deadline, found
            time.sleep(0.1)
        return found

    return wait
