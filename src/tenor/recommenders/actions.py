"""What the columns of counts and of event types say about how much an item was liked."""

import re
from dataclasses import dataclass

import polars as pl

from tenor.corpus import Corpus
from tenor.corpus.frames import as_strings
from tenor.corpus.names import listed, rank, words
from tenor.errors import InputError
from tenor.recommenders.events import DISLIKE, LIKE, MIDDLING, TAKEN_BACK

# Patterns over a name's words, the surest first.
_COUNTS = (
    r"(order(ed)? |item )?(quantity|qty)|units?( sold)?",
    r"(play|listen|view|click|purchase|order|watch|visit|download)s? ?counts?|counts?|times",
    r"(num(ber of)? |n |total )?(play|listen|view|click|visit|scrobble)s?",
    r"(hour|minute|second)s?( played| watched)?|(play|watch) ?time( forever)?|weight",
)
_EVENTS = (r"(event|action|interaction|behaviou?r|activity|feedback)( type| name)?|type",)
_A_LOOK = 0.25
# The first that matches an event's type holds.
_MEANINGS = {
    ("a dislike", DISLIKE): r"dislike|hate|thumbs? ?down|down ?vote|not interested|hid|block|skip",
    ("taken back", TAKEN_BACK): r"return|refund|cancel|remove|un ?(like|fav|follow|subscribe|save)",
    ("half a like", MIDDLING): r"cart|basket|wish ?list|watch ?list|save|bookmark|check ?out",
    ("a like", LIKE): (
        r"purchas|buy|bought|order|transaction|book|like|love|fav|thumbs? ?up|up ?vote|share"
        r"|follow|subscri|complete|finish|download|install"
    ),
    (
        "a quarter of a like",
        _A_LOOK,
    ): r"view|pv$|click|impression|visit|open|detail|play|watch|read",
}
_UNKNOWN = "half a like, being unknown", MIDDLING


@dataclass(frozen=True)
class Actions:
    columns: dict[str, str]
    """The input's column for `count` and for `event`, if there is one."""
    values: list[pl.Series]
    """Any `amount` and `stance` of each record."""
    notes: list[str]


def actions_in(corpus: Corpus, count: str | None, event: str | None) -> Actions:
    """Each names a column, or is "none". With ratings, only a column that is named is used."""
    found = Actions({}, [], [])
    for role, asked, patterns, read in (
        ("count", count, _COUNTS, _amounts),
        ("event", event, _EVENTS, _stances),
    ):
        for column in _candidates(corpus, asked, patterns):
            if read_as := read(column, is_named=bool(asked)):
                found.columns[role] = column.name
                found.values.append(read_as[0])
                found.notes.append(f"{read_as[1]} To ignore that column, use --{role} none.")
                break
    return found


def _candidates(corpus: Corpus, asked: str | None, patterns: tuple[str, ...]) -> list[pl.Series]:
    if asked:
        return [] if asked.casefold() == "none" else [corpus.column(asked)]
    if corpus.rating_scale:
        return []
    names = [*corpus.other_columns, *(field.name for field in corpus.fields)]
    ranks = {name: at for name in names if (at := rank(name, patterns)) is not None}
    return [corpus.column(name) for name in sorted(ranks, key=ranks.__getitem__)]


def _amounts(column: pl.Series, *, is_named: bool) -> tuple[pl.Series, str] | None:
    cells = _plain_numbers(as_strings(column))
    amounts = cells.cast(pl.Float32, strict=False)
    amounts = amounts.set(~amounts.is_finite(), None)
    if 2 * amounts.count() <= cells.count() or not (amounts > 0).any():
        if is_named:
            raise InputError(f"Column {column.name!r} holds no counts. Name another with --count.")
        return None
    if not is_named and amounts.n_unique() == 1:
        return None
    note = f"A higher {column.name} counts for more."
    if returns := (amounts < 0).sum():
        note += f" Negative ones, of which there are {returns:,}, take a purchase back."
    return amounts.fill_null(1).alias("amount"), note


def _plain_numbers(cells: pl.Series) -> pl.Series:
    """Without marks between thousands, and with the minus in front, where ledgers do not put it."""
    cells = cells.str.normalize("NFKC").str.replace_all(r"[\s']|,(\d{3})", "$1").replace("", None)
    cells = cells.str.replace(r"^\((.*)\)$|^−(.*)|^(.+)-$", "-$1$2$3")
    is_whole = cells.str.contains(r"^-?(?:\d{1,3}|[1-9]\d{0,2}(?:\.\d{3})+)$")
    # Among whole numbers, "1.200" is one too.
    if is_whole.all() and not cells.str.contains(".", literal=True).all():
        return cells.str.replace_all(".", "", literal=True)
    return cells.str.replace(",", ".")


def _stances(column: pl.Series, *, is_named: bool) -> tuple[pl.Series, str] | None:
    cells = as_strings(column).fill_null("").str.strip_chars()
    meanings = {kind: _meaning(kind) for kind in cells.unique().sort()}
    stances = cells.replace_strict({kind: value for kind, (_, value) in meanings.items()})
    is_known = cells.is_in([kind for kind, each in meanings.items() if each != _UNKNOWN])
    if is_named and not is_known.any():
        raise InputError(
            f"Column {column.name!r} holds {listed(list(meanings))}, of which tenor knows none.\n"
            "Use words such as view, cart, purchase, like, dislike and return."
        )
    if not is_named and (2 * is_known.sum() <= len(cells) or len(meanings) == 1):
        return None
    # Where nobody does more than look, a look is what liking is.
    most = max(*(value for _, value in meanings.values()), _A_LOOK)
    stances = stances.zip_with(stances <= 0, stances / most)
    said = dict.fromkeys(words for words, _ in meanings.values())
    parts = [
        f"{listed([k for k in meanings if meanings[k][0] == each])} as {each}" for each in said
    ]
    scaled = " The strongest of those is taken for a like." if most < LIKE else ""
    note = f"In {column.name}, tenor counts {'; '.join(parts)}.{scaled}"
    return stances.cast(pl.Float32).alias("stance"), note


def _meaning(kind: str) -> tuple[str, float]:
    spelled = words(kind)
    matching = (
        each for each, cue in _MEANINGS.items() if re.search(rf"\b(?:add ?to ?)?(?:{cue})", spelled)
    )
    return next(matching, _UNKNOWN)
