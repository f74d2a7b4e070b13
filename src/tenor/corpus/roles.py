"""Choose the rating, date, item, user, id and label columns from their names and values."""

import re
from collections.abc import Callable, Sequence

import polars as pl

from tenor.corpus.dates import AmbiguousDatesError, parse_dates
from tenor.corpus.names import is_question, rank, words
from tenor.corpus.profile import Profile
from tenor.corpus.ratings import is_plainly_a_rating, means_no_rating, read_rating
from tenor.corpus.scales import CODES
from tenor.corpus.text_columns import is_reply

ROLES = ("rating", "date", "item", "user", "id", "label")

_THING = (
    "product|item|app|application|business|hotel|restaurant|listing|movie|film|book|game|place|"
    "course|property|clothing|drug|store|firm|company|employer|airline|offering|venue|beer|recipe"
)
_PERSON = "user|reviewer|author|customer|respondent|member|guest|requester|consumer|buyer|profile"
_OF_REVIEW = r"(review |reviewer |user |customer |your |im )?"
_WHEN = r"(date|time|datetime|timestamp|at|on|utc)"
# Patterns over a name's words, from the surest to the weakest.
_NAMES = {
    "rating": (
        rf"{_OF_REVIEW}(overall( rating| score| star)?|(rating|score) overall)",
        rf"{_OF_REVIEW}(star|rating|star rating|rating star|rating value|(number of|num) star)",
        rf"{_OF_REVIEW}score|(.* )?(nps|csat)( score| rating)?|net promoter score",
        r".*\b(likely|likelihood)\b.*\brecommend\b.*|.*\boverall\b.*",
        r"(.* )?(rating|rate|rated|star|satisfied|satisfaction|scale)( .*)?|.* score|grade|points",
        r"bewertung|sterne|note|nota|étoiles|estrellas|puntuación|valoración|voto",
        r".*\b(would|do|will) you recommend\b.*|voted up|(is )?recommend(ed|ation)?( ind)?",
    ),
    "date": (
        rf"(unix )?(review|comment|feedback|response) {_WHEN}|date( of)? review|date|datetime|at",
        rf"(.* )?({_WHEN} )?(created|published|posted|submitted|reviewed|recorded|written)"
        rf"( {_WHEN})*|(submit|submission|publish|post|creation) {_WHEN}.*",
        r"(unix )?(time|timestamp|time stamp)|datum|fecha|data|day|when",
        r"(.* )?(date|time|timestamp|datetime|updated|modified|month)( .*)?|.* at",
    ),
    "item": (
        rf"asins?|(.* )?({_THING}) (id|asin|sku|code)|sku|isbn|gmap id|package name"
        r"|(stock|article|part) (code|id|number|no)",
        rf"parent asin|(.* )?({_THING}) (name|title)|{_THING}|produkt|produit|producto",
        r"variation|variant|model|branch|brand|title",
    ),
    "user": (
        rf"(.* )?({_PERSON}) (steam )?id|steam id|uid",
        rf"(review )?({_PERSON})( (user |display |screen |full )?name)?|(screen|nick) ?name",
    ),
    "id": (
        r"(review|comment|feedback|response|ticket|tweet|recommendation|submission) (id|number)",
        r"id|uuid|(doc|document|record|unique|row|text|sentence|query|message|post) id",
        r"qid|question id",
        r"key|file",
    ),
    "label": (
        r"(gold |true |class )?label",
        r"class|target|intent|(\w+ )?sentiment( label)?|polarity",
        r"category|topic|emotion|liked|label (text|name)",
    ),
}
_TOTAL = r"count|total|avg|average|mean|helpful\w*|votes?|useful\w*|confidence|probability"
_NEVER = {
    "rating": rf"\b({_TOTAL}|sentiment|date|time|id|price|weighted|number of rating|num rating)\b",
    "date": r"\b(birth\w*|dob|since|joined|join|zone|scraped?|crawled?|spent|playtime|played)\b",
}
_SPELLED_DATE = re.compile(
    r"(?i).*(\d{1,4}([-/.])\d\d?\2\d{2,4}|[a-z]{3}\W+(\d\d?\W+)?\d{4}).{0,25}"
)
_READABLE_SHARE = 0.6


def by_name(role: str, profiles: Sequence[Profile]) -> list[tuple[int, Profile]]:
    """Columns whose names suggest a role, each with its rank, surest first."""
    ranked = [(_name_rank(role, profile.name), profile) for profile in profiles]
    return sorted(((r, p) for r, p in ranked if r is not None), key=lambda pair: pair[0])


