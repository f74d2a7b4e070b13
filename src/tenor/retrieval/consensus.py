"""Answer an opinion question with several reviewers' words, and how they split."""

from collections import Counter
from collections.abc import Callable, Sequence

import polars as pl

from tenor.languages.english.words import content_words, stems
from tenor.models.embedder import Embed
from tenor.privacy import masked
from tenor.retrieval.answers import Answer, citation
from tenor.retrieval.chunking import sentences_of
from tenor.retrieval.ranking import Hit
from tenor.segmentation.cleaning import readable

# From texts to the opinion model's `sentences` and `opinions` of them.
Judge = Callable[[Sequence[str]], dict[str, pl.DataFrame]]

SURVEYED = 100
_LEAST_REVIEWS, _QUOTES, _ALIKE = 2, 5, 0.4


def consensus(
    topic: list[str], is_open: bool, hits: Sequence[Hit], embed: Embed, judge: Judge
) -> Answer | None:
    """None unless several records give an opinion of the topic."""
    wanted, said = stems(topic), []
    # A record that was exported twice is one opinion.
    records = {hit["text"]: hit for hit in hits if hit["row"] is not None}.values()
    for hit in records:
        for start, end in sentences_of(hit["text"]):
            shared = wanted & stems(content_words(hit["text"][start:end]))
            if shared == wanted or (is_open and shared):
                said.append((citation(hit, start, end), shared == wanted))
    if len(said) < _LEAST_REVIEWS:
        return None
    vectors = embed([" ".join(topic) or "overall", *(each["text"] for each, _ in said)])
    likeness = (vectors[1:] @ vectors[0]).tolist()
    ranked = sorted(zip(likeness, said, strict=True), key=lambda each: -each[0])
    places = [place for alike, (place, is_whole) in ranked if is_whole or alike >= _ALIKE]
    if not places:
        return None
    tables = judge([each["text"] for each in places])
    sides = _sides(tables, wanted)
    reviews: dict[object, set[str]] = {}
    for at, found in sides.items():
        reviews.setdefault((places[at]["source"], places[at]["row"]), set()).update(found)
    # Prose that merely mentions the topic is not a set of reviews.
    if len(reviews) < max(_LEAST_REVIEWS, len({(p["source"], p["row"]) for p in places}) / 3):
        return None
    split = Counter("mixed" if len(found) > 1 else min(found) for found in reviews.values())
    rude = set(tables["sentences"].filter("offensive")["row"])
    quoted = _quoted(
        {at: min(found) for at, found in sorted(sides.items()) if at not in rude}, places
    )
    among = f" among the {SURVEYED} closest" * (len(hits) >= SURVEYED)
    counts = ", ".join(f"{count} {side}" for side, count in split.most_common())
    lines = [f"{len(reviews)} reviews{among} give an opinion: {counts}."]
    lines += [
        f"{side.capitalize()}: “{masked(readable(places[at]['text']))}” [{n}]"
        for n, (at, side) in enumerate(quoted, 1)
    ]
    return Answer("\n".join(lines), "opinions", [places[at] for at, _ in quoted])


def _sides(tables: dict[str, pl.DataFrame], wanted: set[str]) -> dict[int, set[str]]:
    """What each sentence says of the topic itself; or as a whole, if it names no such aspect."""
    named: dict[int, set[str]] = {}
    for at, aspect, polarity in (
        tables["opinions"].drop_nulls("aspect")["row", "aspect", "polarity"].rows()
    ):
        if polarity != "neutral" and wanted & stems(content_words(aspect)):
            named.setdefault(at, set()).add(polarity)
    whole = tables["sentences"].filter(pl.col("score").abs() >= 0.5)
    return {at: {side} for at, side in whole["row", "sentiment"].rows()} | named


def _quoted(sides: dict[int, str], places: list[dict[str, object]]) -> list[tuple[int, str]]:
    """Each side in proportion, and at least once, with one quote a review and none twice."""
    distinct, seen = [], set[object]()
    for at, side in sides.items():
        if not (marks := {(places[at]["source"], places[at]["row"]), places[at]["text"]}) & seen:
            distinct.append((at, side))
            seen |= marks
    return [
        each
        for side, count in Counter(side for _, side in distinct).most_common()
        for each in [pair for pair in distinct if pair[1] == side][
            : max(round(_QUOTES * count / len(distinct)), 1)
        ]
    ]
