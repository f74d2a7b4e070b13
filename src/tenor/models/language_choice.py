"""Choose between the models for English and the multilingual ones, by the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tenor.errors import TenorError
from tenor.languages.names import ENGLISH, NAMES
from tenor.models.embedder import EMBEDDER, MULTILINGUAL, MULTILINGUAL_EMBEDDER, Embedder
from tenor.segmentation.language import other_language
from tenor.segmentation.records import FOREIGN

CHOICES = AUTO, ALL, ONLY_ENGLISH = "auto", "all", "english"
UNREADABLE = "in a language that tenor cannot read"
NOT_DOWNLOADED = "not in English, and the model for other languages could not be downloaded"
# Fewer records than this, if they are also under this share, are not worth the download.
_HANDFUL, SMALL_SHARE = 20, 0.02
# Chances of a record's language: enough for it to count in its file, and to name it at all.
_SURE, _LIKELY = 0.9, 0.4
# A language that no record is surely in counts as so many.
_UNSEEN = 0.1
_UNKNOWN = "und"
# The multilingual encoder is slower, and a little worse at English, so it takes more to choose it.
_WORTH_AN_ENCODER = 0.1
_SAMPLE, _FEWEST_WORDS = 300, 4


@dataclass(frozen=True)
class Languages:
    """A value for each record."""

    codes: pl.Series
    """Null where there are no words, or too few to tell."""
    skipped: pl.Series
    """Why one that is not in English is not read."""
    is_read_apart: pl.Series
    """Whether it is for the multilingual model."""

    @cached_property
    def ranks(self) -> pl.Series:
        """Which to name things in: 0 for English, then the others from the commonest down."""
        counts = self.codes.cast(pl.String).drop_nulls().value_counts(name="records")
        order = counts.sort(pl.first() != ENGLISH, -pl.col("records").cast(pl.Int64), pl.first())
        codes = dict.fromkeys([ENGLISH, *order.to_series()])
        ranks = {code: at for at, code in enumerate(codes)}
        return self.codes.cast(pl.String).replace_strict(ranks, default=len(ranks)).cast(pl.UInt8)

    def given(self, place: slice | list[int]) -> pl.Series:
        """What the splitting into sentences goes by."""
        return self.codes[place].cast(pl.String).fill_null(_UNKNOWN)


def chosen(guesses: pl.DataFrame, choice: str, *, of_one_file: bool = True) -> Languages:
    """From each record's list of `languages` and of their `chances`, the likeliest first."""
    found = _settled(guesses, of_one_file)
    is_foreign = (found["code"] != ENGLISH).fill_null(False)
    is_readable = is_foreign & (found["code"].is_in(list(NAMES)) | ~found["is_known"])
    count, reason = int(is_readable.sum()), None
    if choice == ONLY_ENGLISH or (choice == AUTO and _is_handful(found, is_readable)):
        reason = FOREIGN
    elif count and not _has_encoder():
        reason = NOT_DOWNLOADED
    others = pl.lit(FOREIGN if reason == FOREIGN and count else UNREADABLE)
    reasons = pl.when(is_readable).then(pl.lit(reason, pl.String)).when(is_foreign).then(others)
    # The identifier also has longer codes, for dialects and for no language.
    code = pl.when(pl.col("is_known") & (pl.col("code").str.len_bytes() == 2)).then("code")
    codes, skipped = found.select(code, reasons.alias("skipped")).cast(pl.Categorical)
    return Languages(codes, skipped, is_readable & (reason is None))


def _is_handful(found: pl.DataFrame, is_readable: pl.Series) -> bool:
    """In a file that is mostly English, typing errors and names look foreign, and do not count."""
    foreign = found.filter(is_readable)
    if len(foreign) < (found["code"] == ENGLISH).sum():
        foreign = foreign.filter("is_known")
    return foreign["is_sure"].sum() < _HANDFUL and len(foreign) < SMALL_SHARE * len(found)


def _settled(guesses: pl.DataFrame, of_one_file: bool) -> pl.DataFrame:
    """Each record's `code`, whether it `is_sure` by itself, and whether it `is_known` at all.

    A few words fit several languages, so each is weighed by how many records are surely in it.
    """
    first = guesses.select(
        code=pl.col("languages").list.first(),
        is_sure=(pl.col("languages").list.len() == 1) | (pl.col("chances").list.first() >= _SURE),
    )
    is_open = guesses["languages"].list.len() > 1
    sure = first.filter("is_sure", ~is_open | (pl.col("code") != ENGLISH), of_one_file)
    each = guesses.with_row_index().filter(is_open).explode("languages", "chances")
    each = each.join(sure.group_by(languages="code").len(), "languages", "left")
    weight = pl.col("chances") * (pl.col("len").fill_null(0) + _UNSEEN)
    best = each.sort(weight, "languages").unique("index", keep="last").sort("index")
    is_attested = (pl.col("len") > 0) | (pl.col("chances") >= _LIKELY)
    best = best.with_columns(is_known=is_attested | (pl.col("languages") == ENGLISH))
    is_known = pl.repeat(True, len(first), eager=True)
    return first.with_columns(
        code=first["code"].scatter(best["index"], best["languages"]),
        is_known=is_known.scatter(best["index"], best["is_known"].fill_null(False)),
    )


def _has_encoder() -> bool:
    try:
        for name in ("config.json", "tokenizer.json", "model.safetensors"):
            MULTILINGUAL.file(name)
    except TenorError:
        return False
    return True


def is_foreign(text: str) -> bool:
    """Surely so, which a title, a name or a code is not."""
    return (len(text.split()) >= _FEWEST_WORDS or not text.isascii()) and other_language(text)


def foreign_share(texts: Sequence[str] | pl.Series) -> float:
    """Of a sample that is the same for any order of the texts."""
    every = pl.Series(texts, dtype=pl.String).drop_nulls()
    sample = every.gather(every.hash(0).arg_sort()[:: len(every) // _SAMPLE + 1])
    return sum(map(is_foreign, sample)) / max(len(sample), 1)


def needs_multilingual(texts: Sequence[str] | pl.Series) -> bool:
    return foreign_share(texts) >= _WORTH_AN_ENCODER


def embedder_for(texts: Sequence[str] | pl.Series, name: str | None = None) -> Embedder:
    """The one that is named, or else the one that reads these texts."""
    if name:
        return Embedder.named(name)
    return MULTILINGUAL_EMBEDDER if needs_multilingual(texts) else EMBEDDER
