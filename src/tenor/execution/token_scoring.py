"""Score texts under a language model, reusing and filling the cache."""

import os
import threading
from collections.abc import Sequence

import numpy as np
import polars as pl

from tenor.errors import InputError, needs_extra
from tenor.execution.mapping import map_rows
from tenor.execution.resume import Progress
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.token_scores import (
    TOKEN,
    LanguageModel,
    Tokens,
    cache_tokens,
    cached_tokens,
)

_one_at_a_time = threading.Lock()


def score_batch(asked: LanguageModel, batch: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """The batch function: each text with the bytes of its tokens."""
    from tenor.models.token_scorer import open_scorer
    from tenor.models.torch_backend import on_cores

    with _one_at_a_time, on_cores(hardware.asked_workers):
        found = open_scorer(asked.model, asked.device, asked.bits)(batch["text"].to_list())
    return batch.with_columns(tokens=pl.Series([each.tobytes() for each in found]))


def language_model(
    name: str | os.PathLike[str], hardware: Hardware, bits: int | None = None
) -> LanguageModel:
    """Refuses a model that is missing, gated, of the wrong kind or too large, before any work."""
    if bits not in (None, 4):
        raise InputError(f"--bits can only be 4, not {bits}.")
    model = HubModel.named(name)
    with needs_extra("torch", "Scoring with a language model"):
        from tenor.models.causal import check_loadable
        from tenor.models.token_scorer import start_token
    if not hardware.is_remote:
        check_loadable(model, hardware.device, bits, hardware.workers if hardware.cluster else 1)
    start_token(model)
    model.file("tokenizer.json")
    if not hardware.is_remote:
        model.weight_files()
    return LanguageModel(model, hardware.device, bits, hardware.floats)


def token_scores(
    asked: LanguageModel, texts: Sequence[str], hardware: Hardware, progress: Progress | None = None
) -> list[Tokens]:
    found = cached_tokens(asked, set(texts))
    missing = pl.DataFrame({"text": sorted(set(texts) - found.keys(), key=lambda t: (len(t), t))})
    characters = 30_000 if asked.device == "cpu" else 1_000_000
    for batch in map_rows(score_batch, asked, missing, hardware, characters, progress):
        cache_tokens(asked, batch.rows())
        found |= {text: np.frombuffer(tokens, TOKEN) for text, tokens in batch.rows()}
    return [found[text] for text in texts]
