"""Hold in memory what browsing an analysis needs, so that no page waits for the disk."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl
import polars.selectors as cs

from tenor.analysis.queries import Queries, run
from tenor.analysis.unedited import Unedited

_MENTIONS = "row", "start", "end", "kind", "point", "theme", "merit"
_OPINIONS = "row", "start", "end", "aspect", "polarity", "phrase_start", "phrase_end", "mention"
_NAMES = "kind", "point", "theme", "aspect", "polarity"


def held(queries: Queries) -> Queries:
    """The texts, and a few numbers for each review, mention and opinion."""

    def narrow(table: pl.LazyFrame, names: tuple[str, ...]) -> pl.LazyFrame:
        own = table.select(cs.by_name(names, require_all=False))
        return run(own.cast({cs.by_name(_NAMES, require_all=False): pl.Categorical})).lazy()

    return replace(
        queries,
        facts=run(queries.facts).lazy(),
        all_mentions=narrow(queries.all_mentions, _MENTIONS),
        all_opinions=narrow(queries.all_opinions, _OPINIONS),
        sentences=narrow(queries.sentences.filter("harm"), ("row", "start", "end", "harm")),
        records=run(queries.texts).lazy(),
    )


def held_unedited(unedited: Unedited) -> Unedited:
    own = held(unedited.queries)
    return replace(
        unedited,
        records=own.records,
        facts=own.facts,
        sentences=own.sentences,
        opinions=own.all_opinions,
        mentions=own.all_mentions,
    )


def needs_more(filters: Collection[str]) -> bool:
    """Whether any of the filters of these names asks about columns that are not held."""
    return any(each in filters for each in ("about", "mentioning", "where"))
