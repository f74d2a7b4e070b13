"""A last round on the model-labelled sentences, with the rest held to what the student knows.

A second teacher, which has learned only spans, has a say in those.
"""

from dataclasses import replace

from tenor.opinions import heads
from tenor.opinions.training.examples import Example
from tenor.opinions.training.imitation import blend, judge
from tenor.opinions.training.network import Network
from training import mix
from training.distillation import with_own_rules
from training.splits import DMASTE
from training.teacher import retokenise

RATE = 6e-4
MODEL_LABELLED = {"written": 4, "rated": 4, "hard-cases": 2, "emoji": 0.5}
REPLAYED = {
    "semeval14-restaurants": 3,
    "semeval14-laptops": 4,
    **dict.fromkeys(DMASTE, 1.5),
    "aste-v2-14res": 3,
    "aste-v2-14lap": 2,
    "semeval16-restaurants": 0.5,
    "mams-atsa": 0.3,
    "mabsa-laptop": 1,
    "sst5": 1,
    "dynasent-r1": 2,
    "dynasent-r2": 2,
    "subj": 0.5,
    "tweeteval-irony": 3,
    "tweeteval-offensive": 0.35,
    "unlabelled": 0.4,
    "spliced": 1.5,
}
TEACHER_PASSES = {"semeval14-restaurants": 3, "semeval14-laptops": 5, "aste-v2-14res": 1}
TEACHER_PASSES |= dict.fromkeys(DMASTE, 1.5)
SPLICED = {"semeval14-laptops": 9_000, "semeval14-restaurants": 4_000}
_TAUGHT = ("semeval14-restaurants", "semeval14-laptops", "mabsa-laptop", "unlabelled", "spliced")
_TEACHERS_SHARE = 0.6
_TRUST, _TRUST_IN_MARKS = 0.5, 0.6
# What this round is to teach, so the student's own view of them is not kept.
_RELEARNED = [heads.FLAGS.index(flag) for flag in ("ironic", "request", "harm", "aside")]


def examples(
    student: Network, teacher: Network, sources: dict[str, list[Example]]
) -> list[Example]:
    passes, held = MODEL_LABELLED | REPLAYED, {}
    for name, count in passes.items():
        own = mix.sample(sources, {name: min(count, 1)}, seed=6)
        judged = judge(student, own)
        if name in _TAUGHT:
            taught = judge(teacher, list(map(retokenise, own)))
            judged = [_with_aspects_of(*pair) for pair in zip(judged, taught, strict=True)]
        pairs = zip(own, judged, strict=True)
        held[name] = [_held(*pair, name in MODEL_LABELLED) for pair in pairs]
    return mix.sample(held, {name: max(count, 1) for name, count in passes.items()}, seed=7)


def _with_aspects_of(own: Example, taught: Example) -> Example:
    words, aspects = own.words.copy(), slice(heads.ASPECT_POLARITY.stop)
    words[:, aspects] += _TEACHERS_SHARE * (taught.words[:, aspects] - words[:, aspects])
    return replace(own, words=words)


def _held(labelled: Example, judged: Example, is_model_labelled: bool) -> Example:
    # The student would mark the words of an aside as an opinion.
    is_aside = labelled.flags[heads.FLAGS.index("aside"), 1] > 0
    trust = 1 if is_aside else _TRUST_IN_MARKS if is_model_labelled else _TRUST
    example = blend(with_own_rules(labelled), judged, trust)
    example.flags[_RELEARNED] = labelled.flags[_RELEARNED]
    if is_model_labelled and labelled.sentiment.any():
        return replace(example, sentiment=0.9 * labelled.sentiment + 0.1 * judged.sentiment)
    return example
