"""Features from a list of words with scores, turned round after a negation."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tenor.classifiers.inputs import Floats, Texts
from tenor.errors import InputError
from tenor.languages.english.words import ENDS_A_NEGATION, NEGATION, vader_lexicon
from tenor.segmentation.words import split_words

_REACH = 3
_NEGATED = -0.74  # as in VADER: "not great" is milder than "awful"


@dataclass(frozen=True, eq=False)
class Lexicon:
    words: pl.Series
    values: Floats

    @classmethod
    def vader(cls) -> "Lexicon":
        return cls.of(pl.DataFrame(vader_lexicon(), orient="row"))

    @classmethod
    def of(cls, table: pl.DataFrame) -> "Lexicon":
        """From words in the first column and scores in the second."""
        if table.width >= 2:
            words = split_words(table.to_series(0).cast(pl.String))
            spelled = table.to_series(1).cast(pl.String).str.strip_chars().str.replace(",", ".")
            entries = pl.DataFrame({"word": words, "value": spelled.cast(pl.Float32, strict=False)})
            entries = entries.filter(pl.col("word").list.len() == 1, pl.col("value").is_finite())
            entries = entries.with_columns(pl.col("word").list.first())
            entries = entries.unique("word", keep="first", maintain_order=True)
            if (values := entries["value"].to_numpy()).any():
                return cls(entries["word"], values / np.abs(values).mean())
        raise InputError(
            "The --lexicon file needs single words in its first column, and their scores in its"
            " second."
        )

    def __call__(self, texts: Texts) -> Floats:
        """The balance of a text's words from -1 to 1, and the weight of each side."""
        words, count = texts.words, len(texts.all)
        values = words.vocabulary.replace_strict(self.words, self.values, default=0).to_numpy()
        place = np.arange(len(words.ids))

        def latest(pattern: str) -> Floats:
            marks = words.vocabulary.str.contains(pattern).to_numpy()[words.ids]
            return np.maximum.accumulate(np.where(marks, place, -1))

        negation, clause = (
            latest(NEGATION),
            np.maximum(latest(ENDS_A_NEGATION), words.starts[words.owners]),
        )
        negated = (negation >= clause) & (negation < place) & (place - negation <= _REACH)
        said = values[words.ids] * np.where(negated, _NEGATED, 1)
        good, bad = (np.bincount(words.owners, (side * said).clip(0), count) for side in (1, -1))
        balance = (good - bad) / (good + bad + 1)
        return np.column_stack([balance, good / (good + 2), bad / (bad + 2)]).astype(np.float32)
