"""The statements that speak to a question's detail: how long, whose fault, what happened next."""

import numpy as np
import polars as pl

from tenor.analysis.asking.asked import Asked
from tenor.analysis.asking.figures import Said, Statements
from tenor.analysis.asking.tagger import Role
from tenor.languages.english.cues import ONLY_ASKS
from tenor.languages.english.words import content_words, stems
from tenor.models.embedder import EMBEDDER

_MOST_READ, _SHORTEST_STEM = 150, 3
# A statement has to be so like the question, and so much more like it than like its bare subject.
_LIKE_THE_QUESTION, _MORE_THAN_THE_SUBJECT = 0.45, 0.05


def closest(asked: Asked, subject: str, said: Statements, most: int) -> list[Said]:
    """None if the question asks for no more than its subject. Large files are sampled."""
    counter = said.reviews.counter
    detail = stems(content_words(ONLY_ASKS.sub("", " ".join(asked.phrases(Role.FRAME)))))
    patterns = [rf"(?i)\b{pl.escape_regex(each)}" for each in detail if len(each) >= _SHORTEST_STEM]
    if not patterns:
        return []
    shared = pl.sum_horizontal(pl.col("quote").str.contains(each) for each in patterns)
    sampled = counter.subjects.sample.select("row", "start", "quote", shared=shared)
    sampled = sampled.filter(pl.col("shared") > 0).cast({"start": said.table["start"].dtype})
    fit = said.table.filter(~pl.col("offensive")).join(sampled, on=["row", "start"])
    fit = fit.sort("shared", "merit", "row", "start", descending=True).head(_MOST_READ)
    if fit.is_empty():
        return []
    # Without its judgement, so that a leading question finds the same as its opposite.
    question = " ".join(
        asked.text[each.start : each.end] for each in asked.words if each.role is not Role.QUALITY
    )
    vectors = EMBEDDER([ONLY_ASKS.sub("", question), subject, *fit["quote"]])
    of_question, of_subject = vectors[:2] @ vectors[2:].T
    is_close = of_question >= np.maximum(_LIKE_THE_QUESTION, of_subject + _MORE_THAN_THE_SUBJECT)
    best = fit.with_columns(likeness=of_question).filter(is_close)
    best = best.sort("likeness", descending=True, maintain_order=True)
    return counter.quoted(best.unique("row", keep="first", maintain_order=True).head(most))
