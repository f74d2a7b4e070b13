"""Passages whose statements are known: written by a model, or public and labelled by one."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from training.meaning import public
from training.meaning.examples import Passage, Statement
from training.splits import checksum, held_out, key, split
from training.written import DATA

_KINDS = "CRQPS"
_MARKED = re.compile(r"\[(?P<core>[^]]+)\]|\{(?P<follows>[^}]+)\}|[^[{]+")
_JOINERS = (" and ", ", ", ", and ", " but ", ", but ", " ", " & ", ", also ", " - ", ". ")
# So many in a hundred public passages are kept for choosing settings.
_VALIDATION = 8


def written() -> dict[str, list[Passage]]:
    """The lines of each domain. Each makes one point, or none."""
    return {path.stem: list(_lines(path)) for path in sorted((DATA / "points").glob("*.txt"))}


def _lines(path: Path) -> Iterator[Passage]:
    topic = point = ""
    for line in filter(None, path.read_text().splitlines()):
        if line.startswith("# "):
            topic, _, point = line[2:].partition(" | ")
            continue
        yield as_passage(line, path.stem, topic, point)


def as_passage(line: str, source: str, topic: str = "", point: str = "") -> Passage:
    """From a letter for the kind, a space, and the text with its marks."""
    text, statements, follows = "", [], []
    for match in _MARKED.finditer(line[2:]):
        start, text = len(text), text + (match["core"] or match["follows"] or match[0])
        if match["core"]:
            statements.append(Statement(start, len(text), _KINDS.index(line[0]), topic, point))
        elif match["follows"]:
            follows.append((start, len(text)))
    return Passage(text, source, statements, follows, is_written=True)


def composed(lines: list[Passage], choose: random.Random) -> Iterator[Passage]:
    """A domain's lines in a fresh order, some run together as a longer record's would be."""
    waiting = choose.sample(lines, len(lines))
    while waiting:
        passage = waiting.pop()
        in_one_sentence = choose.random() < 0.15 and bool(passage.statements)
        if in_one_sentence:
            passage = _core_of(passage)
        for _ in range(choose.choice((0, 0, 1, 1, 2)) or in_one_sentence):
            if not waiting or len(passage.text) + len(waiting[-1].text) > 400:
                break
            following = waiting.pop()
            if in_one_sentence and following.statements:
                passage = passage.joined(choose.choice(_JOINERS), _core_of(following))
            else:
                passage = passage.joined(" " if passage.text[-1] in ".!?" else ". ", following)
        yield passage


def _core_of(line: Passage) -> Passage:
    [core] = line.statements
    alone = core._replace(start=0, end=core.end - core.start)
    return replace(line, text=line.text[core.start : core.end], statements=[alone], follows=[])


def model_labelled(data: Path, *, validation: bool = False) -> list[Passage]:
    """The list holds a checksum of each passage and the places of its cores, not the text."""
    labels = defaultdict(list)
    for line in (DATA / "public-points.tsv").read_text().splitlines():
        own, *fields = line.split("\t")
        labels[own].append(fields)
    found = []
    for source, passages in public.passages(data).items():
        for text in (" ".join(sentences) for sentences, _ in passages):
            rows = labels.pop(own := checksum(text), None)
            if rows is None or (int(own, 16) % 100 < _VALIDATION) != validation:
                continue
            statements = [
                Statement(int(start), int(end), _KINDS.index(kind), *names)
                for kind, start, end, *names in rows
                if kind in _KINDS
            ]
            follows = [(int(start), int(end)) for kind, start, end, *_ in rows if kind == "F"]
            found.append(Passage(text, source, statements, follows))
    return found


def intents(data: Path) -> list[Passage]:
    """CLINC's requests, of which only the intent is known."""
    return [
        Passage(
            row["text"],
            f"clinc150 {row['group']}",
            [Statement(0, len(row["text"]), None, row["group"], row["codes"][0].replace("_", " "))],
            is_written=True,
        )
        for row in split(data, "clinc150", "train")
        if row["codes"] and key(row["text"]) not in held_out(data)
    ]


def rated_names(passages: list[Passage]) -> dict[str, float]:
    """How well some of their cores would do as names, from 0 to 1."""
    ratings = dict(line.split() for line in (DATA / "names.txt").read_text().splitlines())
    cores = (each.text[own.start : own.end] for each in passages for own in each.statements)
    return {core: int(r) / 3 for core in cores if (r := ratings.get(checksum(core)))}
