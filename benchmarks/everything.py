"""Every verb through each of its interfaces and beside its peer, on several sizes and shapes.

python -m benchmarks.everything --data DIR --work DIR [--only PART...]

Each figure is a process of its own: the command and the peer whole, Python after `import tenor`,
and HTTP once the server is up. The ratio is the command's time over the peer's. Models are fetched
and converted on first use, so give --work and leave out a first run of `twenty`. With
JOBS="text search" in the environment, it keeps to those jobs.
"""

import contextlib
import json
import os
import shutil
import statistics
import urllib.request
from pathlib import Path

import numpy as np
import polars as pl

import tenor
from benchmarks.everything_verbs import JOBS, QUESTIONS
from benchmarks.runs import alone, clocked, emptied, peak_of, rows_of, run_parts, timed
from benchmarks.serving import TOKEN, server


def distinct_reviews(data):
    """Distinct reviews with their ratings, those of beauty products first."""
    names = "Sample_Luxury_Beauty.csv.gz", "reviews_Musical_Instruments_5.json.gz"
    corpora = [tenor.read(data / "amazon" / name, text="reviewText") for name in names]
    table = pl.concat(each.table.select("text", rating=each.role("rating")) for each in corpora)
    return table.filter(pl.col("text") != "").unique("text", maintain_order=True)


def _table(reviews, count):
    """With random users and items. Past 15,000 rows, the texts come round again."""
    draw = np.random.default_rng(0)
    return reviews[np.arange(count) % len(reviews)].with_columns(
        user=draw.integers(count // 5, size=count),
        item=((count // 10 + 12) * draw.random(count) ** 2).astype(int),
        label=pl.col("rating") >= 5,
    )


def _forget_token_scores():
    for path in Path(os.environ["TENOR_CACHE"]).glob("token-scores-*"):
        path.unlink()


def _in_python(job, at, folder):
    with contextlib.chdir(folder):
        seconds = clocked(JOBS[job][1][at].call)[1]
    return seconds, peak_of()


def _over_http(verb, texts, folder):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    saved = [folder / name for name in ("model", "idx", "rec") if (folder / name).exists()]
    with server("tenor", "serve", *saved) as (port, process):
        url = f"http://127.0.0.1:{port}/api/{verb.name.split()[0]}"
        requests = [
            urllib.request.Request(
                url,
                json.dumps(body).encode(),
                {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"},
            )
            for body in verb.requests(texts)
        ]
        _, seconds = clocked(lambda: [direct.open(each).read() for each in requests])
        return seconds, peak_of(process.pid)


def _lay_out(table, folder):
    emptied(folder)
    table.write_csv(folder / "in.csv")
    (folder / "q.txt").write_text("\n".join(QUESTIONS))
    said = [text.split()[:300] or ["-"] for text in table["text"]]
    (folder / "said.txt").write_text("\n".join(map(" ".join, said)))
    (folder / "known.txt").write_text("\n".join(" ".join(each[::2]) for each in said))


def _measured(table_of, work, every_interface):
    """`table_of` makes the input from a job's usual number of rows."""
    os.environ["TENOR_CACHE"] = str(work / "cache")
    if not (work / "onnx").exists():
        timed("-m", "benchmarks.peers", "export", work / "onnx")
    for job in os.environ.get("JOBS", " ".join(JOBS)).split():
        usual, verbs = JOBS[job]
        _lay_out(table := table_of(usual), folder := work / "everything")
        for at, verb in enumerate(verbs):
            _forget_token_scores()
            runs = {
                "command": timed(
                    "-m", "tenor", *f"{verb.name} {verb.arguments}".split(), cwd=folder
                ),
                verb.peer: timed("-m", "benchmarks.everything_peers", verb.peer, folder),
            }
            if every_interface:
                _forget_token_scores()
                runs["Python"] = alone(_in_python, job, at, folder)
            if every_interface and verb.requests:
                runs["HTTP"] = _over_http(verb, table["text"].to_list(), folder)
            figures = "; ".join(f"{name} {s:.2f} s {gb:.2f} GB" for name, (s, gb) in runs.items())
            ratio = runs["command"][0] / runs[verb.peer][0]
            yield f"{verb.name}, {len(table):,} rows: {ratio:.2f}; {figures}"


def twenty(data, work):
    yield from _measured(lambda _: _table(distinct_reviews(data), 20), work, True)


def usual(data, work):
    yield from _measured(lambda count: _table(distinct_reviews(data), count), work, True)


def tenfold(data, work):
    yield from _measured(lambda count: _table(distinct_reviews(data), 10 * count), work, True)


def short(data, work):
    """Ten times the rows, of three words each."""
    reviews = distinct_reviews(data).with_columns(
        pl.col("text").str.split(" ").list.head(3).list.join(" ")
    )
    yield from _measured(lambda count: _table(reviews, 10 * count), work, False)


def long(data, work):
    """The usual text in ten rows."""

    def table_of(count):
        texts = _table(distinct_reviews(data), count)["text"]
        joined = pl.Series([" ".join(texts[at::10]) for at in range(10)])
        return _table(distinct_reviews(data), 10).with_columns(text=joined, label=np.arange(10) % 2)

    yield from _measured(table_of, work, False)


def wide(data, work):
    """With 500 more columns."""

    def table_of(count):
        extra = np.random.default_rng(0).integers(1000, size=(count, 500))
        return _table(distinct_reviews(data), count).hstack(pl.DataFrame(extra))

    yield from _measured(table_of, work, False)


def varied(data, work):
    """Texts of five domains, for many themes; and 200 classes."""
    names = "oats-hotels", "oats-finefood", "oats-coursera", "mabsa-phone", "dmaste-fashion"
    texts = pl.Series([row["text"] for name in names for row in rows_of(data / name / "train")])
    reviews = texts.shuffle(seed=0).to_frame("text").with_columns(rating=pl.row_index() % 5 + 1)
    label = pl.row_index() % 200
    yield from _measured(lambda n: _table(reviews, 2 * n).with_columns(label=label), work, False)


def start_up(data, work):
    """The median of five runs."""
    texts = tenor.read(data / "amazon" / "reviews_Musical_Instruments_5.json.gz").table[:20]
    texts.select("text", "overall").write_csv(work / "twenty.csv")
    commands = {
        "from transformers import pipeline": ["-c", "from transformers import pipeline"],
        "tenor --help": ["-m", "tenor", "--help"],
        "analyze of 20 reviews": ["-m", "tenor", "analyze", "twenty.csv", "-o", "twenty"],
    }
    runs = {name: [] for name in commands}
    for _ in range(5):
        shutil.rmtree(work / "twenty", ignore_errors=True)
        for name, command in commands.items():
            runs[name].append(timed(*command, cwd=work)[0])
    middles = list(map(statistics.median, runs.values()))
    for name, seconds in zip(runs, middles, strict=True):
        yield f"{name}: {seconds:.2f} s, {seconds / middles[0]:.2f}"


if __name__ == "__main__":
    run_parts(__doc__, start_up, twenty, usual, tenfold, short, long, wide, varied)
