"""Filter and count an analysis. Every figure comes through here, so no two can disagree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from tenor.analysis.catalogue import OVERALL, Catalogue
from tenor.analysis.findings.suspects import ANY, REASONS, is_suspect
from tenor.analysis.summary import SENTIMENTS
from tenor.corpus.names import find_column
from tenor.corpus.scales import Scale
from tenor.corpus.selection import Day, Where, conditions_of, period
from tenor.errors import InputError, check_choice
from tenor.opinions.heads import POLARITIES
from tenor.statements.heads import KINDS

KIND_OF = {"negative": "complaint", "positive": "praise"}
_APOSTROPHE = "['’‘ʼ`´]"
NPS_OF = {"promoter": 100, "passive": 0, "detractor": -100}
POLARITY = pl.col("kind").replace_strict(
    {kind: side for side, kind in KIND_OF.items()}, default="neutral"
)


@dataclass(frozen=True)
class Subject:
    """Statements that hold some words, or that are filed under some points or a theme."""

    patterns: tuple[tuple[str, ...], ...] = ()
    """Alternatives. Each has a pattern for each of its words, which must all be there."""
    points: tuple[str, ...] = ()
    theme: str | None = None

    @property
    def matches(self) -> pl.Expr:
        if self.theme:
            return pl.col("theme").eq_missing(self.theme)
        held = [
            pl.all_horizontal(pl.col("quote").str.contains(f"(?i){word}") for word in each)
            for each in self.patterns
        ]
        filed = pl.col("point").is_in(self.points).fill_null(False) if self.points else False
        return pl.any_horizontal(*held, filed)


@dataclass(frozen=True)
class Filters:
    """What is left as None allows anything. A list allows any of its values."""

    theme: str | None = None
    """The review has a mention of this theme."""
    point: str | None = None
    """It has a mention of the point with this id."""
    kind: str | None = None
    """It has a mention of this kind, which is of the theme and the point if these are named."""
    about: Subject | None = None
    """It has a mention of this subject, which is also of the kind, theme and point if named."""
    mentioning: Subject | None = None
    """It has a mention of this subject, whatever its other mentions are."""
    saying: str | None = None
    """It has such a mention that holds these words, or one of several parted by commas."""
    unfiled: bool = False
    """It has complaints, and none of them fits a point."""
    unthemed: bool = False
    """It has no theme but `overall`."""
    harm: bool = False
    """It reports a harm."""
    polarity: str | None = None
    """It has an opinion of this polarity. Beside a theme, point or kind, that is the mention's:
    a complaint is negative, praise is positive, and the other kinds are neutral."""
    sentiment: str | list[str] | None = None
    item: str | list[str] | None = None
    """The product, by the name that the report gives it."""
    group: str | list[str] | None = None
    """One of the groups that are compared."""
    rating: float | list[float] | None = None
    least_rating: float | None = None
    most_rating: float | None = None
    rated: bool = False
    """It has a rating."""
    nps: str | list[str] | None = None
    """Its writer is a "promoter", "passive" or "detractor"."""
    language: str | list[str] | None = None
    version: str | list[str] | None = None
    suspect: str | None = None
    """It is suspect for this reason, or for "any"."""
    where: Where | None = None
    """Values of the input's other columns, as `tenor.read` takes them."""
    since: Day | None = None
    until: Day | None = None
    words: str | None = None
    """The text holds these, in any letter case and with any kind of apostrophe."""
    with_skipped: bool = False
    """Whether records whose text was not read count too."""
    skipped: str | None = None
    """Only the records that were skipped for this reason."""

    def __post_init__(self) -> None:
        check_choice("polarity", self.polarity or POLARITIES[0], POLARITIES)
        for each in _listed(self.sentiment or []):
            check_choice("sentiment", each, SENTIMENTS)
        check_choice("kind", self.kind or KINDS[0], KINDS)
        check_choice("reason for suspicion", self.suspect or ANY, (ANY, *REASONS))
        for each in _listed(self.nps or []):
            check_choice("NPS class", each, NPS_OF)

    @property
    def names_mentions(self) -> bool:
        return bool(self.theme or self.point or self.kind or self.about or self.saying)


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, list | tuple | set) else [values]


_IS_REPEAT = pl.col("repeat_of").is_not_null()
_IS_SPECIFIC = pl.col("theme").ne_missing(OVERALL)
EVERY_REVIEW, EVERY_RECORD = Filters(), Filters(with_skipped=True)


