"""What the student learns from: labels and the teacher's judgements, blended."""

from dataclasses import replace

from tenor.opinions import heads
from tenor.opinions.training.examples import Example
from tenor.opinions.training.imitation import blend, judge
from tenor.opinions.training.network import Network
from training import mix, teacher

# The share of each large source that the teacher judges. It judges all of the others.
JUDGED = {
    "mams-atsa": 0.4,
    "oats-coursera": 0.35,
    "oats-finefood": 0.35,
    "oats-hotels": 0.35,
    "subj": 0.6,
    "tweeteval-offensive": 0.5,
}
# Passes over the judged examples. One, where none is given.
PASSES = {
    "semeval14-restaurants": 5,
    "semeval14-laptops": 5,
    "dmaste-beauty": 2,
    "dmaste-electronics": 2,
    "dmaste-fashion": 2,
    "dmaste-home": 2,
    "aste-v2-14res": 3,
    "aste-v2-14lap": 2,
    "semeval16-restaurants": 2,
    "dynasent-r1": 3,
    "dynasent-r2": 3,
    "tweeteval-irony": 2,
    "written": 4,
    "hard-cases": 4,
    "unlabelled": 1.5,
}
# Further passes on the labels alone, which cost the teacher no time.
LABELS_ALONE = {"mams-atsa": 1, "tweeteval-offensive": 0.4}
TRUST = 0.5
# The teacher knows least about requests, harms and plain complaints, which these sources teach.
TRUST_IN_WRITTEN = 0.8
_DOUBTED = [heads.FLAGS.index(flag) for flag in ("ironic", "harm")]


def targets(network: Network, name: str, examples: list[Example]) -> list[Example]:
    examples = mix.sample({name: examples}, {name: JUDGED.get(name, 1)}, seed=1)
    judged = judge(network, [teacher.retokenise(example) for example in examples])
    trust = TRUST_IN_WRITTEN if name in ("written", "emoji", "hard-cases") else TRUST
    blended = []
    for labelled, judgement in zip(examples, judged, strict=True):
        blended.append(example := blend(with_own_rules(labelled), judgement, trust))
        # Having learned irony from tweets, a model finds it in sincere praise, and finds harm in
        # broken things. So where there is even a presumption on these, it stands.
        for flag in _DOUBTED:
            if 0 < (known := labelled.flags[flag].sum()) < 1:
                example.flags[flag] = labelled.flags[flag] / known
    return blended


def with_own_rules(example: Example) -> Example:
    """Where a source marks spans by other rules, the teacher says where they are."""
    if not example.convention:
        return example
    words = example.words.copy()
    words[:, heads.ASPECT_TAG] = words[:, heads.PHRASE_TAG] = 0
    return replace(example, words=words, links=[])
