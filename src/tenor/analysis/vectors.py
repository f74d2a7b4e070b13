"""Remember the vectors of terms and sentences, so that an update embeds only the new ones."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from tenor import storage
from tenor.analysis.themes.grouping import Embed, Vectors


class Remembering:
    """An embedder. Vectors are rounded as they are saved, so a fresh run gets the same ones."""

    def __init__(self, embed: Embed, version: str, path: Path | None) -> None:
        self._embed, self._version, self._path = embed, version, path
        self._saved: dict[bytes, NDArray[np.float16]] = {}
        self._used: dict[bytes, NDArray[np.float16]] = {}
        if path:
            with suppress(FileNotFoundError, SafetensorError):
                arrays = load_file(path)
                self._saved = dict(zip(map(bytes, arrays["keys"]), arrays["vectors"], strict=True))

    def __call__(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return self._embed(texts)
        keys = [
            hashlib.blake2b(f"{self._version}{t}".encode(), digest_size=12).digest() for t in texts
        ]
        self._used |= {key: self._saved[key] for key in keys if key in self._saved}
        if new := {k: text for k, text in zip(keys, texts, strict=True) if k not in self._used}:
            self._used |= zip(new, self._embed(list(new.values())).astype(np.float16), strict=True)
        return np.array([self._used[key] for key in keys], np.float32)

    def save(self, *, only_used: bool) -> None:
        kept = self._used if only_used else self._saved | self._used
        if self._path and kept.keys() != self._saved.keys():
            keys = np.frombuffer(b"".join(kept), np.uint8).reshape(-1, 12)
            content = save({"keys": keys, "vectors": np.array(list(kept.values()), np.float16)})
            storage.write_whole(self._path, lambda path: path.write_bytes(content))
