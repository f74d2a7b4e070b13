"""The random sample whose codes correct the shares.

Reviews stand in an order that only their texts decide, so a sample outlives sorting and updates.
Only an unbroken start of that order counts: records that someone chose are no random sample.
"""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Checked:
    places: NDArray[np.intp]
    """Those of the sample among the codes. There are none if it is too small."""
    gaps: int = 0
    """How many reviews are still to be coded for all that were checked to count."""


def checked(order: pl.DataFrame, codes: Codes) -> Checked:
    places = codes.places(order["row"])
    if (places >= 0).all():
        # Where every review is coded, nothing was picked.
        return Checked(places)
    is_checked = np.append(codes.is_checked, False)[places]
    if not is_checked.any():
        return Checked(places[:0])
    so_far = np.arange(1, len(places) + 1)
    end = (so_far * (is_checked & (is_checked.cumsum() >= (1 - _GAPS) * so_far))).max()
    sample, last = places[:end][is_checked[:end]], so_far[is_checked][-1]
    if end == last >= LEAST:
        return Checked(sample)
    gaps = int((~is_checked[: max(last, LEAST)]).sum())
    return Checked(sample if len(sample) >= LEAST else sample[:0], gaps)