@dataclass(frozen=True)
class Queries:
    """Over an analysis's tables with its edits applied."""

    facts: pl.LazyFrame
    all_mentions: pl.LazyFrame
    all_opinions: pl.LazyFrame
    sentences: pl.LazyFrame
    records: pl.LazyFrame
    """`row, text`, and the input's other columns."""
    rating_scale: Scale | None = None

    @property
    def texts(self) -> pl.LazyFrame:
        return self.records.select("row", "text")

    def reviews(self, filters: Filters = EVERY_REVIEW) -> pl.LazyFrame:
        """Their facts, in order. A row that the export repeated is left out here, for everyone."""
        reviews = self.facts.filter(~_IS_REPEAT, *self._conditions(filters))
        if filters.names_mentions:
            reviews = among(reviews, self._named(filters))
        elif filters.polarity:
            reviews = among(reviews, self.all_opinions.filter(polarity=filters.polarity))
        if filters.mentioning:
            reviews = among(reviews, self.all_mentions.filter(filters.mentioning.matches))
        if filters.harm:
            reviews = among(reviews, self.sentences.filter("harm"))
        if filters.unfiled:
            complaints = self.all_mentions.filter(_IS_SPECIFIC, kind="complaint")
            reviews = _outside(among(reviews, complaints), complaints.drop_nulls("point"))
        if filters.unthemed:
            reviews = _outside(reviews, self.all_mentions.filter(pl.col("theme") != OVERALL))
        if filters.group is not None:
            reviews = among(reviews, self._in_groups(_listed(filters.group)))
        for column, values in conditions_of(filters.where).items():
            reviews = among(reviews, self.records.filter(self._is_one_of(column, values)))
        if filters.words:
            holds = pl.col("text").str.contains(pattern_of([filters.words]))
            reviews = among(reviews, self.texts.filter(holds))
        return reviews

    def mentions(self, filters: Filters = EVERY_REVIEW) -> pl.LazyFrame:
        """Those reviews' mentions, of the theme, point, kind and polarity if these are named."""
        return among(self._named(filters), self.reviews(filters))

    def filed(self, catalogue: Catalogue) -> pl.DataFrame:
        """`index, row, kind, point, theme, merit` of every review's mentions, as numbers."""
        narrow = self.all_mentions.with_row_index().select(
            "index", "row", "merit", *filing_as_numbers(catalogue)
        )
        is_background = (pl.col("kind") == "statement") & pl.all_horizontal(
            pl.col("point", "theme").is_null()
        )
        repeats = run(self.facts.filter(_IS_REPEAT).select("row"))["row"]
        is_repeated = pl.col("row").is_in(repeats.implode()) if len(repeats) else pl.lit(False)
        return run(narrow.filter(~is_background, ~is_repeated))

    def count(self, filters: Filters = EVERY_REVIEW) -> int:
        return height(self.reviews(filters))

    def left_out(self, filters: Filters) -> int:
        """The records that pass the filters, but are not counted: repeated or skipped ones."""
        every = self.facts.with_columns(repeat_of=None)
        return replace(self, facts=every).count(replace(filters, with_skipped=True)) - self.count(
            filters
        )

    def values(self, fact: str) -> list[Any]:
        """Every product, rating, group or the like that a review has, in order."""
        if fact not in self.facts.collect_schema():
            return []
        cells = self.reviews().select(fact)
        cells = cells.explode(fact) if fact == "tags" else cells
        return sorted(run(cells.drop_nulls().unique()).to_series())

    def only(self, rows: pl.Series) -> "Queries":
        """Over a few reviews, whose tables are fetched once."""
        tables = self.facts, self.all_mentions, self.all_opinions, self.sentences, self.records
        own = pl.collect_all(each.filter(pl.col("row").is_in(rows.implode())) for each in tables)
        facts, mentions, opinions, sentences, records = (each.lazy() for each in own)
        return Queries(facts, mentions, opinions, sentences, records, self.rating_scale)

    def _named(self, filters: Filters) -> pl.LazyFrame:
        named = {"theme": filters.theme, "point": filters.point, "kind": filters.kind}
        side = filters.polarity == POLARITY if filters.polarity else True
        mentions = self.all_mentions.filter(side, **{k: each for k, each in named.items() if each})
        if filters.saying:
            mentions = saying(mentions, self.texts, filters.saying)
        return mentions.filter(filters.about.matches) if filters.about else mentions

    def _in_groups(self, groups: list[str]) -> pl.LazyFrame:
        self._check_has("tags", "compares no groups")
        members = self.facts.select("row", "tags").explode("tags")
        return members.filter(pl.col("tags").cast(pl.String).is_in(groups))

    def _check_has(self, fact: str, lack: str) -> None:
        if fact not in self.facts.collect_schema():
            raise InputError(f"The analysis {lack}, so it cannot be filtered by one.")

    def _is_one_of(self, name: str, values: list[str]) -> pl.Expr:
        columns = self.records.collect_schema()
        column = find_column(name, columns.names()[2:], "The analysis")
        if columns[column].is_numeric():
            numbers = pl.Series(values).cast(pl.Float64, strict=False).drop_nulls()
            return pl.col(column).cast(pl.Float64).is_in(numbers.implode())
        cells = pl.col(column).cast(pl.String).fill_null("").str.strip_chars().str.to_lowercase()
        return cells.is_in([each.strip().lower() for each in values])

    def _conditions(self, filters: Filters) -> list[pl.Expr]:
        equal = {"sentiment": filters.sentiment, "item": filters.item, "rating": filters.rating}
        equal |= {"language": filters.language, "version": filters.version}
        if filters.version is not None:
            self._check_has("version", "has no versions")
        conditions = [
            pl.any_horizontal(False, *(pl.col(name) == each for each in _listed(values)))
            for name, values in equal.items()
            if values is not None
        ]
        if filters.skipped:
            conditions.append(pl.col("skipped") == filters.skipped)
        elif not filters.with_skipped:
            conditions.append(pl.col("skipped").is_null())
        if filters.least_rating is not None:
            conditions.append(pl.col("rating") >= filters.least_rating)
        if filters.most_rating is not None:
            conditions.append(pl.col("rating") <= filters.most_rating)
        if filters.rated:
            conditions.append(pl.col("rating").is_not_null())
        if filters.suspect:
            conditions.append(is_suspect(self.rating_scale, filters.suspect))
        if filters.nps is not None:
            self._check_has("nps", "has no NPS answers")
            conditions.append(pl.col("nps").is_in([NPS_OF[each] for each in _listed(filters.nps)]))
        if filters.since:
            conditions.append(pl.col("date") >= period(filters.since, "since")[0])
        if filters.until:
            conditions.append(pl.col("date") <= period(filters.until, "until")[1])
        return conditions


