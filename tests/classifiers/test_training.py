import gzip
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV

import tenor
from tenor.classifiers.examples import Examples
from tenor.classifiers.inputs import Texts
from tenor.classifiers.labels import read_labels
from tenor.classifiers.lexicon import Lexicon
from tenor.classifiers.ngrams import NGrams
from tenor.classifiers.vector_files import read_vectors
from tenor.models.hardware import Hardware

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


def texts_of(texts):
    return Texts(pl.DataFrame({"text": texts}), Hardware())


def test_spellings_of_a_label_are_one_class_and_a_blank_is_unlabelled(tickets):
    labels = ["Negative"] * 40 + ["Positive"] * 30 + ["positive "] * 9 + [""]
    model = tenor.train(tickets.with_columns(label=pl.Series(labels)), method="tfidf")
    assert list(model.classes_) == ["Negative", "Positive"]
    assert model.summary["unlabelled"] == 1


@pytest.mark.parametrize(
    ("cells", "names", "multi"),
    [
        (["a; b", "a", "B", "b"], ["a", "b"], True),
        (["['a', 'b']", "[]", '["a"]'], ["a", "b"], True),
        (["['a' 'b']", "[a, b]", "[ 8 20]"], ["20", "8", "a", "b"], True),
        (
            ["caf\xe9", "caf\xe9", "cafe\u0301", "\uff42ug", "bug.", "bug", "bug"],
            ["bug", "caf\xe9"],
            False,
        ),
        (["Home, Garden", "Toys"], ["Home, Garden", "Toys"], False),
        (["1", "1.0", "1", "007", "none"], ["007", "1", "none"], False),
    ],
)
def test_lists_of_labels_are_told_from_labels_with_marks(cells, names, multi):
    labels = read_labels(pl.Series(cells), None)
    assert (labels.names, labels.multi) == (names, multi)


@pytest.mark.parametrize("method", ["tfidf", "vectors"])
def test_a_rare_class_trains_and_its_recall_is_shown(method, tmp_path, command):
    rows = [f"order {n} arrived fine,ok" for n in range(98)]
    rows += ["I want my money back,refund", "give my money back now,refund"]
    (tmp_path / "t.csv").write_text("\n".join(["text,label", *rows]))
    done = command("train", "t.csv", "-o", "m", "--method", method)
    assert "recall" in done.stdout and "%  refund" in done.stdout


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 40), st.booleans()), min_size=40))
def test_copies_and_groups_stay_on_one_side(rows):
    rows += [(100 + n, 100 + n, n % 2 == 0) for n in range(4)]
    texts = [f"Text {n}!" if at % 2 else f"text  {n}" for at, (n, _, _) in enumerate(rows)]
    targets, places = np.array([[yes, not yes] for *_, yes in rows]), np.arange(len(rows))
    groups = pl.Series([str(group) for _, group, _ in rows])
    examples = Examples(texts_of(texts), targets, ["a", "b"], False, places, places < 0, groups)
    for train, held in examples.folds(5):
        assert len(train) and len(held)
        for column in (0, 1):
            assert not {rows[at][column] for at in train} & {rows[at][column] for at in held}


def test_training_texts_that_are_in_dev_are_dropped_and_a_strange_dev_is_named(tickets):
    dev = pl.DataFrame(
        {
            "text": [f"Rain is due on day {n} of the month" for n in range(40)]
            + [tickets["text"][0].upper()],
            "label": ["bug", "praise"] * 20 + ["bug"],
        }
    )
    summary = tenor.train(tickets, dev=dev, method="tfidf").summary
    assert (summary["also_in_dev"], summary["trained_on"], summary["held_out"]) == (1, 79, 41)
    assert "another distribution" in summary["warnings"][0]
    mixed = tickets.sample(fraction=1, shuffle=True, seed=0)
    assert not tenor.train(mixed[20:], dev=mixed[:20], method="tfidf").summary["warnings"]


def test_a_wrong_label_is_found_and_stays_text_in_the_report(tickets):
    wrong = pl.DataFrame(
        {"text": ["<script>x</script> The map is broken again"], "label": ["praise"]}
    )
    model = tenor.train(pl.concat([tickets, wrong]), method="tfidf")
    assert [(e["row"], e["suggested"]) for e in model.summary["label_errors"]] == [(80, "bug")]
    assert "<script>" not in model.report()


@pytest.fixture(scope="module")
def noisy():
    """One word agrees with the label four times in five, among words that say nothing."""
    random = np.random.default_rng(0)
    labels = random.integers(2, size=2000)
    cues = np.where(random.random(2000) < 0.8, labels, 1 - labels)
    noise = random.choice("red tall desk rain lamp soft city blue road milk".split(), (2000, 3))
    texts = [
        f"{['cat', 'dog'][c]} {' '.join(n)} {at}"
        for at, (c, n) in enumerate(zip(cues, noise, strict=True))
    ]
    return pl.DataFrame({"text": texts, "label": labels}).sample(fraction=1, shuffle=True, seed=0)


