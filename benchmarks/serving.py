"""The server under load, beside a FastAPI app around the transformers pipeline; and the cluster.

python -m benchmarks.serving --data DIR [--only PART...]
"""

import asyncio
import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from itertools import cycle, pairwise

import psutil

from benchmarks.runs import alone, clocked, run_parts

CLIENTS = 32
TOKEN = secrets.token_hex()


def pipeline_app():
    """Whole-review polarity alone."""
    from fastapi import FastAPI
    from transformers import pipeline

    app, classify = (
        FastAPI(),
        pipeline(
            "sentiment-analysis", "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
        ),
    )

    @app.post("/api/analyze")
    def analyze(body: dict):
        return classify(body["texts"], truncation=True)

    return app


def _reviews(data):
    import tenor

    return (
        tenor.read(data / "amazon" / "reviews_Musical_Instruments_5.json.gz")
        .table["text"]
        .to_list()
    )


@contextmanager
def server(*command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, command), "--port", str(port)],
        stdout=subprocess.DEVNULL,
        env=os.environ | {"TENOR_TOKEN": TOKEN},
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            yield port, psutil.Process(process.pid)
        finally:
            process.kill()


async def _load(port, texts):
    """Bare sockets, so that the clients take little of the two cores. Returns the statuses."""
    statuses = []

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for text in texts:
            body = json.dumps({"texts": [text]})
            head = (
                "POST /api/analyze HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type:"
                f" application/json\r\nContent-Length: {len(body)}\r\nAuthorization: Bearer {TOKEN}"
            )
            writer.write(f"{head}\r\n\r\n{body}".encode())
            answer = (await reader.readuntil(b"\r\n\r\n")).lower()
            await reader.readexactly(int(answer.split(b"content-length: ")[1].split(b"\r")[0]))
            statuses.append(int(answer.split()[1]))
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return statuses


def _rate(port, texts):
    asyncio.run(_load(port, iter(texts[:CLIENTS])))
    statuses, seconds = clocked(asyncio.run, _load(port, iter(texts)))
    return statuses.count(200) / seconds


def _bulk(texts, cluster=None):
    """Reviews a second through the opinion model, once it is loaded."""
    import tenor
    from tenor.execution.mapping import batch_bounds, runner
    from tenor.execution.runner import Runner
    from tenor.models.encoders import feeding_threads
    from tenor.models.hardware import Hardware
    from tenor.opinions.batch import BATCH_CHARACTERS, cut_batch, split_batch, start_batch
    from tenor.opinions.model import OpinionModel
    from tenor.opinions.reader import SentenceReader
    from tenor.opinions.running import read_batch

    model, hardware = OpinionModel.load(), Hardware(cluster=cluster)

    def read(corpus):
        bounds = batch_bounds(corpus.field_lengths.sum(1), BATCH_CHARACTERS)
        with feeding_threads(hardware.workers) as threads:
            reader = SentenceReader(model, threads, hardware)
            here = Runner(lambda batch: start_batch(batch, split_batch(batch), reader), 1)
            with runner(read_batch, model, hardware) if cluster else nullcontext(here) as running:
                list(running.results(cut_batch(corpus, *each) for each in pairwise(bounds)))

    read(tenor.read(texts[-20:]))
    return len(texts) / clocked(read, tenor.read(texts))[1]


def throughput(data, _):
    texts = _reviews(data)[:1500]
    bulk = alone(_bulk, texts)
    with server("tenor", "serve") as (port, _):
        own = _rate(port, texts)
    with server(
        "uvicorn", "--factory", "benchmarks.serving:pipeline_app", "--log-level", "warning"
    ) as (port, _):
        peer = _rate(port, texts[::5])
    yield (
        f"bulk {bulk:.0f} reviews a second; served {own:.0f} ({own / bulk:.0%}); the pipeline"
        f" {peer:.1f} ({own / peer:.1f}x)"
    )


def endurance(data, _):
    texts = cycle(_reviews(data))

    def until(end):
        while time.monotonic() < end:
            yield next(texts)

    with server("tenor", "serve") as (port, process):
        for minute in range(1, 11):
            statuses = asyncio.run(_load(port, until(time.monotonic() + 60)))
            yield (
                f"minute {minute}: {statuses.count(200):,} of {len(statuses):,} answered,"
                f" {process.memory_info().rss / 1e6:.0f} MB"
            )


def cluster(data, _):
    from distributed import LocalCluster

    texts = _reviews(data)[:3000]
    one = alone(_bulk, texts)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as workers:
        two = _bulk(texts, workers.scheduler_address)
    yield f"one process {one:.0f} reviews a second; two workers {two:.0f} ({two / one:.0%})"


if __name__ == "__main__":
    run_parts(__doc__, throughput, endurance, cluster)
