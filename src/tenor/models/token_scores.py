"""Token scores of texts, and their cache by model, revision, precision and text."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenor.errors import TenorError
from tenor.home import cache_folder
from tenor.models.hub import HubModel

# `end` is in code points. `mean` and `spread` are of the log-probability of a token drawn there.
TOKEN = np.dtype(
    [("end", "<i4"), ("logp", "<f4"), ("mean", "<f4"), ("spread", "<f4"), ("is_top", "?")]
)
Tokens = NDArray[np.void]


@dataclass(frozen=True)
class LanguageModel:
    model: HubModel
    device: str
    bits: int | None = None
    floats: str = "fp32"

    @property
    def precision(self) -> str:
        return f"{self.bits}-bit" if self.bits else self.floats

    def key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.model.revision} {self.precision} {text}".encode()).digest()


def cached_tokens(asked: LanguageModel, texts: Iterable[str]) -> dict[str, Tokens]:
    with _cache() as cache:
        query = "SELECT tokens FROM scores WHERE key = ?"
        rows = ((text, cache.execute(query, [asked.key(text)]).fetchone()) for text in texts)
        return {text: np.frombuffer(row[0], TOKEN) for text, row in rows if row}


def cache_tokens(asked: LanguageModel, scored: Sequence[tuple[str, bytes]]) -> None:
    with _cache() as cache:
        rows = [(asked.key(text), tokens) for text, tokens in scored]
        cache.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", rows)


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "token-scores-1.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # It holds no text, but the scores of a guessed text can be looked up in it.
        path.touch(0o600)
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            connection.execute(
                "CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, tokens BLOB)"
            )
            yield connection
    except (sqlite3.Error, OSError) as error:
        raise TenorError(
            f"Could not use the cache {path}: {error}.\n"
            "Delete that file, or set TENOR_CACHE to another folder."
        ) from error
