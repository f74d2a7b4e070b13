"""Read who did what and the items' table into what a recommender is fitted on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from tenor.corpus import Corpus, Source, read
from tenor.corpus.frames import as_strings, plain_ids
from tenor.corpus.items import item_table
from tenor.corpus.names import listed, rank
from tenor.corpus.times import moments
from tenor.errors import InputError
from tenor.privacy import masked_column
from tenor.recommenders.actions import actions_in
from tenor.recommenders.catalogue import Catalogue
from tenor.recommenders.events import LIKE, Events, liking, numbered, weighed
from tenor.recommenders.summary import Reading

_MOST_CONTEXT_VALUES, _LONGEST_NAME = 200, 120
_NAMES = (r"(item|product|article) (name|title|description)", r"name|title|description")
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
    source: Source,
    items: Source | None,
    context: Sequence[str],
    *,
    count: str | None = None,
    event: str | None = None,
    repeats: bool | None = None,
    **columns: Any,
) -> tuple[Events, Catalogue, Reading]:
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
    actions = actions_in(corpus, count, event)
    # A column of event types may have been taken for the text.
    has_text = not set(actions.columns.values()) & {field.name for field in corpus.fields}
    table = pl.DataFrame(
        {
            "user": users,
            "item": things,
            "moment": moments(corpus),
            "text": corpus.table["text"] if has_text else "",
            **{each.name: each for each in actions.values},
            **contexts,
        }
    )
    table = table.with_columns(
        rating=pl.lit(ratings, pl.Float32),
        day=pl.lit(corpus.role("date"), pl.Date),
        value=pl.lit(LIKE, pl.Float32),
    ).drop_nulls(["user", "item"])
    if table.is_empty():
        raise InputError(f"No record of {corpus.name} has both a user and an item.")
    user_ids, catalogue = (
        table["user"].unique().sort(),
        _catalogue(table["item"].unique().alias(things.name), items),
    )
    if items is None:
        catalogue = replace(catalogue, names=_names_in(corpus, things, catalogue.ids))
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
    if actions.values:
        table = table.with_columns(stance=pl.col("value") * table.get_column("stance", default=1))
        stance = pl.col("stance")
        value = weighed(stance, pl.col("amount")) if "amount" in table else stance
        table = table.with_columns(value=value)
    events, notes = Events(table, user_ids, catalogue.ids, bool(repeats)), actions.notes
    if repeats is None and not corpus.rating_scale and corpus.date_range and events.are_repeated():
        events = replace(events, repeats=True)
        notes.append(
            "People choose the same things again, so lists can hold those. If they should not, use"
            " --no-repeats."
        )
    counts = {
        "events": len(table),
        "left_out": len(corpus) - len(table),
        "users": len(user_ids),
        "items": len(catalogue.ids),
    }
    days = corpus.date_range
    summary: Reading = {
        "source": corpus.name,
        "columns": corpus.columns | actions.columns,
        "rating_scale": corpus.rating_scale,
        "date_range": days and (str(days[0]), str(days[1])),
        "notes": [*corpus.notes, *notes],
        "counts": counts,
    }
    return events, catalogue, summary


def _names_in(corpus: Corpus, items: pl.Series, ids: pl.Series) -> pl.Series:
    """A shop's export has each item's name over and over. Without such a column, the ids."""
    for name in *corpus.other_columns, *(field.name for field in corpus.fields):
        if rank(name, _NAMES) is None:
            continue
        said = pl.DataFrame({"item": items, "name": as_strings(corpus.column(name))})
        said = said.drop_nulls().filter(pl.col("name").str.len_chars().is_between(1, _LONGEST_NAME))
        usual = said.group_by("item", "name").len().sort("len", "name", descending=True)
        usual = usual.unique("item", keep="first")
        is_repeated = usual["len"].sum() >= max(0.9 * len(items), 2 * len(usual))
        if is_repeated and 2 * usual["name"].n_unique() > len(usual):
            return ids.replace(usual["item"], masked_column(usual["name"]))
    return ids


def _catalogue(seen: pl.Series, source: Source | None) -> Catalogue:
    if source is None:
        return Catalogue(ids := seen.sort(), ids, {})
    table, key, title = item_table(source, seen)
    ids = pl.concat([seen.alias(key), table[key]]).unique().sort()
    table = ids.to_frame().join(table, on=key, how="left", maintain_order="left")
    return Catalogue(ids, table[title].fill_null(ids) if title else ids, table.drop(key).to_dict())
