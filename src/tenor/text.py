"""The text tools. Each takes what `tenor.read` takes, and passes it any other keywords.

Each imports its own libraries, which take longer to load than most corpora take to read.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tenor.corpus import Source, files, read
from tenor.corpus.frames import as_strings
from tenor.corpus.records import lines
from tenor.errors import InputError, check_at_least, check_choice, needs_extra
from tenor.stats.bootstrap import with_interval
from tenor.text_tools.markov import Markov
from tenor.text_tools.matches import matches

if TYPE_CHECKING:
    from scipy import sparse

__all__ = [
    "Markov",
    "conllu",
    "find",
    "markov",
    "matrix",
    "parse",
    "score",
    "terms",
    "tokens",
    "train_bpe",
    "trees",
]

Lines = str | os.PathLike[str] | Sequence[str]


def tokens(
    source: Source,
    unit: str | None = None,
    *,
    tokenizer: Any = None,
    lower: bool = False,
    contractions: bool = False,
    drop_stop_words: bool = False,
    stems: bool = False,
    lemmas: bool = False,
    **columns: Any,
) -> pl.DataFrame:
    """Split `source`, read with `columns`, into rows of `row, start, end, token`.

    Args:
        unit: "words", "sentences", "characters" or, with a tokenizer, "subwords".
        tokenizer: A hub model, a file, or one from `train_bpe`.
        lower: Put tokens in lower case.
        contractions: Spell contractions out.
        drop_stop_words: Leave out words such as "the".
        stems: Add a `stem` column.
        lemmas: Add a `lemma` column.
    """
    from tenor.text_tools import tokens as splitting

    unit = unit or ("words" if tokenizer is None else "subwords")
    check_choice("unit", unit, [*splitting.UNITS, "subwords"])
    if (unit == "subwords") != (tokenizer is not None):
        raise InputError("Subwords, and only they, need --tokenizer or --train-bpe.")
    if unit != "words" and (contractions or drop_stop_words or stems or lemmas):
        raise InputError("Contractions, stop words, stems and lemmas are for --unit words.")
    table = read(source, **columns).table
    found = (
        splitting.UNITS[unit](table)
        if tokenizer is None
        else splitting.subwords(table, _tokenizer(tokenizer))
    )
    found = splitting.expanded(found) if contractions else found
    found = splitting.without_stop_words(found) if drop_stop_words else found
    found = found.with_columns(pl.col("token").str.to_lowercase()) if lower else found
    forms = {"stem": stems and splitting.stems, "lemma": lemmas and splitting.lemmas}
    return found.with_columns(
        **{name: form(found["token"]) for name, form in forms.items() if form}
    )


def train_bpe(source: Source, size: int, **columns: Any) -> Any:
    """A `tokenizers.Tokenizer` of at most `size` pieces, from `source` read with `columns`."""
    from tenor.text_tools.tokens import learn_bpe

    check_at_least(2, train_bpe=size)
    return learn_bpe(read(source, **columns).table["text"], size)


def terms(
    source: Source,
    *,
    by: str | None = None,
    per_row: bool = False,
    ngrams: int = 1,
    drop_stop_words: bool = False,
    min_count: int = 1,
    top: int | None = None,
    **columns: Any,
) -> pl.DataFrame:
    """The counts and TF-IDF of the terms of `source`, read with `columns`.

    Args:
        by: Give the terms that set each of this column's groups apart.
        per_row: Count in each record.
        ngrams: The most words in a term.
        drop_stop_words: Leave out words such as "the".
        min_count: Leave out terms that occur less often.
        top: Keep only so many, or so many for each group or record.
    """
    from tenor.text_tools import terms as counting

    check_at_least(1, ngrams=ngrams, top=top)
    if by and per_row:
        raise InputError("Choose one of --by and --per-row.")
    corpus = read(source, **columns)
    counts = counting.term_counts(corpus.table["text"], ngrams, drop_stop_words, min_count)
    if by:
        groups = as_strings(corpus.column(by)).str.strip_chars().replace("", None)
        if groups.drop_nulls().n_unique() < 2:
            raise InputError(
                f"Column {by!r} has fewer than two values, so there is nothing to compare."
            )
        table, place = counting.by_group(*counts, groups), pl.int_range(pl.len()).over("group")
    elif per_row:
        table = counting.by_row(*counts, corpus.table["row"])
        place = pl.col("tfidf").rank("ordinal", descending=True).over("row") - 1
    else:
        table, place = counting.overall(*counts), pl.int_range(pl.len())
    return table if top is None else table.filter(place < top)


def matrix(
    source: Source,
    *,
    tfidf: bool = False,
    ngrams: int = 1,
    drop_stop_words: bool = False,
    min_count: int = 1,
    **columns: Any,
) -> "tuple[sparse.csr_array, list[str]]":
    """A row for each record of `source`, read with `columns`; and the terms of the columns.

    Args:
        tfidf: Give TF-IDF weights, and not counts.
        ngrams: The most words in a term.
        drop_stop_words: Leave out words such as "the".
        min_count: Leave out terms that occur less often.
    """
    from tenor.segmentation.counts import rarity, tf_idf
    from tenor.text_tools.terms import term_counts

    check_at_least(1, ngrams=ngrams)
    counts, names = term_counts(
        read(source, **columns).table["text"], ngrams, drop_stop_words, min_count
    )
    return tf_idf(counts, rarity(counts)) if tfidf else counts, names.to_list()


def find(
    source: Source, pattern: str, *, width: int = 40, ignore_case: bool = False, **columns: Any
) -> pl.DataFrame:
    """`row, start, end, left, match, right` for each match in `source`, read with `columns`.

    Args:
        pattern: A regular expression. Each of its groups adds a column.
        width: The characters to show on each side.
        ignore_case: Match in any letter case.
    """
    check_at_least(0, width=width)
    return matches(read(source, **columns).table, pattern, width, ignore_case)


def parse(
    source: Source, pipeline: str | os.PathLike[str] = "en_core_web_sm", **columns: Any
) -> pl.DataFrame:
    """A row for each token of `source`, read with `columns` and parsed by a spaCy `pipeline`.

    `head` is the `id` of another token of its sentence, or 0.
    """
    return _parsing().parsed(read(source, **columns).table, os.fspath(pipeline))


def conllu(parsed: pl.DataFrame) -> str:
    """The table `parsed`, from `parse`, in the CoNLL-U format."""
    return _parsing().conllu(parsed)


def trees(parsed: pl.DataFrame) -> str:
    """An HTML page with the dependency tree of each sentence in `parsed`, from `parse`."""
    from tenor.report.page import render_summary

    return render_summary("trees.html", {"trees": list(_parsing().trees(parsed))})


def score(
    outputs: Lines,
    *references: Lines,
    lm: str | os.PathLike[str] | None = None,
    device: str | None = None,
) -> dict[str, Any]:
    """Score lines of text by their overlap with references, and by their perplexity.

    Args:
        outputs: A file or a list of lines.
        *references: Files or lists, each with a line for each of those.
        lm: The language model for perplexity, by its hub name or its folder.
        device: "cpu", "cuda" or "cuda:N"; by default a GPU if torch sees one.
    """
    if not references and lm is None:
        raise InputError("Give --reference FILE to compare with, or --lm MODEL for perplexity.")
    said, known = _lines(outputs), list(map(_lines, references))
    for source, each in zip(references, known, strict=True):
        if len(each) != len(said):
            name = source if isinstance(source, str | os.PathLike) else "a reference"
            raise InputError(
                f"There are {len(said):,} lines of output, and {len(each):,} in {name}.\n"
                "They are compared line by line, blank lines included, so the counts must agree."
            )
    if not said or (lm is not None and not any(map(str.strip, said))):
        raise InputError("There is no output to score.")
    found: dict[str, Any] = {"lines": len(said), "signature": {}}
    if known:
        from tenor.text_tools.overlap import overlap_scores

        found |= overlap_scores(said, known)
    if lm is not None:
        from tenor.execution.token_scoring import language_model, token_scores
        from tenor.models.hardware import Hardware

        model = language_model(lm, hardware := Hardware(None, device))
        scored = token_scores(model, [line for line in said if line.strip()], hardware)
        losses = np.array([(-each["logp"].sum(dtype=float), len(each)) for each in scored])
        found |= with_interval("perplexity", losses, lambda sums: np.exp(sums[0] / sums[1]))
        found["signature"]["perplexity"] = (
            f"{model.model.name}@{model.model.revision[:12]}|{model.precision}|start-token"
        )
    return found


def markov(source: Source, order: int = 2, **columns: Any) -> Markov:
    """A model of `source`, read with `columns`, in which a word follows from `order` others."""
    return Markov(read(source, **columns).table["text"], order)


def _tokenizer(given: Any) -> Any:
    from tokenizers import Tokenizer

    from tenor.models.hub import HubModel
    from tenor.models.tokens import open_tokenizer

    if isinstance(given, Tokenizer):
        return given
    path = Path(given) / "tokenizer.json" if Path(given).is_dir() else Path(given)
    if not path.is_file():
        return open_tokenizer(HubModel.named(given))
    try:
        tokenizer = Tokenizer.from_file(str(path))
    except Exception as error:  # The library raises nothing narrower.
        raise InputError(f"{path} is not a tokenizer.json: {error}") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _parsing() -> Any:
    with needs_extra("parse", "Parsing"):
        from tenor.text_tools import parsing
    return parsing


def _lines(source: Lines) -> list[str]:
    if not isinstance(source, str | os.PathLike):
        return list(source)
    return [
        line.rstrip("\r\n") for line in lines(files.read_document(Path(source), str(source))[0])
    ]
