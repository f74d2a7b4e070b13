"""How time and memory grow with the input, through the command and through Python.

python -m benchmarks.scale --data DIR --work DIR [--million]
"""

import argparse
import shutil
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

import tenor
from benchmarks.runs import timed
from benchmarks.speed import write_reviews
from tenor.api import analyze as verb
from tenor.insights.findings import find
from tenor.models.embedder import EMBEDDER
from tenor.report.page import render
from tenor.storage import as_json

PYTHON = "import sys, tenor; tenor.analyze(sys.argv[1])"


def growth(data, work):
    for count in (20, 1000, 10_000):
        write_reviews(data, count, file := work / "reviews.jsonl")
        shutil.rmtree(out := work / "out", ignore_errors=True)
        seconds, memory = timed("-m", "tenor", "analyze", file, "-o", out)
        size = file.stat().st_size / 1e6
        print(f"{count:,} reviews, {size:.1f} MB: command {seconds:.1f} s, {memory:.2f} GB", end="")
        print(f"; Python {timed('-c', PYTHON, file)[0]:.1f} s" if count < 10_000 else "")

    def clocked(*arguments):
        nonlocal started
        tables = read_opinions(*arguments)
        started = time.perf_counter()
        return tables

    started, read_opinions = 0, verb.read_opinions
    with patch.object(verb, "read_opinions", clocked):
        tenor.analyze(file, out)
    added = time.perf_counter() - started
    print(f"Findings, report and saving: {added:.1f} s, or {added / (seconds - added):.0%} more")


def save_million(work):
    """A hundred variants of the 10,000 analysed reviews, with new products, users and words."""
    analysis = tenor.load(work / "out")
    reviews = analysis.reviews.select(
        "row", "text", "sentiment", "score", read=pl.col("skipped").is_null(), repeat=False,
        rating="overall", date=analysis.summary["columns"]["date"], item="asin", user="reviewerID",
        segment=pl.lit(None, pl.String),
    )  # fmt: skip
    words = analysis.opinions["aspect"].drop_nulls().unique().sort()
    for name, table in (
        ("reviews", reviews),
        ("sentences", analysis.sentences),
        ("opinions", analysis.opinions),
    ):
        parts = []
        for copy in range(100):
            part = table.with_columns(pl.col("row") + copy * len(reviews))
            if name == "reviews":
                part = part.with_columns(
                    pl.col("item", "user") + f"-{copy % 10}", pl.col("text") + f" {copy}"
                )
                part = part.with_columns(tags=pl.concat_list("item"))
            elif name == "opinions":
                # A real corpus keeps meeting new phrases, and every new one has to be placed.
                random = np.random.default_rng(copy)
                extra = words[random.integers(len(words), size=len(part))]
                phrase = pl.when(pl.Series(random.random(len(part)) < 0.4)).then(
                    pl.col("phrase") + " " + extra
                )
                part = part.drop("theme").with_columns(phrase=phrase.otherwise("phrase"))
            parts.append(part)
        pl.concat(parts).write_parquet(work / f"million-{name}.parquet")


def million(work):
    tables = [
        pl.read_parquet(work / f"million-{name}.parquet").rechunk()
        for name in ("reviews", "sentences", "opinions")
    ]
    found = find(*tables, embed=EMBEDDER, scale=(1, 5))
    summary = as_json(tenor.load(work / "out").summary | found.summary)
    (work / "million.html").write_text(render(summary, found.tables["trends"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--million", action="store_true", help="after a run without this option")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    if options.million:
        call = "import sys, pathlib, benchmarks.scale as s; s.{}(pathlib.Path(sys.argv[1]))"
        timed("-c", call.format("save_million"), options.work)
        seconds, memory = timed("-c", call.format("million"), options.work)
        size = (options.work / "million.html").stat().st_size / 1e6
        print(
            f"Findings of a million reviews: {seconds:.0f} s, {memory:.2f} GB, report {size:.1f} MB"
        )
    else:
        growth(options.data, options.work)
