"""Find the sentences of one record that are worth reading, or say why there are none."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from tenor.languages.english.letters import Span, body_spans
from tenor.languages.english.templates import is_excerpt, is_no_answer, own_words
from tenor.parts import Parts
from tenor.segmentation.cleaning import Cleaned, clean
from tenor.segmentation.fixed_text import Fixed, Scores, learn_fixed, own_spans
from tenor.segmentation.language import other_language
from tenor.segmentation.sentences import sentence_spans

EMPTY = "no text"
TEMPLATE = "only template text"
FOREIGN = "not in English"
_SAMPLE, _LONGEST_SAMPLED = 1_000, 20_000
# The reader puts a paragraph separator between the messages of a conversation.
_MESSAGE = re.compile("[^\u2029]+")


class Sentence(NamedTuple):
    text: str  # as the model sees it
    field: int
    source: Cleaned
    source_at: int  # where the source starts in the record's text
    at: int  # where the sentence starts in the cleaned source

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of this sentence lies in the record's text as read."""
        start, end = self.source.original_span(self.at + start, self.at + end)
        return self.source_at + start, self.source_at + end


class Column(NamedTuple):
    """What is known of a column of text, apart from any one cell."""

    one_sided: bool = False
    """Whether its header asks for one side, as "What did you dislike?" does."""
    fixed: tuple[Fixed, ...] = ()


def split_record(
    text: str, field_lengths: Sequence[int], columns: Sequence[Column]
) -> tuple[list[Sentence], str | None]:
    """The sentences, and the reason for skipping the record if there are none."""
    sentences: list[Sentence] = []
    at = 0
    for field, length in enumerate(field_lengths):
        if not length:
            continue
        cell = text[at : at + length]
        if not is_excerpt(cell, text[at + length :]):
            sentences += _own_sentences(cell, at, field, columns[field])
        at += length + 1
    if not sentences:
        return [], TEMPLATE if clean(text).text.strip() else EMPTY
    if other_language(" ".join(each.text for each in sentences)):
        return [], FOREIGN
    # An export may hold the pros and the cons, and then both again as the whole review.
    sided = {each.text for each in sentences if columns[each.field].one_sided}
    return [s for s in sentences if columns[s.field].one_sided or s.text not in sided], None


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


def _own_sentences(cell: str, cell_at: int, field: int, column: Column) -> Iterator[Sentence]:
    fixed = [each for each in column.fixed if each.may_be_in(cell)]
    for source, source_at, span in _bodies(cell):
        for start, end in own_spans(source.text, *span, fixed):
            body = source.text[start:end]
            if is_no_answer(body, one_sided=column.one_sided):
                continue
            for first, last in sentence_spans(body):
                yield Sentence(body[first:last], field, source, cell_at + source_at, start + first)
