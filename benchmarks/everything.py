"""Every verb through each of its interfaces, on inputs of several sizes and shapes; and start-up.

python -m benchmarks.everything --data DIR [--only start_up sizes shapes]

Each figure is a process of its own: the command whole, Python after `import tenor`, and HTTP once
the server is up. The fastest peer of each verb is in that verb's own benchmark.
"""

import json
import resource
import shutil
import statistics
import urllib.request

import numpy as np
import polars as pl

import tenor
from benchmarks.runs import alone, clocked, rows_of, run_parts, timed
from benchmarks.serving import server

USUAL = 300
QUESTIONS = ["How is the sound?", "Which strings last longest?", "Who ships to Canada?"]

# For each verb: the command's arguments, the Python call, and the HTTP requests, in a folder `w`.
VERBS = {
    "analyze": ("analyze in.csv -o out", lambda w: tenor.analyze(w / "in.csv"), "analyze"),
    "train": ("train in.csv -o model", lambda w: tenor.train(w / "in.csv"), None),
    "predict": (
        "predict model in.csv -o o.csv",
        lambda w: tenor.predict(w / "model", w / "in.csv"),
        "predict",
    ),
    "index": ("index in.csv -o idx", lambda w: tenor.Index(w / "idx2").add(w / "in.csv"), None),
    "search": (
        "search idx --queries q.txt",
        lambda w: tenor.Index(w / "idx").search(QUESTIONS),
        "search",
    ),
    "ask": ("ask idx --queries q.txt", lambda w: tenor.Index(w / "idx").ask(QUESTIONS), "ask"),
    "recommend fit": (
        "recommend fit in.csv -o rec",
        lambda w: tenor.Recommender.fit(w / "in.csv"),
        None,
    ),
    "recommend for": (
        "recommend for rec 0",
        lambda w: tenor.load(w / "rec").recommend("0"),
        "recommend",
    ),
    "text terms": ("text terms in.csv -o o.csv", lambda w: tenor.text.terms(w / "in.csv"), None),
}
_PATHS = {"in.csv", "out", "model", "o.csv", "idx", "q.txt", "rec"}


def _table(texts, classes=5, columns=0):
    draw, count = np.random.default_rng(0), len(texts)
    numbers = {"user": count // 5 + 1, "item": count // 10 + 3, "rating": 5, "label": classes}
    numbers |= {f"extra_{at}": 1000 for at in range(columns)}
    return pl.DataFrame(
        {"text": texts}
        | {name: draw.integers(n, size=count) + (name == "rating") for name, n in numbers.items()}
    )


def _in_python(verb, folder):
    return clocked(VERBS[verb][1], folder)[1], resource.getrusage(
        resource.RUSAGE_SELF
    ).ru_maxrss / 1e6


def _over_http(port, route, texts):
    bodies = {
        "search": [{"query": each} for each in QUESTIONS],
        "ask": [{"question": each} for each in QUESTIONS],
        "recommend": [{"user": "0"}],
    }.get(route) or [{"texts": texts[at : at + 500]} for at in range(0, len(texts), 500)]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for body in bodies:
        direct.open(
            urllib.request.Request(
                f"http://127.0.0.1:{port}/api/{route}",
                json.dumps(body).encode(),
                {"Content-Type": "application/json"},
            )
        ).read()


def _measured(table, work, every_interface):
    shutil.rmtree(folder := work / "everything", ignore_errors=True)
    folder.mkdir()
    table.write_csv(folder / "in.csv")
    (folder / "q.txt").write_text("\n".join(QUESTIONS))
    lines = {}
    for verb, (arguments, _, _) in VERBS.items():
        runs = {
            "command": timed(
                "-m", "tenor", *(folder / a if a in _PATHS else a for a in arguments.split())
            )
        }
        runs |= {"Python": alone(_in_python, verb, folder)} if every_interface else {}
        lines[verb] = "; ".join(f"{name} {s:.1f} s, {gb:.2f} GB" for name, (s, gb) in runs.items())
    if every_interface:
        with server("tenor", "serve", *(folder / name for name in ("model", "idx", "rec"))) as (
            port,
            _,
        ):
            for verb in (verb for verb in VERBS if VERBS[verb][2]):
                _, seconds = clocked(_over_http, port, VERBS[verb][2], table["text"].to_list())
                lines[verb] += f"; HTTP {seconds:.2f} s"
    return [f"{verb}: {line}" for verb, line in lines.items()]


def sizes(data, work):
    """Reviews of beauty products, with random users, items, ratings and labels."""
    texts = tenor.read(data / "amazon" / "Sample_Luxury_Beauty.csv.gz").table["text"]
    for count in (20, USUAL, 10 * USUAL):
        yield from (
            f"{count} rows, {line}" for line in _measured(_table(texts[:count]), work, True)
        )


def shapes(data, work):
    """Each holds about as much text as the usual size."""
    tweets = [row["text"] for row in rows_of(data / "tweeteval-offensive" / "dev")]
    mixed = [
        row["text"]
        for name in ("oats-hotels", "oats-finefood", "oats-coursera", "mabsa-phone")
        for row in rows_of(data / name / "dev")[:200]
    ]
    tables = {
        "very short": _table([" ".join(each.split()[-2:]) for each in tweets] * 4),
        "very long": _table([" ".join(tweets[at::6][:100]) for at in range(6)], classes=2),
        "many themes, classes and columns": _table(mixed, classes=200, columns=500),
    }
    for name, table in tables.items():
        yield from (f"{name}, {line}" for line in _measured(table, work, False))


def start_up(data, work):
    texts = tenor.read(data / "amazon" / "reviews_Musical_Instruments_5.json.gz").table[:20]
    texts.select("text", "overall").write_csv(work / "twenty.csv")
    runs = {
        "from transformers import pipeline": [],
        "tenor --help": [],
        "analyze of 20 reviews": [],
    }
    for _ in range(3):
        shutil.rmtree(work / "twenty", ignore_errors=True)
        commands = (
            ["-c", "from transformers import pipeline"],
            ["-m", "tenor", "--help"],
            ["-m", "tenor", "analyze", work / "twenty.csv", "-o", work / "twenty"],
        )
        for seconds, command in zip(runs.values(), commands, strict=True):
            seconds.append(timed(*command)[0])
    middles = {name: statistics.median(seconds) for name, seconds in runs.items()}
    yield from (
        f"{name}: {s:.2f} s, {s / next(iter(middles.values())):.2f}" for name, s in middles.items()
    )


if __name__ == "__main__":
    run_parts(__doc__, start_up, sizes, shapes)
