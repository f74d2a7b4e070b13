"""The public text that the meaning model learns from, as passages.

The sets that measure points are not here: fabsa, dstc11-banking, banking77, nhs-phase1, oposum,
cfpb, argkp, and the rated files of an app, a shop, employers, rentals and lounges.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tenor.segmentation.language import other_language
from tenor.segmentation.passages import passage_bounds
from training.splits import held_out, key, read_lines, sentences
from training.unlabelled import rated_reviews

FILES = (
    *("rated-vodafone/all", "rated-air-app/all", "rated-bank-apps/all", "rated-steam-game/all"),
    *("app-features/all", "app-bug-matches/all", "app-aspects/all", "steam-aspects/train"),
    *("deceptive-opinion/all", "subjqa-electronics/corpus", "clinc150/train"),
    *(f"dmaste-{each}/train" for each in ("beauty", "electronics", "fashion", "home")),
    *(f"oats-{each}/train" for each in ("coursera", "finefood", "hotels")),
    *(f"mabsa-{each}/train" for each in ("laptop", "phone", "sight")),
    *("mams-atsa/train", "semeval14-restaurants/train", "semeval14-laptops/train"),
    *("tweeteval-irony/train", "dynasent-r1/dev"),
)
# Some sets come cut into tokens, which no user's file is.
_LOOSE = re.compile(r" (?=[.,!?:;)%]|n't|'(?:s|m|re|ve|d|ll)\b)|(?<=[($]) ")


@cache
def passages(data: Path) -> dict[str, list[tuple[list[str], float | None]]]:
    """For each source, each passage's sentences and its review's rating."""
    sources = {
        name: [(row["text"], row.get("rating")) for row in read_lines(data / f"{name}.jsonl.gz")]
        for name in FILES
    }
    sources |= {
        name: rated_reviews(data, name).rows() for name in ("instruments", "sarcasm-reviews")
    }
    seen, tested = set[str](), held_out(data)

    def fresh(text: str) -> Iterator[list[str]]:
        found = [each for each in sentences(_LOOSE.sub("", text)) if key(each) not in tested]
        for first, last in passage_bounds(found):
            passage = " ".join(found[first:last])
            if key(passage) not in seen and not other_language(passage):
                seen.add(key(passage))
                yield found[first:last]

    return {
        name: [(each, rating) for text, rating in rows for each in fresh(text or "")]
        for name, rows in sources.items()
    }
