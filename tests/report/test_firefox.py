"""The report's folds and printing in Firefox, which is driven over WebDriver BiDi."""

import base64
import json
import re
import shutil
import subprocess
from itertools import count

import pytest

connect = pytest.importorskip("websockets.sync.client").connect


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(self._socket.recv(120))
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, path):
        url = path.as_uri()
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, script):
        target = {"context": self._tab}
        done = self._send("script.evaluate", expression=script, target=target, awaitPromise=True)
        return done["result"].get("value")

    def printed(self):
        return base64.b64decode(self._send("browsingContext.print", context=self._tab)["data"])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    if not program:
        pytest.skip("needs Firefox on the PATH")
    profile = tmp_path_factory.mktemp("profile")
    line = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(filter(None, (re.search(r"ws://\S+", each) for each in process.stderr)))
            with connect(f"{address[0]}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.fixture
def report(firefox, example, tmp_path):
    (path := tmp_path / "report.html").write_text(example.report(), "utf-8")
    firefox.open(path)
    return firefox


def test_a_link_opens_the_folds_around_its_quotes(report):
    link = "document.querySelectorAll('#fix tbody th a')[5]"
    is_shown = f"document.querySelector({link}.hash + ' q').checkVisibility()"
    assert report.evaluate(is_shown) is False
    report.evaluate(f"{link}.click(); new Promise(requestAnimationFrame)")
    assert report.evaluate(is_shown) is True


def test_printing_gives_the_quotes_and_no_bare_heading(report, check_print):
    check_print(report.printed())
