"""Train the teacher on the labelled passages.

Two statements should be as alike as the clean wordings of their points are to the untuned encoder.
So a brand, a story or a temper, which those wordings leave out, comes to count for nothing.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.functional import binary_cross_entropy_with_logits as yes_no_loss
from torch.nn.functional import normalize

from tenor.models.loop import fit, mixed_precision
from tenor.statements import heads
from training.meaning.examples import VERDICTS, Material, Passage, Statement
from training.meaning.network import Network, mean_over

# A batch draws so many passages from each of a few sources, so that it holds near neighbours.
_RUN, _RUNS = 48, 3
_TEMPERATURE = 0.07
_HEADS_RATE = 4e-3
_IGNORED = -100
# What a point's statements weigh in its vector, beside its clean wording.
_OWN_WORDS = 0.7


class Anchors:
    """The untuned encoder's vector for each point and topic."""

    def __init__(self, network: Network, passages: Sequence[Passage]) -> None:
        cores = defaultdict(set)
        for passage in passages:
            for each in passage.statements:
                cores[passage.source, each.point].add(passage.text[each.start : each.end])
        topics = {each.topic for passage in passages for each in passage.statements}
        texts = sorted(
            topics.union(*cores.values(), (point for _, point in cores)), key=lambda t: (len(t), t)
        )
        self.vectors, self._place = _untuned(network, texts), {t: at for at, t in enumerate(texts)}
        means = torch.stack([self.of(own).mean(0) for own in cores.values()])
        self._points = normalize(self.of(point for _, point in cores) + _OWN_WORDS * means)
        self._point_place = {pair: at for at, pair in enumerate(cores)}

    def of(self, texts: Iterable[str]) -> Tensor:
        return self.vectors[[self._place[text] for text in texts]]

    def points(self, statements: list[Statement], passages: list[Passage]) -> Tensor:
        pairs = zip(passages, statements, strict=True)
        return self._points[[self._point_place[p.source, each.point] for p, each in pairs]]


@torch.no_grad()
def _untuned(network: Network, texts: list[str]) -> Tensor:
    vectors = []
    with mixed_precision(network.eval()):
        for first in range(0, len(texts), 512):
            ids, mask, _ = network.tokens(texts[first : first + 512])
            vectors.append(normalize(mean_over(network.states(ids, mask).float(), mask)))
    network.train()
    return torch.cat(vectors)


