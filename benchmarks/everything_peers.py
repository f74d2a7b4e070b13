"""Each verb's fastest peer, as the script that a user would write, from file to file.

python -m benchmarks.everything_peers PEER FOLDER

Each imports only what it needs, since start-up is timed too.
"""

import csv
import os
import pickle
import re
import sys
from pathlib import Path

csv.field_size_limit(10**8)


def _columns(*names):
    with Path("in.csv").open(newline="") as file:
        rows = csv.reader(file)
        places = list(map(next(rows).index, names))
        return list(zip(*([row[at] for at in places] for row in rows), strict=True))


def _texts():
    return list(_columns("text")[0])


def _lines(name):
    return Path(name).read_text().splitlines()


def _write(rows):
    with Path("peer.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def onnx_runtime():
    """Sentence polarity alone."""
    import sentencex

    from benchmarks.peers import onnx_logits

    sentences = [each for text in _texts() for each in sentencex.segment("en", text)]
    _write(row for batch in onnx_logits(Path("..", "onnx"), sentences) for row in batch)


def fasttext_train():
    from benchmarks.classifier_peers import fast_text_model

    fast_text_model(*_columns("text", "label")).save_model("fasttext.bin")


def fasttext_predict():
    import fasttext

    from benchmarks.classifier_peers import spaced

    _write(fasttext.load_model("fasttext.bin").predict(list(map(spaced, _texts())))[0])


def chroma_add():
    from benchmarks.search_peers import chroma_collection, fill

    fill(chroma_collection(Path("chroma")), {str(at): text for at, text in enumerate(_texts())})


def _chroma_hits(count):
    from benchmarks.search_peers import chroma_collection

    found = chroma_collection(Path("chroma")).query(query_texts=_lines("q.txt"), n_results=count)
    return found["documents"]


def chroma_query():
    _write(_chroma_hits(10))


def chroma_and_reader():
    """tenor's own reader, in transformers, on the two nearest texts."""
    import torch
    import transformers

    name = "deepset/tinyroberta-squad2"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model, answers = transformers.AutoModelForQuestionAnswering.from_pretrained(name), []
    for question, hits in zip(_lines("q.txt"), _chroma_hits(2), strict=True):
        pairs = tokenizer([question] * 2, hits, padding=True, truncation=True, return_tensors="pt")
        with torch.inference_mode():
            answers.append(model(**pairs).start_logits.argmax(1).tolist())
    _write(answers)


def implicit_fit():
    import numpy as np
    from scipy import sparse

    from benchmarks.recommender_peers import fitted_als

    cells = tuple(np.unique(ids, return_inverse=True)[1] for ids in _columns("user", "item"))
    matrix = sparse.csr_matrix((np.ones(len(cells[0]), "f4"), cells))
    Path("als.pickle").write_bytes(pickle.dumps((fitted_als(matrix), matrix)))


def implicit_recommend():
    model, matrix = pickle.loads(Path("als.pickle").read_bytes())
    _write(model.recommend(list(range(matrix.shape[0])), matrix, 10)[0])


def transformers_delta():
    from benchmarks.audit_peers import delta, load

    models = load("distilbert/distilgpt2"), load("EleutherAI/pythia-160m-deduped")
    # Cut to the context, as such scripts do.
    _write([float(delta(*models, text[:3000]))] for text in _texts())


def nltk_tokens():
    import nltk

    spans = nltk.WordPunctTokenizer().span_tokenize
    _write((row, a, b, text[a:b]) for row, text in enumerate(_texts()) for a, b in spans(text))


def scikit_learn_terms():
    from sklearn.feature_extraction.text import TfidfVectorizer

    matrix = (words := TfidfVectorizer()).fit_transform(_texts())
    _write(zip(words.get_feature_names_out(), matrix.sum(0).flat, strict=True))


def re_find():
    found = ((row, m) for row, text in enumerate(_texts()) for m in re.finditer(r"\w+ing", text))
    _write((row, *m.span(), m.string[max(m.start() - 40, 0) : m.end() + 40]) for row, m in found)


def spacy_parse():
    import spacy

    documents = spacy.load("en_core_web_sm").pipe(_texts())
    _write((t.text, t.lemma_, t.pos_, t.head.i, t.dep_) for each in documents for t in each)


def sacrebleu_and_rouge():
    import sacrebleu
    from rouge_score.rouge_scorer import RougeScorer

    said, known = _lines("said.txt"), _lines("known.txt")
    rouge = RougeScorer(["rouge1", "rouge2", "rougeL"])
    scores = [each(said, [known]) for each in (sacrebleu.corpus_bleu, sacrebleu.corpus_chrf)]
    _write([scores, map(rouge.score, known, said)])


def markovify_chain():
    import markovify

    chain = markovify.Chain([text.split() for text in _texts()], 2).model
    _write((" ".join(state), *each) for state, after in chain.items() for each in after.items())


if __name__ == "__main__":
    os.chdir(sys.argv[2])
    globals()[sys.argv[1]]()
