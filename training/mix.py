"""Every labelled source as examples, with what each can be trusted to say."""

import random
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from tenor.models.hub import HubModel
from tenor.models.tokens import WordPieces, open_word_pieces
from tenor.opinions import heads
from tenor.opinions.training.examples import Example, from_spans, unlabelled
from tenor.segmentation.cleaning import clean
from training.rated import labelled_rows
from training.splits import DMASTE, held_out, key, split
from training.written import emoji_rows, look_alike_rows, native_rows, translated_rows, written_rows

# The passes of the English teacher and of its student over each source. Under 1 is a sample.
_PASSES = {
    "semeval14-restaurants": (3.5, 4),
    "semeval14-laptops": (5, 4),
    **dict.fromkeys(DMASTE, (1.5, 2)),
    "aste-v2-14res": (2, 3),
    "aste-v2-14lap": (1, 2),
    "semeval16-restaurants": (0.5, 1),
    "mams-atsa": (0.2, 0.7),
    "oats-coursera": (0.1, 0.3),
    "oats-finefood": (0.1, 0.3),
    "oats-hotels": (0.1, 0.3),
    "mabsa-laptop": (0.5, 1),
    "mabsa-phone": (0.15, 0.3),
    "mabsa-sight": (0.15, 0.2),
    "device": (0.3, 0.6),
    "sst5": (0.5, 1),
    "dynasent-r1": (1.5, 2),
    "dynasent-r2": (1.5, 2),
    "subj": (0.2, 0.7),
    "tweeteval-irony": (0.5, 1.5),
    "tweeteval-offensive": (0.15, 0.7),
    "written": (1.2, 3),
    "rated": (1.2, 2),
    "emoji": (0.3, 1),
}
TEACHER = {name: passes for name, (passes, _) in _PASSES.items()}
WARM = {name: passes for name, (_, passes) in _PASSES.items()}
# These mark spans by other rules than SemEval-2014 and DMASTE, which the model follows.
OTHER_RULES = (
    *("semeval16-restaurants", "mams", "oats", "mabsa-laptop", "mabsa-phone", "mabsa-sight"),
    *("device", "opener", "mabsa-hotel", "mabsa-food", "mabsa-coursera"),
)
MARK_PHRASES = ("dmaste", "aste", "oats", "opener")
MARK_EVERY_OPINION = ("dmaste", "oats", "semeval16")
MAX_TOKENS = 96

# A public sentence without these words is taken not to be a request, a harm or an aside.
_CUES = {
    "request": re.compile(
        r"\b(wish|should|please|pls|plz|need|would|could|hope|if only|add|bring|why|want|suggest"
        r"|fix|must|prefer)|'d ",
        re.IGNORECASE,
    ),
    "harm": re.compile(
        r"\b(burn|rash|hurt|injur|sick|ill\b|allerg|fire|smok|shock|chok|cut|blister|itch|pain"
        r"|irritat|poison|bleed|explo|spark|melt|broke? ?out|sting|swell|vomit|nause|danger|bit)",
        re.IGNORECASE,
    ),
    "aside": re.compile(
        r"\?|\b(review|heard|said|say|told|claim|worr|afraid|fear|expect|thought|if\b|would|other"
        r"|old\b|previous|last\b|than|unlike|used to|before|brand|had\b)",
        re.IGNORECASE,
    ),
}


@cache
def source(data: Path, base: HubModel, name: str) -> list[Example]:
    """In the tokens of `base`."""
    return usable(data, _examples(data, name, open_word_pieces(base)))


def drawn(data: Path, base: HubModel, passes: dict[str, float], seed: int) -> list[Example]:
    return sample({name: source(data, base, name) for name in passes}, passes, seed)


def usable(data: Path, examples: Iterable[Example]) -> list[Example]:
    return [
        each
        for each in examples
        if key(each.text) not in held_out(data) and len(each.words) and len(each.ids) <= MAX_TOKENS
    ]


def sample(sources: dict[str, list[Example]], passes: dict[str, float], seed: int) -> list[Example]:
    choose, examples = random.Random(seed), []
    for name, count in passes.items():
        whole, share = divmod(count, 1)
        examples += sources[name] * int(whole)
        examples += choose.sample(sources[name], int(share * len(sources[name])))
    return examples


