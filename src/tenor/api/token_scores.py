"""Score texts under a language model, reusing and filling the cache."""

import os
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
    score_batch,
)


def language_model(
    name: str | os.PathLike[str], hardware: Hardware, bits: int | None = None
) -> LanguageModel:
    """Refuses a model that is missing, gated, of the wrong kind or too large, before any work."""
    if bits not in (None, 4):
        raise InputError(f"--bits can only be 4, not {bits}.")
    model = HubModel.named(name)
    with needs_extra("torch", "Scoring with a language model"):
        from tenor.models.causal import check_loadable, weight_files
        from tenor.models.token_scorer import start_token
    if not hardware.is_remote:
        check_loadable(model, hardware.device, bits, hardware.workers if hardware.cluster else 1)
        weight_files(model)
    start_token(model)
    model.file("tokenizer.json")
    return LanguageModel(model, hardware.device, bits)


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