def test_probabilities_are_calibrated(noisy):
    model, new = tenor.train(noisy[:1000], method="bayes"), noisy[1000:]
    sure, figures = tenor.predict(model, new)["probability"].mean(), tenor.evaluate(model, new)
    assert sure == pytest.approx(figures["accuracy"], abs=0.05)
    assert figures["calibration_error"] < 0.06


def test_freezing_is_compared_and_the_overfitting_named(noisy):
    model = tenor.train(
        noisy[:600], method="vectors", compare_freezing=True, learning_rate=0.02, patience=8
    )
    assert list(model.summary["curves"]) == ["frozen", "unfrozen"]
    assert any("Overfitting (unfrozen)" in each["text"] for each in model.summary["diagnosis"])
    assert model.report().count("<svg") == 2


def test_auto_leaves_out_what_would_pass_its_budget(noisy):
    long = noisy.with_columns(pl.col("text") + " and so on" * 40)
    tried = tenor.train(long, budget=1).summary["tried"]
    assert "skipped" in tried[-1] and any(each["chosen"] for each in tried)


def test_word_ngrams_are_scikit_learns(tickets):
    texts = tickets["text"].str.replace(",", "").to_list()
    _, ours = NGrams.fit(texts_of(texts), [1, 2], 2)
    theirs = TfidfVectorizer(
        ngram_range=(1, 2), sublinear_tf=True, token_pattern=r"\w+"
    ).fit_transform(texts)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)


def test_a_negation_turns_its_own_clause_only():
    balance = Lexicon.vader()(texts_of(["It isn’t good", "Not cheap, but good", "not", "good"]))[
        :, 0
    ]
    assert balance[0] < 0 < min(balance[1], balance[3])


@pytest.mark.parametrize(
    "content", ["crashes,-2\nbroken,-2\njoy,3\n", "word\tscore\ncrashes\t-2\njoy\t3\n"]
)
def test_the_users_own_word_list(tmp_path, tickets, content):
    (tmp_path / "words.csv").write_text(content)
    model = tenor.train(tickets, method="lexicon", lexicon=tmp_path / "words.csv")
    assert list(model.predict(["it crashes", "a joy"])) == ["bug", "praise"]


