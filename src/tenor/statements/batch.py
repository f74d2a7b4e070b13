"""A batch's records in; a table of their statements out."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

import polars as pl

from tenor.languages.english.grammar import BETWEEN_STATEMENTS, LEADING_JOINER, UNFINISHED
from tenor.languages.english.words import STOP_WORDS
from tenor.languages.names import UNSPACED
from tenor.opinions.batch import Batch
from tenor.segmentation.passages import passage_bounds
from tenor.segmentation.records import Sentence, Split
from tenor.statements.heads import KINDS
from tenor.statements.reader import BETWEEN, Core, PassageReader

_WORD = re.compile(r"\S+")
# Outside English, a phrase is taken to go on if nothing parts its cores. A script without spaces
# shows no ends of words, so there it goes on up to a space or a mark.
_RUNS_ON = re.compile(rf" |[{UNSPACED}\d]*")
CUT = pl.Schema(
    {"row": pl.Int64, "sentence": pl.Int64, "field": pl.Int32}
    | dict.fromkeys(("start", "end", "core_start", "core_end"), pl.Int32)
    | dict.fromkeys(("salience", "follows", "verdict", *KINDS), pl.Float32)
    | {"vector": pl.Binary}
)


def start_cutting(
    batch: Batch, records: Sequence[Split], reader: PassageReader
) -> Callable[[], pl.DataFrame]:
    """Hand the passages to the model. The function returned waits for the table.

    Its `sentence` counts through the batch, as the rows of the table of sentences do.
    """
    passages = [
        (row, passage, BETWEEN.join(each.text for each in passage))
        for row, record in zip(batch.rows, records, strict=True)
        for passage in _passages(record.sentences)
    ]
    promises = reader.start(text for *_, text in passages)

    def finish() -> pl.DataFrame:
        rows: list[tuple[Any, ...]] = []
        before = 0
        for row, passage, text in passages:
            future, place = promises[text]
            for at, cores in groupby(future.result()[place], lambda core: core.sentence):
                rows += _rows(row, before + at, passage[at], list(cores))
            before += len(passage)
        return pl.DataFrame(rows, CUT, orient="row")

    return finish


def _passages(sentences: Sequence[Sentence]) -> Iterator[list[Sentence]]:
    """The answers to two questions are read apart."""
    for _, of_field in groupby(sentences, lambda each: each.field):
        own = list(of_field)
        for first, last in passage_bounds([each.text for each in own]):
            yield own[first:last]


def _rows(
    row: int, number: int, sentence: Sentence, cores: list[Core]
) -> Iterator[tuple[Any, ...]]:
    cores = finished(sentence.text, cores, is_english=sentence.is_english)
    spans = statement_spans(sentence.text, cores, is_english=sentence.is_english)
    for core, span in zip(cores, spans, strict=True):
        places = *sentence.locate(*span), *sentence.locate(core.start, core.end)
        chances = core.salience, core.follows, core.verdict
        yield row, number, sentence.field, *places, *chances, *core.kinds, core.vector


def finished(sentence: str, cores: list[Core], *, is_english: bool = True) -> list[Core]:
    """A core that stops in the middle of a phrase takes in the next, and the longer one speaks."""
    whole = cores[:1]
    for core in cores[1:]:
        last = whole[-1]
        if is_english:
            is_unfinished = UNFINISHED.search(sentence, last.start, last.end)
        else:
            is_unfinished = _RUNS_ON.fullmatch(sentence, last.end, core.start)
        if is_unfinished and not BETWEEN_STATEMENTS.search(sentence, last.end, core.start):
            longer = max(last, core, key=lambda each: each.end - each.start)
            whole[-1] = longer._replace(start=last.start, end=core.end)
        else:
            whole.append(core)
    return whole


def statement_spans(
    sentence: str, cores: Sequence[Core], *, is_english: bool = True
) -> Iterator[tuple[int, int]]:
    """The sentence is shared out among its cores, at the last break between each two."""
    start = 0
    for core, following in pairwise(cores):
        breaks = list(BETWEEN_STATEMENTS.finditer(sentence, core.end, following.start))
        cut = breaks[-1].start() if breaks else core.end
        if is_english and not breaks:
            cut = _lead_in(sentence, core.end, following.start)
        yield start, core.end + len(sentence[core.end : cut].rstrip(" ,;\n"))
        joiner = LEADING_JOINER.match(sentence, cut, following.start)
        start = joiner.end() if joiner else cut
    yield start, len(sentence)


def _lead_in(sentence: str, after: int, start: int) -> int:
    """Where the small words begin that lead to a core: "with a" before "breathtaking view"."""
    for word in reversed(list(_WORD.finditer(sentence, after, start))):
        if word[0].lower() not in STOP_WORDS:
            break
        start = word.start()
    return start
