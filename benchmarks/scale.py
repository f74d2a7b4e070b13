"""How time and memory grow with the input, and what an update costs.

python -m benchmarks.scale --data DIR --work DIR [--only PART...]

`million` builds on what `update` saved in the same --work, and `questions` on that. So does
`benchmarks.workbench`.
"""

import shutil
import time
from datetime import date, timedelta
from itertools import product

import numpy as np
import polars as pl

import tenor
from benchmarks.runs import alone, clocked, peak_of, run_parts, timed
from benchmarks.speed import write_reviews
from tenor.analysis.extraction import Records, version_of
from tenor.analysis.store import Store
from tenor.models.hardware import Hardware
from tenor.opinions.model import OpinionModel
from tenor.statements.heads import DIMENSIONS

PYTHON = "import sys, tenor; tenor.analyze(sys.argv[1])"
EDIT = "import sys, tenor; a = tenor.load(sys.argv[1]); a.rename(a.themes['theme'][0], 'x')"
THINGS = """lid cord base spout filter switch light handle box manual battery screen app strap price
delivery seller charger case cable sound remote fan motor seal""".split()
VERDICTS = """broke within a week;is lovely;feels cheap;works well;came scratched;is too small;is
excellent;is awful;was late;is fine;could be better;stopped working""".replace("\n", " ").split(";")
QUESTIONS = (
    "Which product gets the most complaints about the price?",
    "What are the main complaints?",
    "What do people ask for?",
    "How is the sound?",
    "Are the strings durable?",
    "How many complain about the cable?",
    "Why do people return it?",
    "What changed since 2014?",
    "What do one-star reviews say about the tuner in 2013?",
    "What is the average rating in 2012?",
)


def _analyze(file, out):
    return timed("-m", "tenor", "analyze", file, "-o", out)


def _anew(folder):
    shutil.rmtree(folder, ignore_errors=True)
    return folder


def growth(data, work):
    for count in (20, 1000):
        write_reviews(data, count, file := work / "some.jsonl")
        seconds, memory = _analyze(file, _anew(work / "some"))
        python = timed("-c", PYTHON, file)[0]
        yield f"{count:,} reviews: command {seconds:.1f} s, {memory:.2f} GB; Python {python:.1f} s"


def update(data, work):
    """The second export is sorted by another column, and 2% of it is new."""
    write_reviews(data, 10_200, file := work / "reviews.jsonl")
    table = pl.read_ndjson(file)
    table[:10_000].write_ndjson(file)
    first, memory = _analyze(file, out := _anew(work / "out"))
    table[:10_200].sort("unixReviewTime", descending=True).write_ndjson(file)
    second, _ = _analyze(file, out)
    yield f"10,000 reviews: {first:.1f} s, {memory:.2f} GB"
    yield f"re-sorted, with 2% new: {second:.1f} s, or {second / first:.1%} of that"
    edit, _ = timed("-c", EDIT, shutil.copytree(out, _anew(work / "edited")))
    yield f"one edit, as a whole process: {edit:.1f} s"


def _lay_out_million(work):
    """Variants of the analysed reviews, with new products, reviewers and wordings.

    The model would take hours over them, so each gets its original's results in the store.
    """
    source = pl.read_ndjson(work / "reviews.jsonl")[:10_000]
    version = version_of(OpinionModel.load(), Hardware())
    keys = Records.of(tenor.read(source), {}).keys
    [results] = Store(work / "out/.tenor/batches", version).results(keys, [len(keys)])
    statements = results.select("statements").with_row_index().explode("statements")
    statements = statements.drop_nulls().unnest("statements")
    has_vector = statements["vector"].is_not_null()
    vectors = np.frombuffer(b"".join(statements["vector"].drop_nulls()), np.int8).reshape(
        -1, DIMENSIONS
    )
    store, copies = Store(_anew(work / "million") / ".tenor/batches", version), []
    for copy in range(100):
        random = np.random.default_rng(copy)
        table = source.with_columns(
            pl.col("asin", "reviewerID") + f"-{copy % 10}", pl.col("reviewText") + f" {copy}"
        )
        # In a real corpus hardly two statements are worded alike.
        moved = (vectors + random.integers(-6, 7, vectors.shape)).clip(-127, 127).astype(np.int8)
        varied = pl.Series("vector", list(map(bytes, moved))).gather(
            (has_vector.cum_sum().cast(pl.Int64) - 1).clip(0)
        )
        lists = (
            statements.with_columns(pl.when(has_vector).then(varied).alias("vector"))
            .group_by("index")
            .agg(statements=pl.struct(pl.exclude("index")))
        )
        own = results.with_row_index().update(lists, on="index").drop("index")
        own = own.with_columns(
            Records.of(tenor.read(table), {}).keys, pl.col("signature") + 977 * copy % 2**16
        )
        for batch in own.unique("key").select(pl.exclude("key"), "key").iter_slices(500):
            store.put(batch)
        copies.append(table)
    pl.concat(copies).write_ndjson(work / "million.jsonl")
    pl.concat(copies).sample(fraction=1, shuffle=True, seed=0).write_ndjson(work / "shuffled.jsonl")