def test_vector_files_of_each_kind_read_alike(tmp_path, tickets):
    vectors = {
        "broken": [1.0, 0.0],
        "crashes": [1.0, 0.5],
        "wonderful": [-1.0, 0.0],
        "joy": [-1.0, 0.5],
    }
    lines = "".join(f"{word} {a} {b} \r\n" for word, (a, b) in vectors.items()).encode()
    packed = b"".join(
        w.encode() + b" " + np.float32(v).tobytes() + b"\n" for w, v in vectors.items()
    )
    files = {
        "glove.txt.gz": gzip.compress(lines),
        "fast.vec": b"4 2\n" + lines,
        "w2v.bin": b"4 2\n" + packed,
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        assert {w: v.tolist() for w, v in read_vectors(tmp_path / name, ()).items()} == vectors
    model = tenor.train(tickets, method="vectors", vectors=tmp_path / "fast.vec")
    # Words that the file lacks are not in the mean.
    assert np.ptp(model.predict_proba(["joy", "such a joy to use"]), axis=0).max() == 0


def test_knn_shows_its_neighbours(tickets):
    [found] = tenor.predict(
        tenor.train(tickets, method="knn", neighbours=3), [tickets["text"][7]]
    ).to_dicts()
    assert (found["neighbours"][0], len(found["neighbours"]), found["nearest"]) == (
        7,
        3,
        found["text"],
    )


def test_it_is_a_scikit_learn_estimator(tickets):
    answers = (tickets["label"] == "bug").cast(pl.Int64).to_numpy()
    search = GridSearchCV(
        clone(tenor.Classifier()), {"method": ["tfidf", "bayes"]}, cv=2, scoring="roc_auc"
    )
    assert search.fit(tickets["text"].to_list(), answers).predict(
        ["it is broken again"]
    ).tolist() == [1]


def test_a_stopped_fine_tuning_goes_on_from_its_checkpoint(tickets, tmp_path, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setattr("tenor.models.loop.CHECKPOINT_SECONDS", 0)
    options = {"method": "finetune", "model": SMALL, "epochs": 2, "batch_size": 32}

    def stop(done, *_):
        if done == 4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tenor.train(tickets, tmp_path, progress=stop, **options)
    steps = []
    model = tenor.train(tickets, tmp_path, progress=lambda done, *_: steps.append(done), **options)
    assert steps[0] == 4 and len(model.summary["curves"]["all-MiniLM-L6-v2"]) == 2
    assert not list(tmp_path.rglob("checkpoint-*"))


def test_adapting_changes_the_encoder_before_tuning(tickets):
    pytest.importorskip("transformers")
    options = {"method": "finetune", "model": SMALL, "epochs": 1, "batch_size": 80}
    plain, adapted = (tenor.train(tickets, adapt=each, **options) for each in (None, tickets))
    name = "embeddings.word_embeddings.weight"
    before, after = (
        each.trained_.model.scorer.embedder.model.arrays[name] for each in (plain, adapted)
    )
    assert (before != after).any()


def test_the_command_trains_predicts_and_labels_an_analysis(tickets, tmp_path, command):
    tickets.rename({"text": "q7", "label": "kind"}).with_columns(q9=pl.lit("a b c d")).write_csv(
        tmp_path / "t.csv"
    )
    command(
        "train",
        "t.csv",
        "-o",
        "m",
        "--method",
        "tfidf",
        "--text",
        "q7",
        "--label",
        "kind",
        check=True,
    )
    assert json.loads(command("evaluate", "m", "t.csv", "--json").stdout)["accuracy"] == 1
    (tmp_path / "new.txt").write_text('=HYPERLINK("x") is broken again\n')
    command("predict", "m", "new.txt", "-o", "p.csv", check=True)
    assert pl.read_csv(tmp_path / "p.csv")["label", "text"].row(0) == (
        "bug",
        ' =HYPERLINK("x") is broken again',
    )
    assert command("predict", "m", "t.csv", "-o", "t.csv").returncode == 2
    analysis = tenor.analyze(tickets[::20], classifier=tmp_path / "m", by="label")
    assert analysis.reviews["label"].equals(analysis.reviews["input_label"])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t[:30], {}, "two or more different labels"),
        (lambda t: t.select("text"), {}, "no column that looks like labels"),
        (lambda t: t[39:41], {}, "No label has two different texts"),
        (lambda t: t, {"hidden": 8}, "--hidden does nothing for --method auto"),
        (lambda t: t, {"method": "magic"}, "There is no method 'magic'"),
        (lambda t: t, {"method": "vectors", "vectors": "absent.txt"}, "could not be read as word"),
    ],
)
def test_bad_input_is_named(tickets, change, options, message):
    with pytest.raises(tenor.InputError, match=message):
        tenor.train(change(tickets), **options)


def test_classes_need_no_training():
    texts = ["The app crashes when I save.", "Please add a dark mode.", "I love this app!", ""]
    table = tenor.predict(None, texts, classes="bug,request,praise")
    assert table["label"].to_list() == ["bug", "request", "praise", None]


def test_a_language_model_sees_the_examples_and_can_name_only_a_class(endpoint, tickets):
    endpoint.replies = [
        lambda asked: "Bug." if "fire" in asked["messages"][-1]["content"] else "spam"
    ]
    table = tenor.predict(
        None, ["It is on fire", "Hello"], llm="m", llm_url=endpoint.url, examples=tickets
    )
    assert table["label"].to_list() == ["bug", None]
    assert [each["role"] for each in endpoint.requests[0]["messages"]].count("assistant") == 8


def test_labels_and_other_columns_keep_their_spelling_and_type(tickets):
    is_bug = pl.col("label") == "bug"
    table = tickets.select(
        "text",
        recommended=pl.when(is_bug).then(pl.lit("No")).otherwise(pl.lit("Yes")),
        date=pl.lit("03/04/2024 10:22"),
    )
    model = tenor.train(table, label="recommended", method="bayes")
    assert tenor.evaluate(model, table)["accuracy"] == 1
    assert tenor.predict(model, table)["label", "recommended", "date"].row(0) == (
        "No",
        "No",
        "03/04/2024 10:22",
    )
    numbered = tickets.with_columns(is_bug.cast(pl.Int64))
    assert tenor.train(numbered, method="bayes").score(numbered["text"], numbered["label"]) == 1


