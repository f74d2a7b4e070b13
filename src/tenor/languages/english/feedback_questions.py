"""What a question about feedback asks for, and which of its words are its subject."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from tenor.languages.english import cues
from tenor.languages.english.words import NEGATION, STOP_WORDS, content_words, stemmed, stems


class Form(Enum):
    COUNT = auto()
    RATING = auto()
    RANKING = auto()
    CHANGE = auto()
    REASONS = auto()
    OPINION = auto()
    FACT = auto()
    """What reviews are no record of: a price, a time, a head count."""


@dataclass(frozen=True)
class Asked:
    form: Form
    kind: str | None
    """Complaint, praise or request."""
    subjects: list[list[str]]
    """Alternatives, each of words that go together."""
    quality: str | None
    """What it asks whether the subject is: "hot" in "Is the soup hot?"."""
    surely_named: frozenset[str]
    """Words whose place shows them to be a subject: "talking" in "Are they good at talking?"."""
    among: str
    """What a ranking is of."""
    names_feedback: bool
    """Whether it speaks of reviews or their writers, so that no manual could answer it."""
    is_beyond_filters: bool
    compares: bool
    is_of_mentions: bool
    is_of_ratings: bool
    is_of_safety: bool
    judges: str | None
    """Whether it wants the "best" or the "worst"."""
    wants_both_ends: bool
    wants_least: bool


def is_of_feedback(question: str) -> bool:
    """Whether only reviews could answer it, where there are documents too."""
    has_kind = any(cue.search(question) for cue in cues.KINDS.values())
    speaks = has_kind or any(cue.search(question) for cue in (cues.SAYS, cues.COUNTS, cues.WHY))
    names_them = cues.WRITERS.search(question) or re.search(
        r"(?i)\b(?:reviews|complaints)\b", question
    )
    return bool(names_them and speaks and not cues.OF_ONESELF.search(question))


def is_for_a_manual(question: str) -> bool:
    return asked_in(question).form is Form.FACT or bool(cues.OF_ONESELF.search(question))


def reviews_may_do_better(question: str, answer: str | None) -> bool:
    """Than a document's answer. One that names the battery does not say whether it is good."""
    asked = asked_in(question)
    if is_for_a_manual(question):
        return False
    lacks_quality = asked.quality and not stems([asked.quality]) <= stems(
        content_words(answer or "")
    )
    return bool(not answer or lacks_quality or cues.HOW_IT_IS.match(question))


def mood_in(question: str) -> tuple[list[str], str]:
    """The sentiments of the reviews that are meant, and the question without those words."""
    found = cues.MOOD.finditer(question)
    moods = ["negative" if each["negative"] or each["also"] else "positive" for each in found]
    return list(dict.fromkeys(moods)), cues.MOOD.sub(" ", question)


def asked_in(question: str) -> Asked:
    """`question` is without the groups and dates that it named, and has ¶ for its ratings."""
    question = " ".join(question.replace("’", "'").split())
    among = _among(question)
    question = cues.LISTING.sub("", cues.SPEAKER.sub("people", question))
    kinds = [kind for kind, cue in cues.KINDS.items() if cue.search(question)]
    speaks = any(cue.search(question) for cue in (cues.SAYS, cues.THEIR_WORDS))
    form = _form(question, bool(among), kinds, speaks)
    rest = re.sub(rf"\b{re.escape(among)}\b", " ", question, count=1) if among else question
    subjects = _runs(rest, is_open=form is Form.OPINION and bool(cues.OPEN.match(question)))
    # "What do people like and dislike?" and "Do they like the pool?" ask for no one side.
    has_both = {"complaint", "praise"} <= set(kinds) and re.search(" (?:and|or) ", question)
    is_leading = form is Form.OPINION and subjects and cues.YES_OR_NO.match(question)
    if has_both or is_leading:
        kinds = [each for each in kinds if each == "request"]
    judged = cues.QUALITY.match(question)
    return Asked(
        form=form,
        kind=next(iter(kinds), None),
        subjects=subjects,
        quality=judged and next(filter(None, judged.groups())).lower(),
        surely_named=frozenset(
            word
            for before, word in pairwise(re.findall(r"\w+", question.lower()))
            if before in cues.NAMES_A_SUBJECT
        ),
        among=among,
        names_feedback=speaks or bool(kinds) or bool(cues.WRITERS.search(question)),
        is_beyond_filters=bool(cues.BEYOND_FILTERS.search(question)),
        compares=bool(cues.COMPARES.search(question)),
        is_of_mentions=bool(cues.MENTIONS.search(question)),
        is_of_ratings=bool(cues.RATED.search(question)),
        is_of_safety=bool(cues.SAFETY.search(question)),
        judges="worst"
        if cues.WORST.search(question)
        else "best"
        if cues.BEST.search(question)
        else None,
        wants_both_ends=all(each.search(question) for each in cues.ENDS),
        wants_least=bool(cues.LEAST.search(question)),
    )


