"""Name each theme by a noun phrase that its statements use."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

import numpy as np
import polars as pl

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.points.naming import as_name, is_in_english, showable, wordings
from tenor.languages.english.words import JOINS_A_HEADING, STOP_WORDS, is_negation
from tenor.models.embedder import Vectors
from tenor.opinions.decoding import sigmoid
from tenor.statements.model import Read, meaning_model

MOST_WORDS = 3
_CANDIDATES, _LAST_RESORTS = 40, 5
# Beside a phrase's cosine to the theme: how good a heading it is, whether it is an aspect, and how
# often it is said.
_HEADING_WEIGHT, _ASPECT_WEIGHT, _SHARE_WEIGHT = 0.6, 0.1, 0.07


def headings_in(points: Sequence[pl.DataFrame]) -> Counter[str]:
    """What might name the theme of points with these members, and how often each is said."""
    shown = [each for each in map(showable, points) if len(each)]
    first = min((each["language_rank"][0] for each in shown), default=0)
    shown = [each for each in shown if each["language_rank"][0] == first]
    texts = [text for members in shown for text in wordings(members)]
    if all(map(is_in_english, shown)):
        return Counter(phrase for text in texts for phrase in dict.fromkeys(_phrases(text)))
    # In another language only the aspects are known to be nouns. A whole wording is a last resort.
    aspects = (" ".join(each.split()) for own in shown for each in own["aspect"].drop_nulls())
    nouns = Counter(each for each in aspects if len(each.split()) <= MOST_WORDS)
    return nouns + Counter(dict.fromkeys(map(as_name, sorted(texts, key=len)[:_LAST_RESORTS]), 1))


def theme_names(
    headings: Sequence[Counter[str]],
    topics: Sequence[Vectors],
    aspects: Collection[str],
    taken: set[str],
    read: Read,
) -> list[str]:
    """From each theme's possible headings, and the mean of its statements' topics.

    `aspects` are what the file's opinions are about, in lower case. They are surely nouns.
    """
    candidates = [dict(own.most_common(_CANDIDATES)) or {"other": 1} for own in headings]
    phrases = read([text for own in candidates for text in own])
    own_topics, as_heading = meaning_model().topics(phrases.vectors), sigmoid(phrases.as_heading)
    names, taken, end = [], {_singular(each) for each in (*taken, OVERALL)}, 0
    for own, topic in zip(candidates, topics, strict=True):
        place, texts = slice(end, end := end + len(own)), list(own)
        merit = own_topics[place] @ topic + _HEADING_WEIGHT * as_heading[place]
        merit += _ASPECT_WEIGHT * np.array([text.lower() in aspects for text in texts])
        merit = (merit + _SHARE_WEIGHT * np.log(list(own.values()))).round(4)
        ranked = [texts[at] for at in np.argsort(-merit, kind="stable")]
        numbered = (f"{ranked[0]} {number}" for number in range(2, len(taken) + 3))
        name = next(each for each in (*ranked, *numbered) if _singular(each) not in taken)
        names.append(name)
        taken.add(_singular(name))
    return names


def _singular(name: str) -> str:
    without_accents = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name))
    return without_accents.casefold().removesuffix("s")


def _phrases(text: str) -> Iterator[str]:
    for clause in re.split(r"[^\w\s'-]", text.lower()):
        words = clause.split()
        is_edge = [
            word.replace("-", "").isalpha() and word not in STOP_WORDS and not is_negation(word)
            for word in words
        ]
        for first in (at for at, may in enumerate(is_edge) if may):
            for last in range(first, min(first + MOST_WORDS, len(words))):
                if (
                    last - first == 2
                    and not is_edge[first + 1]
                    and words[first + 1] not in JOINS_A_HEADING
                ):
                    break
                # "Sign in" and "set up" end in a small word.
                if is_edge[last] or (last == first + 1 and words[last] == "in"):
                    yield " ".join(words[first : last + 1])