@pytest.fixture(scope="module")
def marked():
    """Texts with none, one or both of two labels."""
    said = {"billing": "I was charged twice", "login": "my password is refused"}
    rows = [(n % 2, n // 2 % 2, n) for n in range(80)]
    texts = [
        " and ".join([f"Hello from desk {n}", *[said["billing"]] * a, *[said["login"]] * b])
        for a, b, n in rows
    ]
    return pl.DataFrame(
        {"text": texts, "billing": [r[0] for r in rows], "login": [r[1] for r in rows]}
    )


def as_lists(table, spelled):
    return table.select("text", labels=pl.format(spelled, "billing", "login"))


@pytest.mark.parametrize(
    ("form", "options", "names"),
    [
        (lambda t: t.select("text", labels=pl.concat_list("billing", "login")), {}, ["0", "1"]),
        (lambda t: as_lists(t, "[{}. {}.]"), {}, ["0", "1"]),
        (lambda t: t, {}, ["billing", "login"]),
        (
            lambda t: t.with_columns(pl.col("login") > 0, id=pl.int_range(80)),
            {},
            ["billing", "login"],
        ),
        (
            lambda t: t.with_columns(paid=1, tier=pl.lit("a")),
            {"label": "billing,login"},
            ["billing", "login"],
        ),
    ],
)
def test_labels_marked_with_0_and_1(marked, form, options, names):
    model = tenor.train(table := form(marked), method="tfidf", **options)
    asked = ["Hello, my password is refused", "I was charged twice and my password is refused"]
    assert model.summary["labels"] == names and model.predict(asked).tolist() == [[0, 1], [1, 1]]
    assert tenor.evaluate(model, table)["accuracy"] == 1


def test_a_stray_cell_costs_its_record_and_not_its_label(tickets):
    columns = tickets.to_dummies("label").cast(pl.String)
    names = columns.drop("text").columns
    columns[0, names[0]], columns[1, names[1]] = "#N/A", f"{columns[1, names[1]]}.0E+00"
    model = tenor.train(columns, method="tfidf")
    assert (
        model.summary["labels"] == names
        and model.summary["validation"]["texts"] == len(tickets) - 1
    )


def test_lists_of_class_numbers_are_not_marks():
    assert read_labels(pl.Series(["[0, 1]", "[1]", "[0, 2]"]), None).targets[0].tolist() == [
        1,
        1,
        0,
    ]


def test_fasttexts_format_whatever_the_files_name_and_its_commas(tickets, tmp_path):
    lines = [f"__label__{label} Well, {text}" for text, label in tickets["text", "label"].rows()]
    (file := tmp_path / "tickets.train").write_text("\n".join(lines))
    model = tenor.train(file, method="tfidf")
    assert list(model.predict(["It is broken again"])) == ["bug"]
    assert tenor.predict(model, file)["text"][0] == f"Well, {tickets['text'][0]}"
    file.write_text("\n".join([*lines, "__label__bug __label__praise Broken, but lovely"]))
    assert tenor.train(file, method="tfidf").summary["multi_label"]


def test_a_thin_class_is_named_and_the_model_is_not_called_sound(tickets):
    odd = "Where is my invoice;Delete my account;It is broken;Any jobs going;I love it".split(";")
    rare = pl.DataFrame({"text": odd, "label": "other"})
    [finding] = tenor.train(pl.concat([tickets, rare]), method="tfidf").summary["diagnosis"]
    assert finding["finding"] == "thin" and "other (5 texts" in finding["text"]
    assert tenor.train(tickets, method="tfidf").summary["diagnosis"][0]["finding"] == "sound"


def test_accuracy_is_given_against_the_share_answered(noisy):
    model = tenor.train(noisy[:1000], method="bayes")
    table, figures = tenor.predict(model, noisy[1000:]), tenor.evaluate(model, noisy[1000:])
    assert len(figures["answered"]) > 1 and "Share answered" in model.report()
    for each in figures["answered"]:
        kept = table.filter(pl.col("probability") >= each["threshold"])
        assert len(kept) / len(table) == each["share"]
        assert (kept["label"].cast(int) == kept["input_label"]).mean() == each["accuracy"]


@pytest.mark.parametrize("method", ["encoder", "tfidf"])
def test_about_a_twentieth_of_like_texts_is_unfamiliar_and_most_others_are(example_file, method):
    reviews = pl.read_csv(example_file).select(text="review", label="product")
    others = ["Who won the cup final?", "Translate goodbye into Welsh", "Book me a train to Leeds"]
    flagged, caught = [], []
    for seed in range(5):
        shuffled = reviews.sample(fraction=1, shuffle=True, seed=seed)
        model = tenor.train(shuffled[:220], method=method)
        flagged.extend(tenor.predict(model, shuffled[220:])["unfamiliar"])
        caught.extend(tenor.predict(model, others)["unfamiliar"])
    assert 0.02 < np.mean(flagged) < 0.08 and np.mean(caught) > 0.5


def test_the_top_labels_come_in_order(tickets):
    table = tenor.predict(tenor.train(tickets, method="bayes"), ["It is broken", ""], top=5)
    assert table["row", "rank", "label"].rows() == [
        (0, 1, "bug"),
        (0, 2, "praise"),
        (1, None, None),
    ]
