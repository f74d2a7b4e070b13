"""Language models and embedding servers, with the limits and failures that real ones have."""

import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import tenor
from tenor.models.chat import open_chat
from tenor.models.embedder import E5, Embedder
from tenor.models.hardware import Hardware
from tenor.models.messages import CutOffError
from tenor.models.tokens import open_tokenizer

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def ending(reason, content=None, **message):
    message |= {"role": "assistant", "content": content}
    return 200, {"choices": [{"finish_reason": reason, "message": message}]}


def labelled(endpoint, texts, **options):
    table = tenor.predict(
        None, texts, classes="bug,praise", llm="m", llm_url=endpoint.url, **options
    )
    return table["label", "failure"].rows()


@pytest.mark.parametrize("thought", [None, "<think>It could be a bug", "Is it a bug? Let me see"])
def test_a_reasoning_model_is_given_room_to_think(endpoint, thought):
    def reply(request):
        if request["max_tokens"] < 500:
            return ending("length", thought)
        return ending("stop", "It is no bug.</think>\npraise")

    endpoint.replies = [reply]
    assert labelled(endpoint, ["Lovely app"]) == [("praise", None)]


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (ending("length", "<think>It could be a bug"), "ran out of tokens"),
        (ending("stop", "<think>It could be a bug"), "ran out of tokens"),
        (ending("stop", ""), "empty reply"),
        (ending("content_filter"), "refused"),
        (ending("stop", refusal="I cannot help with this bug"), "refused"),
        ((400, {"error": {"code": "content_filter", "message": "Filtered"}}), "refused"),
        ((400, {"error": {"code": "context_length_exceeded", "message": "No"}}), "too long"),
    ],
)
def test_one_failure_is_named_and_stops_nothing(endpoint, reply, failure):
    endpoint.replies = [lambda sent: reply if "odd" in sent["messages"][-1]["content"] else "bug"]
    (label, cause), other = labelled(endpoint, ["An odd text", "It crashes"])
    assert label is None and failure in cause and other == ("bug", None)


def test_the_command_tells_a_failure_from_no_class(endpoint, command, tmp_path):
    (tmp_path / "texts.txt").write_text("It crashes at once\n")
    endpoint.replies = [ending("content_filter")]
    done = command(
        "predict", "texts.txt", "--classes", "a,b", "--llm", "m", "--llm-url", endpoint.url
    )
    assert "refused" in done.stderr and "no class fits" not in done.stderr


def test_a_stopped_run_asks_only_for_what_is_left(endpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("tenor.models.endpoint.RETRIES", 0)
    texts = [f"Crash number {n}" for n in range(40)]
    endpoint.replies = [*["bug"] * 32, (500, {})]
    with pytest.raises(tenor.TenorError, match="500"):
        labelled(endpoint, texts, work=tmp_path)
    endpoint.replies, endpoint.requests[:] = ["bug"], []
    assert labelled(endpoint, texts, work=tmp_path) == [("bug", None)] * 40
    assert len(endpoint.requests) == 8


def test_an_answer_that_is_cut_off_is_no_silent_quotation(endpoint, tmp_path):
    pytest.importorskip("lancedb")
    (index := tenor.Index(tmp_path)).add(["The warranty lasts two years."])
    endpoint.replies = [ending("length")]
    with pytest.raises(tenor.TenorError, match="had not answered"):
        index.ask("How long is the warranty?", llm="m", llm_url=endpoint.url)


def test_names_that_got_no_reply_are_noted(endpoint, example_file):
    endpoint.replies = [ending("content_filter")]
    analysis = tenor.analyze(example_file, llm="m", llm_url=endpoint.url)
    assert any("gave no reply" in note for note in analysis.summary["notes"])


@pytest.mark.parametrize("most_texts", [32, 5])
def test_an_embedding_server_gets_prefixes_and_what_it_allows(endpoint, tmp_path, most_texts):
    """It serves the real E5, and refuses what Text Embeddings Inference does."""
    pytest.importorskip("lancedb")

    def reply(request):
        texts = request["input"]
        if len(texts) > most_texts:
            return 413, {"message": f"batch size {len(texts)} > maximum allowed {most_texts}"}
        if max(map(len, open_tokenizer(E5).encode_batch(texts))) > 512:
            return 413, {"message": "`inputs` must have less than 512 tokens"}
        vectors = np.asarray(Embedder(E5, 512)(texts)).tolist()
        return 200, {"data": [{"index": at, "embedding": each} for at, each in enumerate(vectors)]}

    endpoint.replies, index = [reply], tenor.Index(tmp_path)
    long = "Okapis, yaks & ibexes (3.1%) graze; " * 60
    texts = [long, *(f"Invoice {n} was paid." for n in range(40))]
    index.add(texts, embedder=E5.name, embedder_url=endpoint.url)
    assert index.search("wild animals", 1)["row"][0] == 0
    *passages, query = (text for request in endpoint.requests for text in request["input"])
    assert query == "query: wild animals" and all(each.startswith("passage: ") for each in passages)


@pytest.fixture(scope="module")
def real_server():
    pytest.importorskip("accelerate")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = shutil.which("transformers", path=Path(sys.executable).parent)
    server = subprocess.Popen(
        [program, "serve", SMOL, "--host", "127.0.0.1", "--port", str(port), "--dtype", "float32"]
    )
    try:
        while server.poll() is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()


def test_a_real_servers_limit_is_raised_once_and_then_reported(real_server, monkeypatch):
    monkeypatch.setattr("tenor.models.endpoint.THINKING_TOKENS", 30)
    questions = "What is the capital of France? Answer in one sentence.", "Write a long story."
    chat = open_chat(SMOL, real_server, Hardware())
    short, long = (chat.replies([[{"role": "user", "content": each}]], 2)[0] for each in questions)
    assert "Paris" in short and isinstance(long, CutOffError)


def test_a_real_server_and_the_same_model_here_give_a_cited_answer(
    real_server, example_file, tmp_path
):
    pytest.importorskip("lancedb")
    (index := tenor.Index(tmp_path)).add(example_file.with_name("handbook"))
    for url in None, real_server:
        found = index.ask("How long is the warranty?", llm=SMOL, llm_url=url).row(0, named=True)
        assert "two years" in found["answer"] and found["citations"][0]["heading"] == "Warranty"
        assert found["kind"] == "generated" or found["withheld"]
