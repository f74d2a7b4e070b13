"""Real sentences that an earlier model took for a harm, irony or a request, model-labelled.

The list holds a checksum of each sentence and its flags, not the text.
"""

from functools import cache
from pathlib import Path

from tenor.models.tokens import WordPieces
from tenor.opinions.training.examples import Example, unlabelled
from training.mix import set_flag, usable
from training.rated import RATED
from training.splits import checksum, key, sentences
from training.unlabelled import rated_reviews
from training.written import DATA, LETTERS

_SOURCES = (*RATED, "instruments", "beauty", "sarcasm-reviews", "deceptive-opinion", "imdb")
# So many in a hundred are kept for choosing thresholds.
_VALIDATION = 20


def rows(data: Path, *, validation: bool = False) -> list[dict]:
    """With `text`, and the `flags` for requests, harms, irony and offence."""
    return [
        {"text": text, "flags": {LETTERS[each]: each in letters for each in "rhio"}}
        for own, (text, letters) in _listed(data).items()
        if (int(own, 16) % 100 < _VALIDATION) == validation
    ]


def examples(data: Path, pieces: WordPieces) -> list[Example]:
    made = []
    for row in rows(data):
        made.append(example := unlabelled(row["text"], pieces))
        for flag, value in row["flags"].items():
            set_flag(example, flag, value, 1)
    return usable(data, made)


@cache
def _listed(data: Path) -> dict[str, tuple[str, str]]:
    """For each checksum, the sentence and the letters of its flags."""
    flags = dict(line.split() for line in (DATA / "hard-cases.txt").read_text().splitlines())
    texts = (text for name in _SOURCES for text in rated_reviews(data, name)["text"])
    found = ((checksum(key(each)), each) for text in texts for each in sentences(text))
    return {own: (text, flags[own]) for own, text in found if own in flags}
