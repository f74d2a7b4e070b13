"""Other languages than English, through `tenor.analyze`.

python -m benchmarks.languages --data DIR [--only PART...]

Set SPLIT=dev to measure on validation splits.
"""

import json
import os
from itertools import combinations

import numpy as np

import tenor
from benchmarks.runs import rows_of, run_parts, timed
from tenor.opinions.labels import aspect_sets, f1
from training.splits import split

SPLIT = os.environ.get("SPLIT", "test")
ASPECTS = (
    *(f"semeval16-{each}" for each in ("es", "fr", "ru", "nl", "tr")),
    *("restaurants-de", "dimabsa-ja-hotel", "dimabsa-zh-restaurant"),
)
PARALLEL = ("hotel", "food", "coursera")


def aspects(data, _):
    for name in ASPECTS:
        rows = split(data, name, SPLIT)
        analysis = tenor.analyze([row["text"] for row in rows])
        yield f"{name}: span and polarity F1 {f1(*aspect_sets(analysis.opinions, rows)):.1f}"


def stars(data, _):
    """A record that is skipped counts as wrong."""
    names = [f"marc-ja/{SPLIT}", f"marc-zh/{SPLIT}", *["rated-fr-insurers/all"] * (SPLIT == "test")]
    for name in names:
        rows = [row for row in rows_of(data / name) if row["rating"] in (1, 5)]
        scores = tenor.analyze([row["text"] for row in rows]).reviews["score"].fill_null(0)
        agrees = np.sign(scores) == np.sign([row["rating"] - 3 for row in rows])
        yield f"{name}: the sign agrees with {agrees.mean():.1%} of {len(rows):,} reviews"


def points(data, _):
    """Each sentence beside its translations, in one file."""
    for name in PARALLEL:
        paths = sorted((data / f"mabsa-{name}-multi").glob(f"*-{SPLIT}.jsonl.gz"))
        versions = [
            [row["text"] for row in rows_of(path.with_suffix("").with_suffix(""))] for path in paths
        ]
        yield f"{name}, {len(versions)} languages: {_shared(versions)}"
        yield f"{name}, German and Japanese alone: {_shared([versions[0], versions[3]])}"
    if SPLIT == "test":
        rows = [row for row in rows_of(data / "rated-fr-insurers/all") if row.get("english")]
        versions = [[row[column] for row in rows] for column in ("text", "english")]
        yield f"whole reviews in French and English: {_shared(versions)}"


def _shared(versions):
    count = len(versions[0])
    analysis = tenor.analyze([text for texts in versions for text in texts])
    own = [set() for _ in range(count * len(versions))]
    for row, point in analysis.mentions.drop_nulls("point")["row", "point"].rows():
        own[row].add(point)
    pairs = [pair for at in range(count) for pair in combinations(own[at::count], 2) if any(pair)]
    share = np.mean([bool(one & other) for one, other in pairs])
    return f"{share:.1%} of the {len(pairs):,} pairs in which either has a point share one"


def speed(data, work):
    """The whole command, on the same reviews in French and in English."""
    rows = [row for row in rows_of(data / "rated-fr-insurers/all") if row.get("english")]
    seconds = {}
    for column in "english", "text":
        (path := work / f"{column}.jsonl").write_text(
            "\n".join(json.dumps({"text": row[column]}) for row in rows)
        )
        runs = [
            timed("-m", "tenor", "analyze", path, "-o", work / f"{column}{n}") for n in range(3)
        ]
        seconds[column], gigabytes = min(runs)
        yield f"{column}: {len(rows):,} reviews in {seconds[column]:.1f} s, {gigabytes:.1f} GB"
    yield f"French runs at {seconds['english'] / seconds['text']:.2f} of the speed of English"


if __name__ == "__main__":
    run_parts(__doc__, aspects, stars, points, speed)
