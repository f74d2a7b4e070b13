"""What a question's words say: whether it asks for opinions, and what "it" stands for."""

import re

from tenor.languages.english.words import STOP_WORDS, content_words

_PEOPLE = r"(?:people|users|customers|reviewers|buyers|guests|owners|they|you)"
_OPEN_OPINION = re.compile(
    r"how(?:'s| is| are| was| were| good| bad| well| about)\b|(?:what|how) (?:do|did|are) (?:the"
    rf" )?{_PEOPLE}\b|"
    r"what(?:'s| is| are| was| were) .* like\W*$|.*\b(?:opinions?|complaints?|problems?|issues?)"
    r" (?:of|on|about|with)\b",
    re.IGNORECASE,
)
_CLOSED_OPINION = re.compile(r"(?:is|are|was|were|does|do|did)\b", re.IGNORECASE)
_ASKING = frozenset(
    """how's good bad well like dislike think say saying feel find people users customers reviewers
    buyers guests owners opinion opinions complain complaint complaints problem problems issue
    issues overall much many often""".split()
)
# These are the topic only if nothing else is.
_VAGUE = frozenset({"quality", "work", "works", "long"})
_PRONOUN = re.compile(
    r"\b(?:it|they|them|he|she|him|(?:that|this|those|these)(?=\W*$)|its|their|his|her)\b",
    re.IGNORECASE,
)
_ARTICLE = re.compile(r"\b(?:the|a|an|my|your|our) ", re.IGNORECASE)
_EMPTY_IT = re.compile(
    r"\bit (?:takes?|costs?|mean|possible|ok|okay|true) (?:\w+ )?(?:to|if|that)\b"
)
_ELLIPSIS = re.compile(
    r"(?:and )?(?:what|how) about (.+?)\W*$|and ((?:for|in|on|at|the|with) .+?)\W*$", re.IGNORECASE
)


def opinion_topic(question: str) -> tuple[list[str], bool] | None:
    """What a question may want opinions of, and whether it is an open one."""
    question = question.strip().replace("’", "'")
    is_open = bool(_OPEN_OPINION.match(question))
    words = [word for word in content_words(question) if word not in _ASKING]
    topic = [word for word in words if word not in _VAGUE] or words
    return (
        (topic, is_open)
        if (is_open or _CLOSED_OPINION.match(question)) and len(topic) <= 3
        else None
    )


def standing_alone(question: str, previous: str | None) -> str:
    """A follow-up, with what it leaves out taken from the question before it."""
    if not previous or not (phrases := _noun_phrases(previous)):
        return question
    if short := _ELLIPSIS.match(question.strip()):
        if re.match(r"(?i)(?:for|in|on|at|with|if|when) ", new := short[1] or short[2]):
            kept = re.sub(rf"(?i) {new.split()[0]} .*|\W*$", "", previous)
            return f"{kept} {new}?"
        return previous[: phrases[-1].start()] + new + previous[phrases[-1].end() :]
    pronoun, subject = _PRONOUN.search(question), phrases[0][0]
    has_own_subject = pronoun and _ARTICLE.search(question, 0, pronoun.start())
    if has_own_subject or _EMPTY_IT.search(question):
        return question
    is_owner = ("its", "their", "his", "her")
    return _PRONOUN.sub(lambda found: subject + "'s" * (found[0].lower() in is_owner), question, 1)


def _noun_phrases(question: str) -> list[re.Match[str]]:
    """Roughly: an article and its next word, or a name; failing those, the last word of weight."""
    word = rf"(?!(?i:{'|'.join(STOP_WORDS)})\b)[\w'-]+"
    # A second word is a part of the phrase at the question's end, unless a verb is due there.
    second = (
        "" if re.search(r"(?i)\b(?:do|does|did|can|will)\b", question) else rf"(?: {word}(?=\W*$))?"
    )
    marked = re.finditer(
        rf"\b(?:the|a|an|my|your|our) {word}{second}|(?<= )[A-Z]\w+(?: [A-Z]\w+)*", question
    )
    return list(marked) or list(re.finditer(rf"\b{word}", question))[-1:]
