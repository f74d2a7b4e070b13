"""Read the public data sets, and keep test and validation texts out of training."""

import gzip
import json
import re
import zlib
from functools import cache
from pathlib import Path

from tenor.segmentation.cleaning import clean
from tenor.segmentation.sentences import sentence_spans

DMASTE = ("dmaste-beauty", "dmaste-electronics", "dmaste-fashion", "dmaste-home")
UNSEEN_DOMAINS = ("dmaste-book", "dmaste-toy")
ONLY_MEASURE = ("app-maalej", "complaint-tweets", "rated-fr-insurers")
# Sets that lack a test or validation split lend one, chosen by a hash of the text:
# (file, percent for test, percent for validation).
CARVED = {
    "semeval14-restaurants": ("train", 0, 7),
    "semeval14-laptops": ("train", 0, 7),
    "dynasent-r1": ("dev", 0, 10),
    "subj": ("all", 10, 3),
    "sarcasm-reviews": ("all", 50, 0),
}


def key(text: str) -> str:
    """The text without case, spaces or punctuation, under which tokenised copies match."""
    return re.sub(r"-[lr]rb-|[\W_]", "", text.lower())


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def in_first_half(text: str) -> bool:
    return zlib.crc32(key(text).encode()) % 2 == 0


def read_lines(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def split(data: Path, name: str, part: str) -> list[dict]:
    """The `train`, `dev` or `test` rows of a set, without those that are marked incomplete."""
    file, test, dev = CARVED.get(name, (part, 0, 0))
    low, high = {"test": (0, test), "dev": (test, test + dev), "train": (test + dev, 100)}[part]
    if low == high:
        file, low, high = part, 0, 100
    # A parallel set has a file for each language.
    paths = sorted((data / name).glob(f"*-{file}.jsonl.gz")) if name.endswith("-multi") else []
    return [
        row
        for path in paths or [data / name / f"{file}.jsonl.gz"]
        for row in read_lines(path)
        if low <= zlib.crc32(key(row["text"]).encode()) % 100 < high and not row.get("incomplete")
    ]


def sentences(text: str) -> list[str]:
    cleaned = clean(text).text
    return [cleaned[start:end] for start, end in sentence_spans(cleaned)]


@cache
def held_out(data: Path) -> frozenset[str]:
    """The keys of every test text and each of its sentences, and of the validation texts."""
    paths = [*data.glob("*/*test.jsonl.gz"), *(data / d / "dev.jsonl.gz" for d in UNSEEN_DOMAINS)]
    rows = [row for path in paths for row in read_lines(path)]
    for name, (_, test, dev) in CARVED.items():
        rows += split(data, name, "test") if test else []
        rows += split(data, name, "dev") if dev else []
    rows += split(data, "sst2", "dev")
    rows += [row for name in ONLY_MEASURE for row in read_lines(data / name / "all.jsonl.gz")]
    texts = [row["text"] for row in rows if "text" in row]
    return frozenset(key(part) for text in texts for part in [text, *sentences(text)]) - {""}
