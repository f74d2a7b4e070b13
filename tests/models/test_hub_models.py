"""The shapes that models on the hub come in, each small and random, against transformers."""

import json
import shutil

import numpy as np
import pytest

import tenor
from tenor.models.cross_encoder import entailment
from tenor.models.embedder import MINILM, Embedder
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from safetensors.torch import save_file  # noqa: E402

TEXTS = ["The lid leaks.", "A fine kettle, and quick to boil."]
SMALL = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
SMALL |= {"intermediate_size": 64, "initializer_range": 0.2}
NLI = {"id2label": {0: "contradiction", 1: "neutral", 2: "entailment"}}


def tokenizer_of(name):
    return HubModel.named(name).file("tokenizer.json")


def saved(folder, auto, kind, tokenizer, *, dtype=torch.float32, shard="1GB", **settings):
    torch.manual_seed(0)
    reader = transformers.PreTrainedTokenizerFast(tokenizer_file=str(tokenizer))
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(reader), **settings)
    network = getattr(transformers, auto).from_config(config).to(dtype).eval()
    network.save_pretrained(folder, max_shard_size=shard)
    shutil.copy(tokenizer, folder / "tokenizer.json")
    return lambda *texts: network.float()(reader(*texts, return_tensors="pt")["input_ids"])


def add_modules(folder, pooling, *later):
    kinds = ["Transformer", "Pooling", *later]
    modules = [
        {"path": f"{at}_{kind}" if at else "", "type": f"sentence_transformers.models.{kind}"}
        for at, kind in enumerate(kinds)
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(json.dumps({f"pooling_mode_{pooling}": True}))


def add_dense(folder, activation):
    layer = torch.nn.Linear(32, 8)
    (folder / "2_Dense").mkdir()
    (folder / "2_Dense/config.json").write_text(json.dumps({"activation_function": activation}))
    weights = {f"linear.{name}": each for name, each in layer.state_dict().items()}
    save_file(weights, folder / "2_Dense/model.safetensors")
    return layer


def assert_embeds(folder, vector_of, least=0.9999):
    expected = torch.nn.functional.normalize(torch.cat(list(map(vector_of, TEXTS))))
    found = Embedder.named(str(folder))(TEXTS)
    assert ((found * expected.detach().numpy()).sum(1) > least).all()


def test_weights_in_bfloat16_and_in_shards_load(tmp_path):
    run = saved(
        tmp_path,
        "AutoModel",
        "bert",
        MINILM.file("tokenizer.json"),
        dtype=torch.bfloat16,
        shard="1MB",
        **SMALL,
    )
    assert not (tmp_path / "model.safetensors").exists()
    assert_embeds(tmp_path, lambda text: run(text).last_hidden_state.mean(1), least=0.995)


def test_a_decoder_is_pooled_by_its_last_token(tmp_path):
    tokenizer = tokenizer_of("distilbert/distilgpt2")
    run = saved(tmp_path, "AutoModel", "qwen3", tokenizer, num_key_value_heads=2, **SMALL)
    add_modules(tmp_path, "lasttoken", "Normalize")
    assert_embeds(tmp_path, lambda text: run(text).last_hidden_state[:, -1])
    assert Embedder.named(str(tmp_path))([""]).shape == (1, 32)


def test_dense_layers_follow_the_pooling_and_are_saved_with_a_classifier(tmp_path, tickets):
    run = saved(
        folder := tmp_path / "encoder", "AutoModel", "bert", MINILM.file("tokenizer.json"), **SMALL
    )
    add_modules(folder, "cls_token", "Dense", "Normalize")
    dense = add_dense(folder, "torch.nn.modules.activation.Tanh")
    assert_embeds(folder, lambda text: dense(run(text).last_hidden_state[:, 0]).tanh(), 0.995)
    trained = tenor.train(tickets, tmp_path / "model", method="encoder", model=str(folder))
    chances = tenor.load(tmp_path / "model").predict_proba(TEXTS)
    assert chances == pytest.approx(trained.predict_proba(TEXTS))
    save_file({"linear.weight": torch.ones(8, 32)}, folder / "2_Dense/model.safetensors")
    with pytest.raises(tenor.InputError, match="moved or changed"):
        tenor.load(tmp_path / "model")


def test_the_encoder_half_of_t5_embeds(tmp_path):
    tokenizer = tokenizer_of("google-t5/t5-small")
    sizes = {"d_model": 32, "d_ff": 64, "num_layers": 1, "num_heads": 2}
    run = saved(tmp_path, "AutoModelForTextEncoding", "t5", tokenizer, **sizes)
    add_modules(tmp_path, "mean_tokens", "Dense")
    dense = add_dense(tmp_path, "torch.nn.modules.linear.Identity")
    assert_embeds(tmp_path, lambda text: dense(run(text).last_hidden_state.mean(1)))


@pytest.mark.parametrize("kind", ["bart", "deberta-v2", "electra"])
def test_other_entailment_heads_agree_with_transformers(tmp_path, kind):
    sizes = SMALL | {"pooler_hidden_size": 32, "type_vocab_size": 1}
    if kind == "bart":
        sizes = {"d_model": 32, "encoder_layers": 1, "decoder_layers": 1, "init_std": 0.2}
    tokenizer = tokenizer_of("cross-encoder/nli-MiniLM2-L6-H768")
    run = saved(tmp_path, "AutoModelForSequenceClassification", kind, tokenizer, **sizes, **NLI)
    claims = ["It is broken."] * 2
    expected = [
        run(*pair).logits.log_softmax(1)[0, 2].item() for pair in zip(TEXTS, claims, strict=True)
    ]
    found = entailment(TEXTS, claims, Hardware(), HubModel.named(tmp_path))
    assert np.allclose(found, expected, atol=1e-4) and abs(found[0] - found[1]) > 1e-3


@pytest.mark.parametrize(
    ("config", "modules", "cause"),
    [
        ({"model_type": "bert"}, ["weightedmean_tokens"], "in a way that tenor does not follow"),
        ({"model_type": "bert"}, ["mean_sqrt_len_tokens"], "in a way that tenor does not follow"),
        ({"model_type": "bert"}, ["mean_tokens", "LayerNorm"], "in a way that tenor does not"),
        ({"model_type": "vit"}, [], "not a text encoder"),
        ({"model_type": "clip", "vision_config": {}}, [], "not a text encoder"),
        ({"model_type": "bart"}, [], "not a text encoder"),
        ({"model_type": "homemade"}, [], "does not know the architecture"),
        ({"model_type": "bert", "auto_map": {"AutoModel": "own.Model"}}, [], "code of its own"),
    ],
)
def test_any_other_model_is_refused_before_its_weights_are_needed(tmp_path, config, modules, cause):
    (tmp_path / "config.json").write_text(json.dumps(config))
    shutil.copy(MINILM.file("tokenizer.json"), tmp_path)
    if modules:
        add_modules(tmp_path, *modules)
    with pytest.raises(tenor.InputError, match=cause):
        Embedder.named(str(tmp_path))(TEXTS)


def test_a_model_with_no_head_for_pairs_is_refused_before_its_weights_are_needed(tmp_path):
    config = {"model_type": "bert", "architectures": ["BertForTokenClassification"], **NLI}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(tenor.InputError, match="not a model that scores pairs"):
        tenor.predict(tmp_path, TEXTS, classes="good,bad")
