"""Match a need in words against what is said of each item."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from tenor.errors import InputError
from tenor.languages.english.words import content_words, stems
from tenor.models.cross_encoder import entailment
from tenor.models.embedder import EMBEDDER, MULTILINGUAL_EMBEDDER, Embedder
from tenor.models.hardware import Hardware
from tenor.models.language_choice import embedder_for, is_foreign
from tenor.recommenders.model import Model
from tenor.segmentation.cleaning import readable
from tenor.stats import Numbers

_EMBEDDED, _CHECKED, _AN_ITEM = 400, 80, 2
_UNRELATED, _STRENGTH = 0.2, 15
# The chance from which a sentence bears a need out, and the likeness where none can be had.
_BORNE_OUT, _ALIKE = 0.6, 0.4


@dataclass(frozen=True)
class Wanted:
    lift: Numbers
    """For each item, the mean over the needs."""
    evidence: dict[str, dict[int, str]]
    """For each need, the best sentence of each item that has one."""
    is_checked: bool
    """The model that checks a claim reads only English. Without it, no fit is claimed."""

    def reason(self, item: int) -> str:
        quotes = dict.fromkeys(own[item] for own in self.evidence.values() if item in own)
        lacking = [f"“{need}”" for need, own in self.evidence.items() if item not in own]
        said = ", ".join(f"“{each}”" for each in quotes)
        fits = "fits" if self.is_checked else "comes closest to"
        if not lacking:
            return f"{fits} what you want: {said}"
        lack = f"nothing was found to bear out {' or '.join(lacking)}"
        return f"{fits} part of what you want: {said}; {lack}" if quotes else lack


def wanted(model: Model, want: str, allowed: Numbers | None, hardware: Hardware) -> Wanted:
    """Commas part the needs."""
    needs = [each.strip() for each in want.replace(";", ",").split(",") if each.strip()]
    if not needs or not len(model.snippets):
        raise InputError("--want needs some words, and a model fitted on reviews or with --items.")
    said = pl.DataFrame({"item": model.snippet_items, "text": model.snippets})
    said = said if allowed is None else said.filter(allowed[model.snippet_items])
    embed = MULTILINGUAL_EMBEDDER if is_foreign(want) else embedder_for(model.snippets)
    found = Wanted(np.zeros(model.histories.catalogue, np.float32), {}, embed == EMBEDDER)
    for need in dict.fromkeys(needs):
        close = _nearest(need, said, embed, hardware)
        if found.is_checked and len(close):
            best = _bearing_out(need, close, hardware)
        else:
            best = close.filter(pl.col("likeness") >= _ALIKE).with_columns(fit="likeness")
        best = best.sort("fit", descending=True, maintain_order=True).unique("item", keep="first")
        found.lift[best["item"].to_numpy()] += _STRENGTH * best["fit"].to_numpy() / len(needs)
        found.evidence[need] = dict(zip(best["item"], map(readable, best["text"]), strict=True))
    return found


def _nearest(need: str, said: pl.DataFrame, embed: Embedder, hardware: Hardware) -> pl.DataFrame:
    """With their `likeness`. Only those with the most of the need's rarer words are read for it."""
    lower, weight = said["text"].str.to_lowercase(), np.zeros(len(said))
    for stem in sorted(stems(content_words(need))):
        holds = lower.str.contains(rf"\b{pl.escape_regex(stem.rstrip('i'))}").to_numpy()
        weight += holds * np.log(1 + len(holds) / max(holds.sum(), 1))
    close = said[np.argsort(-weight, kind="stable")[:_EMBEDDED]]
    vectors = embed([need, *close["text"]], hardware)
    close = close.with_columns(likeness=vectors[1:] @ vectors[0])
    close = close.sort("likeness", descending=True, maintain_order=True)
    is_among_its_best = pl.int_range(pl.len()).over("item") < _AN_ITEM
    return close.filter(is_among_its_best, pl.col("likeness") > _UNRELATED).head(_CHECKED)


def _bearing_out(need: str, close: pl.DataFrame, hardware: Hardware) -> pl.DataFrame:
    """With their `fit`. Likeness alone takes "not quiet" for "quiet", and "dear" for "cheap"."""
    claim = f"It is {need}."
    chances = np.exp(entailment(close["text"].to_list(), [claim] * len(close), hardware))
    return close.with_columns(fit=pl.Series(chances) * (0.5 + pl.col("likeness")) / 1.5).filter(
        chances >= _BORNE_OUT
    )
