"""A first run on networks as they are: none, behind a proxy, or dropping. All are on loopback."""

import os
import socket
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest


@contextmanager
def answering(answer):
    """Yields a port, and the first bytes of each request that came to it."""
    requests = []

    class Handler(StreamRequestHandler):
        def handle(self):
            requests.append(self.request.recv(65_536))
            self.wfile.write(answer(requests[-1]))

    with ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_address[1], requests
        server.shutdown()


@pytest.fixture
def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield unused.getsockname()[1]


@pytest.fixture
def first_run(command, tmp_path):
    def run(endpoint, **more):
        (tmp_path / "in.csv").write_text("review\nThe lid leaks.\n")
        kept = {k: v for k, v in os.environ.items() if "HF_" not in k and "PROXY" not in k.upper()}
        empty = {"HF_HOME": str(tmp_path / "hub"), "TENOR_CACHE": str(tmp_path / "cache")}
        done = command("analyze", "in.csv", env=kept | empty | {"HF_ENDPOINT": endpoint} | more)
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
        return " ".join(done.stderr.split())

    return run


def test_with_no_network_it_says_so_without_trying_again(first_run, closed_port):
    said = first_run(f"http://127.0.0.1:{closed_port}")
    assert "Could not download" in said and "works offline after" in said and "Retry" not in said


@pytest.mark.parametrize(
    ("scheme", "refusal"),
    [("http", b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n"), ("socks5", b"\x05\xff")],
)
def test_a_proxy_is_used_and_its_refusal_named(first_run, closed_port, scheme, refusal):
    with answering(lambda _: refusal) as (port, requests):
        proxy = f"{scheme}://ann:hunter2@127.0.0.1:{port}"
        said = first_run(f"https://127.0.0.1:{closed_port}", HTTPS_PROXY=proxy)
    assert requests and "through the proxy" in said and "hunter2" not in said


def test_a_proxy_of_an_unknown_kind_is_named(first_run, closed_port):
    address = f"127.0.0.1:{closed_port}"
    said = first_run(f"https://{address}", ALL_PROXY=f"socks://ann:hunter2@{address}")
    assert "socks5://" in said and "hunter2" not in said


def test_a_download_that_keeps_dropping_is_named(first_run):
    head = (
        f'HTTP/1.1 200 OK\r\nX-Repo-Commit: {"a" * 40}\r\nETag: "b"\r\nContent-Length: 900\r\n'
        "Connection: close\r\n\r\n"
    )
    with answering(lambda _: head.encode()) as (port, _):
        assert "keeps dropping" in first_run(f"http://127.0.0.1:{port}")
