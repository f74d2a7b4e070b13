"""Find the sentences of one record that are worth reading, or say why there are none."""

from collections.abc import Sequence
from typing import NamedTuple

from tenor.segmentation.cleaning import Cleaned, clean
from tenor.segmentation.language import other_language
from tenor.segmentation.sentences import sentence_spans
from tenor.segmentation.templates import is_excerpt, own_words

EMPTY = "no text"
TEMPLATE = "only template text"
FOREIGN = "not in English"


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


def split_record(
    text: str, field_lengths: Sequence[int], one_sided: Sequence[bool]
) -> tuple[list[Sentence], str | None]:
    """The sentences, and the reason for skipping the record if there are none."""
    sentences: list[Sentence] = []
    sources, at, had_template = [], 0, False
    for field, length in enumerate(field_lengths):
        if not length:
            continue
        cell = text[at : at + length]
        start, end = own_words(cell, one_sided=one_sided[field])
        had_template |= end - start < length
        if not is_excerpt(cell, text[at + length :]):
            source = clean(cell[start:end])
            sources.append(source.text)
            for first, last in sentence_spans(source.text):
                sentences.append(
                    Sentence(source.text[first:last], field, source, at + start, first)
                )
        at += length + 1
    if not sentences:
        return [], TEMPLATE if had_template else EMPTY
    if other_language(" ".join(sources)):
        return [], FOREIGN
    return sentences, None