def teach(network: Network, material: Material, learning_rate: float, on_step=None) -> None:
    anchors = Anchors(network, [each for epoch in material.epochs for each in epoch])
    choose = random.Random(0)
    _start_from_principal_axes(network, anchors)
    rated = list(material.names.items())

    def loss_of(passages: list[Passage]) -> Tensor:
        return _loss(network, anchors, passages, choose.sample(rated, len(passages) // 4), choose)

    batches = [batch for epoch in material.epochs for batch in _batches(epoch, choose)]
    fresh = [*network.labels.parameters(), network.topic.weight], _HEADS_RATE
    fit(network, loss_of, batches, learning_rate, faster=fresh, on_step=on_step)


@torch.no_grad()
def _start_from_principal_axes(network: Network, anchors: Anchors) -> None:
    """The vectors then start as the untuned encoder's, and keep what it knows of other subjects."""
    vectors = anchors.vectors
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors.flip(1).T
    network.vector.weight.copy_(axes[: heads.DIMENSIONS])
    network.vector.bias.zero_()
    network.topic.weight.copy_(torch.eye(heads.TOPIC_DIMENSIONS, heads.DIMENSIONS))


def _batches(passages: list[Passage], choose: random.Random) -> list[list[Passage]]:
    mixed = sorted(choose.sample(passages, len(passages)), key=lambda each: each.source)
    runs = [mixed[first : first + _RUN] for first in range(0, len(mixed), _RUN)]
    choose.shuffle(runs)
    return [
        [each for run in runs[first : first + _RUNS] for each in run]
        for first in range(0, len(runs), _RUNS)
    ]


def _loss(
    network: Network,
    anchors: Anchors,
    passages: list[Passage],
    rated: list[tuple[str, float]],
    choose: random.Random,
) -> Tensor:
    # Some sites strip all punctuation. Spaces keep the offsets.
    texts = [re.sub(r"[.,!?]", " ", p.text) if choose.random() < 0.08 else p.text for p in passages]
    ids, mask, starts = network.tokens(texts)
    outputs = network(ids, mask)
    said = [(at, each) for at, passage in enumerate(passages) for each in passage.statements]
    owner, cores = _spans(starts, [(at, each.start, each.end) for at, each in said])
    statements = [each for _, each in said]
    means = mean_over(outputs[owner], cores)
    kinds = starts.new_tensor([_IGNORED if s.kind is None else s.kind for s in statements])
    is_verdict = means.new_tensor([each.topic == VERDICTS for each in statements])
    is_known = kinds != _IGNORED
    loss = _tag_loss(outputs, starts, passages, owner, cores, is_known)
    loss += 0.5 * _mean(
        functional.cross_entropy(means[:, heads.KIND], kinds, reduction="none"), is_known
    )
    loss += 0.5 * _mean(
        yes_no_loss(means[:, heads.VERDICT], is_verdict, reduction="none"), is_known
    )

    known = [at for at, each in enumerate(statements) if each.kind is not None]
    named = choose.sample(known, len(known) // 3)
    points = network.whole([statements[at].point for at in named] or [""])[: len(named)]
    topics = network.whole([statements[at].topic for at in named] or [""])[: len(named)]
    loss += _wording_loss(network, points, topics, rated, passages, choose)

    members = [*range(len(said)), *named]
    sources = [passages[said[at][0]] for at in members]
    vectors = normalize(torch.cat([means, points])[:, heads.VECTOR])
    targets = _point_likeness(anchors, [statements[at] for at in members], sources)
    loss += _likeness_loss(vectors, targets)
    # A topic's name is filed with its statements, so that themes can be named and given by name.
    vectors = torch.cat([vectors, normalize(topics[:, heads.VECTOR])])
    subjects = anchors.of(statements[at].topic for at in (*members, *named))
    subjects[: len(members)] += 0.5 * anchors.points([statements[at] for at in members], sources)
    subjects = normalize(subjects)
    with torch.autocast(network.device, enabled=False):
        return loss + 0.5 * _likeness_loss(normalize(network.topic(vectors)), subjects @ subjects.T)


def _spans(starts: Tensor, spans: list[tuple[int, int, int]]) -> tuple[Tensor, Tensor]:
    """For each span its passage, and which of that passage's tokens are in it."""
    owner, first, last = starts.new_tensor(spans).reshape(-1, 3).T
    return owner, (starts[owner] >= first[:, None]) & (starts[owner] < last[:, None])


def _mean(values: Tensor, chosen: Tensor) -> Tensor:
    return (values * chosen).sum() / chosen.sum().clamp(min=1)


def _tag_loss(
    outputs: Tensor,
    starts: Tensor,
    passages: list[Passage],
    owner: Tensor,
    cores: Tensor,
    is_known: Tensor,
) -> Tensor:
    tags = torch.zeros_like(starts).index_add(0, owner, cores * cores.cumsum(1).clamp(max=2))
    counted = starts >= 0
    counted[owner[~is_known]] = False
    spans = [(at, *span) for at, each in enumerate(passages) for span in each.follows]
    following, inside = _spans(starts, spans)
    follows = torch.zeros_like(starts).index_add(0, following, inside.long()).clamp(max=1)
    loss = functional.cross_entropy(outputs[..., heads.TAG].mT, tags.clamp(max=2), reduction="none")
    loss += yes_no_loss(outputs[..., heads.FOLLOWS], follows.float(), reduction="none")
    return _mean(loss, counted)


def _wording_loss(
    network: Network,
    points: Tensor,
    topics: Tensor,
    rated: list[tuple[str, float]],
    passages: list[Passage],
    choose: random.Random,
) -> Tensor:
    """Clean wordings and topics against real cores, and against words cut out at random."""

    def cut(least: int, most: int) -> str:
        words = re.findall(r"[\w']+", choose.choice(passages).text) or [""]
        first = choose.randrange(len(words))
        return " ".join(words[first : first + choose.randint(least, most)])

    count = len(rated)
    cuts = [cut(3, 8) for _ in range(count // 3)] + [cut(1, 3) for _ in range(count)]
    others = network.whole([text for text, _ in rated] + cuts)
    names = torch.cat([points[: count // 2], topics[: count // 8], others[:-count]])[:, heads.NAME]
    worth = [0.95] * len(points[: count // 2]) + [0.1] * len(topics[: count // 8])
    worth += [rating for _, rating in rated] + [0.05] * (count // 3)
    headings = torch.cat([topics[:count], others[-count:]])[:, heads.HEADING]
    is_topic = [0.95] * len(topics[:count]) + [0.05] * count
    return 0.5 * yes_no_loss(names, names.new_tensor(worth)) + 0.2 * yes_no_loss(
        headings, names.new_tensor(is_topic)
    )


def _point_likeness(
    anchors: Anchors, statements: list[Statement], sources: list[Passage]
) -> Tensor:
    vectors = anchors.points(statements, sources)

    def same(values: list) -> Tensor:
        numbers = {value: at for at, value in enumerate(values)}
        numbered = torch.tensor([numbers[each] for each in values], device=vectors.device)
        return numbered[:, None] == numbered

    with torch.autocast(vectors.device.type, enabled=False):
        likeness = vectors @ vectors.T
    listed_together = same([p.source if p.is_written else at for at, p in enumerate(sources)])
    likeness = torch.where(listed_together, 0.8 * likeness, likeness)
    likeness = torch.where(
        same([s.kind == heads.PRAISE for s in statements]), likeness, 0.5 * likeness
    )
    return torch.where(same([each.point for each in statements]), 1, likeness)


def _likeness_loss(vectors: Tensor, targets: Tensor) -> Tensor:
    """The nearest in the right order, and every cosine near its target so that thresholds hold."""
    with torch.autocast(vectors.device.type, enabled=False):
        likeness = vectors @ vectors.T
    itself = 10 * torch.eye(len(vectors), device=vectors.device)
    order = functional.cross_entropy(
        (likeness - itself) / _TEMPERATURE, ((targets - itself) / _TEMPERATURE).softmax(1)
    )
    return 0.5 * order + 5 * functional.mse_loss(likeness, targets)
