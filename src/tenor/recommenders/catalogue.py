"""What is known of each item apart from who liked it: its name, attributes and words."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from tenor.corpus.names import find_column, listed
from tenor.errors import InputError
from tenor.languages.english.words import STOP_WORDS
from tenor.privacy import masked_column
from tenor.recommenders.events import Events, is_like
from tenor.segmentation.counts import count_matrix, rarity, tf_idf
from tenor.segmentation.sentences import sentence_spans
from tenor.segmentation.words import WordIds, split_words
from tenor.stats import Numbers
from tenor.stats.matrices import unit_rows

_REVIEWS_QUOTED, _QUOTE_CHARACTERS = 12, 600


@dataclass(frozen=True, eq=False)
class Catalogue:
    ids: pl.Series
    names: pl.Series
    attributes: dict[str, pl.Series]

    @property
    def descriptions(self) -> pl.Series:
        if not self.attributes:
            return pl.repeat("", len(self.ids), eager=True)
        return (
            pl.DataFrame(self.attributes)
            .select(pl.concat_str(pl.all(), separator="\n", ignore_nulls=True))
            .to_series()
        )

    def places(self, ids: list[str]) -> Numbers:
        """By id, or else by name."""
        known = {name.casefold(): at for at, name in enumerate(self.names)} | {
            each: at for at, each in enumerate(self.ids)
        }
        found = [known.get(each, known.get(each.casefold())) for each in ids]
        if unknown := [each for each, at in zip(ids, found, strict=True) if at is None]:
            raise InputError(
                f"There is no item {listed(unknown)}. Items have ids such as"
                f" {listed(self.ids[:3].to_list())}."
            )
        return np.array(list(dict.fromkeys(found)), np.int32)

    def meeting(self, conditions: list[str]) -> Numbers:
        """`COL=VALUE`, which may be one of a cell's listed values; or with !=, <, <=, > or >=."""
        allowed, either = pl.repeat(True, len(self.ids), eager=True), dict[str, pl.Series]()
        for condition in conditions:
            [(name, sign, value)] = (
                pl.Series([condition])
                .str.extract_groups(r"(?s)^(.+?)(!=|<=|>=|=|<|>)(.*)$")
                .struct.unnest()
                .rows()
            )
            if not sign or not self.attributes:
                raise InputError(
                    "--where takes COL=VALUE or COL<NUMBER, on a column of the --items given at"
                    " fit."
                )
            column = self.attributes[
                name := find_column(name.strip(), list(self.attributes), "--items", "--where")
            ]
            if sign in ("=", "!="):
                cells, value = (
                    column.fill_null("").str.to_lowercase().str.strip_chars(),
                    value.strip().lower(),
                )
                parts = cells.str.extract_all(r'[^|;,\[\]"]+').list.eval(
                    pl.element().str.strip_chars()
                )
                matches = (cells == value) | parts.list.contains(value)
                if sign == "=":
                    either[name] = either.get(name, False) | matches
                    continue
                allowed &= ~matches
            else:
                if (limit := _numbers(pl.Series([value]))[0]) is None:
                    raise InputError(f"--where {condition} needs a number after {sign}.")
                compare = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}[sign]
                allowed &= getattr(_numbers(column), compare)(limit).fill_null(False)
        for matches in either.values():
            allowed &= matches
        if not allowed.any():
            raise InputError(f"No item meets {listed(conditions)}. Loosen --where.")
        return allowed.to_numpy()


def _numbers(cells: pl.Series) -> pl.Series:
    """Prices as they are written: $1,299.00, 1.299,00 €, 1 299 € or 12,50 €."""
    digits = cells.str.normalize("NFKC").str.replace_all(r"(\d)[\s'](\d{3})", "$1$2")
    has_decimal_comma = digits.str.contains(r",\d\d?(?:\D|$)")
    european = digits.str.replace_all(".", "", literal=True).str.replace(",", ".")
    digits = european.zip_with(has_decimal_comma, digits.str.replace_all(",", ""))
    return digits.str.extract(r"(-?\d*\.?\d+(?:[eE][+-]\d+)?)").cast(pl.Float64, strict=False)


def text_vectors(events: Events, catalogue: Catalogue) -> sparse.csr_array | None:
    """Each item's TF-IDF, in which its description counts as much as all its reviews."""
    reviews = events.table.select("item", "text").filter(pl.col("text") != "")
    size = len(catalogue.ids)
    words = WordIds.of(
        split_words(pl.concat([catalogue.descriptions.alias("text"), reviews["text"]]), r"\w\w+")
    )
    # Descriptions are the first rows, and each item's reviews one row after those.
    rows = np.r_[np.arange(size), reviews["item"].to_numpy() + size][words.owners]
    counts = count_matrix(rows, words.ids, (2 * size, len(words.vocabulary)))
    holders = np.bincount((counts[:size] + counts[size:]).indices, minlength=counts.shape[1])
    # A word that every item has, such as a column's one value, links nothing.
    is_telling = (holders > 1) & (holders < max(size, 3))
    counts = counts[:, is_telling & ~words.vocabulary.is_in(list(STOP_WORDS)).to_numpy()]
    if not counts.nnz:
        return None
    vectors = tf_idf(counts, rarity(counts[:size] + counts[size:]) - 0.9)
    return unit_rows((vectors[:size] + vectors[size:]).tocsr())


def snippets(events: Events, catalogue: Catalogue) -> tuple[Numbers, pl.Series]:
    """Sentences of each item's description, and of some reviews by people who liked it."""
    liked = events.table.filter(is_like(pl.col("value")), pl.col("text") != "").sort(
        "moment", descending=True, maintain_order=True
    )
    reviews = liked.filter(pl.int_range(pl.len()).over("item") < _REVIEWS_QUOTED)
    texts = [
        *enumerate(masked_column(catalogue.descriptions)),
        *zip(reviews["item"], masked_column(reviews["text"]), strict=True),
    ]
    found = dict.fromkeys(
        (item, text[start:end])
        for item, text in texts
        if text
        for start, end in sentence_spans(text[: 2 * _QUOTE_CHARACTERS])
        if start < _QUOTE_CHARACTERS
    )
    return np.array([item for item, _ in found], np.int32), pl.Series(
        [text for _, text in found], dtype=pl.String
    )
