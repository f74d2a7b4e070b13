"""Choose the columns that hold what people wrote."""

import re
import shlex
from collections.abc import Sequence
from typing import Literal

import polars as pl

from tenor.corpus.frames import as_strings
from tenor.corpus.names import is_question, listed, rank, words
from tenor.corpus.profile import Profile
from tenor.corpus.ratings import is_plainly_a_rating, means_no_rating
from tenor.errors import InputError

_SAID = "review|comment|feedback|verbatim|opinion|testimonial|complaint|tweet|remark"
_WRITING = "text|body|content"
_WHOSE = "customer|user|guest|client|verified|product|full|original|raw|open|free|your|nps|ticket"
# Each list runs from the surest name to the weakest.
_BODIES = (
    rf"(({_WHOSE}) )*(({_SAID})( ({_WRITING}|message|description|detail))?|{_WRITING}|sentence)",
    rf"(.* )?({_SAID}|{_WRITING})( .*)?",
    r"(.* )?(message|post|utterance|passage|document|query|narrative|suggestions?)",
    r"bewertung|kommentar|avis|commentaire|comentarios?|reseña|recensione|texto?e?",
    r"(ticket |issue |open ended )?(description|response|answer|note|reason|details?|question)",
)
_TITLES = (
    rf"(.* )?({_SAID}) (title|headline|heading|header|summary|subject)",
    r"(ticket |email )?(headline|summary|subject|heading|header)",
    r"title|titel|titre|título",
)
_BUSINESS = r"owner|business|developer|dev|company|seller|merchant|management|manager|host|agent"
_REPLY = re.compile(
    rf"\b(reply|replies|replied)\b|\b({_BUSINESS}|vendor|admin|staff|hotel|store|brand|our)s? "
    rf"(response|answer|comment|note)\b|\bresponse (from|by)\b"
)
_ABOUT_SOMETHING_ELSE = re.compile(
    r"\b(id|url|link|name|date|time|count|type|status|language|lang|source|location|address|"
    r"country|nationality|tags?|category|rating|score|label|sentiment|author|reviewer|"
    r"title|headline|summary|subject|version|length)$|"
    r"\b(product|item|app|hotel|book|movie|job|listing|business) (description|details?|text)\b"
)
_NEGATIVE = re.compile(
    r"\b(con|negatives?|dislike|disliked|disadvantages?|weakness(es)?|downsides?|drawbacks?|worst|"
    r"improve(d|ments?)?|(be|do|done|doing) (better|differently)|(like|liked|enjoy) (the )?least|"
    r"(not|didnt|dont) (you )?(like|enjoy|work|go well)|went wrong|frustrat\w+|disappoint\w+)\b|"
    r"^(the )?bad( points| things)?$"
)
_POSITIVE = re.compile(
    r"\b(pro|positives?|liked|advantages?|strengths?|favou?rite|(went|do|did|doing|works?) well|"
    r"(?<!would )you (most )?(like|love|loved|enjoy|enjoyed)(?! to\b))\b|"
    r"^(the )?(likes?|good|best)( points| things?| parts?)?$"
)
_OF_THE_STAFF = re.compile(r"\b(note|resolution|action|internal|solution|response|answer)\b")
_ONE_SIDE = re.compile(r"pro|con|(dis)?liked?s?|(positive|negative)s?( (review|comment|feedback))?")
_SIDE = re.compile(r"(?i)positive|negative|neutral|mixed|(not )?recommended")
_OPEN_QUESTION = re.compile(
    r"\b(why|what|describe|explain|tell|comment|feedback|else|suggest\w*)\b"
)
_PERSONAL_QUESTION = re.compile(
    r"\bis your (\w+ )?(name|email|address|job|role|age|company|gender|occupation|title)\b"
)
_SEEN_ROWS = 5_000


def stance_of(name: str) -> Literal["positive", "negative"] | None:
    """The one side that a header asks for, if it asks for one."""
    spelled = words(name)
    negative = _NEGATIVE.search(spelled)
    positive = _POSITIVE.search(_NEGATIVE.sub(" ", spelled) if negative else spelled)
    if bool(positive) == bool(negative) or re.search(r"\blike (or|and) dislike", spelled):
        return None
    return "positive" if positive else "negative"


def is_reply(name: str) -> bool:
    return bool(_REPLY.search(words(name))) and not is_question(name)


class AmbiguousTextError(InputError):
    """Several columns could hold the text."""

    columns: list[str]


def choose_text(profiles: Sequence[Profile], item: pl.Series | None, source: str) -> list[str]:
    """The text columns, title first; none if no column could be one."""
    wordy = [p for p in profiles if p.holds_words and not is_reply(p.name)]
    eligible = [p for p in wordy if is_question(p.name) or not _is_about_something_else(p)]
    # Repeated answers are the text only where the header says so, and nobody wrote anything freer.
    free = [p for p in eligible if _is_one_side(p) or _is_written_freely(p)]
    eligible = free or [p for p in eligible if _is_plainly_text(p)]
    prompted = [p for p in eligible if _is_prompted(p)]
    rest = [p for p in eligible if p not in prompted and not is_question(p.name)]
    bodies = prompted + _best_named(rest, _BODIES[:2] if prompted else _BODIES, source, prompted)
    if bodies and (main := _main_prose(rest, bodies)):
        bodies = [*prompted, main]
    bodies = bodies or _left_blank(profiles) or _wordiest(eligible, source)
    bodies.sort(key=profiles.index)
    titles = sorted(
        (position, i)
        for i, p in enumerate(wordy)
        if (position := rank(p.name, _TITLES)) is not None
        and p not in bodies
        and not p.is_codes
        and not (bodies and position > 0 and _names_the_item(p, bodies[0], item))
    )
    return [p.name for p in [wordy[i] for _, i in titles[:1]] + bodies]


