"""Read who did what, the items' table and an analysis into what a recommender is fitted on."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from tenor.api.analysis import Analysis
from tenor.corpus import Corpus, Source, read
from tenor.corpus.frames import as_strings, plain_ids
from tenor.corpus.items import item_table
from tenor.corpus.names import listed
from tenor.corpus.times import moments
from tenor.errors import InputError
from tenor.privacy import blanked, masked
from tenor.recommenders.catalogue import Catalogue
from tenor.recommenders.events import LIKE, Events, liking, numbered
from tenor.segmentation.cleaning import readable

_MOST_CONTEXT_VALUES = 200
_NO_CONTEXT = ["", "na", "n/a", "null", "nan"]


def user_and_item(corpus: Corpus) -> tuple[pl.Series, pl.Series]:
    users, items = corpus.role("user"), corpus.role("item")
    if users is None or items is None:
        role = "user" if users is None else "item"
        raise InputError(
            f"{corpus.name} has no column that looks like the {role}.\nName one with --{role}. Its"
            f" columns are {listed(corpus.table.columns[2:], 40) or 'only text'}."
        )
    return plain_ids(users), plain_ids(items)


def context_values(column: pl.Series) -> pl.Series:
    return (
        as_strings(column)
        .str.strip_chars()
        .str.to_lowercase()
        .replace(_NO_CONTEXT, [None] * len(_NO_CONTEXT))
    )


def read_events(
    source: Source, items: Source | None, context: Sequence[str], **columns: Any
) -> tuple[Events, Catalogue, dict[str, Any]]:
    corpus = read(source, require_text=False, **columns)
    users, things = user_and_item(corpus)
    ratings, contexts = corpus.role("rating"), {}
    for column in map(corpus.column, context):
        contexts[f"context:{column.name}"] = values = context_values(column)
        if values.n_unique() > _MOST_CONTEXT_VALUES:
            raise InputError(
                f"--context {column.name} has over {_MOST_CONTEXT_VALUES} different values. Group"
                " them first."
            )
    table = pl.DataFrame(
        {
            "user": users,
            "item": things,
            "moment": moments(corpus),
            "text": corpus.table["text"],
            **contexts,
        }
    )
    table = table.with_columns(
        rating=pl.lit(ratings, pl.Float32), value=pl.lit(LIKE, pl.Float32)
    ).drop_nulls(["user", "item"])
    if table.is_empty():
        raise InputError(f"No record of {corpus.name} has both a user and an item.")
    user_ids, catalogue = (
        table["user"].unique().sort(),
        _catalogue(table["item"].unique().alias(things.name), items),
    )
    table = table.with_columns(
        user=numbered(table["user"], user_ids), item=numbered(table["item"], catalogue.ids)
    )
    table = table.reverse().sort("user", "moment", descending=[False, True], maintain_order=True)
    if corpus.rating_scale:
        # A later event without a rating does not undo an earlier rating of the same item.
        rating = pl.col("rating")
        known = (
            rating.backward_fill().over("user", "item") if table["rating"].has_nulls() else rating
        )
        table = table.with_columns(value=liking(known, corpus.rating_scale))
    counts = {
        "events": len(table),
        "left_out": len(corpus) - len(table),
        "users": len(user_ids),
        "items": len(catalogue.ids),
    }
    summary = {
        "source": corpus.name,
        "columns": corpus.columns,
        "rating_scale": corpus.rating_scale,
        "date_range": corpus.date_range,
        "notes": corpus.notes,
        "counts": counts,
    }
    return Events(table, user_ids, catalogue.ids), catalogue, summary


def _catalogue(seen: pl.Series, source: Source | None) -> Catalogue:
    if source is None:
        return Catalogue(ids := seen.sort(), ids, {})
    table, key, title = item_table(source, seen)
    ids = pl.concat([seen.alias(key), table[key]]).unique().sort()
    table = ids.to_frame().join(table, on=key, how="left", maintain_order="left")
    return Catalogue(ids, table[title].fill_null(ids) if title else ids, table.drop(key).to_dict())


def read_praise(
    analysis: Analysis | str | os.PathLike[str] | None, events: Events
) -> pl.DataFrame | None:
    """The opinions that have a theme, each with its sentence unless that is unfit to quote."""
    if analysis is None:
        return None
    found = analysis if isinstance(analysis, Analysis) else Analysis.open(Path(analysis))
    who = {}
    for role, known in (("user", events.users), ("item", events.items)):
        if role not in found.summary["columns"]:
            raise InputError(
                f"The analysis has no {role} column. Analyse the same file, with --{role}."
            )
        who[role] = numbered(plain_ids(found.role(role)), known)
    reviews = found.reviews.select("row", text=blanked(found.reviews["text"]), **who).filter(
        pl.col("user") >= 0, pl.col("item") >= 0
    )
    opinions = found.opinions.drop_nulls("theme").filter(pl.col("polarity") != "neutral")
    sentences = found.sentences.select("row", "start", "offensive", first="start", last="end")
    said = (
        opinions.sort("start")
        .join_asof(sentences.sort("start"), on="start", by="row", check_sortedness=False)
        .join(reviews, on="row")
    )
    if said.is_empty():
        raise InputError(
            "The analysis has no themes for these users and items. Analyse the same file."
        )
    length = pl.col("last") - pl.col("first")
    quote = pl.when(~pl.col("offensive"), length.is_between(15, 200)).then(
        pl.col("text").str.slice("first", length)
    )
    said = said.sort("confidence", "row", "start", descending=True)
    return said.select(
        "user",
        "item",
        "theme",
        "polarity",
        quote=quote.map_elements(lambda text: masked(readable(text)), pl.String),
    )
