import json
import math

import polars as pl
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from sklearn.feature_extraction.text import CountVectorizer

import tenor

FOX = "the quick brown fox jumps over the lazy dog"
some_texts = st.lists(st.text(max_size=30).map("a".__add__), min_size=1, max_size=3)
sentences = st.lists(
    st.lists(st.sampled_from("abcd"), min_size=1, max_size=6).map(" ".join), min_size=1, max_size=4
)


@pytest.mark.parametrize("unit", ["words", "sentences", "characters"])
@given(some_texts)
def test_the_slice_is_the_token(unit, texts):
    found = tenor.text.tokens(texts, unit)
    assert found["row"].n_unique() == len(texts)
    assert all(texts[row][start:end] == token for row, start, end, token in found.rows())


def test_word_forms_and_negations_stay():
    found = tenor.text.tokens(
        ["The mice weren’t running<br />"],
        lower=True,
        contractions=True,
        drop_stop_words=True,
        stems=True,
        lemmas=True,
    )
    assert found["start", "token", "stem", "lemma"].rows() == [
        (4, "mice", "mice", "mouse"),
        (9, "not", "not", "not"),
        (17, "running", "run", "run"),
    ]


def test_subwords_come_from_the_hub_or_are_learned(tmp_path, command):
    found = tenor.text.tokens(["😍 tokenizing"], tokenizer="sentence-transformers/all-MiniLM-L6-v2")
    assert found["start", "end", "token"].rows()[1:] == [(2, 7, "token"), (7, 12, "##izing")]
    (tmp_path / "t.txt").write_text("low lower lowest\nslow slower\n")
    command(
        "text", "tokens", "t.txt", "--train-bpe", 14, "--save-tokenizer", "bpe.json", check=True
    )
    assert len(json.loads((tmp_path / "bpe.json").read_text("utf-8"))["model"]["vocab"]) == 14
    assert tenor.text.tokens(["low"], tokenizer=tmp_path / "bpe.json")["token"].to_list() == [
        "▁low"
    ]


@given(sentences)
def test_counts_are_scikit_learns(texts):
    ours, names = tenor.text.matrix(texts, ngrams=3)
    counter = CountVectorizer(token_pattern=r"\w+", ngram_range=(1, 3), vocabulary=names)
    assert (ours.toarray() == counter.fit_transform(texts).toarray()).all()
    assert tenor.text.terms(texts, ngrams=3)["count"].sum() == sum(
        len(counter.build_analyzer()(t)) for t in texts
    )


def test_terms_that_set_groups_apart(tickets):
    top = tenor.text.terms(tickets, by="label", top=5, drop_stop_words=True)
    assert "broken" in top.filter(group="bug")["term"] and "app" not in top["term"]
    assert tenor.text.terms(["a a b", "a"], per_row=True, top=1)["row", "term", "count"].rows() == [
        (0, "a", 2),
        (1, "a", 1),
    ]


def test_matches_have_context_groups_and_offsets():
    found = tenor.text.find(
        ["none", "😍 Café 12 days, then 3 Weeks $1"],
        r"(?P<n>\d+) (days|weeks)(x)?",
        width=5,
        ignore_case=True,
    )
    assert found.columns[6:] == ["n", "group_2", "group_3"]
    assert found.rows() == [
        (1, 7, 14, "Café ", "12 days", ", the", "12", "days", None),
        (1, 21, 28, "then ", "3 Weeks", " $1", "3", "Weeks", None),
    ]
    assert tenor.text.find(["a" * 100_000 + "!"], "(a+)+$").is_empty()
    with pytest.raises(tenor.InputError, match="backreferences"):
        tenor.text.find(["aa"], r"(a)\1")


def test_scores_are_the_libraries_and_blank_lines_count(tmp_path, command):
    outputs, references = (
        ["the cat sat on the mat", "", "a dog\u2028barks loudly"],
        ["the cat sat on a mat", "nothing", "the dog barks"],
    )
    for name, lines in (("o.txt", outputs), ("r.txt", references), ("short.txt", references[:2])):
        (tmp_path / name).write_bytes("\ufeff".encode() + "\r\n".join([*lines, ""]).encode())
    found = json.loads(command("text", "score", "o.txt", "--reference", "r.txt", "--json").stdout)
    assert found["bleu"] == sacrebleu.corpus_bleu(outputs, [references]).score > found["bleu_low"]
    assert found["chrf"] == sacrebleu.corpus_chrf(outputs, [references]).score
    each = [
        RougeScorer(["rougeL"]).score(*pair)["rougeL"].fmeasure
        for pair in zip(references, outputs, strict=True)
    ]
    assert found["rougeL"] == pytest.approx(sum(each) / 3)
    assert (
        "3 lines of output, and 2 in"
        in command("text", "score", "o.txt", "--reference", "short.txt").stderr
    )


def test_perplexity_is_transformers():
    transformers, name = pytest.importorskip("transformers"), "distilbert/distilgpt2"
    ids = transformers.AutoTokenizer.from_pretrained(name)(
        "<|endoftext|>" + FOX, return_tensors="pt"
    ).input_ids
    loss = transformers.AutoModelForCausalLM.from_pretrained(name)(ids, labels=ids).loss.item()
    assert tenor.text.score([FOX, ""], lm=name)["perplexity"] == pytest.approx(
        math.exp(loss), rel=1e-3
    )


def test_the_transition_table_and_seeded_generation():
    model = tenor.text.markov([FOX], order=1)
    assert model.transitions().filter(context="the")["next", "probability"].rows() == [
        ("lazy", 0.5),
        ("quick", 0.5),
    ]
    assert model.generate(9, seed=1) == model.generate(9, seed=1) != model.generate(9, seed=2)
    second = tenor.text.markov([FOX, ""], order=2)
    assert second.transitions().filter(context="over the")["next"].to_list() == ["lazy"]
    assert second.generate(start="A brown") == ["a brown fox jumps over the lazy dog"]
    assert second.perplexity([FOX]) < 2 < second.perplexity(["the unseen dog jumps"]) < math.inf


@settings(max_examples=40)
@given(sentences, st.integers(0, 4), st.text("abz ", max_size=8))
def test_smoothed_probabilities_sum_to_one(texts, order, context):
    chances = tenor.text.markov(texts, order).probabilities(context)["probability"]
    assert chances.sum() == pytest.approx(1) and chances.min() > 0


def test_a_parse_is_a_table_valid_conllu_and_a_safe_page():
    pytest.importorskip("en_core_web_sm")
    conllu = pytest.importorskip("conllu")
    texts = ["", "  Anna didn't visit\tParis.\n\nShe typed <script>alert(1)</script> twice."]
    table = tenor.text.parse(texts)
    assert all(
        texts[1][start:end] == token for start, end, token in table["start", "end", "token"].rows()
    )
    assert table.filter(token="Paris")["upos", "entity"].row(0) == ("PROPN", "B-GPE")
    trees = conllu.parse(tenor.text.conllu(table))
    assert trees[0].metadata["text"] == "Anna didn't visit Paris."
    assert [each.to_tree().token["lemma"] for each in trees][:2] == ["visit", "type"]
    page = tenor.text.trees(table.with_columns(token=pl.lit("<script>")))
    assert "<svg" in page and "<script" not in page


def test_a_missing_pipeline_gives_its_install_command():
    pytest.importorskip("spacy")
    with pytest.raises(tenor.InputError, match="python -m spacy download xx_absent"):
        tenor.text.parse(["Hello"], "xx_absent")
