"""Find texts that are copies or near copies of one another, without comparing every pair."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_BANDS, _ROWS = 40, 3
_BLOCK, _PAIRS = 2_000, 50_000
# The share of word pairs that two texts must share. Changing one word in seven leaves 0.55.
SIMILAR = 0.5


def earliest_copy(texts: pl.Series, min_words: int) -> NDArray[np.intp]:
    """For each text, the position of an earlier one that it nearly repeats, or else -1."""
    found = np.full(len(texts), -1)
    if not len(texts):
        return found
    blocks = [_signatures(texts, at, min_words) for at in range(0, len(texts), _BLOCK)]
    positions, signatures = (np.concatenate(each) for each in zip(*blocks, strict=True))
    del blocks
    source = np.arange(len(positions))
    for band in range(0, _BANDS * _ROWS, _ROWS):
        keys = signatures[:, band : band + _ROWS] @ (1 << 16 * np.arange(_ROWS))
        order = np.argsort(keys, kind="stable")
        # Each text meets only the one before it in its bucket, however full the bucket is.
        [shared] = np.nonzero(np.diff(keys[order]) == 0)
        for some in np.array_split(shared, len(shared) // _PAIRS + 1):
            earlier, later = order[some], order[some + 1]
            alike = (signatures[earlier] == signatures[later]).mean(1) >= SIMILAR
            np.minimum.at(source, later[alike], earlier[alike])
    while (source != source[source]).any():
        source = source[source]
    copies = source != np.arange(len(source))
    found[positions[copies]] = positions[source[copies]]
    return found


def _signatures(
    texts: pl.Series, first: int, min_words: int
) -> tuple[NDArray[np.intp], NDArray[np.uint16]]:
    words = texts[first : first + _BLOCK].str.to_lowercase().str.extract_all(r"\w+")
    lengths = words.list.len().to_numpy().astype(np.intp)
    [long] = np.nonzero(lengths >= min_words)
    signatures = np.empty((len(long), _BANDS * _ROWS), np.uint16)
    if len(long):
        hashes = words.gather(long).explode().hash(0).to_numpy()
        ends = np.cumsum(lengths[long])
        pairs = np.delete(hashes[:-1] * np.uint64(31) + hashes[1:], ends[:-1] - 1).astype(np.uint32)
        starts = ends - lengths[long] - np.arange(len(long))
        factors = np.random.default_rng(0).integers(2**32, size=_BANDS * _ROWS, dtype=np.uint32) | 1
        for at, factor in enumerate(factors):
            signatures[:, at] = np.minimum.reduceat(pairs * factor, starts)
    return long + first, signatures
