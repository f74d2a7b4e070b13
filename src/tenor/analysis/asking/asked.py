"""What a question asks for, from the tagger's outputs and with no knowledge of the analysis."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from tenor.analysis.asking import tagger
from tenor.analysis.asking.tagger import Form, Role
from tenor.languages.english.cues import LINKING_VERBS, PARTS_SUBJECTS
from tenor.languages.english.words import is_negation

_SHORTEST_QUESTION = 2
# In log-odds. A word that came this close to a role gets it, if something else speaks for that.
_NEARLY = 5


@dataclass(frozen=True)
class Word:
    start: int
    end: int
    role: Role


@dataclass(frozen=True)
class Asked:
    text: str
    """The whole message, with spaces in the place of all that is not this question."""
    words: tuple[Word, ...]
    chatter: str
    form: Form
    kind: str | None
    """Complaint, praise or request, if it wants that side alone."""
    compares: bool
    is_of_mentions: bool
    is_of_ratings: bool
    is_of_safety: bool
    judges: str | None
    """Whether it wants the "best" or the "worst"."""
    wants_both_ends: bool
    wants_least: bool

    @property
    def counts_mentions(self) -> bool:
        """ "Does anyone mention it?" wants to hear what they say."""
        return self.is_of_mentions and (self.form is not Form.OPINION or self.compares)

    def phrases(self, role: Role) -> list[str]:
        """Each run of words with this role, as typed."""
        runs = (list(run) for own, run in groupby(self.words, attrgetter("role")) if own is role)
        return [self.text[run[0].start : run[-1].end] for run in runs]

    def alternatives(self, *roles: Role) -> list[list[str]]:
        """The words with these roles, which go together until "or" or its like parts them."""
        found: list[list[str]] = []
        end = 0
        for word in self.words:
            typed = self.text[word.start : word.end].lower()
            if word.role in roles and not PARTS_SUBJECTS.search(f" {typed} "):
                if not found or PARTS_SUBJECTS.search(self.text[end : word.start]):
                    found.append([])
                found[-1].append(typed)
                end = word.end
        return found

    def touch(self, first: Role, second: Role) -> bool:
        """Whether a word with one role stands right beside one with the other."""
        return any({one.role, other.role} == {first, second} for one, other in pairwise(self.words))

    def roles_in(self, start: int, end: int) -> set[Role]:
        return {each.role for each in self.words if each.start < end and start < each.end}

    def is_of_the_subject(self, start: int, end: int) -> bool:
        """Whether the tagger took some of these words for the subject, and none for a time."""
        return self.roles_in(start, end) & {Role.SUBJECT, Role.TIME} == {Role.SUBJECT}

    def is_a_time(self, start: int, end: int) -> bool:
        return self.roles_in(start, end) == {Role.TIME}

    def left_in(self, text: str) -> "Asked":
        """Without the words that are blank in this copy of its text."""
        words = tuple(each for each in self.words if text[each.start : each.end].strip())
        return replace(self, text=text, words=words)


@lru_cache(maxsize=16)
def asked_in(message: str) -> tuple[Asked, ...]:
    """One question, or two. None if it is blank or too long to read."""
    tokens = tagger.tokens_of(message)
    if len(tokens.ids) > tagger.LONGEST:
        return ()
    return decode(message, tokens.words, tagger.open_tagger().outputs(tokens))


def decode(
    message: str, spans: list[tuple[int, int]], outputs: NDArray[np.float32]
) -> tuple[Asked, ...]:
    # The words from each place on make a second question with these log-odds.
    odds = np.cumsum(outputs[::-1, tagger.IN_SECOND_QUESTION])[::-1]
    places = range(_SHORTEST_QUESTION, len(spans) - _SHORTEST_QUESTION + 1)
    cut = max(places, key=lambda at: odds[at], default=0)
    parts = [slice(cut), slice(cut, None)] if cut and odds[cut] > 0 else [slice(None)]
    questions = tuple(_asked(message, spans[each], outputs[each]) for each in parts if spans)
    if {each.judges for each in questions} == {"best", "worst"} and not questions[1].phrases(
        Role.RANKED
    ):
        # "Which is best, and which worst?" is one ranking.
        return (replace(_asked(message, spans, outputs), judges="worst", wants_both_ends=True),)
    return questions


def _asked(message: str, spans: list[tuple[int, int]], outputs: NDArray[np.float32]) -> Asked:
    whole = outputs.mean(0)
    form = Form(int(whole[tagger.FORM].argmax()))
    words = _words(message, spans, outputs[:, tagger.ROLE], form)
    letters = list(" " * spans[0][0] + message[spans[0][0] : spans[-1][1]])
    for word in words:
        if word.role is Role.CHATTER:
            letters[word.start : word.end] = " " * (word.end - word.start)
    flags = dict(zip(tagger.FLAGS, (whole[tagger.FLAG] > 0).tolist(), strict=True))
    return Asked(
        text="".join(letters),
        words=tuple(each for each in words if each.role is not Role.CHATTER),
        chatter=" ".join(
            message[each.start : each.end] for each in words if each.role is Role.CHATTER
        ),
        form=form,
        kind=tagger.KINDS[whole[tagger.KIND].argmax()],
        compares=flags["compares"],
        is_of_mentions=flags["mentions"],
        is_of_ratings=flags["ratings"],
        is_of_safety=flags["safety"],
        judges="worst" if flags["worst"] else "best" if flags["best"] else None,
        wants_both_ends=flags["best"] and flags["worst"],
        wants_least=flags["least"],
    )


def _words(
    message: str, spans: list[tuple[int, int]], odds: NDArray[np.float32], form: Form
) -> list[Word]:
    """Each has its likeliest role, as far as the roles then fit together."""
    roles = list(map(Role, odds.argmax(1)))
    behind, typed = odds.max(1, keepdims=True) - odds, [message[a:b] for a, b in spans]
    if form is Form.RANKING and behind[:, Role.RANKED].min() <= _NEARLY:
        roles[behind[:, Role.RANKED].argmin()] = Role.RANKED
    for at in range(1, len(roles)):
        before = roles[max(at - 2, 0) : at]
        ends_a_subject = before[-1] is Role.SUBJECT and roles[at] is not Role.SUBJECT
        is_owned = at > 2 and typed[at - 1] == "s" and roles[at - 3] is Role.NAME
        if before[0] is roles[at] is Role.SUBJECT and typed[at - 1] in LINKING_VERBS:
            roles[at] = Role.QUALITY
        elif ends_a_subject and is_negation(typed[at - 1].lower()):
            # "Never arrived" is a subject, but of "not getting a refund" only the refund is.
            roles[at - 1] = Role.FRAME
        elif is_owned and roles[at] is Role.FRAME and behind[at, Role.SUBJECT] <= _NEARLY:
            # "Delta's food"
            roles[at] = Role.SUBJECT
    return [Word(*span, role) for span, role in zip(spans, roles, strict=True)]
