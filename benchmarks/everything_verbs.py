"""The verbs that `everything` times: how each is called through each interface, and its peer."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import tenor

QUESTIONS = ["How is the smell?", "Which cream lasts longest?", "Who ships to Canada?"]
_TARGET, _REFERENCE = "distilbert/distilgpt2", "EleutherAI/pythia-160m-deduped"


class Verb(NamedTuple):
    name: str
    arguments: str  # these, and `call`, run in a folder that holds the input
    call: Callable[[], object]
    peer: str
    requests: Callable[[list[str]], list[dict]] | None = None  # bodies for the route of its name


def _in_parts(texts):
    return [{"texts": texts[at : at + 200]} for at in range(0, len(texts), 200)]


def _text_tool(name, peer, *arguments):
    return Verb(
        f"text {name}",
        " ".join([*arguments, "in.csv -o o.csv"]),
        lambda: getattr(tenor.text, name)("in.csv", *arguments),
        peer,
    )


# Each job's usual number of rows, and its verbs in the order in which they need each other.
JOBS = {
    "opinions": (
        300,
        [
            Verb(
                "analyze",
                "in.csv -o out",
                lambda: tenor.analyze("in.csv"),
                "onnx_runtime",
                _in_parts,
            )
        ],
    ),
    "classifiers": (
        1_000,
        [
            Verb("train", "in.csv -o auto", lambda: tenor.train("in.csv"), "fasttext_train"),
            Verb(
                "train --method tfidf",
                "in.csv -o model",
                lambda: tenor.train("in.csv", method="tfidf"),
                "fasttext_train",
            ),
            Verb(
                "predict",
                "model in.csv -o o.csv",
                lambda: tenor.predict("model", "in.csv"),
                "fasttext_predict",
                _in_parts,
            ),
            Verb(
                "evaluate",
                "model in.csv",
                lambda: tenor.evaluate("model", "in.csv"),
                "fasttext_predict",
            ),
        ],
    ),
    "search": (
        300,
        [
            Verb("index", "in.csv -o idx", lambda: tenor.Index("own").add("in.csv"), "chroma_add"),
            Verb(
                "search",
                "idx --queries q.txt",
                lambda: tenor.Index("idx").search(QUESTIONS),
                "chroma_query",
                lambda _: [{"query": each} for each in QUESTIONS],
            ),
            Verb(
                "ask",
                "idx --queries q.txt",
                lambda: tenor.Index("idx").ask(QUESTIONS),
                "chroma_and_reader",
                lambda _: [{"question": each} for each in QUESTIONS],
            ),
        ],
    ),
    "recommenders": (
        10_000,
        [
            Verb(
                "recommend fit",
                "in.csv -o rec",
                lambda: tenor.Recommender.fit("in.csv"),
                "implicit_fit",
            ),
            Verb(
                "recommend for",
                "rec --all -o o.csv",
                lambda: tenor.load("rec").recommend(),
                "implicit_recommend",
                lambda _: [{"user": str(user)} for user in range(20)],
            ),
        ],
    ),
    "audit": (
        30,
        [
            Verb(
                "audit",
                f"in.csv --label none --model {_TARGET} --reference {_REFERENCE} -o out",
                lambda: tenor.audit("in.csv", label="none", model=_TARGET, reference=_REFERENCE),
                "transformers_delta",
            )
        ],
    ),
    "text": (
        1_000,
        [
            _text_tool("tokens", "nltk_tokens"),
            _text_tool("terms", "scikit_learn_terms"),
            _text_tool("find", "re_find", r"\w+ing"),
            _text_tool("markov", "markovify_chain"),
            Verb(
                "text score",
                "said.txt --reference known.txt",
                lambda: tenor.text.score(Path("said.txt"), Path("known.txt")),
                "sacrebleu_and_rouge",
            ),
        ],
    ),
    "parse": (100, [_text_tool("parse", "spacy_parse")]),
}
