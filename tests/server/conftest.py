import re
import subprocess
import sys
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


@pytest.fixture(scope="session")
def serving(folders):
    @contextmanager
    def run(*arguments, **options):
        line = [sys.executable, "-m", "tenor", "serve", *arguments, "--port", "0"]
        with subprocess.Popen(
            line, cwd=folders, stderr=subprocess.PIPE, text=True, **options
        ) as server:
            try:
                [address] = re.findall(r"http://\S+", server.stderr.readline())
                base, _, token = address.partition("?token=")
                with httpx.Client(base_url=base, timeout=60, follow_redirects=True) as client:
                    client.printed_address = address
                    client.headers.update({"Authorization": f"Bearer {token}"} if token else {})
                    yield client
            finally:
                server.kill()

    return run


@pytest.fixture(scope="session")
def client(serving):
    with serving("out", "idx", "model", "rec") as opened:
        yield opened
