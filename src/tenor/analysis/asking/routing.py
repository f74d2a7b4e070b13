"""Whether a question is for the reviews or for the documents, where an index has both."""

from tenor.analysis.asking.asked import asked_in
from tenor.analysis.asking.tagger import Form
from tenor.languages.english.cues import ASKS_IF_IT_IS, HOW_IT_IS, NAMES_FEEDBACK
from tenor.languages.english.words import content_words, stems


def is_for_a_manual(question: str) -> bool:
    return all(each.form in (Form.FACT, Form.MANUAL) for each in asked_in(question))


def is_of_feedback(question: str) -> bool:
    """Whether only reviews could answer it."""
    return bool(NAMES_FEEDBACK.search(question)) and not is_for_a_manual(question)


def reviews_may_do_better(question: str, answer: str | None) -> bool:
    """Than a document's answer. One that names the battery does not say whether it is good."""
    if is_for_a_manual(question):
        return False
    asks_if = ASKS_IF_IT_IS.match(question)
    lacks_quality = asks_if and not stems([asks_if[1].lower()]) <= stems(
        content_words(answer or "")
    )
    return bool(not answer or lacks_quality or HOW_IT_IS.match(question))
