"""Match a need in words against what is said of each item."""

import numpy as np
import polars as pl

from tenor.errors import InputError
from tenor.languages.english.words import NEGATION, content_words, stems
from tenor.models.embedder import MULTILINGUAL_EMBEDDER
from tenor.models.language_choice import embedder_for, is_foreign
from tenor.recommenders.model import Model
from tenor.segmentation.cleaning import readable
from tenor.stats import Numbers

_EMBEDDED, _UNRELATED, _STRENGTH = 400, 0.25, 25


def wanted(model: Model, want: str, allowed: Numbers | None) -> tuple[Numbers, list[str | None]]:
    """Each item's lift, which is the mean over the needs between commas, and its best sentence."""
    needs = [each.strip() for each in want.replace(";", ",").split(",") if each.strip()]
    if not needs or not len(model.snippets):
        raise InputError("--want needs some words, and a model fitted on reviews or with --items.")
    said = pl.DataFrame({"item": model.snippet_items, "text": model.snippets})
    said = said if allowed is None else said.filter(allowed[model.snippet_items])
    lower, size = said["text"].str.to_lowercase(), model.histories.catalogue
    lift, best, quotes = np.zeros(size, np.float32), np.zeros(size), list[str | None]([None] * size)
    embed = MULTILINGUAL_EMBEDDER if is_foreign(want) else embedder_for(model.snippets)
    for need in needs:
        # Only the sentences with the most of the need's rarer words are read for their meaning.
        found = [
            lower.str.contains(rf"\b{pl.escape_regex(stem.rstrip('i'))}").to_numpy()
            for stem in sorted(stems(content_words(need)))
        ]
        weight = sum(
            (each * np.log(1 + len(each) / max(each.sum(), 1)) for each in found),
            np.zeros(len(said)),
        )
        close = said[np.argsort(-weight, kind="stable")[:_EMBEDDED]]
        vectors = embed([need, *close["text"]])
        likeness = (vectors[1:] @ vectors[0] - _UNRELATED).clip(0) * ~_denies(close["text"], need)
        own = np.zeros(size, np.float32)
        for (item, text), value in zip(close.rows(), likeness.tolist(), strict=True):
            own[item] = max(own[item], value)
            if value > best[item]:
                best[item], quotes[item] = value, readable(text)
        lift += _STRENGTH * own / len(needs)
    return lift, quotes


def _denies(texts: pl.Series, need: str) -> Numbers:
    """Embeddings take "not quiet" for "quiet"."""
    negation, words = NEGATION.strip("^$"), "|".join(sorted(stems(content_words(need)))) or "$^"
    if pl.Series([need.lower()]).str.contains(rf"\b{negation}\b")[0]:
        return np.zeros(len(texts), bool)
    return (
        texts.str.to_lowercase()
        .str.contains(rf"\b{negation}(?: \w+){{0,2}} (?:{words})")
        .to_numpy()
    )
