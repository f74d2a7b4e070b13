"""What a follow-up question leaves out, and what its "it" stands for."""

import re

from tenor.languages.english.words import STOP_WORDS

_PRONOUN = re.compile(
    r"\b(?:it|they|them|he|she|him|(?:that|this|those|these)(?=\W*$)|its|their|his|her)\b",
    re.IGNORECASE,
)
_PLURAL = ("they", "them", "their", "these", "those")
_ARTICLE = re.compile(r"\b(?:the|a|an|my|your|our) ", re.IGNORECASE)
_EMPTY_IT = re.compile(
    r"\bit (?:takes?|costs?|mean|possible|ok|okay|true|easy|hard|safe) (?:\w+ )?(?:to|if|that)\b"
)
_ELLIPSIS = re.compile(
    r"(?:and )?(?:what|how) about (.+?)\W*$|and ((?:for|in|on|at|the|with) .+?)\W*$", re.IGNORECASE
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
    if pronoun and pronoun[0].lower() in _PLURAL and not _is_plural(subject):
        # "Do they ship abroad?" is about whoever runs the shop, whatever came before it.
        return question
    is_owner = ("its", "their", "his", "her")
    return _PRONOUN.sub(lambda found: subject + "'s" * (found[0].lower() in is_owner), question, 1)


def _is_plural(phrase: str) -> bool:
    """A name may be a firm's, which is "they" too."""
    return phrase[0].isupper() or bool(re.search(r"[^sui]s$|\b(?:people|staff|children)$", phrase))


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
