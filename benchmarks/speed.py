"""Time the whole `tenor analyze` process beside DistilBERT and BERTopic on its sentences.

python -m benchmarks.speed --data DIR [--reviews 2000] [--rounds 3] [--also MODEL]

Needs the `bench` extra. Every contender runs in a process of its own, start-up included.
"""

import argparse
import gzip
import json
import statistics
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks.runs import timed


def write_reviews(data, count, path):
    with gzip.open(data / "amazon" / "reviews_Musical_Instruments_5.json.gz", "rt") as lines:
        path.write_text("".join(islice(lines, count)))


def main(options, work):
    import tenor

    write_reviews(options.data, options.reviews, reviews := work / "reviews.jsonl")
    analysis = tenor.analyze(reviews)
    texts = analysis.reviews["text"].to_list()
    sentences = [texts[row][a:b] for row, a, b in analysis.sentences["row", "start", "end"].rows()]
    (work / "sentences.json").write_text(json.dumps(sentences))
    timed("-m", "benchmarks.peers", "export", work)

    runs = {"tenor analyze": [], "ONNX Runtime int8": [], "transformers pipeline": []}
    for number in range(options.rounds):
        out = work / f"out{number}"
        runs["tenor analyze"].append(timed("-m", "tenor", "analyze", reviews, "-o", out))
        runs["ONNX Runtime int8"].append(timed("-m", "benchmarks.peers", "onnx", work))
        if options.also:
            command = (
                "-m",
                "tenor",
                "analyze",
                reviews,
                "-o",
                f"{out}-also",
                "--model",
                options.also,
            )
            runs.setdefault(options.also.name, []).append(timed(*command))
    runs["transformers pipeline"].append(timed("-m", "benchmarks.peers", "pipeline", work))
    runs["BERTopic"] = [timed("-m", "benchmarks.peers", "topics", work)]

    print(f"{options.reviews:,} reviews, {len(sentences):,} sentences")
    own = statistics.median(seconds for seconds, _ in runs["tenor analyze"])
    for name, results in runs.items():
        seconds, memory = zip(*results, strict=True)
        middle, each = statistics.median(seconds), ", ".join(f"{s:.1f}" for s in seconds)
        print(f"{name:22} {middle:6.1f} s  {middle / own:5.2f}x  {max(memory):.2f} GB  ({each})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--reviews", type=int, default=2000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--also", type=Path, help="a second opinion model to time")
    with tempfile.TemporaryDirectory() as folder:
        main(parser.parse_args(), Path(folder))
