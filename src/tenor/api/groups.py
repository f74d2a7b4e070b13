"""Work out each review's product name and the groups that it is compared in."""

import polars as pl

from tenor.corpus import Corpus, Source, read_table
from tenor.corpus.frames import as_strings, plain_ids
from tenor.corpus.names import folded, words
from tenor.errors import InputError
from tenor.insights.comparison import tags_of

_NAME_COLUMNS = ("name", "title", "product_name", "item_name", "product_title", "product", "item")


def grouping(
    corpus: Corpus, by: str | None, items: Source | None
) -> tuple[pl.DataFrame, str | None]:
    """Each review's `item`, `segment` and `tags`, and the name of the column behind the tags."""
    item = corpus.role("item")
    details, title = _item_details(corpus, items) if items is not None else (pl.DataFrame(), None)
    known = {name.lower().replace(" ", "_"): name for name in details.columns}
    if item is None:
        item = pl.repeat(None, len(corpus), dtype=pl.String, eager=True)
    elif title:
        item = _names(item, details[title])
    table = item.replace("", None).to_frame("item").with_columns(segment=pl.lit(None, pl.String))

    if by is None or by.lower() == str(corpus.columns.get("item")).lower():
        if by is None and table["item"].n_unique() < 2:
            return table, None
        alone = table.select(pl.concat_list("item")).to_series()
        return table.with_columns(tags=tags_of(alone)), str(corpus.columns["item"])
    key = by.lower().replace(" ", "_")
    cells = details[known[key]] if key in known else corpus.column(by)
    if (user := corpus.role("user")) is not None and cells.name == user.name:
        raise InputError(
            f"--by {by} would put reviewers' names or ids in the report. Choose another column,\n"
            "or pass --user none if this one does not identify people."
        )
    tags = tags_of(cells)
    segment = tags.list.first() if (tags.list.len() == 1).all() else table["segment"]
    return table.with_columns(tags=tags, segment=segment), cells.name


def _names(ids: pl.Series, names: pl.Series) -> pl.Series:
    """Products that share a name keep their ids, or they would be counted as one."""
    name, id_ = pl.col("name"), pl.col("id")
    shown = pl.when(id_.n_unique().over("name") > 1).then(name + " (" + id_ + ")").otherwise(name)
    pairs = pl.DataFrame({"id": ids, "name": names.str.strip_chars().replace("", None)})
    return pairs.select(shown.fill_null(id_)).to_series()


def item_table(source: Source, ids: pl.Series) -> tuple[pl.DataFrame, str, str | None]:
    """The --items table as text, with a row for each id; its column of ids; and that of names."""
    table = pl.DataFrame(
        [as_strings(column).str.strip_chars().replace("", None) for column in read_table(source)]
    )
    wanted = plain_ids(ids.unique())
    matches = {each.name: wanted.is_in(plain_ids(each).implode()).sum() for each in table}
    if not any(matches.values()):
        raise InputError(
            f"No column of the --items table holds the values of {ids.name!r}, "
            f"such as {ids.drop_nulls().first()!r}. Add one that does."
        )
    # A column of row numbers can match as many, so a name then decides.
    key = max(
        matches,
        key=lambda name: (
            matches[name],
            folded(name) == folded(ids.name),
            "id" in words(name).split(),
        ),
    )
    known = {name.lower().replace(" ", "_"): name for name in table.columns if name != key}
    title = next((known[name] for name in _NAME_COLUMNS if name in known), None)
    table = table.with_columns(plain_ids(table[key])).drop_nulls(key)
    return table.unique(key, keep="first", maintain_order=True), key, title


def _item_details(corpus: Corpus, items: Source) -> tuple[pl.DataFrame, str | None]:
    """The columns of the items table, with a row for each review; and which holds the names."""
    if (ids := corpus.role("item")) is None:
        raise InputError(f"--items needs a product column in {corpus.name}. Name it with --item.")
    table, key, title = item_table(items, ids)
    details = plain_ids(ids).to_frame(key).join(table, on=key, how="left", maintain_order="left")
    return details.drop(key), title
