import numpy as np
import pytest

from tenor.errors import TenorError
from tenor.models.embedder import MINILM
from tenor.models.int8 import Int8Encoder, equal_length_batches
from tenor.models.tokens import WordPieces
from tenor.opinions.model import OpinionModel


def test_batches_hold_each_text_once_and_need_no_padding():
    ids = [[0] * length for length in np.random.default_rng(0).integers(2, 400, 3000)]
    batches = list(equal_length_batches(ids))
    assert sorted(at for batch in batches for at in batch) == list(range(3000))
    assert all(len({len(ids[at]) for at in batch}) == 1 for batch in batches)


def test_the_merged_int8_model_matches_torch():
    pytest.importorskip("peft")
    from tenor.opinions.training.adaptation import network_of

    model = OpinionModel.load()
    ids, _ = WordPieces(model.base).encode(["The hinge squeaks, but the finish is lovely."])
    exact = network_of(model).states(ids)[0][0].detach().numpy()
    [quick] = Int8Encoder(model.base, model.adapter, 1)(ids)
    norms = np.linalg.norm(exact, axis=1) * np.linalg.norm(quick, axis=1)
    assert ((exact * quick).sum(1) / norms).mean() > 0.98


def test_a_damaged_cache_says_what_to_delete(tmp_path, monkeypatch):
    monkeypatch.setenv("TENOR_CACHE", str(tmp_path))
    Int8Encoder(MINILM, None, 1)
    weights = next(tmp_path.rglob("model.bin"))
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(TenorError, match="Delete that folder"):
        Int8Encoder(MINILM, None, 1)
