"""Teach the multilingual encoder to give the English meaning model's outputs, in any language.

python -m training.meaning.multilingual [STAGE ...] --data DIR --work DIR
"""

import pickle
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save, save_file
from torch import Tensor
from torch.nn import functional

from tenor.models.adapters import adaptable_encoder, learned_tensors, to_arrays
from tenor.models.checkpoints import Adapted
from tenor.models.embedder import MULTILINGUAL
from tenor.models.loop import batches_by_length, fit, padded
from tenor.statements import heads
from tenor.statements.model import HEADS_FILE, LAYERS_FILE, MULTILINGUAL_SIZE, meaning_model
from training.meaning import lessons
from training.meaning.lessons import Lesson
from training.meaning.student import choice_loss, yes_no_loss
from training.stages import reporter, run_stages

RANK, FROZEN_LAYERS, RATE, TOKENS = 64, 2, 1e-3, 1024
PASSES = {lessons.with_cores: 1, lessons.written: 1, lessons.real: 1, lessons.translated: 2}
_LONGEST = 160
# The student's vectors are this long at first, so that they move at the pace of the logits.
_LENGTH = 8


class Student(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        base = Adapted(MULTILINGUAL, save({}), MULTILINGUAL_SIZE)
        self.encoder = adaptable_encoder(base, RANK, FROZEN_LAYERS)
        self.heads = torch.nn.Linear(self.encoder.config.hidden_size, heads.WIDTH)
        self._to_topic = torch.from_numpy(meaning_model().to_topic)

    def read(self, batch: Sequence[Lesson]) -> tuple[Tensor, Tensor]:
        """The states of all the tokens, and the mean state of each stretch."""
        ids, mask = padded([each.ids for each in batch], 0, "cpu")
        states = self.encoder(ids, attention_mask=mask).last_hidden_state.float()[mask]
        starts = np.cumsum([0, *(len(each.ids) for each in batch)])
        stretches = [each.stretches + at for each, at in zip(batch, starts, strict=False)]
        first, after = torch.from_numpy(np.concatenate(stretches)).T
        running = functional.pad(states.cumsum(0), (0, 0, 1, 0))
        return states, (running[after] - running[first]) / (after - first)[:, None]

    def loss(self, batch: Sequence[Lesson]) -> Tensor:
        states, means = self.read(batch)
        tags, wanted, weights = (_joined(batch, part) for part in ("tags", "means", "weights"))
        with torch.autocast("cpu", enabled=False):
            tokens, ours = self.heads(states), self.heads(means)
            is_known = tags[:, heads.TAG].sum(1)
            of_tokens = -(tokens[:, heads.TAG].log_softmax(1) * tags[:, heads.TAG]).sum(1)
            of_tokens += is_known * functional.binary_cross_entropy_with_logits(
                tokens[:, heads.FOLLOWS], tags[:, heads.FOLLOWS], reduction="none"
            )
            vectors = ours[:, heads.VECTOR], wanted[:, heads.VECTOR]
            topics = (each @ self._to_topic.T for each in vectors)
            apart = 10 * (1 - functional.cosine_similarity(*vectors))
            apart += 2 * (1 - functional.cosine_similarity(*topics))
            apart += choice_loss(ours, wanted, heads.KIND) + yes_no_loss(
                ours, wanted, heads.VERDICT
            )
            naming = yes_no_loss(ours, wanted, heads.NAME) + yes_no_loss(
                ours, wanted, heads.HEADING
            )
            of_stretches = apart @ weights[:, 0] + naming @ weights[:, 1]
        return (2 * of_tokens.sum() + 12 * of_stretches) / len(states)

    @torch.no_grad()
    def start_heads(self, batches: Sequence[Sequence[Lesson]]) -> None:
        """By least squares, so that the first steps do not undo what the encoder knows."""
        from sklearn.linear_model import Ridge

        states = torch.cat([self.read(batch)[1] for batch in batches])
        wanted = torch.cat([_joined(batch, "means") for batch in batches])
        wanted[:, heads.VECTOR] = _LENGTH * functional.normalize(wanted[:, heads.VECTOR])
        fitted = Ridge(1e-2 * len(states) * float(states.var())).fit(states, wanted)
        self.heads.weight.copy_(torch.from_numpy(fitted.coef_))
        self.heads.bias.copy_(torch.from_numpy(fitted.intercept_))

    @torch.no_grad()
    def match_spread(self, batches: Sequence[Sequence[Lesson]]) -> None:
        """An imitation plays safe, so its vectors are more alike than those that it imitates.

        The least linear change that gives them the same covariance undoes that.
        """
        ours = torch.cat([self.heads(self.read(batch)[1]) for batch in batches])
        wanted = torch.cat([_joined(batch, "means") for batch in batches])
        weights = torch.cat([_joined(batch, "weights") for batch in batches])[:, 0]
        units = (functional.normalize(each[:, heads.VECTOR]).double() for each in (ours, wanted))
        own, theirs = ((each.T * weights) @ each for each in units)
        root = _power(own, 0.5)
        change = root.inverse() @ _power(root @ theirs @ root, 0.5) @ root.inverse()
        for part in self.heads.weight, self.heads.bias:
            part[heads.VECTOR] = change.float() @ part[heads.VECTOR]


def _power(symmetric: Tensor, power: float) -> Tensor:
    values, axes = torch.linalg.eigh(symmetric)
    return axes * values.clamp(min=0) ** power @ axes.T


def _joined(batch: Sequence[Lesson], part: str) -> Tensor:
    return torch.from_numpy(np.concatenate([getattr(each, part) for each in batch])).float()


def gather(data: Path, work: Path) -> None:
    for source in PASSES:
        if not (path := work / f"{source.__name__}.pickle").exists():
            path.write_bytes(pickle.dumps([e for e in source(data) if 2 < len(e.ids) <= _LONGEST]))


def _batches(work: Path) -> list[list[Lesson]]:
    drawn = []
    for source, count in PASSES.items():
        drawn += pickle.loads((work / f"{source.__name__}.pickle").read_bytes()) * count
    random.Random(0).shuffle(drawn)
    places = batches_by_length([len(each.ids) for each in drawn], TOKENS, 0)
    return [[drawn[at] for at in batch] for batch in places]


def train(_: Path, work: Path) -> None:
    (student := Student()).start_heads((batches := _batches(work))[:60])
    fit(student, student.loss, batches, RATE, checkpoint=work / "student.pt", on_step=reporter())
    student.match_spread(batches[:100])
    (folder := work / "multilingual").mkdir(exist_ok=True)
    save_file(to_arrays(learned_tensors(student.encoder)), folder / LAYERS_FILE)
    save_file(to_arrays(dict(student.heads.named_parameters("heads"))), folder / HEADS_FILE)


if __name__ == "__main__":
    run_stages({"gather": gather, "train": train}, __doc__)
