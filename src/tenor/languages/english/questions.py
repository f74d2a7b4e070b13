"""What form of answer a question about documents needs, and whether it is two questions."""

import re
from enum import Enum, auto


class Need(Enum):
    FACT = auto()
    LIST = auto()
    YES_OR_NO = auto()
    WAY = auto()
    REASON = auto()


# They tell what kind of answer is wanted, and not what it is of.
SAYS_NO_SUBJECT = frozenset("long much many often far old take takes get gets need needs".split())
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|will|would|should|must|has|have|may|am)"
_ASKS = r"(?:what|which|who|whom|whose|when|where|why|how)"
_NEEDS = {
    Need.WAY: r"\bhow (?:do|can|should|would|could|might) (?:i|we|you|one)\b"
    r"|(?:^|know |explain |me )how to\b"
    r"|\bis there (?:a|any) way\b|\bwhat(?:'s| is) the (?:\w+ )?(?:way|procedure|process)\b"
    r"|\bwhat (?:do|should) (?:i|we) do\b|\bwhat are the steps\b|\bhow (?:does|do) .* work\W*$",
    Need.REASON: r"(?:^|[,.] )why\b",
    Need.YES_OR_NO: rf"^(?!{_ASKS}\b|.*\b(?:what|which|who)\b)(?:.*[,.] )?{_AUXILIARY}\b",
    Need.LIST: rf"^(?:list|name)\b|\b(?:what|which) (?:are|were) the\b"
    rf"|\b(?:what|which) (?:\S+ ){{0,3}}\w+[^su\W]s (?:{_AUXILIARY}|get)\b",
}
_SECOND = re.compile(
    rf",? and (?=(?:(?:in|on|at|for|to|by) )?{_ASKS}\b)|, and (?={_AUXILIARY}\b)"
    r"|(?<=\?) +(?=\w.*\?)",
    re.IGNORECASE,
)
_STARTS_TO_ASK = re.compile(rf"\b{_ASKS}\b|(?:^|, ){_AUXILIARY}\b", re.IGNORECASE)


def need_of(question: str) -> Need:
    plain = question.strip().replace("’", "'").lower()
    return next((need for need, cue in _NEEDS.items() if re.search(cue, plain)), Need.FACT)


def halves_of(question: str) -> list[str]:
    """The question alone, unless it is two. "When and where is it?" is one."""
    first, *rest = _SECOND.split(question.strip(), maxsplit=1)
    if rest and _STARTS_TO_ASK.search(first) and len(first.split()) >= 3:
        return [first.rstrip("?") + "?", rest[0]]
    return [question]


def refers_back(half: str) -> bool:
    """Whether the second half of a question goes on about the subject of the first."""
    return bool(re.search(r"(?i)\b(?:its?|that|this|they|them|their|th[eo]se|happens)\b", half))
