"""Tables of word vectors, and the share that each of their rows has in a text's mean."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from tenor.classifiers.inputs import Floats, Texts
from tenor.classifiers.vector_files import read_vectors
from tenor.errors import InputError
from tenor.models.encoders import encode
from tenor.models.hub import HubModel, cached_array
from tenor.models.language_choice import embedder_for
from tenor.models.tokens import open_framer

_WIDTH, _RANDOM_WIDTH = 256, 100


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The table's rows stand for whole words, or for the subwords of a hub tokenizer."""

    words: pl.Series | None = None
    subwords: HubModel | None = None

    def rows_of(self, words: pl.Series, size: int) -> sparse.csr_array:
        """Words by rows. A word that the table lacks has none, and so is not in any mean."""
        if self.subwords:
            framer = open_framer(self.subwords)
            rows = framer.ids((" " + words).to_list())
            unknown = framer.tokenizer.token_to_id("[UNK]")
            rows = [[] if unknown in each else each for each in rows]
            columns, lengths = (
                np.fromiter(chain.from_iterable(rows), np.int32),
                list(map(len, rows)),
            )
        else:
            found = words.cast(pl.Enum(self.words), strict=False).to_physical()  # type: ignore[arg-type]
            columns, lengths = found.drop_nulls().to_numpy(), found.is_not_null().to_list()
        parts = np.ones(len(columns), np.float32), columns, np.cumsum([0, *lengths])
        return sparse.csr_array(parts, shape=(len(words), size))

    def shares(self, texts: Texts, size: int) -> sparse.csr_array:
        counts = texts.counts @ self.rows_of(texts.words.vocabulary, size)
        counts.data /= np.repeat(counts.sum(1), np.diff(counts.indptr))
        return counts


def starting_table(
    source: str | None, model: str | None, texts: Texts, seed: int
) -> tuple[Vocabulary, Floats]:
    words = texts.words.vocabulary
    if source == "random":
        shape = len(words), _RANDOM_WIDTH
        return Vocabulary(words), np.random.default_rng(seed).normal(0, 0.1, shape).astype("f4")
    if source is None:
        encoder = embedder_for(texts.all, model).model
        assert isinstance(encoder, HubModel)
        name = f"static/{Path(encoder.name).name}-{encoder.revision[:16]}"
        return Vocabulary(subwords=encoder), cached_array(name, lambda: _derived(encoder, texts))
    vectors = read_vectors(Path(source), wanted := set(words))
    if not wanted & vectors.keys():
        raise InputError(f"{source} has none of the words in these texts. Give other --vectors.")
    return Vocabulary(pl.Series(list(vectors))), np.array(list(vectors.values()))


def _derived(model: HubModel, texts: Texts) -> Floats:
    """Each subword's state when read alone, on principal axes, with the commonest turned down."""
    framer = open_framer(model)
    windows = [framer.single(at, [at]) for at in range(framer.tokenizer.get_vocab_size())]
    table = np.array(encode(model, windows, lambda states: states.mean(1), texts.hardware))
    table -= table.mean(0)
    _, axes = np.linalg.eigh(table.T @ table)
    # Ids run roughly from common to rare, so Zipf's law stands in for frequencies.
    share = 1 / np.arange(2, len(table) + 2)
    weight = 1e-4 / (1e-4 + share / share.sum())
    return (table @ axes[:, -_WIDTH:] * weight[:, None]).astype(np.float32)