def prose_passed_over(profiles: Sequence[Profile]) -> list[str]:
    """Those of the unused columns that someone may have meant to be read."""
    return [
        p.name
        for p in profiles
        if p.holds_words and p.mean_words >= 3 and not is_reply(p.name)
        if not (p.is_codes or p.is_names or (_is_about_something_else(p) and p.mean_words < 8))
    ]


def _is_one_side(profile: Profile) -> bool:
    return bool(_ONE_SIDE.fullmatch(words(profile.name))) and not profile.is_flag


def _is_written_freely(profile: Profile) -> bool:
    if profile.is_codes or profile.is_choice or _holds_ratings(profile):
        return False
    return not profile.is_names or _is_prompted(profile) or rank(profile.name, _BODIES) is not None


def _holds_ratings(profile: Profile) -> bool:
    return all(is_plainly_a_rating(v) or means_no_rating(v) for v in set(profile.values))


def _is_plainly_text(profile: Profile) -> bool:
    if profile.is_flag or profile.share_matching(_SIDE) == 1:
        return False
    return rank(profile.name, _BODIES[:1]) == 0 or not (profile.is_codes or _holds_ratings(profile))


def _main_prose(others: Sequence[Profile], chosen: Sequence[Profile]) -> Profile | None:
    """A column with more writing than those with surer names, as a ticket's description has."""
    if any(re.search(r"\breview\b", words(p.name)) for p in chosen):
        return None
    is_thin = all(p.mean_words < 4 or p.column.null_count() > len(p.column) / 2 for p in chosen)
    is_sure = any(rank(p.name, _BODIES[:1]) == 0 for p in chosen)
    written = sum(p.writing for p in chosen)

    def holds_more(other: Profile) -> bool:
        if rank(other.name, _BODIES) is None:
            return is_thin and other.writing > 3 * written
        return (is_thin or not is_sure) and other.writing > written

    prose = (p for p in others if p not in chosen and p.mean_words >= 4 and not p.is_names)
    customers = (p for p in prose if not _OF_THE_STAFF.search(words(p.name)))
    return max(filter(holds_more, customers), key=lambda p: p.writing, default=None)


def _is_about_something_else(profile: Profile) -> bool:
    spelled = words(profile.name)
    return bool(_ABOUT_SOMETHING_ELSE.search(spelled)) or rank(profile.name, _TITLES) is not None


def _is_prompted(profile: Profile) -> bool:
    """Whether a column answers an open question, such as what was liked."""
    if stance_of(profile.name):
        return not profile.is_flag
    if not is_question(profile.name) or _PERSONAL_QUESTION.search(words(profile.name)):
        return False
    if _OPEN_QUESTION.search(words(profile.name)):
        return profile.mean_words >= 2 and not profile.is_choice
    return profile.mean_words >= 4 and profile.distinct_share > 0.5


def _best_named(
    profiles: Sequence[Profile], patterns: Sequence[str], source: str, prompted: Sequence[Profile]
) -> list[Profile]:
    ranked = [(position, p) for p in profiles if (position := rank(p.name, patterns)) is not None]
    if not ranked:
        return []
    best = min(position for position, _ in ranked)
    tied = [p for position, p in ranked if position == best]
    if prompted:
        return [p for p in tied if best == 0 or p.mean_words >= 3]
    return _clear_winner(tied, source)


def _left_blank(profiles: Sequence[Profile]) -> list[Profile]:
    """A review column that nobody filled in, which still beats a column of something else."""
    blank = (p for p in profiles if rank(p.name, _BODIES[:1]) == 0 and not p.values)
    return list(blank)[:1]


def _wordiest(profiles: Sequence[Profile], source: str) -> list[Profile]:
    profiles = [p for p in profiles if not p.is_names]
    prose = [p for p in profiles if p.mean_words >= 3]
    varied = [p for p in prose if p.distinct_share > 0.5]
    return _clear_winner(varied or prose or profiles, source)


def _clear_winner(profiles: Sequence[Profile], source: str) -> list[Profile]:
    most_writing = max((p.writing for p in profiles), default=0)
    profiles = [p for p in profiles if p.writing * 4 >= most_writing]
    most = max((p.mean_words for p in profiles), default=0)
    close = [p for p in profiles if p.mean_words * 3 > most]
    if len(close) <= 1 or all(p.column.equals(close[0].column) for p in close):
        return close[:1]
    names = [p.name for p in close]
    options = [f"--text {shlex.quote(name)}" for name in names[:4]]
    count, together = ("two", "both") if len(close) == 2 else (len(close), "several")
    doubt = AmbiguousTextError(
        f"{source} has {count} columns that could hold the text: {listed(names)}.\n"
        f"Choose with {options[0]}, or use {together} with {' '.join(options)}."
    )
    doubt.columns = names
    raise doubt


def _names_the_item(title: Profile, body: Profile, item: pl.Series | None) -> bool:
    """Whether a title repeats as a product's does, rather than changing with each review."""
    columns = {"title": title.column, "body": body.column, "item": item}
    seen = pl.DataFrame(
        {key: as_strings(c.head(_SEEN_ROWS)) for key, c in columns.items() if c is not None}
    ).filter(~pl.col("title").str.contains(r"(?i)^(\w+ stars?)?$"))
    titles, bodies = seen["title"].n_unique(), seen["body"].n_unique()
    if item is None:
        return bodies >= 6 and titles <= bodies / 3
    items = seen["item"].n_unique()
    # Compare the titles that each item has beyond its first with the reviews beyond its first.
    more_titles = seen.select("item", "title").n_unique() - items
    more_bodies = seen.select("item", "body").n_unique() - items
    return more_bodies >= 2 and more_titles <= more_bodies / 100
