"""Find the sentences of one record that are worth reading, or say why there are none."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from tenor.languages.english.letters import Span, body_spans
from tenor.languages.english.templates import is_excerpt, is_no_answer, own_words
from tenor.languages.names import ENGLISH
from tenor.languages.others.templates import NO_ANSWER
from tenor.parts import Parts
from tenor.segmentation.cleaning import Cleaned, clean
from tenor.segmentation.fixed_text import Fixed, Scores, learn_fixed, own_spans
from tenor.segmentation.language import Guess, guesses
from tenor.segmentation.sentences import sentence_spans

EMPTY = "no text"
TEMPLATE = "only template text"
FOREIGN = "not in English"
_LONGEST_NO_ANSWER = 40
_SAMPLE, _LONGEST_SAMPLED = 1_000, 20_000
# The reader puts a paragraph separator between the messages of a conversation.
_MESSAGE = re.compile("[^\u2029]+")


class Sentence(NamedTuple):
    text: str  # as the model sees it
    field: int
    source: Cleaned
    source_at: int  # where the source starts in the record's text
    at: int  # where the sentence starts in the cleaned source
    is_english: bool

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of this sentence lies in the record's text as read."""
        start, end = self.source.original_span(self.at + start, self.at + end)
        return self.source_at + start, self.source_at + end


class Column(NamedTuple):
    """What is known of a column of text, apart from any one cell."""

    one_sided: bool = False
    """Whether its header asks for one side, as "What did you dislike?" does."""
    fixed: tuple[Fixed, ...] = ()


class Split(NamedTuple):
    sentences: list[Sentence]
    skipped: str | None = None
    """Why there are none."""
    guesses: tuple[Guess, ...] = ()
    """Of its language, where that was not given."""


class _Stretch(NamedTuple):
    """Of the writer's own words."""

    text: str
    field: int
    source: Cleaned
    source_at: int
    at: int


def split_record(
    text: str, field_lengths: Sequence[int], columns: Sequence[Column], language: str | None = None
) -> Split:
    """Unless its language is given, that is found, and only a record in English is split."""
    stretches: list[_Stretch] = []
    at = 0
    for field, length in enumerate(field_lengths):
        if not length:
            continue
        cell = text[at : at + length]
        if not is_excerpt(cell, text[at + length :]):
            stretches += _own_stretches(cell, at, field, columns[field])
        at += length + 1
    if not stretches:
        return Split([], TEMPLATE if clean(text).text.strip() else EMPTY)
    likely = () if language else guesses(" ".join(each.text for each in stretches))
    if likely and likely[0].code != ENGLISH:
        return Split([], FOREIGN, likely)
    language = language or ENGLISH
    sentences = [
        Sentence(words[first:last], field, source, source_at, at + first, language == ENGLISH)
        for words, field, source, source_at, at in stretches
        for first, last in sentence_spans(words, language)
    ]
    # An export may hold the pros and the cons, and then both again as the whole review.
    sided = {each.text for each in sentences if columns[each.field].one_sided}
    own = [each for each in sentences if columns[each.field].one_sided or each.text not in sided]
    return Split(own, None, likely)


def fixed_text_in(cells: Parts, scores: Scores) -> tuple[Fixed, ...]:
    """Learned from a sample of a column that is the same for any order of the rows."""

    def lowest(table: pl.DataFrame) -> pl.DataFrame:
        return table.unique("hash").bottom_k(_SAMPLE, by="hash")

    hashed = cells.select(pl.first().alias("cell"), pl.first().hash(0).alias("hash"))
    chosen = lowest(pl.concat(map(lowest, hashed.select("hash"))))["hash"].implode()
    sample = pl.concat(lowest(part.filter(pl.col("hash").is_in(chosen))) for part in hashed)
    bodies = (
        source.text[start:end]
        for cell in lowest(sample).sort("hash")["cell"]
        if len(cell) <= _LONGEST_SAMPLED
        for source, _, (start, end) in _bodies(cell)
    )
    return learn_fixed(list(bodies), scores)


def _bodies(cell: str) -> Iterator[tuple[Cleaned, int, Span]]:
    """Each message as cleaned, where it starts in the cell, and each stretch of the writer's."""
    for message in _MESSAGE.finditer(cell, *own_words(cell)):
        source = clean(message[0])
        for span in body_spans(source.text):
            yield source, message.start(), span


def _own_stretches(cell: str, cell_at: int, field: int, column: Column) -> Iterator[_Stretch]:
    fixed = [each for each in column.fixed if each.may_be_in(cell)]
    for source, source_at, span in _bodies(cell):
        for start, end in own_spans(source.text, *span, fixed):
            body = source.text[start:end]
            if body.strip() and not _is_no_answer(body, column):
                yield _Stretch(body, field, source, cell_at + source_at, start)


def _is_no_answer(text: str, column: Column) -> bool:
    if len(text) < _LONGEST_NO_ANSWER and (match := NO_ANSWER.fullmatch(text)):
        return column.one_sided or not match["faults"]
    return is_no_answer(text, one_sided=column.one_sided)
