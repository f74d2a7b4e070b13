"""Read word vectors from a GloVe, word2vec or fastText file."""

import gzip
import re
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

import numpy as np

from tenor.classifiers.inputs import Floats
from tenor.errors import InputError

# These files run from the commonest word down.
_COMMON_WORDS = 50_000
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")


def read_vectors(path: Path, wanted: Collection[str]) -> dict[str, Floats]:
    """The vectors of the wanted words and of the commonest, under their lower-case spellings."""
    vectors: dict[str, Floats] = {}
    opener: Any = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rb") as file:
            for at, (spelled, numbers) in enumerate(_entries(file, ".bin" in path.suffixes)):
                word = spelled.decode(errors="replace").lower()
                if word not in vectors and (at < _COMMON_WORDS or word in wanted):
                    vectors[word] = np.array(numbers, np.float32)
        if not np.isfinite(np.array(list(vectors.values()))).all() or not vectors:
            raise ValueError("it is empty, or holds a value that is not a number")
    except (OSError, EOFError, ValueError) as error:
        raise InputError(
            f"{path} could not be read as word vectors:"
            f" {getattr(error, 'strerror', 0) or error}.\nGive a GloVe, word2vec or fastText .vec"
            " file, with a word and its numbers on each line."
        ) from error
    return vectors


def _entries(file: IO[bytes], is_binary: bool) -> Iterator[tuple[bytes, Any]]:
    first = file.readline().removeprefix(b"\xef\xbb\xbf")
    if first.startswith(_FASTTEXT_MODEL):
        raise ValueError("it is a whole fastText model, not its vectors")
    header = re.fullmatch(rb"\s*(\d+) (\d+)\s*", first)
    width = int(header[2]) if header else len(first.split()) - 1
    if width < 1:
        raise ValueError("its first line holds no numbers")
    if header and is_binary:
        for _ in range(int(header[1])):
            word = bytearray()
            while (byte := file.read(1)) not in (b" ", b""):
                word += byte
            yield bytes(word.strip()), np.frombuffer(file.read(4 * width), "<f4", width)
        return
    for number, line in enumerate(chain([b"" if header else first], file), 1):
        if parts := line.rsplit(None, width):
            if len(parts) <= width:
                raise ValueError(f"line {number} has fewer than {width} numbers")
            yield parts[0], parts[1:]
