"""Refit some flags' heads on the finished encoder, in the way that they are used.

The network learns these from whole texts, but a text is flagged if any of its sentences is.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from tenor.opinions import heads
from tenor.opinions.model import OpinionModel
from training.rated import labelled_rows
from training.review_score import mean_states
from training.scores import FLAG_SETS
from training.splits import held_out, key, sentences, split
from training.unlabelled import rated_reviews
from training.written import written_rows

PENALTIES = (3e-3, 1e-2, 3e-2, 0.1, 0.3)
# Five-star reviews, whose sentences are presumed to be neither ironic nor offensive.
ORDINARY_REVIEWS, ORDINARY_WEIGHT = 3000, 2


def fit_flag_heads(model: OpinionModel, flags: Sequence[str], data: Path) -> dict[str, np.ndarray]:
    def encoded(texts: list[str]) -> tuple[torch.Tensor, torch.Tensor]:
        found = [(at, each) for at, text in enumerate(texts) for each in sentences(text)]
        return torch.from_numpy(mean_states(model, [each for _, each in found])), torch.tensor(
            [at for at, _ in found]
        )

    reviews = rated_reviews(data, "instruments").filter(stars=5)["text"][:ORDINARY_REVIEWS]
    ordinary = [
        each for text in reviews for each in sentences(text) if key(each) not in held_out(data)
    ]
    written = [*written_rows(), *labelled_rows(data)]
    shared = encoded([row["text"] for row in written]), encoded(ordinary)
    weight, bias = model.heads["heads.weight"].copy(), model.heads["heads.bias"].copy()
    for flag in flags:
        name, label = FLAG_SETS[flag]
        parts = [
            [row for row in split(data, name, "train") if key(row["text"]) not in held_out(data)],
            split(data, name, "dev"),
        ]
        train, dev = (
            (*encoded([row["text"] for row in rows]), [row["label"] == label for row in rows], 1)
            for rows in parts
        )
        others = [(*shared[0], [row["flags"][flag] for row in written], 0.3)]
        if flag != "subjective":
            others.append((*shared[1], [False] * len(ordinary), ORDINARY_WEIGHT))
        at = heads.FLAG.start + heads.FLAGS.index(flag)
        start = torch.from_numpy(np.append(weight[at], bias[at]))
        fitted = {penalty: _fit(start, [train, *others], penalty) for penalty in PENALTIES}
        losses = {penalty: _loss(head, [dev]).item() for penalty, head in fitted.items()}
        print(flag, "validation loss before", _loss(start, [dev]).item(), "and by penalty", losses)
        best = fitted[min(losses, key=losses.get)].numpy()
        weight[at], bias[at] = best[:-1], best[-1]
    return {"heads.weight": weight, "heads.bias": bias}


def _loss(head: torch.Tensor, sets: list[tuple]) -> torch.Tensor:
    total = 0
    for states, owners, labels, share in sets:
        logits = states @ head[:-1] + head[-1]
        highest = torch.full((len(labels),), -20.0).scatter_reduce(0, owners, logits, "amax")
        total += share * torch.binary_cross_entropy_with_logits(
            highest, torch.tensor(labels).float(), reduction=2
        )
    return total / len(sets[0][2])


def _fit(start: torch.Tensor, sets: list[tuple], penalty: float) -> torch.Tensor:
    centre, spread = sets[0][0].mean(0), sets[0][0].std(0).mean()
    change = torch.zeros_like(start, requires_grad=True)
    optimizer = torch.optim.LBFGS([change], max_iter=60, line_search_fn="strong_wolfe")

    def head() -> torch.Tensor:
        weights = change[:-1] / spread
        return start + torch.cat([weights, change[-1:] - weights @ centre])

    def step() -> torch.Tensor:
        optimizer.zero_grad()
        (loss := _loss(head(), sets) + penalty * change[:-1].square().sum()).backward()
        return loss

    optimizer.step(step)
    return head().detach()
