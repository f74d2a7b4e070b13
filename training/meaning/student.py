"""Teach a cut-down encoder to give the teacher's outputs, on any text.

Its vector imitates the teacher's and the untuned parent's together. The teacher knows what is the
same point, and the parent keeps apart fine distinctions in subjects that the teacher never saw.
"""

from typing import NamedTuple

import torch
from safetensors.torch import save
from torch import Tensor
from torch.nn import functional
from torch.nn.functional import cosine_similarity, normalize

from tenor.models.checkpoints import Adapted
from tenor.models.loop import batches_by_length, fit, padded
from tenor.models.tokens import open_word_pieces
from tenor.statements import heads
from tenor.statements.model import SIZE
from training.meaning.network import Network, mean_over

_RATE = 5e-4
_PARENTS_SHARE = 0.75
# Each principal axis is scaled by its variance to this power, which gives fine distinctions a say.
_WHITENING = -0.15
_LONGEST_CORE, _LONGEST_NAME = 16, 18
_FITTED_BATCHES = 60
_NEIGHBOURS = 300
# In BERT's vocabulary, marks, single letters and the commonest words come before this.
_FIRST_CONTENT_WORD = 2150
_SWAPPED = 0.25


class Swapper:
    """Puts other words in the place of some, so that the student meets other subjects."""

    def __init__(self, student: Network) -> None:
        vocabulary = open_word_pieces(student.base).vocabulary
        words = [at for token, at in vocabulary.items() if token.isalpha() and token.isascii()]
        words = torch.tensor(sorted(at for at in words if at >= _FIRST_CONTENT_WORD))
        words = words.to(student.device)
        vectors = normalize(student.encoder.embeddings.word_embeddings.weight)
        self._near = torch.arange(len(vectors), device=student.device)[:, None].repeat(
            1, _NEIGHBOURS
        )
        for block in words.split(2000):
            self._near[block] = words[(vectors[block] @ vectors[words].T).topk(_NEIGHBOURS).indices]

    def __call__(self, ids: Tensor) -> Tensor:
        chance = 2 * _SWAPPED * (2 * torch.rand(len(ids), 1, device=ids.device) - 0.7).clamp(min=0)
        other = self._near[ids, torch.randint_like(ids, _NEIGHBOURS)]
        return torch.where(torch.rand(ids.shape, device=ids.device) < chance, other, ids)


