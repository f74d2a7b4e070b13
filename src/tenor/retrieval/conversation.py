"""Put questions one after another, each made whole from those before it."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from tenor.execution.resume import Progress
from tenor.languages.english.follow_ups import standing_alone
from tenor.retrieval.answers import Answer, as_table
from tenor.retrieval.queries import Queries


def answer_each(
    questions: Any,
    history: Sequence[tuple[str, str | None]],
    answer: Callable[[str], Answer],
    progress: Progress | None,
) -> pl.DataFrame:
    previous = None
    for earlier, _ in history:
        previous = standing_alone(earlier, previous)
    queries, found = Queries.of(questions), []
    for row, typed in zip(queries.rows, queries.texts, strict=True):
        whole = standing_alone(typed, previous)
        found.append((row, whole, answer(whole)))
        if progress:
            progress(len(found), len(queries.rows), False)
    return as_table(found)
