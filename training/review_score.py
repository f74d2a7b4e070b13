"""Learn how much each sentence counts in its review, with star ratings as weak labels."""

from pathlib import Path

import numpy as np
import polars as pl
import torch

from tenor.models.encoders import encode
from tenor.models.hardware import Hardware
from tenor.models.tokens import open_framer
from tenor.opinions import heads
from tenor.opinions.model import OpinionModel
from tenor.opinions.reviews import LEAST_WEIGHT, SURE, position_features
from tenor.segmentation.records import Column, split_record
from training.unlabelled import rated_reviews

# Reviews of each star rating, at most.
REVIEWS = {"imdb": 3000, "instruments": 300, "beauty": 300, "deceptive-opinion": 150}
REVIEWS |= dict.fromkeys(("rated-walmart-app", "rated-rentals", "rated-fanatics"), 100)
# The multilingual model is fitted on English too, and is not measured on films.
MULTILINGUAL_REVIEWS = REVIEWS | {"imdb": 150}
PENALTIES = (1e-3, 3e-3, 1e-2, 3e-2, 1e-1)


def fit_review_score(model: OpinionModel, data: Path) -> dict[str, np.ndarray]:
    counts = MULTILINGUAL_REVIEWS if model.is_multilingual else REVIEWS
    reviews = pl.concat(
        rated_reviews(data, name).filter(pl.int_range(pl.len()).over("stars") < count)
        for name, count in counts.items()
    )
    found = [
        (row, sentence.text)
        for row, text in enumerate(reviews["text"])
        for sentence in split_record(text, [len(text)], [Column()])[0]
    ]
    sentences = pl.DataFrame(found, ["row", "text"], orient="row")
    states = torch.from_numpy(mean_states(model, sentences["text"].to_list()))
    weight, bias = (torch.from_numpy(model.heads[f"heads.{name}"]) for name in ("weight", "bias"))
    chances = (states @ weight.T + bias)[:, heads.SENTIMENT].softmax(1)
    score = chances[:, heads.POSITIVE] - chances[:, heads.NEGATIVE]
    own = (SURE * score).atanh()
    row = sentences["row"].to_torch()
    positions = sentences.select(position_features()).to_torch().float()
    fade = 1 - 1 / row.bincount()[row]
    target = (reviews["stars"].to_torch().float() - 1) / 4
    centre, spread = states.mean(0), states.std(0).mean()
    features = (states - centre) / spread

    def losses(linear: torch.nn.Linear, position: torch.Tensor) -> torch.Tensor:
        """As `reviews.combine` scores them."""
        counts, vote = linear(features).T
        counts = (counts + positions @ position).exp() * (score**2 + LEAST_WEIGHT)
        total = torch.zeros(len(reviews)).index_add(0, row, counts * (own + vote * fade))
        mean = total / torch.full((len(reviews),), 1e-9).index_add(0, row, counts)
        return torch.binary_cross_entropy_with_logits(2 * mean, target, reduction=0)

    def fit(chosen: torch.Tensor, penalty: float) -> tuple[torch.nn.Linear, torch.Tensor]:
        linear, position = torch.nn.Linear(states.shape[1], 2), torch.zeros(3, requires_grad=True)
        torch.nn.init.zeros_(linear.weight), torch.nn.init.zeros_(linear.bias)
        optimizer = torch.optim.LBFGS(
            [*linear.parameters(), position], max_iter=60, line_search_fn="strong_wolfe"
        )

        def step() -> torch.Tensor:
            optimizer.zero_grad()
            loss = losses(linear, position)[chosen].mean() + penalty * linear.weight.square().sum()
            loss.backward()
            return loss

        optimizer.step(step)
        return linear, position

    held = torch.arange(len(reviews)) % 5 == 0
    tried = {each: losses(*fit(~held, each))[held].mean().item() for each in PENALTIES}
    print("review score, validation loss by penalty:", tried)
    linear, position = fit(torch.ones_like(held), min(tried, key=tried.get))
    raw = linear.weight / spread
    fitted = {"weight": raw, "bias": linear.bias - raw @ centre, "position": position}
    return {f"review.{name}": each.detach().numpy() for name, each in fitted.items()}


def mean_states(model: OpinionModel, texts: list[str]) -> np.ndarray:
    windows = open_framer(model.base).windows(texts)
    return np.array(encode(model.encoder, windows, lambda states: states.mean(1), Hardware()))
