"""Find texts that are copies or near copies of one another, without comparing every pair."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.parts import Parts, PartsWriter

_BANDS, _ROWS = 40, 3
_HASHES = _BANDS * _ROWS
_PAIRS = 50_000
# The share of word pairs that two texts must share. Changing one word in seven leaves 0.55.
SIMILAR = 0.5
# Four bits of each hash are compared, so one in sixteen agrees by chance.
_LEAST_AGREEING = _HASHES * (SIMILAR + (1 - SIMILAR) / 16)


def signatures(texts: pl.Series, min_words: int) -> pl.Series:
    """Each text's MinHash, or null if it is too short."""
    words = texts.str.to_lowercase().str.extract_all(r"\w+")
    lengths = words.list.len().to_numpy().astype(np.intp)
    [long] = np.nonzero(lengths >= min_words)
    least = np.zeros((len(texts), _HASHES), np.uint16)
    if len(long):
        hashes = words.gather(long).explode().hash(0).to_numpy()
        ends = np.cumsum(lengths[long])
        pairs = np.delete(hashes[:-1] * np.uint64(31) + hashes[1:], ends[:-1] - 1).astype(np.uint32)
        starts = ends - lengths[long] - np.arange(len(long))
        factors = np.random.default_rng(0).integers(2**32, size=_HASHES, dtype=np.uint32) | 1
        for at, factor in enumerate(factors):
            least[long, at] = np.minimum.reduceat(pairs * factor, starts)
    return pl.select(pl.when(pl.Series(lengths >= min_words)).then(pl.Series(least))).to_series()


def earliest_copy(signed: Parts, order: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each `signature`, the position of an earlier one that it nearly repeats, or else -1.

    `order` lists the positions from the earliest to the latest.
    """
    sketches, bands = np.empty((len(order), _HASHES // 2), np.uint8), PartsWriter()
    rank = np.argsort(order)
    for place, part in signed.with_places():
        hashes = part["signature"].to_numpy().reshape(-1, _HASHES)
        nibbles = (hashes >> 4 & 15).astype(np.uint8)
        sketches[rank[place]] = nibbles[:, ::2] << 4 | nibbles[:, 1::2]
        a, b, c = (hashes[:, at::_ROWS].astype(np.uint32) for at in range(_ROWS))
        bands.add(pl.DataFrame((a << 16 | b) ^ c * np.uint32(2_654_435_761), orient="row"))
    by_band, source = bands.finish(), np.arange(len(order))
    for band in by_band.columns:
        keyed = np.sort(by_band.column(band).to_numpy().astype(np.uint64) << 32 | rank.astype("u8"))
        # Each text meets only the one before it in its bucket, however full the bucket is.
        [shared] = np.nonzero(np.diff(keyed >> 32) == 0)
        for some in np.array_split(shared, len(shared) // _PAIRS + 1):
            earlier, later = keyed[some].astype(np.uint32), keyed[some + 1].astype(np.uint32)
            is_new = earlier < source[later]
            earlier, later = earlier[is_new], later[is_new]
            differ = sketches[earlier] ^ sketches[later]
            alike = (differ < 16).sum(1) + (differ & 15 == 0).sum(1) >= _LEAST_AGREEING
            source[later[alike]] = earlier[alike]
    while (source != source[source]).any():
        source = source[source]
    return np.where(source != np.arange(len(source)), order[source], -1)[rank]
