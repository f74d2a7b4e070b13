"""The wordings that say what each of the user's themes is, as the meaning model read them."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tenor.analysis.catalogue import OVERALL, Catalogue
from tenor.analysis.themes.gathering import listing_points
from tenor.models.embedder import Vectors
from tenor.statements.heads import COMPLAINT, PRAISE
from tenor.statements.model import Read, meaning_model

# The chances from which a name takes a side. "Comfort" and "Noise" lean one way, and hold both.
_SURELY_A_COMPLAINT, _SURELY_PRAISE = 0.98, 0.99
_BETWEEN_WORDS = re.compile(r"[_#./\s-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Cue:
    theme: str
    text: str
    is_term: bool = False
    """Whether a statement that holds these very words is of the theme."""
    never: str | None = None
    """The kind that it rules out: praise is never of "Too many ads"."""


@dataclass(frozen=True)
class Cues:
    """They are saved with an analysis, so that an edit can code it again without a model."""

    cues: list[Cue]
    vectors: Vectors
    to_topic: Vectors

    @classmethod
    def of(cls, catalogue: Catalogue, read: Read) -> "Cues":
        """A term that is a point's name is no cue: it has put that point under its theme."""
        listed, cues = listing_points(catalogue.themes, catalogue.points), []
        for theme in (each for each in catalogue.themes if each != OVERALL):
            terms = catalogue.themes[theme]
            own = [term for term in terms if term not in listed[theme]]
            if own or not terms:
                cues.append(Cue(theme, in_words(theme), never=_ruled_out(theme, terms, read)))
            cues += [Cue(theme, term, is_term=True) for term in own]
            for texts in catalogue.descriptions, catalogue.examples:
                cues += [Cue(theme, text) for text in texts.get(theme, ())]
        cues = [replace(cue, text=unicodedata.normalize("NFKC", cue.text)) for cue in cues]
        vectors = read([cue.text for cue in cues]).vectors.astype(np.float32)
        return cls(cues, vectors, meaning_model().to_topic)


def in_words(name: str) -> str:
    """A code such as `card_arrival` or `FindATM`, as someone would say it."""
    return _BETWEEN_WORDS.sub(" ", name).strip().lower()


def _ruled_out(theme: str, terms: list[str], read: Read) -> str | None:
    if terms:
        return None
    [chances] = special.softmax(read([in_words(theme)]).as_kind, axis=1)
    if chances[COMPLAINT] >= _SURELY_A_COMPLAINT:
        return "praise"
    return "complaint" if chances[PRAISE] >= _SURELY_PRAISE else None
