"""Put the model's results in the order of the rows, and add what needs the whole corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from tenor.analysis.findings.suspects import with_suspicions
from tenor.analysis.groups import Groups
from tenor.analysis.queries import Queries
from tenor.analysis.repeats import repeats_in
from tenor.analysis.summary import SENTIMENTS
from tenor.analysis.themes.grouping import Embed, Themes
from tenor.analysis.themes.labelling import label_opinions
from tenor.corpus import Corpus
from tenor.parts import Parts, PartsWriter

COMPACT = {"sentiment": pl.Enum(SENTIMENTS), "skipped": pl.Categorical()}
_ROLE_TYPES = {"rating": pl.Float64, "date": pl.Date, "user": pl.String}


@dataclass(frozen=True)
class Unedited:
    """An analysis as the model left it. Its edits are applied to this, so any can be undone."""

    records: pl.LazyFrame
    """`row, text`, and the input's other columns."""
    facts: pl.LazyFrame
    """A narrow row for each record, which is all that counting needs: `row, sentiment, score,
    skipped, repeat_of, rating, date, item, segment, length, copy_of, burst, spree`, and `tags` if
    groups are compared."""
    sentences: pl.LazyFrame
    opinions: pl.LazyFrame
    """With `term, specific, private`, and the sentence's `first, last, sentence_score, flaws` and
    `offensive`."""
    themes: Themes
    parts: Sequence[Parts] = ()
    """What the tables are read from, which has to live as long as they do."""
    old_comparison: pl.LazyFrame | None = None
    """One from format 1 whose groups are not known, so that it can only be kept as it is."""

    @property
    def queries(self) -> Queries:
        return Queries(self.facts, self.opinions, self.records.select("row", "text"))


def assembled(
    corpus: Corpus,
    results: Iterable[pl.DataFrame],
    groups: Groups,
    embed: Embed,
    given_themes: Themes | None,
) -> Unedited:
    """`results` has a table for each part of the corpus."""
    repeats = repeats_in(corpus)
    roles = {role: corpus.role_or_null(role, dtype) for role, dtype in _ROLE_TYPES.items()}
    narrow, sentences, opinions, signatures = [], PartsWriter(), PartsWriter(), PartsWriter()
    for (place, records), found in zip(corpus.parts.with_places(), results, strict=True):
        facts = records.select(
            "row",
            *found.select("sentiment", "score", "skipped").cast(COMPACT),  # type: ignore[arg-type]
            repeats[place],
            **roles,
            length=pl.col("text").str.len_bytes(),
        ).with_columns(pl.when(pl.col("user").is_not_null()).then(pl.col("user").hash()))
        narrow.append(facts := facts.hstack(groups.of(records)))
        found = found.with_columns(
            facts["row"], facts["item"].cast(pl.String), repeat=facts["repeat_of"].is_not_null()
        )
        sentences.add(_unlisted(found, "sentences"))
        opinions.add(_unlisted(found, "opinions", "repeat", "item"))
        signatures.add(found.filter(~pl.col("repeat")).select("row", "signature").drop_nulls())
    labelled, themes = label_opinions(opinions.finish(), embed, given_themes)
    all_facts = with_suspicions(pl.concat(narrow), signatures.finish(), corpus.rating_scale)
    all_sentences = sentences.finish()
    return Unedited(
        corpus.parts.select("row", "text", *corpus.other_columns).scan(),
        all_facts.drop("user").lazy(),
        all_sentences.scan(),
        labelled.scan(),
        themes,
        (corpus.parts, all_sentences, labelled),
    )


def _unlisted(found: pl.DataFrame, column: str, *beside: str) -> pl.DataFrame:
    return found.select("row", column, *beside).drop_nulls(column).explode(column).unnest(column)
