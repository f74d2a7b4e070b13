"""What the multilingual student learns from its teacher, and from the English model."""

from dataclasses import replace
from pathlib import Path

from tenor.models.embedder import MULTILINGUAL
from tenor.models.tokens import open_word_pieces
from tenor.opinions import heads
from tenor.opinions.model import OpinionModel
from tenor.opinions.training.adaptation import network_of
from tenor.opinions.training.examples import Example
from tenor.opinions.training.imitation import blend, judge
from tenor.opinions.training.network import Network
from training import unlabelled
from training.mix import MAX_TOKENS, sample
from training.multilingual import mix
from training.splicing import spliced
from training.teacher import in_tokens

# The share of each source that the teacher judges, and the student's passes over that.
JUDGED = dict.fromkeys(mix.NATIVE, 1) | {"native": 1, "opener-es": 0.5, "mabsa-hotel-multi": 1}
JUDGED |= {"mabsa-food-multi": 0.4, "spliced": 1}
PASSES = dict.fromkeys(JUDGED, 1) | dict.fromkeys(mix.NATIVE, 5)
PASSES |= {"english": 1, "native": 4, "spliced": 2}
_SPLICED = [name for name in mix.NATIVE if name != "semeval16-tr"]
_OF_EACH, _ENGLISH_SHARE = 4_500, 0.4
_TRUST = 0.5


def judged_by(teacher: Network, data: Path, name: str) -> list[Example]:
    if name == "spliced":
        pieces = open_word_pieces(MULTILINGUAL)
        own = [each for source in _SPLICED for each in spliced(data, source, _OF_EACH, pieces)]
    else:
        own = mix.sample(data, {name: JUDGED[name]}, seed=3)
    return [_blended(*pair) for pair in zip(own, judge(teacher, own), strict=True)]


def _blended(labelled: Example, judged: Example) -> Example:
    """The teacher has learned aspects, and knows little of phrases or flags."""
    own = labelled.words.copy()
    if labelled.convention:
        own[:, heads.ASPECT_TAG] = 0
    example = blend(replace(labelled, words=own), judged, _TRUST)
    if not own[:, heads.PHRASE_TAG].any():
        example.words[:, heads.PHRASE_TAG.start :] *= 0.3
    return replace(example, flags=labelled.flags, links=labelled.links)


def judged_in_english(data: Path) -> list[Example]:
    """Reviews as the English model reads them. The encoder carries that to other languages."""
    english = OpinionModel.load()
    pool = {"pool": unlabelled.pool(data, open_word_pieces(english.base))}
    own = sample(pool, {"pool": _ENGLISH_SHARE}, seed=4)
    judged = judge(network_of(english), own)
    retokenised = (
        _retokenised(replace(each, flags=presumed.flags))
        for presumed, each in zip(own, judged, strict=True)
    )
    return [each for each in retokenised if len(each.ids) <= MAX_TOKENS]


def _retokenised(example: Example) -> Example:
    [ids], [offsets] = open_word_pieces(MULTILINGUAL).encode([example.text])
    return in_tokens(example, ids, offsets, example.word_spans[:, 0])
