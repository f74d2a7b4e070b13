"""What the student learns from: labels and the teacher's judgements, blended."""

from dataclasses import replace
from pathlib import Path

from tenor.models.embedder import E5
from tenor.models.tokens import open_word_pieces
from tenor.opinions import heads
from tenor.opinions.training.examples import Example
from tenor.opinions.training.imitation import blend, judge
from tenor.opinions.training.network import Network
from training import hard_cases, mix, teacher, unlabelled
from training.splicing import spliced
from training.splits import DMASTE

# The student's passes over what the teacher has judged. The largest come first.
PASSES = {
    "unlabelled": 2.2,
    "spliced": 2.5,
    "written": 3,
    "rated": 4,
    "sst5": 2,
    "hard-cases": 3,
    "look-alikes": 5,
    "subj": 2,
    "tweeteval-offensive": 2,
    **dict.fromkeys(DMASTE, 3),
    "semeval14-restaurants": 7,
    "semeval14-laptops": 7,
    "aste-v2-14res": 4,
    "aste-v2-14lap": 2,
    "semeval16-restaurants": 2,
    "dynasent-r1": 4,
    "dynasent-r2": 4,
    "tweeteval-irony": 2,
    "mabsa-laptop": 3,
    "device": 1.5,
    **dict.fromkeys(("mams-atsa", "oats-coursera", "oats-finefood", "oats-hotels"), 1),
    **dict.fromkeys(("mabsa-phone", "mabsa-sight", "emoji"), 1),
}
# Further passes on the labels alone, which cost the teacher no time.
LABELS_ALONE = {"mams-atsa": 0.5, "tweeteval-offensive": 0.4, "subj": 0.7}
# A short last round leans on people's labels, since written lines mark longer phrases than theirs.
LAST_LABELS = {"aste-v2-14res": 5, "aste-v2-14lap": 2, "semeval14-restaurants": 1.5}
LAST_LABELS |= {"semeval14-laptops": 2}
LAST_PASSES = {
    **dict.fromkeys((*DMASTE, "look-alikes"), 0.8),
    **dict.fromkeys(("spliced", "written", "rated", "hard-cases", "dynasent-r1"), 0.2),
    **dict.fromkeys(("sst5", "subj", "tweeteval-offensive", "emoji"), 0.1),
}
# The share of each large source that the teacher judges. It judges all of the others.
_JUDGED = {"mams-atsa": 0.3, "subj": 0.5, "tweeteval-offensive": 0.3}
_JUDGED |= dict.fromkeys(("oats-coursera", "oats-finefood", "oats-hotels"), 0.25)
_JUDGED |= dict.fromkeys(("mabsa-phone", "mabsa-sight"), 0.5)
_SPLICED = {"semeval14-laptops": 8_000, "semeval14-restaurants": 5_000}
_MODEL_LABELLED = ("written", "rated", "emoji", "hard-cases", "look-alikes")
_TRUST, _TRUST_IN_MARKS, _TRUST_IN_SENTIMENT = 0.5, 0.6, 0.9
_ASIDE = heads.FLAGS.index("aside")
# A teacher finds irony in sincere praise and harm in broken things, so it has no say in these.
_DOUBTED = [heads.FLAGS.index(flag) for flag in ("ironic", "harm")]


def judged_by(network: Network, data: Path, name: str) -> list[Example]:
    examples = mix.sample({name: _source(data, name)}, {name: _JUDGED.get(name, 1)}, seed=1)
    judged = judge(network, [teacher.retokenise(example) for example in examples])
    blended = _with_model_labels if name in _MODEL_LABELLED else _with_public_labels
    return [blended(*pair) for pair in zip(examples, judged, strict=True)]


def _source(data: Path, name: str) -> list[Example]:
    pieces = open_word_pieces(E5)
    if name == "spliced":
        return [each for pair in _SPLICED.items() for each in spliced(data, *pair, pieces)]
    if name == "unlabelled":
        return unlabelled.pool(data, pieces)
    if name == "hard-cases":
        return hard_cases.examples(data, pieces)
    return mix.source(data, E5, name)


def _with_public_labels(labelled: Example, judged: Example) -> Example:
    if labelled.convention:
        # Where a source marks spans by other rules, the teacher says where they are.
        words = labelled.words.copy()
        words[:, heads.ASPECT_TAG] = words[:, heads.PHRASE_TAG] = 0
        labelled = replace(labelled, words=words, links=[])
    example = blend(labelled, judged, _TRUST)
    example.flags[_DOUBTED] = labelled.flags[_DOUBTED]
    return example


def _with_model_labels(labelled: Example, judged: Example) -> Example:
    # The teacher would mark the words of an aside as an opinion.
    example = blend(labelled, judged, 1 if labelled.flags[_ASIDE, 1] else _TRUST_IN_MARKS)
    is_given = labelled.flags.any(1)
    example.flags[is_given] = labelled.flags[is_given]
    return replace(example, sentiment=blend(labelled, judged, _TRUST_IN_SENTIMENT).sentiment)
