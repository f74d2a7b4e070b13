"""Corrected reviews: their opinions as they stand, and those as labels for training."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from tenor.analysis.edits import NO_OPINION, Correction
from tenor.analysis.queries import run
from tenor.analysis.state import View

Opinion = dict[str, Any]
_SPAN = ["row", "start", "end"]
_KEPT = [*_SPAN, "aspect", "polarity", "phrase_start", "phrase_end"]


def opinions_of(state: View, rows: Sequence[int]) -> dict[int, list[Opinion]]:
    """For some rows, each opinion's span, also where it was corrected to none."""

    def spans(opinions: pl.LazyFrame) -> pl.DataFrame:
        own = run(opinions.filter(pl.col("row").is_in(rows)).select(_KEPT))
        return own.unique(_SPAN, keep="first", maintain_order=True)

    opinions = (now := spans(state.queries.all_opinions)).to_dicts()
    corrections = [each for each in state.edits if isinstance(each, Correction)]
    if any(side == NO_OPINION for each in corrections for *_, side in each.polarities):
        struck = spans(state.unedited.opinions).join(now, on=_SPAN, how="anti")
        opinions += struck.with_columns(polarity=pl.lit(NO_OPINION)).to_dicts()
    by_row: dict[int, list[Opinion]] = {row: [] for row in rows}
    for opinion in sorted(opinions, key=lambda each: each["start"]):
        by_row[opinion["row"]].append(opinion)
    return by_row


def examples(state: View) -> list[dict[str, Any]]:
    """As the reviews stand now, or as they last stood if they have left the export."""
    by_text = {each.text: each.example for each in state.edits if isinstance(each, Correction)}
    texts = state.queries.texts.filter(pl.col("text").is_in(list(by_text)))
    sentiments = state.queries.facts.select("row", "sentiment").drop_nulls()
    present = run(texts.join(sentiments, on="row")).unique("text")
    opinions = opinions_of(state, present["row"].to_list())
    for row, text, sentiment in present.iter_rows():
        by_text[text] = example_of(sentiment, opinions[row], {})
    return [{"text": text, "implicit": [], **example} for text, example in by_text.items()]


def example_of(
    label: str, opinions: list[Opinion], changed: Mapping[tuple[int, int], str]
) -> dict[str, Any]:
    aspects, implicit = [], []
    for each in opinions:
        span = {"start": each["start"], "end": each["end"]}
        polarity = changed.get((each["start"], each["end"]), each["polarity"])
        if polarity == NO_OPINION:
            continue
        if each["aspect"]:
            aspects.append({**span, "term": each["aspect"], "polarity": polarity})
        else:
            phrase = {"start": each["phrase_start"], "end": each["phrase_end"]}
            phrases = [] if phrase["start"] is None else [phrase]
            implicit.append({**span, "polarity": polarity, "opinions": phrases})
    return {"label": label, "aspects": aspects, "implicit": implicit}