def _after_the_model(file, out):
    """The seconds from the model's last result to the saved folder, and the process's peak."""
    marks = []
    tenor.analyze(file, out, progress=lambda *_: marks.append(time.perf_counter()))
    return time.perf_counter() - marks[-1], peak_of()


def million(data, work):
    alone(_lay_out_million, work)
    for name in "million", "shuffled":
        file = work / f"{name}.jsonl"
        (findings, memory), seconds = clocked(alone, _after_the_model, file, work / "million")
        yield (
            f"{file.name}, {file.stat().st_size / 1e6:.0f} MB: {seconds:.0f} s with reading, of"
            f" which findings and saving take {findings:.0f} s; {memory:.2f} GB"
        )


def questions(data, work):
    """Of what `million` saved. Each is new to the analysis, which has answered one before."""
    analysis = tenor.load(work / "million")
    for question in QUESTIONS:
        answers, seconds = clocked(analysis.ask, question)
        yield f"{seconds:.2f} s, {'answered' if answers['answer'][0] else 'declined'}: {question}"


def _write_short(count, file):
    """Three of 300 sentences each, so that the model is cheap and yet most records differ."""
    sentences = pl.Series(
        [f"The {thing} {verdict}." for thing, verdict in product(THINGS, VERDICTS)]
    )
    days = pl.Series([date(2024, 1, 1) + timedelta(day) for day in range(730)])
    with file.open("wb") as out:
        for first in range(0, count, size := min(count, 500_000)):
            random = np.random.default_rng(first)
            a, b, c = (sentences[random.integers(len(sentences), size=size)] for _ in range(3))
            columns = {
                "review_id": np.arange(first, first + size),
                "date": days[random.integers(len(days), size=size)],
                "product": "P" + pl.Series(random.integers(200, size=size)).cast(pl.String),
                "rating": random.integers(1, 6, size=size),
                "review": a + " " + b + " " + c,
            }
            pl.DataFrame(columns).write_csv(out, include_header=not first)


def ten_million(data, work):
    alone(_write_short, 10_000_000, file := work / "short.csv")
    seconds, memory = _analyze(file, _anew(work / "short"))
    yield f"{file.stat().st_size / 1e6:.0f} MB: {seconds:.0f} s, {memory:.2f} GB"


def index(data, work):
    alone(_write_short, 1_000_000, file := work / "rows.csv")
    seconds, memory = timed("-m", "tenor", "index", file, "-o", _anew(work / "index"))
    yield f"a million short rows: {seconds:.0f} s, {memory:.2f} GB"


def long_cell(data, work):
    text = " ".join(tenor.read(data / "amazon/reviews_Musical_Instruments_5.json.gz").table["text"])
    seconds = []
    for size in 500_000, 5_000_000:
        pl.DataFrame({"review": [text[:size]]}).write_csv(file := work / "cell.csv")
        seconds.append(_analyze(file, _anew(work / "cell"))[0])
    yield f"0.5 MB: {seconds[0]:.1f} s; 5 MB: {seconds[1]:.1f} s, or {seconds[1] / seconds[0]:.1f}x"


if __name__ == "__main__":
    run_parts(__doc__, growth, update, million, questions, ten_million, index, long_cell)