def _examples(data: Path, name: str, pieces: WordPieces) -> Iterator[Example]:
    model_labelled = {
        "written": written_rows,
        "look-alikes": look_alike_rows,
        "translated": translated_rows,
        "native": native_rows,
        "emoji": partial(emoji_rows, 1200),
        "rated": partial(labelled_rows, data),
    }
    if name in model_labelled:
        yield from (_written(row, pieces) for row in model_labelled[name]())
        return
    for row in split(data, name, "dev" if name == "dynasent-r2" else "train"):
        if key(row["text"]) in held_out(data):
            continue
        if "aspects" in row:
            yield from _with_spans(row, name, pieces)
        else:
            yield _with_label(row, name, pieces)


def _written(row: dict, pieces: WordPieces) -> Example:
    found = list(from_spans({"aspects": []} | row, pieces, phrases=True))
    if len(found) == 1 and not row.get("is_pair"):
        [example] = found
        # Emoji rows and neutral lines come without marks, whether or not they name an aspect.
        is_marked = row.get("aspects") or row.get("implicit") or row["flags"]["aside"]
        example.words *= 1 if is_marked else 0.3
    else:
        example = unlabelled(clean(row["text"]).text, pieces)
    if row["sentiment"]:
        example.sentiment[heads.POLARITIES.index(row["sentiment"])] = 1
    for flag, value in row["flags"].items():
        set_flag(example, flag, value, 1)
    return example


def _with_spans(row: dict, name: str, pieces: WordPieces) -> Iterator[Example]:
    for example in from_spans(row, pieces, phrases=name.startswith(MARK_PHRASES)):
        rules = (at for at, each in enumerate(OTHER_RULES, 1) if name.startswith(each))
        example.convention = next(rules, 0)
        votes = example.words[:, heads.ASPECT_POLARITY] + example.words[:, heads.PHRASE_POLARITY]
        signs = {heads.POLARITIES[at] for at in votes.sum(0).nonzero()[0]}
        if not name.startswith("dmaste"):
            whole_row = [*row.get("implicit", []), *row.get("categories", [])]
            signs |= {each["polarity"] for each in whole_row}
        if len(signs) == 1 and signs < {"positive", "negative"}:
            example.sentiment[heads.POLARITIES.index(signs.pop())] = 0.4
            set_flag(example, "subjective", True, 0.15)
        elif not signs and name.startswith(MARK_EVERY_OPINION):
            example.sentiment[heads.NEUTRAL] = 0.15
            set_flag(example, "subjective", False, 0.1)
        if name.startswith("aste"):
            # The same sentences are in SemEval-2014 with all their aspects.
            example.words[:, heads.ASPECT_TAG] = 0
        presume_ordinary(example, is_review=True, is_english="language" not in row)
        yield example


def _with_label(row: dict, name: str, pieces: WordPieces) -> Example:
    text = clean(row["text"].replace("-lrb-", "(").replace("-rrb-", ")")).text
    example, label = unlabelled(text, pieces), row["label"].removeprefix("very ")
    presume_ordinary(example, is_review=not name.startswith("tweeteval"))
    if name == "subj":
        set_flag(example, "subjective", label == "subjective", 1)
    elif name == "tweeteval-irony":
        set_flag(example, "ironic", label == "irony", 1)
    elif name == "tweeteval-offensive":
        set_flag(example, "offensive", label == "offensive", 1)
    elif label in heads.POLARITIES:
        # In SST the middle class is a lukewarm opinion more often than none.
        lukewarm = name == "sst5" and label == "neutral"
        example.sentiment[heads.POLARITIES.index(label)] = 0.3 if lukewarm else 1
        if not lukewarm:
            set_flag(example, "subjective", label != "neutral", 0.2)
    return example


def presume_ordinary(example: Example, *, is_review: bool, is_english: bool = True) -> None:
    for flag, cues in _CUES.items():
        if not cues.search(example.text):
            set_flag(example, flag, False, 0.1 if is_english else 0.03)
    if is_review:
        set_flag(example, "ironic", False, 0.1)
        set_flag(example, "offensive", False, 0.1)


def set_flag(example: Example, flag: str, value: bool, weight: float) -> None:
    example.flags[heads.FLAGS.index(flag)] = (0, weight) if value else (weight, 0)
