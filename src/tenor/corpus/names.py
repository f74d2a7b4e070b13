"""Read column names: split them into words, and find the one that a user means."""

import re
from collections.abc import Sequence
from functools import lru_cache

from tenor.errors import InputError
from tenor.privacy import masked

# A name made only of these two sets, with one of the first, marks its row as a header.
_NOUNS = """
    review comment feedback text body content message verbatim tweet sentence post opinion
    description response answer reply note reason remark passage document doc utterance query
    question title headline heading summary subject pro con dislike disliked liked rating star
    score nps overall date time timestamp datetime created updated published submitted posted
    id uuid item product asin sku app hotel business restaurant movie book listing variation
    brand user reviewer author customer respondent name label class category sentiment polarity
    intent topic ticket url email country language location price premise hypothesis
"""
_QUALIFIERS = """
    at unix utc verified positive negative owner developer company profile steam count total
    average helpful full raw clean parent guest client open ended additional other free your
    of recommendation place store course game film member display screen job
"""
NOUNS = frozenset(_NOUNS.split())
_VOCABULARY = NOUNS | frozenset(_QUALIFIERS.split())
_LONGEST_COMPOUND = 40

_QUESTION = re.compile(
    r"\?|^\W*(q\d+\w*\W+)?(\d+\W+)?"
    r"(what|why|how|which|please|tell us|describe|anything else|any other|is there|do you)\b",
    re.IGNORECASE,
)


def _segments(token: str) -> tuple[str, ...] | None:
    """Known words that spell the token, so that REVIEWERID reads like reviewerID."""
    for word in (token, token.removesuffix("s")):
        if word in _VOCABULARY:
            return (word,)
    for cut in range(len(token) - 2, 1, -1):
        if token[:cut] in _VOCABULARY and (rest := _segments(token[cut:])):
            return (token[:cut], *rest)
    return None


@lru_cache(maxsize=4096)
def words(name: str) -> str:
    """The name as lower-case words with single spaces, without digits or known plurals."""
    # Feeds wrap each value in an object, as in {"title": {"label": ...}}.
    name = re.sub(r"(?i)(?<=\w)\.(label|value|\$t)$", "", name[:500])
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name)
    tokens = re.findall(r"[^\W\d_]+", re.sub("['’]", "", spaced).lower())
    return " ".join(
        word
        for token in tokens
        for word in (len(token) <= _LONGEST_COMPOUND and _segments(token)) or (token,)
    )


def is_usual_name(cell: str) -> bool:
    """Whether a cell reads like a column name that exports often have."""
    if len(cell) > _LONGEST_COMPOUND or cell.rstrip().endswith((".", "!")):
        return False
    parts = set(words(cell).split())
    return parts <= _VOCABULARY and bool(parts & NOUNS)


def is_question(name: str) -> bool:
    return bool(_QUESTION.search(name[:500].replace("_", " ")))


def rank(name: str, patterns: Sequence[str]) -> int | None:
    """Position of the first pattern that matches all the words of the name."""
    spelled = words(name)
    return next((i for i, pattern in enumerate(patterns) if re.fullmatch(pattern, spelled)), None)


def folded(name: str) -> str:
    """What stays of a name when letter case and the style of word breaks do not count."""
    return re.sub(r"[\s_]+", "", name).casefold()


def match_column(name: str, columns: Sequence[str]) -> str | None:
    if name in columns:
        return name
    return next((column for column in columns if folded(column) == folded(name)), None)


def find_column(name: str, columns: Sequence[str], source: str, option: str = "") -> str:
    found = match_column(name, columns)
    if found is None:
        purpose = f" for {option}" if option else ""
        raise InputError(
            f"{source} has no column {name!r}{purpose}.\n"
            f"Its columns are {listed(list(dict.fromkeys(columns)), most=40)}."
        )
    return found


def quoted(value: object) -> str:
    """A value for a message, which may end up in a report."""
    text = masked(str(value)[:200])
    return repr(text if len(text) <= 80 else text[:77] + "...")


def listed(values: Sequence[object], most: int = 8) -> str:
    """Values for a message: 'a', 'b' and 'c'."""
    shown = [quoted(value) for value in values[:most]]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
