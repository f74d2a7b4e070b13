"""Find the scale of a column of ratings, leaving out the codes that stand for no rating."""

import math
import re

import polars as pl

from tenor.corpus.names import words
from tenor.errors import InputError

Scale = tuple[float, float]

_RANGE = r"(-?\d+(?:\.\d+)?) ?(?:-|–|to|,|\.\.) ?\+?(\d+)"
# A typing slip such as 55 must not turn five stars into a scale of 100.
_SHARE_ON_SCALE = 0.98
# What survey programs write for "refused", "don't know" and "not asked".
CODES = [66, 77, 88, 96, 97, 98, 99, 777, 888, 997, 998, 999, 9998, 9999, 99999]
_ENOUGH_TO_SEE_A_GAP = 15


def scale_of(given: str | Scale) -> Scale:
    spelled = given if isinstance(given, str) else " to ".join(map(str, given))
    match = re.fullmatch(rf"{_RANGE}(?:\.0)?", spelled.strip())
    if not match or float(match[1]) >= float(match[2]):
        raise InputError(
            f"--rating-scale {given!r} is not a scale.\n"
            "Give its lowest and highest rating, as in 1-5 or 0-10."
        )
    return float(match[1]), float(match[2])


def find_scale(
    ratings: pl.Series, header: str, stated_top: float | None, has_stated_zero: bool
) -> Scale:
    """The scale that the header or the values state, or else the smallest usual one that fits."""
    ordered, name = _without_codes(ratings.sort()), words(header)
    strays = int(len(ordered) * (1 - _SHARE_ON_SCALE))
    least, most = ordered[strays], ordered[-1 - strays]
    named = re.search(r"(?<![\w.])([01]) ?(?:-|–|to) ?(\d+)\b", header.replace("_", " "))
    if named and least >= 0 and most <= int(named[2]) > 1:
        return float(named[1]), float(named[2])
    if least < 0:
        reach = float(math.ceil(max(-ordered[0], ordered[-1])))
        return (-reach, reach) if -least >= most / 2 else (0.0, _top(ordered, most, name))
    if not stated_top and re.search(r"\bnps\b|promoter|likely.* recommend", name) and most <= 10:
        return (0.0, 10.0) if most > 5 or "nps" in name else (min(ordered[0], 1.0), 5.0)
    high = stated_top if stated_top and stated_top >= most else _top(ordered, most, name)
    if high == 50:
        return 10.0, high
    if high > 10 or high == 1 or has_stated_zero or _starts_at_zero(ordered, high):
        return 0.0, high
    return (0.5 if 0.5 in ordered else 1.0), high


def _without_codes(ordered: pl.Series) -> pl.Series:
    """A code is a usual one that stands far from all the other values."""
    others = ordered.filter(~ordered.abs().is_in([float(code) for code in CODES]))
    if len(others) and others[-1] <= 10:
        ordered = others
    elif len(others) and 0 <= others[-1] <= 100:
        ordered = ordered.filter(ordered <= 100)
    positive = ordered.filter(ordered >= 0)
    # A scale that runs below zero has a zero, or reaches as far down as up.
    if len(positive) and (lowest := ordered[0]) < 0:
        is_balanced = -lowest == positive[-1] or (positive[0] == 0 and lowest > -7)
        ordered = ordered if is_balanced else positive
    ordered = _without_few(ordered, ordered > 10, top=10)
    return _without_few(ordered, ordered.is_in([8.0, 9.0]), top=5)


def _without_few(ordered: pl.Series, suspect: pl.Series, top: int) -> pl.Series:
    """Without one or two values above a scale that all the others fill."""
    rest = ordered.filter(~suspect)
    fills_scale = (
        len(rest) >= _ENOUGH_TO_SEE_A_GAP and rest.n_unique() >= 3 and rest[-1] in (5, top)
    )
    are_few = ordered.filter(suspect).n_unique() <= 2 and suspect.sum() <= len(rest) / 2
    return rest if fills_scale and are_few else ordered


def _starts_at_zero(ordered: pl.Series, high: float) -> bool:
    """Whether 0 is the worst rating. Where stars are given, it is what a site writes for none."""
    zeros = (ordered == 0).sum()
    if (ordered.is_between(0, 1, closed="none") & (ordered != 0.5)).any():
        return True
    if high == 10:
        # An unhappy crowd gives many zeros, but then it gives other low ratings too.
        low = ordered.is_between(1, 3).sum()
        return bool(zeros) and not (low and zeros > 10 * low)
    return bool(zeros) and ordered[-1] < high and 1.0 in ordered


def _top(ordered: pl.Series, most: float, name: str) -> float:
    if ordered[-1] <= 1 and (ordered[0] < 1 or not re.search("star|rating|overall|score", name)):
        return 1.0
    # In a short file, a best rating of 7 is more likely one out of 10.
    if most == 7 == ordered[-1] and len(ordered) >= 50:
        return 7.0
    if most > 10 and ordered.filter(ordered != 0).is_in([10.0, 20.0, 30.0, 40.0, 50.0]).all():
        return 50.0
    return float(next((top for top in (5, 10, 20, 100) if most <= top), math.ceil(ordered[-1])))
