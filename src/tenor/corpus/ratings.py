"""Read ratings in any usual spelling."""

import re
from collections import Counter
from collections.abc import Collection

import polars as pl

from tenor.corpus.frames import as_strings
from tenor.corpus.scales import Scale, find_scale

_NUMBER = r"-?(?:\d+(?:[.,]\d+)?|[.,]\d+)(?:e[-+]?\d\d?)?"
_OUT_OF = re.compile(
    rf"({_NUMBER})\s*(?:stars?\s*)?(?:/|out of|of|von|sur|su|de|van|av)\s*(\d+(?:[.,]0+)?)(?![\d/])"
)
_LEAD_IN = r"(?:[a-z ]+[(:=_] ?|(?:rated|rating|score|stars?) |['★⭐ ]*)"
_ALONE = re.compile(rf"{_LEAD_IN}\+?({_NUMBER})(\D*)")
_SPELLED = {word: str(i) for i, word in enumerate(["zero", "one", "two", "three", "four", "five"])}
_FLAGS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_VERDICTS = {
    **dict.fromkeys(["recommended", "recommend", "would recommend", "thumbs up", "👍"], 1.0),
    **dict.fromkeys(["not recommended", "would not recommend", "thumbs down", "👎"], 0.0),
}
_UTMOST = "very|extremely|highly|completely"
_PARTLY = "somewhat|slightly|fairly|quite|mostly"
_FOR, _AGAINST = "satisfied|happy|likely", "(?:dis|un|not )satisfied|(?:un|not )(?:happy|likely)"
# Each word's place on five stars. The fractions only order words that would share a star.
_STEPS = {
    rf"terrible|awful|horrible|very (?:poor|bad)|(?:{_UTMOST}) (?:{_AGAINST})": 1.0,
    rf"not at all (?:{_FOR})": 1.0,
    rf"poor|bad|not (?:good|great)|{_AGAINST}": 1.9,
    rf"below average|(?:{_PARTLY}) (?:{_AGAINST})|not (?:very|so) (?:{_FOR})": 2.1,
    r"fair": 2.9,
    rf"average|ok|okay|neutral|so.so|neither \w+ nor \w+|moderately (?:{_FOR})": 3.0,
    rf"above average|(?:{_PARTLY}) (?:{_FOR})": 3.9,
    rf"good|{_FOR}": 4.0,
    r"very good": 4.1,
    rf"great|very (?:{_FOR})": 4.9,
    rf"excellent|(?:{_UTMOST}) (?:{_FOR})": 5.0,
    r"outstanding|exceptional|amazing": 5.1,
}
_NO_RATING = re.compile(
    r"(?:un|not |no )?(?:offered|rated|rating|answer(?:ed)?|applicable|response)|don.t know", re.I
)
_WITH_ITS_SCALE = re.compile(
    r"(?i)(rated )?\d[\d.,]* ?((stars? )?(out of|of|von|sur|su|de|van|av|/) ?(5|10|100)\b"
    r"(\.0)?( [^\W\d]+){0,2}|out of \d+.*|stars?)|[★☆⭐\ufe0f]+"
)
_LABELLED = re.compile(r"(\d+)\W+([a-z ]+)\W*")
_LONGEST = 60


def means_no_rating(spelling: str) -> bool:
    return bool(_NO_RATING.fullmatch(spelling))


def is_plainly_a_rating(spelling: str) -> bool:
    """Whether a value is a rating under any header, as a bare number or a "yes" is not."""
    text = _plain(spelling)
    return bool(text in _VERDICTS or _step(text) or _WITH_ITS_SCALE.fullmatch(spelling))


def _plain(spelling: str) -> str:
    return " ".join(spelling.lower().replace("−", "-").replace("_", " ").split())


def _step(text: str) -> float | None:
    return next((step for words, step in _STEPS.items() if re.fullmatch(words, text)), None)


def read_rating(spelling: str) -> tuple[float, float | None] | None:
    """A rating, and the top of its scale where the spelling gives it."""
    text = _plain(spelling)
    if len(text) > _LONGEST:
        return None
    if (verdict := _VERDICTS.get(text, _FLAGS.get(text))) is not None:
        return verdict, None
    if text[:1].isalpha() and (step := _step(text)):
        return float(round(step)), 5.0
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


def parse_ratings(column: pl.Series, scale: Scale | None) -> tuple[pl.Series, Scale | None]:
    """Ratings, null where they cannot be read; and their scale, which some may lie off."""
    spellings = as_strings(column)
    counts = dict(spellings.drop_nulls().alias("spelling").value_counts().sort("spelling").rows())
    read = {spelling: rating for spelling in counts if (rating := read_rating(spelling))}
    if not read:
        return pl.Series(column.name, [None] * len(column), dtype=pl.Float64), None
    read |= _words_on_their_own_scale(read)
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
    # "0/5" is a rating, where a bare 0 may stand for none.
    has_stated_zero = any(value == 0 and top for value, top in read.values())
    return ratings, scale or find_scale(ratings.drop_nulls(), column.name, stated, has_stated_zero)


def runs_backwards(column: pl.Series) -> bool:
    """Whether the lowest number is the best, as in "1 - Very satisfied"."""
    if re.search(
        r"(?i)\b1 ?(=|is|-|:) ?(the )?(best|excellent|very (good|satisfied))", column.name
    ):
        return True
    labelled = (
        _LABELLED.fullmatch(_plain(each)) for each in as_strings(column).drop_nulls().unique()[:50]
    )
    steps = sorted((int(m[1]), step) for m in labelled if m and (step := _step(m[2])))
    return len(steps) > 1 and steps[0][1] > steps[-1][1]


def _words_on_their_own_scale(spellings: Collection[str]) -> dict[str, tuple[float, float | None]]:
    """The word "Good" is 3 of 5 below "Very good", and the best there is beside "Bad" alone."""
    steps = {spelling: step for spelling in spellings if (step := _step(_plain(spelling)))}
    ladder = sorted(set(steps.values()))
    if set(map(_plain, spellings)) == {"good", "bad"}:
        return {spelling: (float(step > 3), 1.0) for spelling, step in steps.items()}
    if len(ladder) < 4 or len(set(map(round, ladder))) == len(ladder):
        return {}
    top = max(len(ladder), 5)
    # Of five words, the one that a small file most often lacks is the worst.
    first = top - len(ladder) + 1 if ladder[-1] > 4.5 else 1
    return {spelling: (ladder.index(step) + first, top) for spelling, step in steps.items()}
