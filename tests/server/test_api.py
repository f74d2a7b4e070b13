import asyncio
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

import tenor
from tenor.server import guard
from tenor.server.batching import Batcher
from tenor.server.token import Token


def test_concurrent_requests_get_what_python_gets(client, example):
    texts = [*example.reviews["text"][:40], ""]
    with ThreadPoolExecutor(16) as threads:
        answers = list(
            threads.map(
                lambda text: client.post("/api/analyze", json={"texts": [text]}).json(), texts
            )
        )
    own = tenor.analyze(texts)
    for name in ("reviews", "sentences", "opinions"):
        rows = [row | {"row": at} for at, each in enumerate(answers) for row in each[name]]
        assert rows == getattr(own, name).select(list(rows[0])).to_dicts()


def test_each_verb_answers_as_in_python(client, folders):
    def post(verb, **body):
        return client.post(f"/api/{verb}", json=body).raise_for_status().json()

    texts, index = ["It is broken again", ""], tenor.Index(folders / "idx")
    assert (
        post("predict", texts=texts)["predictions"]
        == tenor.predict(folders / "model", texts).drop("text").to_dicts()
    )
    assert post("search", query="refund", k=2)["results"] == index.search("refund", 2).to_dicts()
    assert post("ask", question="Can I appeal?")["results"] == index.ask("Can I appeal?").to_dicts()
    assert (
        post("recommend", user=1)["results"]
        == tenor.load(folders / "rec").recommend("1").to_dicts()
    )


def test_a_string_in_a_request_is_never_a_path(client, folders):
    path = str(folders / "out" / "summary.json")
    assert len(client.post("/api/analyze", json={"texts": [path]}).json()["reviews"]) == 1
    assert client.post("/api/ask", json={"question": "Why?", "llm": "other"}).status_code == 422


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_is_refused(client, headers):
    assert client.post("/api/analyze", json={"texts": ["ok"]}, headers=headers).status_code == 403


def test_a_large_body_is_refused_whether_or_not_it_says_its_size(client):
    body = b'{"texts": ["' + b"a" * guard.MOST_BYTES + b'"]}'
    for content in (body, iter([body])):
        answer = client.post(
            "/api/analyze", content=content, headers={"Content-Type": "application/json"}
        )
        assert (answer.status_code, "limit of 1 MiB" in answer.text) == (413, True)


def test_overload_is_refused_at_once(monkeypatch):
    monkeypatch.setattr(guard, "MOST_REQUESTS", 2)
    statuses = []

    async def slow(scope, receive, send):
        await asyncio.sleep(0.01)
        await send({"type": "http.response.start", "status": 200, "headers": []})

    def refuse(request, status, detail, headers):
        return pytest.importorskip("fastapi").Response(detail, status, headers)

    async def note(message):
        statuses.extend(filter(None, [message.get("status")]))

    async def crowd():
        app, scope = (
            guard.Guard(slow, Token("made-up", False, "session"), refuse),
            {
                "type": "http",
                "method": "GET",
                "path": "/",
                "query_string": b"",
                "server": ("localhost", 80),
                "headers": [(b"host", b"localhost"), (b"authorization", b"Bearer made-up")],
            },
        )
        await asyncio.gather(*(app(scope, None, note) for _ in range(3)))

    asyncio.run(crowd())
    assert statuses == [503, 200, 200]


def test_requests_that_wait_together_run_as_one_batch():
    sizes = []

    def run(records):
        sizes.append(len(records))
        return {"echo": pl.DataFrame({"row": range(len(records)), "value": records})}

    async def crowd():
        batcher = Batcher(run)
        return await asyncio.gather(*(batcher([n]) for n in range(5)))

    assert asyncio.run(crowd()) == [{"echo": [{"row": 0, "value": n}]} for n in range(5)]
    assert sizes == [5]


def test_any_other_address_needs_a_token_and_a_token_is_checked(serving, command):
    refused = command("serve", "--host", "0.0.0.0")
    assert (refused.returncode, "TENOR_TOKEN" in refused.stderr) == (2, True)
    with serving(env=os.environ | {"TENOR_TOKEN": "a-made-up-long-token"}) as client:
        assert "made-up" not in client.printed_address
        assert [client.get(path).status_code for path in ("/", "/health")] == [401, 200]
        assert client.get("/", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.get("/", headers={"Authorization": "Bearer a-made-up-long-token"}).is_success
        assert client.get("/docs", auth=("anyone", "a-made-up-long-token")).is_success


def test_by_default_only_whoever_saw_the_printed_address_gets_in(client):
    httpx = pytest.importorskip("httpx")
    with httpx.Client(base_url=client.base_url, follow_redirects=True) as other:
        for path in ("/", client.page, f"{client.page}/report", "/openapi.json", "/?token=guess"):
            assert other.get(path).status_code == 401
        assert other.post(f"{client.page}/edits", data={"action": "merge"}).status_code == 401
        signed_in = other.get(client.printed_address)
        assert signed_in.is_success and "token" not in str(signed_in.url)
        assert "HttpOnly" in signed_in.history[0].headers["set-cookie"]
        assert other.get(client.page).is_success


def test_every_answer_has_a_type_and_every_request_but_one_needs_the_token(client):
    schema = client.get("/openapi.json").json()
    assert schema["components"]["securitySchemes"]["token"]["scheme"] == "bearer"
    for path, methods in schema["paths"].items():
        for each in methods.values() if path != "/health" else ():
            [(status, answer)] = [pair for pair in each["responses"].items() if pair[0] < "300"]
            assert each["security"] == [{"token": []}]
            assert status == "204" or "$ref" in answer["content"]["application/json"]["schema"]


@pytest.mark.parametrize(
    ("verb", "body", "cause"),
    [
        ("search", {"query": "x", "where": ["--brand"]}, "'--brand' is not a column and a value"),
        ("search", {"query": "x", "where": ["a=b"]}, "no column 'a'"),
        ("search", {"query": "x", "since": "2020-01-01"}, "need dates"),
        ("recommend", {"user": 1, "context": ["a=b"]}, "no context"),
        ("recommend", {"user": 1, "where": ["a=b"]}, "COL=VALUE"),
    ],
)
def test_a_refusal_names_its_cause_and_no_option_of_the_command(client, verb, body, cause):
    detail = client.post(f"/api/{verb}", json=body).json()["detail"]
    assert cause in detail and "--" not in detail.replace("'--brand'", "")


def test_schemathesis_finds_no_server_error(serving, copy, tmp_path):
    pytest.importorskip("schemathesis")
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    with serving(copy, "idx", "model", "rec") as client:
        (tmp_path / "schemathesis.toml").write_text(f'[parameters]\nid = "{client.key}"\n')
        line = [Path(sys.executable).with_name("schemathesis"), "run"]
        line += [str(client.base_url.join("openapi.json")), "--checks", checks]
        line += ["--header", f"Authorization: {client.headers['Authorization']}"]
        line += ["--max-examples", "25", "--seed", "0", "--phases", "examples,fuzzing"]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
