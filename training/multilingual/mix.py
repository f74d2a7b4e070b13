"""The labelled sources of the multilingual model, and how often each stage passes over them."""

from pathlib import Path

from tenor.models.embedder import MULTILINGUAL
from tenor.opinions.training.examples import Example
from training import mix
from training.splits import DMASTE

# Restaurant reviews, written and labelled in each language.
NATIVE = (*(f"semeval16-{each}" for each in ("es", "fr", "nl", "ru", "tr")), "restaurants-de")
# Machine translations of English sets, into nine languages.
TRANSLATED = tuple(f"mabsa-{each}-multi" for each in ("hotel", "food", "coursera", "phone"))

TEACHER = dict.fromkeys(NATIVE, 3) | dict.fromkeys(DMASTE, 0.2)
TEACHER |= {"semeval16-restaurants": 2, "mabsa-hotel-multi": 0.3, "mabsa-food-multi": 0.2}
WARM = dict.fromkeys(NATIVE, 2) | dict.fromkeys(TRANSLATED, 0.5) | dict.fromkeys(DMASTE, 1)
WARM |= {
    "opener-es": 1,
    "semeval16-restaurants": 2,
    "aste-v2-14res": 2,
    "oats-hotels": 0.3,
    "sst5": 0.5,
    "dynasent-r1": 2,
    "subj": 0.1,
    "tweeteval-offensive": 0.25,
    "written": 2,
    "emoji": 1,
}
# Passes on the labels alone, beside those on the teacher's judgements.
BESIDE = dict.fromkeys(DMASTE, 1) | {
    "translated": 6,
    "written": 2,
    "rated": 2,
    "emoji": 0.5,
    "mabsa-phone-multi": 1,
    "mabsa-food-multi": 0.6,
    "mabsa-coursera-multi": 0.6,
    "semeval16-restaurants": 2,
    "aste-v2-14res": 1,
    "dynasent-r1": 1,
    "tweeteval-offensive": 0.25,
}


def sample(data: Path, passes: dict[str, float], seed: int) -> list[Example]:
    return mix.drawn(data, MULTILINGUAL, passes, seed)
