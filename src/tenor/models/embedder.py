"""Sentence embeddings from any encoder, with its own pooling and prefixes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tenor.models.checkpoints import Tuned
from tenor.models.encoders import encode
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.pooling import POOLINGS, pooling_of, through_dense_layers
from tenor.models.tokens import Window, open_framer
from tenor.stats.vectors import unit

MINILM = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
)
E5 = HubModel("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
MULTILINGUAL = HubModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)

Vectors = NDArray[np.float32]
Embed = Callable[[Sequence[str]], Vectors]

# Families that were trained with prefixes, and whose files do not say so.
_PREFIXES = {
    r"(^|-)e5-(small|base|large)": ("query: ", "passage: "),
    r"(^|-)bge-\w+-en|^bge-large($|:)|arctic-embed|mxbai-embed": (
        "Represent this sentence for searching relevant passages: ",
        "",
    ),
    r"nomic-embed-text": ("search_query: ", "search_document: "),
}


def prefixes_of(name: str) -> tuple[str, str]:
    """What a model of this name wants before a query, and before a document."""
    own = name.split("/")[-1].lower()
    return next((each for key, each in _PREFIXES.items() if re.search(key, own)), ("", ""))


@dataclass(frozen=True)
class Embedder:
    """Unit vectors. A long text is read in windows, whose vectors are averaged."""

    model: HubModel | Tuned
    longest: int = 256
    pooling: str = "mean"
    query_prefix: str = ""
    document_prefix: str = ""
    has_dense: bool = False

    @classmethod
    def named(cls, name: str | None) -> "Embedder":
        """Set up as the model's sentence-transformers files say, if it has them."""
        if name is None:
            return EMBEDDER
        model = HubModel.named(name)
        pooling, has_dense = pooling_of(model)
        query, document = prefixes_of(name)
        prompts = model.settings("config_sentence_transformers.json").get("prompts") or {}
        return cls(
            model,
            model.settings("sentence_bert_config.json").get("max_seq_length") or 512,
            pooling,
            prompts.get("query") or query,
            prompts.get("document") or prompts.get("passage") or document,
            has_dense,
        )

    def __call__(
        self, texts: Sequence[str], hardware: Hardware | None = None, *, documents: bool = False
    ) -> Vectors:
        prefix = self.document_prefix if documents else self.query_prefix
        places = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        windows = open_framer(self.model, self.longest).windows([prefix + each for each in places])
        vectors = self.pooled(windows, hardware or Hardware())[[places[text] for text in texts]]
        return unit(vectors)

    def pooled(self, windows: Sequence[Window], hardware: Hardware) -> Vectors:
        """The mean over each owner's windows, which are of even length."""
        if not windows:
            return self.pooled(open_framer(self.model).windows(["."]), hardware)[:0]
        vectors = np.array(encode(self.model, windows, POOLINGS[self.pooling], hardware))
        if self.has_dense:
            assert isinstance(self.model, HubModel)
            vectors = through_dense_layers(self.model, vectors)
        counts = np.bincount([each.owner for each in windows])
        if len(counts) == len(windows):
            return vectors
        return np.add.reduceat(vectors, counts.cumsum() - counts) / counts[:, None].astype("f4")


EMBEDDER = Embedder(MINILM)
MULTILINGUAL_EMBEDDER = Embedder(MULTILINGUAL, longest=128)
