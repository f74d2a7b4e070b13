"""Read input for a verb that wants only its texts, or pairs of them."""

from collections.abc import Sequence
from typing import Any

from tenor.corpus.corpus import Corpus
from tenor.corpus.reader import Source, read
from tenor.errors import InputError


def read_texts(
    source: Source, pair: Sequence[str] | None, usual: Sequence[Sequence[str]], **columns: Any
) -> Corpus:
    if pair:
        if len(set(pair)) != 2 or columns.get("text"):
            raise InputError("--pair takes two different columns, and stands in place of --text.")
        columns["text"] = list(pair)
    if not isinstance(source, Corpus):
        # Ratings and dates stay as they were written, unless an option needs them read.
        columns.setdefault("rating", "none")
        if not any(map(columns.get, ("date", "date_format", "since", "until"))):
            columns["date"] = "none"
    return read(source, usual_text=usual, **columns)