@torch.no_grad()
def pruned(parent: Network, texts: list[str]) -> Network:
    """The parent's first layers, each with the inner units that add most to its output."""
    size, kept = dict(SIZE), {}
    ids, mask, _ = parent.tokens(texts[:: len(texts) // 1000 + 1])
    layers = parent.encoder.encoder.layer[: size["num_hidden_layers"]]
    activity: list[Tensor] = []
    hooks = [
        layer.intermediate.register_forward_hook(
            lambda _, __, out: activity.append(out[mask].std(0))
        )
        for layer in layers
    ]
    parent.states(ids, mask)
    for number, (layer, hook) in enumerate(zip(layers, hooks, strict=True)):
        hook.remove()
        into, out = layer.intermediate.dense, layer.output.dense
        best = (activity[number] * out.weight.norm(dim=0)).topk(size["intermediate_size"]).indices
        kept[f"encoder.layer.{number}.intermediate.dense.weight"] = into.weight[best]
        kept[f"encoder.layer.{number}.intermediate.dense.bias"] = into.bias[best]
        kept[f"encoder.layer.{number}.output.dense.weight"] = out.weight[:, best].contiguous()
    return Network(
        Adapted(parent.base, save({k: v.cpu() for k, v in kept.items()}), SIZE), parent.device
    )


class Lesson(NamedTuple):
    """A batch, cut into the teacher's cores and the stretches between; then each text whole."""

    words: Tensor  # which tokens are not marks or padding
    stretch: Tensor  # for each of those
    tokens: Tensor  # the teacher's outputs for them
    means: Tensor  # and for each stretch and text
    vectors: Tensor  # the teacher's and the parent's, side by side


class Teachers:
    def __init__(self, teacher: Network, parent: Network) -> None:
        self._teacher, self._parent = teacher.eval().bfloat16(), parent.eval().bfloat16()
        ours, theirs = (open_word_pieces(each.base).vocabulary for each in (parent, teacher))
        # The two vocabularies hold the same pieces under other ids.
        marks = {"[CLS]": "<s>", "[SEP]": "</s>", "[PAD]": "<pad>"}
        ids = [theirs.get(marks.get(token), theirs[token]) for token in sorted(ours, key=ours.get)]
        self._as_teachers = torch.tensor(ids, device=parent.device)
        self._open, self._close = ours["[CLS]"], ours["[SEP]"]

    @torch.no_grad()
    def __call__(self, ids: Tensor, mask: Tensor) -> Lesson:
        with torch.autocast(ids.device.type, enabled=False):
            outputs = self._teacher(self._as_teachers[ids], mask)
            words = mask & (ids != self._open) & (ids != self._close)
            owner, place = words.nonzero().T
            tokens = outputs[words]
            tag = tokens[:, heads.TAG].argmax(1)
            opens = (place == 1) | (tag == 1) | ((tag == 0) != (tag.roll(1) == 0))
            stretch, [first] = opens.cumsum(0) - 1, opens.nonzero().T
            means = _means(outputs, words, stretch, len(first))

            # The parent reads each core alone. A passage of few cores also says what they mean.
            at = torch.arange(len(stretch), device=ids.device) - first[stretch] + 1
            alone = ids.new_zeros(len(first), _LONGEST_CORE + 2)
            alone[:, 0], fits = self._open, at <= _LONGEST_CORE
            alone[stretch[fits], at[fits]] = ids[words][fits]
            alone.scatter_(1, (alone > 0).sum(1, True), self._close)
            whole, is_core = self._untuned(ids, mask), tag[first] > 0
            own = whole[owner[first]]
            own[is_core] = self._untuned(alone[is_core], alone[is_core] > 0)
            cores = torch.bincount(owner[first], is_core.float(), len(ids)).clamp(min=1)
            around = (0.8 * whole / cores[:, None] ** 2)[owner[first]].float()
            untuned = torch.cat([normalize(own + around), whole])
            vectors = torch.cat([normalize(means[:, heads.VECTOR]), _PARENTS_SHARE * untuned], 1)
            return Lesson(words, stretch, tokens, means, vectors)

    def _untuned(self, ids: Tensor, mask: Tensor) -> Tensor:
        return normalize(mean_over(self._parent.states(ids, mask).float(), mask))


def _means(outputs: Tensor, words: Tensor, stretch: Tensor, count: int) -> Tensor:
    sums = outputs.new_zeros(count, outputs.shape[-1]).index_add(0, stretch, outputs[words])
    return torch.cat([sums / torch.bincount(stretch)[:, None], mean_over(outputs, words)])


def distil(
    teacher: Network,
    parent: Network,
    student: Network,
    texts: list[str],
    epochs: int,
    tokens: int,
    on_step=None,
) -> None:
    all_ids = [each for each in open_word_pieces(parent.base).encode(texts)[0] if len(each) > 2]
    batches = [
        padded([all_ids[at] for at in batch], 0, student.device)
        for batch in batches_by_length(list(map(len, all_ids)), tokens, 0)
    ]
    swapped, to_topic = Swapper(student), teacher.topic.weight.detach().clone()
    teachers = Teachers(teacher, parent)
    lessons = [(batch, teachers(*batch)) for batch in batches[:_FITTED_BATCHES]]
    seen = torch.cat([lesson.vectors for _, lesson in lessons])
    variances, axes = torch.linalg.eigh(seen.T.cov())
    axes = (axes * variances.clamp(min=1e-9) ** _WHITENING)[:, -heads.DIMENSIONS :]
    centre = seen.mean(0)
    _start_heads(student, lessons, normalize((seen - centre) @ axes), to_topic)

    def loss_of(at: int) -> Tensor:
        ids, mask = batches[at]
        lesson = teachers(ids := swapped(ids), mask)
        outputs = student(ids, mask)
        with torch.autocast(student.device, enabled=False):
            means = _means(outputs, lesson.words, lesson.stretch, len(lesson.means) - len(ids))
            vectors = normalize(means[:, heads.VECTOR])
            apart = 10 * (1 - cosine_similarity(vectors, (lesson.vectors - centre) @ axes))
            topics = lesson.means[:, heads.VECTOR] @ to_topic.T
            apart += 2 * (1 - cosine_similarity(student.topic(vectors), topics))
            return _loss(outputs[lesson.words], means, apart, lesson, mask)

    order = torch.cat([torch.randperm(len(batches)) for _ in range(epochs)]).tolist()
    fit(student, loss_of, order, _RATE, on_step=on_step)


@torch.no_grad()
def _start_heads(
    student: Network,
    lessons: list[tuple[tuple[Tensor, Tensor], Lesson]],
    vectors: Tensor,
    to_topic: Tensor,
) -> None:
    """By least squares, so that the first steps do not undo what the encoder knows."""

    def solved(inputs: Tensor, outputs: Tensor) -> Tensor:
        ridge = 1e-3 * len(inputs) * inputs.var() * torch.eye(inputs.shape[1], device=inputs.device)
        return torch.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ outputs).T

    states = torch.cat(
        [
            _means(student.states(*batch), each.words, each.stretch, int(each.stretch[-1]) + 1)
            for batch, each in lessons
        ]
    )
    means = torch.cat([each.means for _, each in lessons])
    # Vectors this long move at the same pace as the logits.
    for head, wanted in (
        (student.labels, means[:, : heads.VECTOR.start]),
        (student.vector, 8 * vectors),
    ):
        head.weight.copy_(solved(states - states.mean(0), wanted - wanted.mean(0)))
        head.bias.copy_(wanted.mean(0) - head.weight @ states.mean(0))
    student.topic.weight.copy_(solved(vectors, normalize(means[:, heads.VECTOR] @ to_topic.T)))


def _loss(tokens: Tensor, means: Tensor, apart: Tensor, lesson: Lesson, mask: Tensor) -> Tensor:
    tags = choice_loss(tokens, lesson.tokens, heads.TAG) + yes_no_loss(
        tokens, lesson.tokens, heads.FOLLOWS
    )
    count = len(means) - len(mask)
    ours, theirs = means[:count], lesson.means[:count]
    stretches = (
        apart[:count]
        + choice_loss(ours, theirs, heads.KIND)
        + yes_no_loss(ours, theirs, heads.VERDICT)
    )
    is_core = 1 - theirs[:, heads.TAG].softmax(1)[:, 0]
    weight = (is_core + 0.1) * torch.bincount(lesson.stretch).clamp(max=6).sqrt()
    # Names are judged whole, and are short.
    ours, theirs = means[count:], lesson.means[count:]
    whole = (
        0.3 * apart[count:]
        + yes_no_loss(ours, theirs, heads.NAME)
        + yes_no_loss(ours, theirs, heads.HEADING)
    )
    is_short = mask.sum(1) <= _LONGEST_NAME
    return 2 * tags.mean() + (stretches * weight).sum() / weight.sum() + (whole * is_short).mean()


def choice_loss(ours: Tensor, theirs: Tensor, head: slice) -> Tensor:
    return functional.cross_entropy(ours[:, head], theirs[:, head].softmax(1), reduction="none")


def yes_no_loss(ours: Tensor, theirs: Tensor, head: int) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        ours[:, head], theirs[:, head].sigmoid(), reduction="none"
    )