def choose(role: str, profiles: Sequence[Profile]) -> str | None:
    """The likeliest column for a role, if its values bear its name out."""
    named = by_name(role, profiles)
    fitting = [(r, profile) for r, profile in named if profile.values and _FITS[role](profile)]
    if role == "date" and len(fitting) > 1:
        # Of two equal names, as with reviewTime and unixReviewTime, the plainer values win.
        fitting.sort(key=lambda pair: (pair[0], _date_share(pair[1]) is None))
    if fitting:
        return fitting[0][1].name
    if role not in ("rating", "date"):
        return None
    unnamed = (p for p in profiles if not _is_ruled_out(role, p.name) and p.mean_words <= 6)
    looks_so = _looks_like_ratings if role == "rating" else _looks_like_dates
    return next((p.name for p in unnamed if looks_so(p) and _FITS[role](p)), None)


def _looks_like_ratings(profile: Profile) -> bool:
    given = _given_ratings(profile)
    plain = {value for value in set(given) if is_plainly_a_rating(value)}
    # A column of one word is a status, and one named for labels is for a classifier.
    is_varied = len(plain) > 1 or any(value[0].isdigit() for value in plain)
    is_label = _name_rank("label", profile.name) is not None
    is_of_a_thing = re.search(
        r"\b(condition|credit|health|priority|severity)\b", words(profile.name)
    )
    return (
        is_varied
        and not (is_label or is_of_a_thing)
        and sum(v in plain for v in given) >= 0.9 * len(given)
    )


def _looks_like_dates(profile: Profile) -> bool:
    # A column that only looks like dates is not worth stopping to ask about.
    return profile.share_matching(_SPELLED_DATE) >= 0.9 and _date_share(profile) is not None


def _is_ruled_out(role: str, name: str) -> bool:
    if is_reply(name):
        return True
    if is_question(name):
        return role not in _NEVER
    return role in _NEVER and bool(re.search(_NEVER[role], words(name)))


def _name_rank(role: str, name: str) -> int | None:
    return None if _is_ruled_out(role, name) else rank(name, _NAMES[role])


def _given_ratings(profile: Profile) -> list[str]:
    return [value for value in profile.values if not means_no_rating(value)]


def _holds_ratings(profile: Profile) -> bool:
    given = _given_ratings(profile)
    read = {value: read_rating(value) for value in set(given)}
    ratings = [rating for value in given if (rating := read[value])]
    if is_question(profile.name) or re.fullmatch("bewertung|note", words(profile.name)):
        has_numbers = profile.share_matching(re.compile(r"\d.{0,30}")) >= _READABLE_SHARE
        is_yes_or_no = profile.is_flag and "recommend" in words(profile.name)
        if not (has_numbers or is_yes_or_no or _looks_like_ratings(profile)):
            return False
    ratings = [(value, top) for value, top in ratings if abs(value) not in CODES] or ratings
    on_a_scale = sum(-10 <= value <= (top or 100) for value, top in ratings)
    unread = sum(read[value] is None for value in given)
    return bool(on_a_scale) and on_a_scale >= max(unread, len(ratings) * 0.75)


def _date_share(profile: Profile) -> float | None:
    """Share of the sample that reads as dates; None if the order of day and month is open."""
    try:
        dates = parse_dates(
            pl.Series(profile.values[:: 1 + len(profile.values) // 50], dtype=pl.String), ""
        )
    except AmbiguousDatesError:
        return None
    return 1 - dates.null_count() / len(dates)


def _holds_dates(profile: Profile) -> bool:
    # Five digits are an Excel day number under "date", but a duration under "time".
    if "date" not in words(profile.name) and profile.share_matching(re.compile(r"[\d.]{1,7}")):
        return False
    share = _date_share(profile)
    return share is None or share >= 0.5


def _holds_items(profile: Profile) -> bool:
    return _holds_keys(profile) and (words(profile.name) != "title" or profile.distinct_share < 1)


def _holds_keys(profile: Profile) -> bool:
    return not profile.column.dtype.is_nested() and not profile.is_flag


_FITS: dict[str, Callable[[Profile], bool]] = {
    "rating": _holds_ratings,
    "date": _holds_dates,
    "item": _holds_items,
    "user": _holds_keys,
    "id": lambda profile: _holds_keys(profile) and profile.distinct_share > 0.5,
    "label": lambda profile: profile.mean_words <= 5,
}
