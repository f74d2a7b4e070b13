"""Run a BERT-family encoder in int8 on every core, with results that do not depend on the batch."""

import hashlib
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tenor.errors import TenorError
from tenor.home import cache_folder
from tenor.models.checkpoints import Checkpoint

_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert")

# CTranslate2 stops at AVX2 unless told otherwise, and can be told only through the environment.
# From Ice Lake and Zen 4 on, AVX-512 is faster.
if sys.platform == "linux" and "AVX512_ICL" in np.show_config("dicts")["SIMD Extensions"].get(
    "found", ()
):
    os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")


def is_bert_family(config: dict[str, Any]) -> bool:
    return (
        config.get("model_type") in _FAMILY
        and config.get("hidden_act", config.get("activation")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and "auto_map" not in config
    )


class Int8Encoder:
    """One single-threaded worker for each core. Call it from several threads to use them all."""

    batch_tokens = 320

    def __init__(self, model: Checkpoint, workers: int) -> None:
        import ctranslate2

        folder = _built(model)
        try:
            self._encoder = ctranslate2.Encoder(
                str(folder), compute_type="int8", inter_threads=workers, intra_threads=1
            )
        except RuntimeError as error:
            raise TenorError(
                f"The cached model in {folder} is damaged ({error}).\n"
                "Delete that folder, and tenor will build it again."
            ) from error

    def __call__(
        self, ids: list[list[int]], types: list[list[int]] | None = None
    ) -> NDArray[np.float32]:
        return np.array(self._encoder.forward_batch(ids, token_type_ids=types).last_hidden_state)


def _built(model: Checkpoint) -> Path:
    name = f"{Path(model.name).name}-{hashlib.sha256(model.revision.encode()).hexdigest()[:16]}"
    folder = cache_folder() / "int8" / name
    if folder.exists():
        return folder
    from tenor.models.convert import write_int8

    config, weights = model.config(), model.weights()
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            (built := Path(scratch) / name).mkdir()
            write_int8(weights, config, built)
            built.rename(folder)
    except OSError as error:
        # Another process may have built the same model first.
        if not folder.exists():
            raise TenorError(
                f"Could not save a model in {folder.parent}: {error.strerror}.\n"
                "Mend that, or set TENOR_CACHE to another folder."
            ) from error
    return folder