def _among(question: str) -> str:
    """What is ranked, if anything: branches in "Which branch is best?", but not problems."""
    if not (ranking := cues.RANKS_ALL.match(question) or cues.RANKS.search(question)):
        return ""
    among = (ranking["among"] or ranking["each"] or "one").strip()
    if any(cue.search(among) for cue in cues.KINDS.values()):
        return ""
    return among if _runs(among, is_open=False) or cues.RANKED_THOUGH_VAGUE.search(among) else ""


def _form(question: str, ranks: bool, kinds: list[str], speaks: bool) -> Form:
    if ranks:
        return Form.RANKING
    # "What would people like to see improved?" is no question about time.
    if cues.CHANGES.search(question) and not re.search(
        r"(?i)\b(?:would|should|to be|want\w*)\b", question
    ):
        return Form.CHANGE
    if counts := cues.COUNTS.search(question):
        counted = " ".join((counts["counted"] or "reviews").split()[:4])
        if cues.THEIR_WORDS.search(counted) or kinds or speaks:
            return Form.COUNT
        # "How many guests found it dirty?", but not "How many guests did the hotel have?".
        is_head_count = re.search(r"(?i)\b(?:do|does|did) .*(?:have|get)\W*$|there\W*$", question)
        is_of_writers = cues.WRITERS.search(counted) or re.match(
            r"(?:are|were|gave|give)\b", counted
        )
        return Form.COUNT if is_of_writers and not is_head_count else Form.FACT
    if cues.MEAN.search(question):
        return Form.RATING
    if cues.A_RATE.match(question):
        return Form.COUNT if kinds else Form.FACT
    if cues.FACT.match(question) and not (kinds or cues.SAYS.search(question)):
        return Form.FACT
    return Form.REASONS if cues.WHY.search(question) else Form.OPINION


def _runs(question: str, *, is_open: bool) -> list[list[str]]:
    """The words that are left when those that frame a question are taken out.

    An open question has verbs of every kind, so there a word counts only after a preposition, or
    just before what frames it: "about the delivery", "delivery complaints".
    """
    for cue in (*cues.KINDS.values(), cues.WRITERS, cues.THEIR_WORDS):
        question = cue.sub(" § ", question)
    question = cues.BETWEEN_RIVALS.sub(" or ", question)
    for cue in (cues.SAYS, cues.CHANGES, cues.COMPARES, cues.WHY, cues.MEAN):
        question = cue.sub(" ¶ ", question)
    question = re.sub(rf"(?i)\b(?:{cues.PERSON}) +§", "§", question)
    words = re.findall(
        r"[§¶,/]|\w+(?:[-'&+]\w+)*", re.sub(r"'(?:s|ll|d|ve|re)\b", "", question.lower())
    )
    runs: list[list[str]] = [[]]
    is_led_to = not is_open or ("§" not in words and "¶" not in words)
    for at, (word, stem) in enumerate(zip(words, stemmed(words), strict=True)):
        before, following = words[at - 1], words[at + 1 : at + 3]
        is_led_to |= word in cues.LEADS_TO_A_SUBJECT
        if word in ("or", "and", ",", "/"):
            runs.append([])
        elif word == "change" and before in ("to", "or"):
            continue  # what a request asks for, whatever its subject
        elif word in STOP_WORDS or word in "§¶" or re.match(NEGATION, word):
            continue
        elif stem in cues.FRAMING_STEMS and not word.endswith("ful"):
            runs[-1] += [word] if _is_a_noun(word, before, following, runs[-1]) else []
        elif is_led_to or "§" in following[: 1 + (following[:1] not in ([], ["the"]))]:
            runs[-1].append(word)
    return [each for each in runs if each]


def _is_a_noun(word: str, before: str, following: list[str], run: list[str]) -> bool:
    if before in cues.NAMES_A_SUBJECT and word.endswith("ing"):
        return True
    if stems([word]) == stems(["leave"]):
        # People also leave reviews and ratings.
        return not {"§", "¶"} & set(following) and not stems(following) & stems(["rating", "star"])
    if word == "view" and following[:1] in (["on"], ["about"]):
        return False
    if word == "work":
        leads = following and following[0].isalpha() and not following[0].endswith("ly")
        return before == "the" or bool(
            leads
            and not stems(following[:1]) & cues.FRAMING_STEMS
            and following[0] not in STOP_WORDS
        )
    return word in cues.ALSO_NOUNS and before in ("the", *run[-1:]) and following[:1] != ["§"]
