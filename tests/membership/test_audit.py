import json
import zlib

import numpy as np
import polars as pl
import pytest

import tenor
from tenor.membership.pieces import aligned
from tenor.membership.verdict import LEVEL, set_p_value, settled
from tenor.models.hardware import Hardware
from tenor.models.hub import HubModel
from tenor.models.tokens import open_tokenizer

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

from tenor.execution.token_scoring import language_model, token_scores  # noqa: E402

GPT2, PYTHIA = "distilbert/distilgpt2", "EleutherAI/pythia-160m-deduped"
SECRET = "Room 4471 had a violet kettle, and Mr Okonkwo-Lindqvist mended it with juniper twine."


def scored(name, texts):
    return token_scores(language_model(name, Hardware()), texts, Hardware())


def tiny(folder, config, seed=0):
    torch.manual_seed(seed)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    model.save_pretrained(folder)
    (folder / "tokenizer.json").write_text(HubModel.named(GPT2).tokenizer(), "utf-8")
    return model


def plain_sum(model, ids):
    ids = torch.tensor([model.config.bos_token_id, *ids])
    return model(ids[None]).logits[0, :-1].log_softmax(-1).gather(1, ids[1:, None]).sum().item()


@pytest.fixture(scope="module")
def weak(tmp_path_factory):
    """An untrained model with a context of 32 tokens."""
    tiny(
        folder := tmp_path_factory.mktemp("weak"),
        transformers.GPT2Config(n_positions=32, n_embd=16, n_layer=1, n_head=1),
    )
    return folder


@pytest.fixture(scope="module")
def reviews(example_file):
    texts = tenor.read(example_file).table["text"].str.head(90).unique(maintain_order=True)
    return texts.shuffle(seed=0).to_list()[:240]


@pytest.fixture(scope="module")
def planted(tmp_path_factory, reviews):
    """distilgpt2 after a few steps on a hundred reviews, and on one text in every step."""
    model, tokenizer = (
        transformers.AutoModelForCausalLM.from_pretrained(GPT2),
        open_tokenizer(HubModel.named(GPT2)),
    )
    optimizer = torch.optim.AdamW(model.transformer.h.parameters(), 3e-4)
    model.transformer.wte.requires_grad_(False)
    for first in range(0, 100, 10):
        rows = [
            torch.tensor([50256, *tokenizer.encode(text).ids])
            for text in [SECRET, *reviews[first : first + 10]]
        ]
        labels = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100)
        model(labels.clamp(min=0), labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(folder := tmp_path_factory.mktemp("planted"))
    (folder / "tokenizer.json").write_text(HubModel.named(GPT2).tokenizer(), "utf-8")
    return folder


@pytest.mark.parametrize("name", [GPT2, PYTHIA, "HuggingFaceTB/SmolLM2-135M-Instruct"])
def test_sums_match_one_text_at_a_time(name, reviews):
    texts = ["ok", "naïve 😀 12345", " ".join(reviews[:4]), *reviews[:3]]
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    plain = [
        plain_sum(model, tokenizer(text, add_special_tokens=False).input_ids) for text in texts
    ]
    assert [each["logp"].sum() for each in scored(name, texts)] == pytest.approx(plain, abs=0.02)


def test_a_model_that_caps_its_logits_is_followed(tmp_path):
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "head_dim": 8}
    config = transformers.Gemma2Config(
        vocab_size=50257, final_logit_softcapping=0.1, initializer_range=0.5, **sizes
    )
    model, ids = tiny(tmp_path, config), open_tokenizer(HubModel.named(GPT2)).encode(SECRET).ids
    assert scored(tmp_path, [SECRET])[0]["logp"].sum() == pytest.approx(
        plain_sum(model, ids), abs=0.02
    )


def test_different_tokenizers_are_compared_over_the_same_characters():
    text = "naïve 😀 12345  x"
    [first], [second] = scored(GPT2, [text]), scored(PYTHIA, [text])
    pieces = aligned(text, first, second)
    assert "".join(pieces.words) == text and " 😀" in pieces.words
    assert pieces.gain.sum() == pytest.approx(first["logp"].sum() - second["logp"].sum(), abs=1e-3)


