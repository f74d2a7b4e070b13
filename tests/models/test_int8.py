import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from tenor.errors import TenorError
from tenor.models.embedder import MINILM
from tenor.models.encoders import equal_length_batches, feeding_threads
from tenor.models.hub import HubModel
from tenor.models.int8 import Int8Encoder
from tenor.models.tokens import WordPieces, open_framer
from tenor.opinions.model import OpinionModel


def test_batches_hold_each_text_once_and_need_no_padding():
    ids = [[0] * length for length in np.random.default_rng(0).integers(2, 400, 3000)]
    batches = list(equal_length_batches(ids, 1024))
    assert sorted(at for batch in batches for at in batch) == list(range(3000))
    assert all(len({len(ids[at]) for at in batch}) == 1 for batch in batches)


def test_the_merged_int8_model_matches_torch():
    pytest.importorskip("transformers")
    from tenor.opinions.training.adaptation import network_of

    model = OpinionModel.load()
    ids, _ = WordPieces(model.base).encode(["The hinge squeaks, but the finish is lovely."])
    exact = network_of(model).states(ids)[0][0].detach().numpy()
    [quick] = Int8Encoder(model.encoder, 1)(ids)
    norms = np.linalg.norm(exact, axis=1) * np.linalg.norm(quick, axis=1)
    assert ((exact * quick).sum(1) / norms).mean() > 0.98


def test_a_damaged_cache_says_what_to_delete(tmp_path, monkeypatch):
    monkeypatch.setenv("TENOR_CACHE", str(tmp_path))
    Int8Encoder(MINILM, 1)
    weights = next(tmp_path.rglob("model.bin"))
    weights.write_bytes(weights.read_bytes()[:1000])
    with pytest.raises(TenorError, match="Delete that folder"):
        Int8Encoder(MINILM, 1)


@pytest.mark.parametrize(
    "name",
    [
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "cross-encoder/nli-MiniLM2-L6-H768",
    ],
)
def test_each_family_scores_pairs_as_transformers_does(name):
    transformers = pytest.importorskip("transformers")
    from tenor.models.cross_encoder import pair_logits
    from tenor.models.hardware import Hardware

    model, pair = HubModel.named(name), ("Is the lid tight?", "The lid leaks, and I hate it.")
    [found] = pair_logits(model, [pair[0]], [pair[1]], Hardware())
    inputs = transformers.AutoTokenizer.from_pretrained(name)(*pair, return_tensors="pt")
    network = transformers.AutoModelForSequenceClassification.from_pretrained(name)
    assert found == pytest.approx(network(**inputs).logits[0].tolist(), abs=0.4)


@given(st.integers(0, 90), st.integers(0, 90))
def test_windows_lose_no_token_of_a_pair(first, second):
    framer = open_framer(MINILM, 32)
    sides = [[str(number) for number in range(at, at + n)] for at, n in ((0, first), (100, second))]
    windows = framer.windows(*([" ".join(side)] for side in sides))
    assert max(len(each.ids) for each in windows) <= 32
    wanted = {token for ids in framer.ids([*sides[0], *sides[1]]) for token in ids}
    assert wanted <= {token for each in windows for token in each.ids}


def test_distilbert_embeds_as_it_does_in_torch():
    pytest.importorskip("transformers")
    from tenor.models.torch_backend import TorchEncoder

    model = HubModel.named("distilbert/distilbert-base-uncased")
    ids = [open_framer(model).windows(["The hinge squeaks."])[0].ids]
    quick, exact = Int8Encoder(model, 1)(ids).ravel(), TorchEncoder(model, "cpu")(ids).ravel()
    assert np.corrcoef(quick, exact)[0, 1] > 0.98


def test_overlapping_callers_leave_blas_as_they_found_it():
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        first, second = feeding_threads(1), feeding_threads(1)
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == {2}
