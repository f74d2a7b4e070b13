"""Put the model's results in the order of the rows, and add what needs the whole corpus."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from tenor.analysis.catalogue import Catalogue
from tenor.analysis.coding.cells import LISTS
from tenor.analysis.coding.codes import digests_of
from tenor.analysis.coding.cues import Cues
from tenor.analysis.earlier import RECORD
from tenor.analysis.findings.suspects import with_suspicions
from tenor.analysis.groups import Groups
from tenor.analysis.points.finding import Guidance, find_points
from tenor.analysis.points.sampling import POOL
from tenor.analysis.queries import Queries
from tenor.analysis.repeats import repeats_in
from tenor.analysis.summary import SENTIMENTS
from tenor.corpus import Corpus
from tenor.models.language_choice import Languages
from tenor.parts import Parts, PartsWriter

COMPACT = {"sentiment": pl.Enum(SENTIMENTS), "skipped": pl.Categorical()}
MENTIONS = "row", "start", "end", "quote", "kind", "point", "theme"
FIRST_OF_ITS_STATEMENT = pl.col("row").ne_missing(pl.col("row").shift()) | pl.col(
    "start"
).ne_missing(pl.col("start").shift())
_FOR_QUOTING = "core_start", "core_end", "offensive"
_ROLE_TYPES = {"rating": pl.Float64, "date": pl.Date, "user": pl.String}


@dataclass(frozen=True)
class Unedited:
    """An analysis as the model left it. Its edits are applied to this, so any can be undone."""

    records: pl.LazyFrame
    """`row, text`, and the input's other columns."""
    facts: pl.LazyFrame
    """A narrow row for each record, which is all that counting needs: `row, sentiment, score,
    skipped, repeat_of, language, rating, date, item, segment, length, copy_of, burst, spree`;
    `tags` if groups are compared, `version` if there are versions, and `nps` with that question.
    With a frame it has each text's `digest`, and the `codes` that the input gives it."""
    sentences: pl.LazyFrame
    opinions: pl.LazyFrame
    """With `mention`, the position among the mentions of the one that holds it."""
    mentions: pl.LazyFrame
    """With `core_start, core_end, offensive`, and each one's `merit` as a quote. With a frame they
    have a `vector` too, and a `theme` only where that goes without coding."""
    catalogue: Catalogue
    cues: Cues | None = None
    """For a frame of the user's own."""
    parts: Sequence[Parts] = ()
    """What the tables are read from, which has to live as long as they do."""
    old_comparison: pl.LazyFrame | None = None
    """One from format 1 whose groups are not known, so that it can only be kept as it is."""

    @property
    def queries(self) -> Queries:
        return Queries(self.facts, self.mentions, self.opinions, self.sentences, self.records)


def assembled(
    corpus: Corpus,
    results: Iterable[pl.DataFrame],
    languages: Languages,
    groups: Groups,
    more_facts: Mapping[str, pl.Expr],
    codes: pl.Series | None,
    guidance: Guidance,
) -> Unedited:
    """`results` has a table for each part of the corpus. `codes` has a list for each record."""
    repeats = repeats_in(corpus)
    roles = {role: corpus.role_or_null(role, dtype) for role, dtype in _ROLE_TYPES.items()}
    roles |= more_facts
    writers = sentences, statements, opinions, signatures = [PartsWriter() for _ in range(4)]
    narrow, before = [], 0
    for (place, records), found in zip(corpus.parts.with_places(), results, strict=True):
        found = found.with_columns(
            skipped=pl.coalesce(languages.skipped[place].cast(pl.String), "skipped")
        )
        facts = records.select(
            "row",
            *found.select("sentiment", "score", "skipped").cast(COMPACT),  # type: ignore[arg-type]
            repeats[place],
            language=languages.codes[place],
            **roles,
            length=pl.col("text").str.len_bytes(),
        ).with_columns(pl.when(pl.col("user").is_not_null()).then(pl.col("user").hash()))
        if guidance.frame:
            own = pl.lit(None, LISTS) if codes is None else codes[place]
            facts = facts.with_columns(digests_of(records["text"]), codes=own)
        narrow.append(facts := facts.hstack(groups.of(records)))
        count = pl.col("statements").list.len().fill_null(0).cast(pl.Int64)
        found = found.with_columns(
            facts["row"],
            *records.select(RECORD),
            repeat=facts["repeat_of"].is_not_null(),
            language_rank=languages.ranks[place],
            first=before + count.cum_sum() - count,
        )
        sentences.add(_unlisted(found, "sentences"))
        said = _unlisted(found, "statements", "record", "repeat", "language_rank").with_columns(
            POOL
        )
        key = pl.when(pl.col("vector").is_not_null()).then(pl.struct("vector", "pool").hash(0))
        statements.add(guidance.earlier.filed(said.with_columns(key=key)))
        before += len(said)
        held = _unlisted(found, "opinions", "first")
        opinions.add(held.with_columns(pl.col("mention") + pl.col("first")).drop("first"))
        signatures.add(found.filter(~pl.col("repeat")).select("row", "signature").drop_nulls())
    all_sentences, all_statements, all_opinions, signed = (each.finish() for each in writers)
    all_facts = with_suspicions(pl.concat(narrow), signed, corpus.rating_scale)
    catalogue, filed = find_points(all_statements, guidance)
    themes = filed.select(pl.col("theme").gather(all_opinions.column("mention")))
    kept = [*MENTIONS[:5], *_FOR_QUOTING, *(["vector"] if guidance.frame else [])]
    mentions = _beside(all_statements.select(*kept), filed)
    return Unedited(
        corpus.parts.select("row", "text", *corpus.other_columns).scan(),
        all_facts.drop("user").lazy(),
        all_sentences.scan(),
        _beside(all_opinions, themes),
        mentions,
        catalogue,
        Cues.of(catalogue, guidance.read) if guidance.frame else None,
        (corpus.parts, all_sentences, all_statements, all_opinions),
    )


def _unlisted(found: pl.DataFrame, column: str, *beside: str) -> pl.DataFrame:
    return found.select("row", column, *beside).drop_nulls(column).explode(column).unnest(column)


def _beside(parts: Parts, more: pl.DataFrame) -> pl.LazyFrame:
    """Names stay in memory as numbers, which spares writing every row once more."""
    frames, end = [], 0
    for frame, height in zip(parts.frames, parts.heights, strict=True):
        own = more[end : (end := end + height)]
        frames.append(pl.concat([frame, own.lazy()], how="horizontal"))
    return pl.concat(frames, parallel=False).with_columns(cs.enum().cast(pl.String))