def filing_as_numbers(catalogue: Catalogue) -> list[pl.Expr]:
    """A mention's `kind`, `point` and `theme`, which then take little memory."""
    return [
        pl.col("kind").cast(pl.Enum(KINDS)),
        pl.col("point").cast(pl.Enum(catalogue.ids)),
        pl.col("theme").cast(pl.Enum(list(catalogue.themes))),
    ]


def run(query: pl.LazyFrame) -> pl.DataFrame:
    """A part at a time, so that only the answer has to fit in memory."""
    return query.collect(engine="streaming")


def height(table: pl.LazyFrame) -> int:
    return int(run(table.select(pl.len())).item())


def among(table: pl.LazyFrame, others: pl.LazyFrame) -> pl.LazyFrame:
    """The rows of `table` whose `row` is one of the others', in order."""
    return table.join(others.select("row"), on="row", how="semi", maintain_order="left")


def _outside(table: pl.LazyFrame, others: pl.LazyFrame) -> pl.LazyFrame:
    return table.join(others.select("row"), on="row", how="anti", maintain_order="left")


def pattern_of(phrases: Sequence[str]) -> str:
    """Matches any of them, whatever the letter case, the spaces and the kind of apostrophe."""
    spelled = (r"\s+".join(map(pl.escape_regex, each.split())) for each in phrases if each.strip())
    return "(?i)" + re.sub(_APOSTROPHE, _APOSTROPHE, "|".join(spelled))


def saying(mentions: pl.LazyFrame, texts: pl.LazyFrame, words: str) -> pl.LazyFrame:
    """The mentions that hold the words, or one of several phrases parted by commas."""
    said = pl.col("text").str.slice("start", pl.col("end") - pl.col("start"))
    with_texts = mentions.join(texts, on="row", maintain_order="left")
    return with_texts.filter(said.str.contains(pattern_of(words.split(",")))).drop("text")
