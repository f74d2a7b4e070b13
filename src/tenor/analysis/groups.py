"""Work out each review's product name and the groups that it is compared in."""

from dataclasses import dataclass

import polars as pl

from tenor.analysis.findings.comparison import tags_of
from tenor.analysis.queries import run
from tenor.corpus import Corpus, Source
from tenor.corpus.frames import plain_ids
from tenor.corpus.items import item_table
from tenor.errors import InputError
from tenor.privacy import masked_column

LANGUAGE = "language"


@dataclass(frozen=True)
class Groups:
    by: str | None
    """The column that is compared by."""
    key: pl.Expr
    """What the records of one product and one cell of that column share."""
    table: pl.DataFrame
    """For each key, `item`, `segment` and, if anything is compared, `tags`."""
    is_by_language: bool = False
    """Whether the language that tenor finds is compared by, which is known only later."""

    def of(self, records: pl.DataFrame) -> pl.DataFrame:
        keys = records.select(self.key)
        return keys.join(self.table, on="key", how="left", maintain_order="left").drop("key")


def grouping(corpus: Corpus, by: str | None, items: Source | None) -> Groups:
    item_column = corpus.name_of("item")
    if items is not None and item_column is None:
        raise InputError(f"--items needs a product column in {corpus.name}. Name it with --item.")
    item = pl.col(item_column) if item_column else pl.repeat(None, pl.len(), dtype=pl.String)
    details, title = pl.DataFrame(), None
    if items is not None and item_column:
        ids = run(corpus.parts.scan().select(item).unique()).to_series()
        details, id_column, title = item_table(items, ids.sort())
        details = details.rename({id_column: " id"})
    # A column of that name, in the input or among the products' details, comes first.
    named = {name.lower() for name in (*corpus.other_columns, *corpus.renamed, *details.columns)}
    is_by_language = (by or "").lower() == LANGUAGE and LANGUAGE not in named
    by = None if is_by_language else by
    is_by_item = by is None or by.lower() == str(corpus.columns.get("item")).lower()
    of_items = {name.lower().replace(" ", "_"): name for name in details.columns}
    detail = None if is_by_item or by is None else of_items.get(by.lower().replace(" ", "_"))
    cell = item if is_by_item or detail or by is None else _compared_column(corpus, by)

    key = pl.struct(item=item, cell=cell).hash().alias("key")
    pairs = pl.concat(
        part.unique("key")
        for part in corpus.parts.select(key, item.alias("item"), cell.alias("cell"))
    )
    pairs = pairs.unique("key").sort("key")
    names = pairs["item"]
    if len(details):
        own = plain_ids(names).to_frame(" id")
        details = own.join(details, on=" id", how="left", maintain_order="left")
        names = _names(names, details[title]) if title else names
    # A product's bare id is left, even if it looks like a phone number.
    names = names.zip_with(names.str.contains(r"^[\w-]+$"), _masked(names)).replace("", None)
    table = pairs.select("key", item=names, segment=pl.lit(None, pl.String))
    if not is_by_item:
        tags = tags_of(details[detail] if detail else pairs["cell"])
        distinct = tags.explode().unique()
        tags = tags.list.eval(pl.element().replace(distinct, _masked(distinct)))
        segment = tags.list.first() if (tags.list.len() == 1).all() else table["segment"]
        table, by = (
            table.with_columns(tags=tags, segment=segment),
            detail or cell.meta.output_name(),
        )
    elif by or names.n_unique() > 1:
        tags = tags_of(table.select(pl.concat_list("item")).to_series())
        table, by = table.with_columns(tags=tags), str(corpus.columns["item"])
    compact = {pl.String: pl.Categorical, pl.List(pl.String): pl.List(pl.Categorical)}
    table = table.cast(compact)  # type: ignore[arg-type]
    return Groups(LANGUAGE if is_by_language else by, key, table, is_by_language)


def tagged_by_language(facts: pl.LazyFrame) -> pl.LazyFrame:
    codes = run(facts.select(pl.col(LANGUAGE).cast(pl.String))).to_series()
    tags = tags_of(codes).cast(pl.List(pl.Categorical))
    return facts.with_columns(tags=tags, segment=tags.list.first())


def _compared_column(corpus: Corpus, by: str) -> pl.Expr:
    column = corpus.expression(by)
    if column.meta.output_name() == corpus.name_of("user"):
        raise InputError(
            f"--by {by} would put reviewers' names or ids in the report. Choose another column,\n"
            "or pass --user none if this one does not identify people."
        )
    return column


def _names(ids: pl.Series, names: pl.Series) -> pl.Series:
    """Products that share a name keep their ids, or they would be counted as one."""
    name, id_ = pl.col("name"), pl.col("id")
    shown = pl.when(id_.n_unique().over("name") > 1).then(name + " (" + id_ + ")").otherwise(name)
    pairs = pl.DataFrame({"id": ids, "name": names.str.strip_chars().replace("", None)})
    return pairs.select(shown.fill_null(id_)).to_series()


def _masked(names: pl.Series) -> pl.Series:
    """Names that hold a personal detail are numbered, so that they stay distinct."""
    name, shown = pl.col("name"), pl.col("shown")
    numbered = shown + " " + name.rank("dense").over("shown").cast(pl.String)
    pairs = pl.DataFrame({"name": names, "shown": masked_column(names)})
    return pairs.select(pl.when(name != shown).then(numbered).otherwise(name)).to_series()
