"""Rank chunks for a query: words and meaning fused, then whatever the user asked to count too."""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from tenor.errors import InputError, check_at_least
from tenor.languages.english.words import content_words
from tenor.models.cross_encoder import pair_logits
from tenor.models.embedder import Vectors
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.language_choice import is_foreign
from tenor.retrieval.identifiers import identifiers
from tenor.retrieval.rows import holding

if TYPE_CHECKING:
    from tenor.retrieval.store import Store

RERANKER = HubModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"
)
_WORDS_SHARE = 0.55
_IDENTIFIER_WEIGHT, _MOST_IDENTIFIERS = 1.1, 4
_DEPTH, _RERANKED, _ADJUSTED = 300, 20, 50
_EXPANDED_FROM, _EXPANDED_WORDS, _TELLING = 3, 5, 3
# Code, rows of tables and links, which are in no language.
_NO_PROSE = re.compile(r"(?ms)^(```|~~~).*?(?:^\1|\Z)|^\|[^\n]*|https?://\S+")

Hit = dict[str, Any]


@dataclass(frozen=True)
class Preferences:
    k: int = 10
    where: str | None = None
    rerank: bool = False
    diversity: float = 0
    recency: float | None = None  # the age in days at which a chunk's boost has halved
    weight: str | None = None
    expand: bool = False

    def __post_init__(self) -> None:
        check_at_least(1, k=self.k)
        check_at_least(1e-6, recency=self.recency)
        if not 0 <= self.diversity <= 1:
            raise InputError(f"--diversity is between 0 and 1, not {self.diversity:g}.")


def rank(
    store: "Store",
    query: str,
    vector: Vectors,
    asked: Preferences,
    votes: Mapping[str, float],
    hardware: Hardware,
) -> list[Hit]:
    """The best chunk of each record, and any number of a document's. `votes` are by `doc`."""
    depth = max(_DEPTH, 3 * asked.k)
    scores = _fused(store, query, vector, depth, asked.where)
    if asked.expand and scores:
        best = store.take(list(scores)[:_EXPANDED_FROM], True)
        shared = Counter(
            word for hit in best for word in dict.fromkeys(content_words(hit["content"]))
        )
        more = [word for word, count in shared.most_common(_EXPANDED_WORDS) if count > 1]
        vector = vector + 0.5 * np.mean([hit["vector"] for hit in best], axis=0, dtype=np.float32)
        scores = _fused(store, " ".join([query, query, *more]), vector, depth, asked.where)
    is_adjusted = asked.diversity or asked.recency or asked.weight or votes
    wanted = max(asked.k, _ADJUSTED if is_adjusted else _RERANKED if asked.rerank else 0)
    hits = _hits(store, scores, wanted, bool(asked.diversity))
    if asked.rerank and is_all_english(query, hits):
        for hit, value in zip(hits, relevance(query, hits, hardware), strict=True):
            hit["score"] = float(special.expit(value / 4))
    _adjust(hits, asked, votes)
    hits.sort(key=lambda hit: -hit["score"])
    return _diverse(hits, asked.diversity, asked.k) if asked.diversity else hits[: asked.k]


def is_all_english(query: str, hits: Sequence[Hit]) -> bool:
    """The models that read a query beside a passage know no other language."""
    best = [_NO_PROSE.sub("", hit["text"]) for hit in hits[:_TELLING]]
    return not is_foreign(query) and 2 * sum(map(is_foreign, best)) <= len(best)


def relevance(query: str, hits: Sequence[Hit], hardware: Hardware) -> list[float]:
    """The cross-encoder's log-odds that each chunk answers the query."""
    contents = [hit["content"] for hit in hits]
    return (
        pair_logits(RERANKER, [query] * len(hits), contents, hardware)[:, 0].tolist()
        if hits
        else []
    )


def _fused(
    store: "Store", query: str, vector: Vectors, depth: int, where: str | None
) -> dict[int, float]:
    """Best first. Each kind of score is scaled from 0 to 1 over its own candidates."""
    by_words, by_vector = store.by_words(query, depth, where), store.by_vector(vector, depth, where)
    fused: dict[int, float] = {}
    for found, share in ((by_words, _WORDS_SHARE), (by_vector, 1 - _WORDS_SHARE)):
        # When every match was found, what lies below them scores nothing.
        low = min([*found.values(), *[0.0] * (len(found) < depth)])
        high = max(found.values(), default=0)
        for at, score in found.items():
            fused[at] = fused.get(at, 0) + share * (
                (score - low) / (high - low) if high > low else 1
            )
    # Words and meaning both take 3.1.2 for 1.2.3. It counts as much as it is of the query.
    share = _IDENTIFIER_WEIGHT / max(len(query.split()), 1)
    for identifier in sorted(identifiers(query))[:_MOST_IDENTIFIERS]:
        exact = " AND ".join(filter(None, [where, holding(identifier)]))
        for at in store.by_vector(vector, depth, exact):
            fused[at] = fused.get(at, 0) + share
    highest = max([1, *fused.values()])
    fused = {at: score / highest for at, score in fused.items()}
    return dict(sorted(fused.items(), key=lambda each: (-each[1], each[0])))


def _hits(store: "Store", scores: dict[int, float], wanted: int, with_vectors: bool) -> list[Hit]:
    ids, hits = list(scores), dict[object, Hit]()
    while ids and len(hits) < wanted:
        part, ids = ids[: wanted + 5], ids[wanted + 5 :]
        for at, hit in zip(part, store.take(part, with_vectors), strict=True):
            hit["score"] = scores[at]
            hits.setdefault(at if hit["row"] is None else (hit["key"], hit["row"]), hit)
    return list(hits.values())[:wanted]


def _adjust(hits: list[Hit], asked: Preferences, votes: Mapping[str, float]) -> None:
    """Age and weight can each at most halve a score, so that relevance still leads."""
    newest = max((hit["date"] for hit in hits if hit["date"]), default=None)
    weights = [_weight(hit, asked.weight) for hit in hits] if asked.weight else []
    for at, hit in enumerate(hits):
        factor, vote = 1.0, math.tanh(votes.get(hit["doc"], 0))
        if asked.recency and hit["date"]:
            factor *= 0.5 + 0.5 * 0.5 ** ((newest - hit["date"]).days / asked.recency)
        if any(weights):
            factor *= 0.5 + 0.5 * weights[at] / max(weights)
        hit |= {"score": hit["score"] * factor + 0.5 * vote, "favour": math.log(factor) + vote}


def _weight(hit: Hit, column: str) -> float:
    with suppress(TypeError, ValueError):
        value = float(json.loads(hit["fields"] or "{}").get(column))
        return math.log1p(value) if math.isfinite(value) and value > 0 else 0
    return 0


def _diverse(hits: list[Hit], diversity: float, count: int) -> list[Hit]:
    """Maximal marginal relevance."""
    vectors = np.array([hit["vector"] for hit in hits])
    scores, likeness, chosen = (
        np.array([hit["score"] for hit in hits]),
        np.zeros(len(hits)),
        list[int](),
    )
    while len(chosen) < min(count, len(hits)):
        gains = (1 - diversity) * scores - diversity * likeness
        gains[chosen] = -np.inf
        chosen.append(int(gains.argmax()))
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
    return [hits[at] for at in chosen]
