from contextlib import nullcontext

import polars as pl
import pytest

import tenor
from tenor.models.hardware import Hardware

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from tenor.models.torch_backend import TorchEncoder, in_halves, precision  # noqa: E402


def test_the_torch_back_end_matches_the_int8_one(example, example_file, monkeypatch):
    opened = "tenor.models.background.open_encoder"
    monkeypatch.setattr(opened, lambda model, _: TorchEncoder(model, "cpu"))
    exact = tenor.analyze(example_file)
    assert (exact.sentences["score"] - example.sentences["score"]).abs().mean() < 0.03
    both = pl.concat(
        each.opinions["row", "start", "end", "polarity"].unique() for each in (exact, example)
    )
    assert both.is_duplicated().mean() > 0.85
    both = pl.concat(each.mentions["row", "start", "end", "kind"] for each in (exact, example))
    assert both.is_duplicated().mean() > 0.85


def test_a_batch_is_halved_until_it_fits():
    def run(items):
        if len(items) > limit:
            raise torch.OutOfMemoryError
        return [len(items)] * len(items)

    limit = 3
    assert in_halves(run, range(10)) == [2, 2, 3, 3, 3] * 2
    limit = 0
    with pytest.raises(tenor.TenorError, match="--device cpu"):
        in_halves(run, range(10))


def test_a_gpu_that_is_not_there_is_named():
    with pytest.raises(tenor.InputError, match="sees no GPU"):
        tenor.analyze(["Fine."], device="cuda:99")


@pytest.fixture
def cards(monkeypatch):
    """Stands in for two GPUs. torch has no kernels for the first, and the second lacks bf16."""
    ones = torch.ones

    def on_a_card(size, device):
        if device == "cuda:0":
            raise RuntimeError("CUDA error: no kernel image is available for execution")
        return ones(size)

    monkeypatch.setattr("tenor.models.hardware._has_driver", lambda: True)
    monkeypatch.setattr(torch, "ones", on_a_card)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(
        torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation
    )


def test_a_gpu_is_chosen_only_if_torch_has_kernels_for_it(cards, monkeypatch):
    assert Hardware().device == "cuda:1"
    with pytest.raises(tenor.InputError, match="cannot run on the GPU"):
        assert Hardware(asked_device="cuda").device
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert Hardware().device == "cpu"


def test_bfloat16_is_used_only_where_it_is_native(cards):
    assert (precision("cuda:1"), Hardware().floats) == (torch.float32, "fp32")
