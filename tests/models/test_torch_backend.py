import polars as pl
import pytest

import tenor

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from tenor.models.torch_backend import TorchEncoder, in_halves  # noqa: E402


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
