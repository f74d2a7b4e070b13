"""Each contender's training, as a function that returns the function which predicts."""

import re
import tempfile
from pathlib import Path

import numpy as np

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def tenor_method(texts, labels, **options):
    import tenor

    return tenor.Classifier(**options).fit(texts, labels).predict


def scikit_learn(texts, labels, characters=True):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    grams = [TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)]
    grams += [
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    ] * characters
    return make_pipeline(make_union(*grams), LinearSVC(C=0.5)).fit(texts, labels).predict


def spaced(text):
    return " ".join(re.findall(r"\w+|[^\w\s]", text.lower()))


def fast_text_model(texts, labels):
    import fasttext

    with tempfile.TemporaryDirectory() as folder:
        lines = (
            f"__label__{labels[at]} {spaced(texts[at])}\n"
            for at in np.random.default_rng(0).permutation(len(texts))
        )
        (path := Path(folder, "train.txt")).write_text("".join(lines))
        return fasttext.train_supervised(
            str(path), epoch=25, lr=0.5, wordNgrams=2, dim=50, thread=2, verbose=0
        )


def fast_text(texts, labels):
    model = fast_text_model(texts, labels)
    return lambda new: [
        each[0].removeprefix("__label__") for each in model.predict(list(map(spaced, new)))[0]
    ]


def model_to_vec(texts, labels):
    from model2vec.distill import distill
    from model2vec.train import StaticModelForClassification

    model = StaticModelForClassification.from_static_model(model=distill(MINILM))
    # The exported pipeline is its fast way to predict.
    return model.fit(texts, labels).to_pipeline().predict


def set_fit(texts, labels):
    """A short contrastive stage, as its default takes hours. Prediction costs the same."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(MINILM)
    with tempfile.TemporaryDirectory() as folder:
        options = TrainingArguments(
            folder, max_steps=30, num_iterations=1, report_to="none", save_strategy="no"
        )
        Trainer(
            model, options, train_dataset=Dataset.from_dict({"text": texts, "label": labels})
        ).train()
    return model.predict


def trainer(rows, name, bf16):
    """One epoch, with dynamic padding and unsorted batches."""
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        name, num_labels=2, ignore_mismatched_sizes=True
    )
    encoded = [
        {**tokenizer(row["sentence1"], row["sentence2"]), "label": int(row["label"])}
        for row in rows
    ]
    with tempfile.TemporaryDirectory() as folder:
        options = transformers.TrainingArguments(
            folder,
            per_device_train_batch_size=16,
            num_train_epochs=1,
            use_cpu=True,
            bf16=bf16,
            save_strategy="no",
            report_to="none",
        )
        transformers.Trainer(
            model, options, train_dataset=encoded, processing_class=tokenizer
        ).train()
