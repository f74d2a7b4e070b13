"""The text tools beside NLTK, scikit-learn and markovify, and against their references.

python -m benchmarks.text --data DIR [--only PART...]
"""

import gzip
from importlib import import_module

import numpy as np

from benchmarks.runs import alone, clocked, rows_of, run_parts


def _nltk_tokens(library, texts):
    splitter = library.WordPunctTokenizer()
    return [[(a, b, text[a:b]) for a, b in splitter.span_tokenize(text)] for text in texts]


def _nltk_terms(library, texts):
    splitter = library.RegexpTokenizer(r"\w+")
    return library.FreqDist(word for text in texts for word in splitter.tokenize(text.lower()))


def _nltk_chain(library, texts):
    triples = (library.trigrams(library.wordpunct_tokenize(text.lower())) for text in texts)
    return library.ConditionalFreqDist(((a, b), c) for each in triples for a, b, c in each)


_SKLEARN = "sklearn.feature_extraction.text"
TASKS = {
    "tokens with offsets": {
        "tenor.text": lambda library, texts: library.tokens(texts),
        "nltk": _nltk_tokens,
        # It gives no offsets.
        _SKLEARN: lambda library, texts: list(
            map(library.CountVectorizer().build_tokenizer(), texts)
        ),
    },
    "terms": {
        "tenor.text": lambda library, texts: library.terms(texts),
        "nltk": _nltk_terms,
        _SKLEARN: lambda library, texts: library.TfidfVectorizer().fit_transform(texts),
    },
    "terms of two words": {
        "tenor.text": lambda library, texts: library.terms(texts, ngrams=2),
        _SKLEARN: (
            lambda library, texts: library.TfidfVectorizer(ngram_range=(1, 2)).fit_transform(texts)
        ),
    },
    "order-2 transitions": {
        "tenor.text": lambda library, texts: library.markov(texts).transitions(),
        "nltk": _nltk_chain,
        "markovify": lambda library, texts: library.Chain([text.split() for text in texts], 2),
    },
}


def _time(task, name, path):
    return clocked(TASKS[task][name], import_module(name), [row["text"] for row in rows_of(path)])[
        1
    ]


def speed(data, _):
    """From a list of IMDB's 25,000 training reviews, after imports."""
    for task, contenders in TASKS.items():
        seconds = {name: alone(_time, task, name, data / "imdb" / "train") for name in contenders}
        yield f"{task}: " + ", ".join(
            f"{name} {s:.2f} s ({s / seconds['tenor.text']:.1f}x)" for name, s in seconds.items()
        )


def scores(data, _):
    import sacrebleu
    from rouge_score.rouge_scorer import RougeScorer

    import tenor

    outputs, references = zip(
        *((row["sentence1"], row["sentence2"]) for row in rows_of(data / "mrpc" / "test")),
        strict=True,
    )
    own, scorer = tenor.text.score(outputs, references), RougeScorer(["rouge1", "rouge2", "rougeL"])
    lines = [scorer.score(*pair) for pair in zip(references, outputs, strict=True)]
    theirs = {name: np.mean([each[name].fmeasure for each in lines]) for name in lines[0]}
    theirs |= {
        "bleu": sacrebleu.corpus_bleu(outputs, [references]).score,
        "chrf": sacrebleu.corpus_chrf(outputs, [references]).score,
    }
    yield from (
        f"{name} {own[name]:.6f}, and in its library {value:.6f}" for name, value in theirs.items()
    )


def tags(data, _):
    """From raw sentences. A treebank word whose span spaCy does not give counts as wrong."""
    import conllu
    import polars as pl

    import tenor

    with gzip.open(
        data / "ud-english-ewt" / "en_ewt-ud-test.conllu.gz", "rt", encoding="utf-8"
    ) as file:
        sentences = conllu.parse(file.read())
    gold = []
    for row, sentence in enumerate(sentences):
        end = 0
        for word in (each for each in sentence if isinstance(each["id"], int)):
            start = sentence.metadata["text"].index(word["form"], end)
            gold.append((row, start, end := start + len(word["form"]), word["upos"], word["xpos"]))
    parsed = tenor.text.parse([each.metadata["text"] for each in sentences])
    both = pl.DataFrame(gold, ["row", "start", "end", "u", "x"], orient="row").join(
        parsed, on=["row", "start", "end"], how="left"
    )
    shares = both.select(
        split=pl.col("token").is_not_null(),
        upos=pl.col("u").eq_missing(pl.col("upos")),
        xpos=pl.col("x").eq_missing(pl.col("xpos")),
    )
    yield (
        f"{len(gold):,} words: {shares.mean().to_dicts()};"
        f" {len(conllu.parse(tenor.text.conllu(parsed))):,} sentences load"
    )
    yield str(
        both.filter(pl.col("u") != pl.col("upos"))
        .group_by("u", "upos")
        .len()
        .top_k(6, by="len")
        .rows()
    )


if __name__ == "__main__":
    run_parts(__doc__, speed, scores, tags)
