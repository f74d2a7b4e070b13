"""Read ratings in any usual spelling, and find their scale."""

import math
import re
from collections import Counter

import polars as pl

from tenor.corpus.frames import as_strings
from tenor.corpus.names import words

_NUMBER = r"-?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d\d?)?"
_OUT_OF = re.compile(
    rf"({_NUMBER})\s*(?:stars?\s*)?(?:/|out of|of|von|sur|su|de|van|av)\s*(\d+(?:[.,]0+)?)(?![\d/])"
)
_LEAD_IN = r"(?:[a-z ]+[(:=_] ?|(?:rated|rating|score|stars?) |['★⭐ ]*)"
_ALONE = re.compile(rf"{_LEAD_IN}\+?({_NUMBER})(\D*)")
_SPELLED = {word: str(i) for i, word in enumerate(["zero", "one", "two", "three", "four", "five"])}
_VERDICTS = {
    **dict.fromkeys(["true", "yes", "recommended", "👍"], 1.0),
    **dict.fromkeys(["false", "no", "not recommended", "👎"], 0.0),
}
_LONGEST = 60
# A typing slip such as 55 must not turn five stars into a scale of 100.
_SHARE_ON_SCALE = 0.98


def read_rating(spelling: str) -> tuple[float, float | None] | None:
    """A rating, and the top of its scale where the spelling gives it."""
    text = spelling.strip().lower().replace("−", "-")
    if len(text) > _LONGEST:
        return None
    if text in _VERDICTS:
        return _VERDICTS[text], None
    if re.fullmatch(r"[★⭐*☆½\ufe0f ]+", text):
        full = sum(map(text.count, "★⭐*"))
        return full + text.count("½") / 2, float(full + text.count("☆")) if "☆" in text else None
    text = re.sub(r"\b[a-z]+\b", lambda word: _SPELLED.get(word[0], word[0]), text)
    text = re.sub(r"\s*½", ".5", text)
    if (match := _OUT_OF.search(text)) and "/" not in text[: match.start()]:
        value, top = (float(number.replace(",", ".")) for number in match.groups())
        return (value, top) if 0 <= value <= top and top > 0 else None
    if match := _ALONE.fullmatch(text):
        return float(match[1].replace(",", ".")), 100.0 if "%" in match[2] else None
    return None


def parse_ratings(column: pl.Series) -> tuple[pl.Series, tuple[float, float] | None]:
    """Ratings as floats, null where they cannot be read or lie off the scale, and that scale."""
    spellings = as_strings(column)
    counts = dict(spellings.drop_nulls().alias("spelling").value_counts().sort("spelling").rows())
    read = {spelling: rating for spelling in counts if (rating := read_rating(spelling))}
    if not read:
        return pl.Series(column.name, [None] * len(column), dtype=pl.Float64), None
    tops: Counter[float] = Counter()
    for spelling, (_, top) in read.items():
        if top:
            tops[top] += counts[spelling]
    stated = tops.most_common(1)[0][0] if tops else None
    values = {
        spelling: value * stated / top if stated and top and top != stated else value
        for spelling, (value, top) in read.items()
    }
    ratings = spellings.replace_strict(values, default=None, return_dtype=pl.Float64)
    low, high = _scale(ratings.drop_nulls().sort(), stated, words(column.name))
    return ratings.set(~ratings.is_between(min(low, 0), high).fill_null(True), None), (low, high)


def _scale(ordered: pl.Series, stated: float | None, name: str) -> tuple[float, float]:
    strays = int(len(ordered) * (1 - _SHARE_ON_SCALE))
    least, most = ordered[strays], ordered[-1 - strays]
    if least < 0:
        reach = float(math.ceil(max(-ordered[0], ordered[-1])))
        return (-reach, reach) if -least >= most / 2 else (0.0, _top(ordered, most, name))
    if not stated and re.search(r"\bnps\b|promoter|likely.* recommend", name) and most <= 10:
        return (0.0, 10.0) if most > 5 or "nps" in name else (min(ordered[0], 1.0), 5.0)
    high = stated if stated and stated >= most else _top(ordered, most, name)
    if high == 50:
        return 10.0, high
    return (0.0 if high > 10 or high == 1 or ordered.is_between(0, 0.999).any() else 1.0), high


def _top(ordered: pl.Series, most: float, name: str) -> float:
    if ordered[-1] <= 1 and (ordered[0] < 1 or not re.search("star|rating|overall|score", name)):
        return 1.0
    # In a short file, a best rating of 7 is more likely one out of 10.
    if most == 7 == ordered[-1] and len(ordered) >= 50:
        return 7.0
    if most > 10 and ordered.is_in([10.0, 20.0, 30.0, 40.0, 50.0]).all():
        return 50.0
    return float(next((top for top in (5, 10, 20, 100) if most <= top), math.ceil(ordered[-1])))