def test_short_blank_and_long_texts_keep_their_rows(weak, reviews, tmp_path):
    texts = ["ok", "Love it", "", long := " ".join(reviews[:8])]
    found = tenor.audit(texts, tmp_path, model=weak, reference=GPT2)
    scores = found.scores
    assert (found.verdict, scores["flagged"].any()) == ("uncalibrated", False)
    assert scores["skipped"].to_list() == [None, None, "no text", None]
    assert np.isfinite(
        scores.filter(pl.col("row") != 2).select(pl.col(pl.Float64)).drop("p_value").to_numpy()
    ).all()
    last = scores.row(3, named=True)
    assert last["tokens"] == len(open_tokenizer(HubModel.named(GPT2)).encode(long)) > 100
    assert last["zlib_len"] == len(zlib.compress(long.encode()))
    assert last["delta_diff"] == pytest.approx(last["delta_tgt"] - last["delta_ref"])
    assert tenor.load(tmp_path).scores.equals(scores)


def test_a_better_model_is_not_a_contaminated_one(weak, reviews):
    found = tenor.audit(reviews[:120], model=GPT2, reference=weak, control=reviews[120:])
    assert found.summary["thresholds"][1] == {"threshold": 0.01, "suspect": 1, "control": 1}
    assert found.verdict == "no_evidence"


def test_planted_texts_are_seen_and_a_memorised_one_scores_highest(planted, reviews):
    options = {"model": planted, "reference": GPT2, "control": reviews[100:]}
    found = tenor.audit([*reviews[:100], SECRET], **options)
    assert found.verdict == "seen"
    assert found.scores.sort("score").row(-1, named=True)["text"] == SECRET
    assert found.scores.filter(text=SECRET)["flagged"].item()
    quick = tenor.audit(reviews[:100], quick=True, **options)
    assert quick.verdict == "seen" and quick.summary["counts"]["scored"] <= 100


def test_controls_of_another_kind_confound_and_too_few_are_said(weak, reviews, tickets):
    found = tenor.audit(reviews[:60], model=weak, control=tickets)
    assert (found.verdict, found.summary["counts"]["flagged"]) == ("confounded", 0)
    assert (
        "Too few controls" in tenor.audit(reviews[:30], model=weak, control=reviews[30:60]).report()
    )


def test_labels_give_each_scores_detection_and_text_stays_text(planted, reviews, tmp_path, command):
    texts = [*reviews[:30], f"<script>{SECRET}", *reviews[100:130]]
    pl.DataFrame({"text": texts, "member": [1] * 31 + [0] * 30}).write_csv(tmp_path / "t.csv")
    done = command(
        "audit",
        "t.csv",
        "--model",
        planted,
        "--reference",
        GPT2,
        "--label",
        "member",
        "-o",
        "a",
        "--json",
    )
    assert json.loads(done.stdout)["detection"]["score"]["auroc"] > 0.8
    page = (tmp_path / "a" / "report.html").read_text("utf-8")
    assert "<script" not in page and "&lt;" in page


def test_a_second_run_scores_nothing_again(weak, reviews, monkeypatch):
    first = tenor.audit(reviews[:20], model=weak)
    assert first.summary["in_context"]["texts"] > 4
    monkeypatch.setattr("tenor.models.token_scorer.TokenScorer", None)
    assert tenor.audit(reviews[:20], model=weak).scores.equals(first.scores)


def test_the_self_test_plants_half_of_the_texts(reviews):
    found = tenor.audit([text[:40] for text in reviews[:44]], self_test=True)
    assert found.summary["self_test"]["detection"]["score"]["auroc"] > 0.5
    assert found.scores["member"].sum() == len(found.scores) // 2


def test_both_tests_keep_their_error_rates_and_a_small_seen_part_is_found():
    draws = np.random.default_rng(0).standard_t(3, (1000, 2, 300))
    assert np.mean([set_p_value(*each) <= LEVEL for each in draws]) <= 0.03
    assert np.mean([settled(*each) == "seen" for each in draws]) <= 0.015
    draws[0, 0, :20] += 10
    assert set_p_value(*draws[0]) <= LEVEL


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            {"model_type": "llama", "hidden_size": 16384, "num_hidden_layers": 200},
            "billion weights",
        ),
        ({"model_type": "own", "auto_map": {"AutoConfig": "code.Config"}}, "runs no code"),
        ({"model_type": "bert"}, "not a causal"),
        (None, "There is no folder"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_before_any_work(tmp_path, config, message):
    if config:
        (tmp_path / "m").mkdir()
        (tmp_path / "m" / "config.json").write_text(json.dumps(config))
    with pytest.raises(tenor.InputError, match=message):
        tenor.audit(["ok"], tmp_path / "out", model=tmp_path / "m")
    assert not (tmp_path / "out").exists()
