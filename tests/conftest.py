import json
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import polars as pl
import pytest
from hypothesis import settings

import tenor

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def example_file():
    return Path(__file__).parents[1] / "examples" / "reviews.csv"


@pytest.fixture(scope="session")
def example(example_file):
    return tenor.analyze(example_file)


@pytest.fixture
def command(tmp_path):
    """Runs `tenor` in its own process, in the test's folder."""

    def run(*arguments, **options):
        line = [sys.executable, "-m", "tenor", *map(str, arguments)]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENOR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tickets():
    """Model-written texts of two classes, sorted by label."""
    parts = "app export login search sync upload map player editor checkout".split()
    said = {
        "bug": [
            "crashes and I hate it",
            "is broken again",
            "fails with an error",
            "is awful, it freezes",
        ],
        "praise": ["is wonderful", "works great, thanks", "is a joy and I love it", "is excellent"],
    }
    rows = [(f"The {p} {s}", label) for label in said for p in parts for s in said[label]]
    return pl.DataFrame(rows, ["text", "label"], orient="row")


@pytest.fixture
def endpoint():
    """A mock of an OpenAI-compatible API. Each reply is a text, or a status and a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.requests.append(request | {"key": self.headers["Authorization"]})
            reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
            reply = reply(request) if callable(reply) else reply
            if isinstance(reply, str):
                reply = 200, {"choices": [{"message": {"role": "assistant", "content": reply}}]}
            self.send_response(reply[0])
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(reply[1]).encode())

        def log_message(self, *_):
            pass

    pytest.importorskip("openai")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}/v1", []
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
