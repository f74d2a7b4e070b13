"""Choose how to answer one question: by reviewers' opinions, in a source's words, or generated."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tenor.languages.english.questions import opinion_topic, standing_alone
from tenor.models.embedder import EMBEDDER
from tenor.models.hardware import Hardware
from tenor.models.messages import Chat
from tenor.retrieval import extraction
from tenor.retrieval.answers import Answer, citation
from tenor.retrieval.consensus import SURVEYED, Judge, consensus
from tenor.retrieval.generation import generated
from tenor.retrieval.ranking import Hit, is_all_english, relevance

_FAVOUR, _PASSAGES = 10, 3


class Models(NamedTuple):
    chat: Chat | None
    judge: Judge
    hardware: Hardware


def answer(
    question: str,
    history: Sequence[tuple[str, str | None]],
    find: Callable[[str, int], list[Hit]],
    models: Models,
) -> tuple[str, Answer]:
    """The question as it was understood, and its answer."""
    (chat, judge, hardware), previous = models, None
    for asked in [*(each for each, _ in history), question]:
        question = previous = standing_alone(asked, previous)

    def by_opinions() -> Answer | None:
        if (topic := opinion_topic(question)) is None:
            return None
        hits = find(" ".join(topic[0]) or question, SURVEYED)
        return consensus(*topic, hits, partial(EMBEDDER, hardware=hardware), judge)

    hits = find(question, extraction.RETRIEVED)
    if hits and not is_all_english(question, hits):
        cited = [citation(hit, 0, len(hit["text"])) for hit in hits[:_PASSAGES]]
        return question, Answer(None, "passages", cited)
    if chat is None and (found := by_opinions()):
        return question, found
    for hit, value in zip(hits, relevance(question, hits, hardware), strict=True):
        # The user's preferences count as log-odds against all but the most favoured chunk.
        hit["relevance"] = value + _FAVOUR * (hit["favour"] - max(each["favour"] for each in hits))
    hits = sorted(
        (h for h in hits if h["relevance"] >= extraction.LEAST_RELEVANCE),
        key=lambda h: -h["relevance"],
    )
    if chat is None or not hits:
        return question, (chat and by_opinions()) or extraction.extracted(question, hits, hardware)
    turns = [(asked, said or "I don't know.") for asked, said in history]
    worded = generated(chat, question, hits, turns, judge, hardware)
    if worded.text:
        return question, worded
    fallback = by_opinions() or extraction.extracted(question, hits, hardware)
    return question, replace(fallback, withheld=worded.withheld)
