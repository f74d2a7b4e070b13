"""Answer one question from passages, in the form that it needs, or show the closest."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from tenor.languages.english.follow_ups import standing_alone
from tenor.languages.english.questions import Need, halves_of, need_of, refers_back
from tenor.models.hardware import Hardware
from tenor.models.messages import Chat
from tenor.retrieval import extraction
from tenor.retrieval.answers import Answer, citation
from tenor.retrieval.cells import from_a_table, is_in_a_table
from tenor.retrieval.coverage import coverage, is_on_the_subject
from tenor.retrieval.generation import Judge, generated
from tenor.retrieval.identifiers import identifiers
from tenor.retrieval.passages import passage
from tenor.retrieval.ranking import Hit, is_all_english, relevance

_FAVOUR, _CLOSEST = 10, 3
# What the search's own score adds to a chunk's relevance, in choosing a passage.
_SEARCH_WEIGHT = 6
# The log-odds that a passage answers, as fitted on questions about other documentation than the
# benchmark's: a constant, and the weights of relevance, the reader's margin and the coverage.
_PRIOR, _RELEVANCE, _MARGIN, _STRANGENESS, _LACKS_A_NAME = 1.54, 0.18, 0.05, -2.74, -1.47
_LEAST_ODDS = 0.4
# Among code, a span stands alone from this margin. Under the second, no passage has the fact.
_SURE_SPAN, _NO_FACT = 4.0, -14.0
_CODE = re.compile(r"`|~~~|\w_\w|\w\(\)")


class Library(NamedTuple):
    find: Callable[[str, int], list[Hit]]
    around: Callable[[Hit], list[Hit]]
    """The chunks near one, in order."""
    has_word: Callable[[str], bool]


class Models(NamedTuple):
    chat: Chat | None
    judge: Judge
    hardware: Hardware


def answer(
    question: str, history: Sequence[tuple[str, str | None]], library: Library, models: Models
) -> Answer:
    found = library.find(question, extraction.RETRIEVED)
    closest = [citation(hit, 0, len(hit["text"])) for hit in found[:_CLOSEST]]
    if found and not is_all_english(question, found):
        return Answer(None, "passages", closest)
    worded = Answer()
    if models.chat and (hits := _judged(question, found, models.hardware)):
        turns = [(asked, said or "I don't know.") for asked, said in history]
        worded = generated(models.chat, question, hits, turns, models.judge, models.hardware)
    if worded.text:
        return worded
    first, *second = halves_of(question)
    if second:
        own = _both_halves(first, second[0], found, library, models.hardware)
    else:
        own = _answer(question, found, library, models.hardware)
    return replace(own, withheld=worded.withheld, closest=[] if own.text else closest)


def _judged(question: str, found: list[Hit], hardware: Hardware) -> list[Hit]:
    """Those that may answer, with their `relevance` and `merit`, the most relevant first."""
    named = identifiers(question)
    own = [hit for hit in found if named <= identifiers(f"{hit['doc']} {hit['content']}")]
    # Versions and codes that are alike are not the same. Any other name may be written in parts.
    if not own and not any(each[-1].isdigit() for each in named):
        own = found
    most = max((hit["favour"] for hit in own), default=0)
    hits = []
    for hit, value in zip(own, relevance(question, own, hardware), strict=True):
        # The user's preferences count as log-odds against all but the most favoured chunk.
        value += _FAVOUR * (hit["favour"] - most)
        if value >= extraction.LEAST_RELEVANCE:
            hits.append(hit | {"relevance": value, "merit": value + _SEARCH_WEIGHT * hit["score"]})
    return sorted(hits, key=lambda hit: -hit["relevance"])


def _answer(question: str, found: list[Hit], library: Library, hardware: Hardware) -> Answer:
    if not (hits := _judged(question, found, hardware)):
        return Answer()
    need, best = need_of(question), extraction.best_reading(question, hits, hardware)
    is_span = best and best.confidence >= extraction.LEAST_CONFIDENCE
    if hits[0]["row"] is not None and need is not Need.WAY:
        # A record is short and is prose, which is what the reader knows.
        if best and is_span:
            return extraction.as_answer(best)
        if need is not Need.YES_OR_NO:
            return Answer()
    hits.sort(key=lambda hit: -hit["merit"])
    margin = best.margin if best else _NO_FACT
    whole = passage(hits, library.around(hits[0]), "list" if need is Need.LIST else "passage")
    texts = [whole.text or "", *(hit["content"] for hit in hits[:2])]
    covered = coverage(question, texts, library.has_word, hardware)
    doubt = _STRANGENESS * covered.strangeness + _LACKS_A_NAME * covered.lacks_a_name
    cell = from_a_table(question, hits[:_CLOSEST]) if need is Need.FACT else None
    # The reader learned from prose, so its doubt of a table means nothing.
    sureness = _MARGIN * (max(margin, 0) if cell else margin)
    if _PRIOR + _RELEVANCE * max(hit["relevance"] for hit in hits) + sureness + doubt < _LEAST_ODDS:
        return Answer()
    if cell and not covered.lacks_a_name:
        return cell
    if need not in (Need.FACT, Need.LIST):
        return whole
    if (
        not best
        or margin <= _NO_FACT
        or not is_on_the_subject(question, _own_words(best.hit), hardware)
    ):
        return Answer()
    if is_in_a_table(best.hit, best.start):
        return Answer() if covered.lacks_a_name else whole
    is_prose = not _CODE.search(best.hit["text"])
    is_sure = is_span and need is Need.FACT and (is_prose or margin >= _SURE_SPAN)
    return extraction.as_answer(best) if is_sure else whole


def _own_words(hit: Hit) -> str:
    """Without the document's title, which all its chunks share."""
    return f"{(hit['heading'] or '').split(' > ')[-1]} {hit['text']}"


def _both_halves(
    first: str, second: str, found: list[Hit], library: Library, hardware: Hardware
) -> Answer:
    """Each half is searched for by itself too, since their answers may lie far apart."""
    lines, cited = [], list[dict[str, object]]()
    answers: list[Answer] = []
    for half in first, standing_alone(second, first):
        own = library.find(half, extraction.RETRIEVED // 2)
        hits = {(hit["key"], hit["row"], hit["start"]): hit for hit in (*own, *found)}
        if answers and refers_back(second):
            # By itself it would match whatever has its few words, on any subject.
            docs = {each["doc"] for each in (*found[:_CLOSEST], *answers[0].citations)}
            hits = {place: hit for place, hit in hits.items() if hit["doc"] in docs}
        answers.append(_answer(half, list(hits.values()), library, hardware))
    if not any(each.text for each in answers):
        return Answer()
    if answers[0].text == answers[1].text:
        return answers[0]
    for half, each in zip((first, second), answers, strict=True):
        text = each.text or "Nothing more was found on that."
        lines.append(half[0].upper() + half[1:] + ("\n" if "\n" in text else " ") + text)
        cited += each.citations
    return Answer("\n\n".join(lines), "parts", cited)
