"""The random sample whose codes correct the shares.

Reviews stand in an order that only their texts decide, so a sample outlives sorting and updates.
Only an unbroken start of that order counts: records that someone chose are no random sample.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.analysis.coding.codes import Codes
from tenor.analysis.queries import run

SIZE, LEAST = 300, 30
# So many may have been passed over, or have come with an update.
_GAPS = 0.03
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def drawn(reviews: pl.LazyFrame) -> pl.DataFrame:
    """Their `row` and `digest`, in random order. Reviews with one text each get their own place."""
    table = run(reviews.select("row", "digest"))
    copy = table.select(pl.int_range(pl.len(), dtype=pl.UInt64).over("digest")).to_series()
    keys = table["digest"].to_numpy() * (2 * copy.to_numpy() * _GOLDEN + np.uint64(1))
    return table[np.argsort(keys, kind="stable")]


def checked(order: pl.DataFrame, codes: Codes) -> NDArray[np.intp]:
    """The places among the `codes` of the sample, or none if it is too small."""
    places = codes.places(order["row"])
    is_checked = np.append(codes.is_checked, False)[places]
    so_far = np.arange(1, len(places) + 1)
    [ends] = np.nonzero(is_checked & (is_checked.cumsum() >= (1 - _GAPS) * so_far))
    end = ends[-1] + 1 if len(ends) else 0
    sample = places[:end][is_checked[:end]]
    return sample if len(sample) >= min(LEAST, len(places)) else sample[:0]
