"""Few statements hold every word of a long subject, so fewer words may have to stand for it."""

from collections.abc import Iterator

from tenor.analysis.asking.subjects import Subjects
from tenor.languages.english.cues import FAILS
from tenor.languages.english.words import content_words, is_in_a_dictionary, is_negation, stems
from tenor.models.embedder import EMBEDDER

A_PHRASE = 2.0
_ENOUGH_REVIEWS, _MOST_WORDS, _LIKE_SUBJECTS = 3, 6, 0.55


def loosened(words: list[str], subjects: Subjects, *, by_words: bool) -> str:
    """The first wording that enough reviews have. Failing that, the one that was typed.

    `by_words` says that only its words will be looked for, and not its points.
    """
    for name in _ever_looser(words, subjects) if len(words) > 1 else ():
        subject = subjects.wordings.worded(name) if by_words else subjects.about(name)
        if subjects.wordings.reviews_with(subject) >= _ENOUGH_REVIEWS:
            return name
    return " ".join(words)


def _ever_looser(words: list[str], subjects: Subjects) -> Iterator[str]:
    """The rarest word tells most, and is never given up."""
    wordings, whole = subjects.wordings, " ".join(words)
    yield whole
    # Whether something failed is for the kind of statement to say.
    telling = [each for each in words if content_words(each) and not is_negation(each)]
    things = [each for each in telling if not stems([each]) <= FAILS][:_MOST_WORDS]
    uses = {each: wordings.reviews_with(wordings.literal(each)) for each in things}
    if things and all(uses.values()):
        if list(uses) != words:
            yield " ".join(uses)
        if len(uses) == 2 and _likeness(*uses) >= _LIKE_SUBJECTS:
            yield " or ".join(uses)
        rarest = min(uses, key=uses.__getitem__)
        pairs = [
            " ".join(each for each in uses if each in (rarest, other))
            for other in uses
            if other != rarest and wordings.go_together(rarest, other) >= 2 * A_PHRASE
        ]
        yield from sorted(pairs, key=lambda each: -_likeness(whole, each))
    # A name or a term of the trade needs no verb: "OTP not arriving".
    nouns = [each for each in uses if not each.endswith(("ing", "ed"))]
    if len(nouns) == 1 and nouns[0].isalpha() and not is_in_a_dictionary(nouns[0]):
        yield nouns[0]


def _likeness(first: str, second: str) -> float:
    one, other = EMBEDDER([first, second])
    return float(one @ other)
