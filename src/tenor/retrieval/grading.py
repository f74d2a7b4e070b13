"""Score search results against relevance labels, and answers against known ones."""

import json
import re
import string
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from tenor.corpus.frames import as_strings
from tenor.corpus.names import match_column
from tenor.errors import InputError

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def judgements(table: pl.DataFrame) -> dict[str, dict[str, float]]:
    """Each query's relevant docs, from columns of query ids, doc ids and maybe grades."""
    if table.width == 4 and table.to_series(1).n_unique() == 1:
        # TREC's layout has a constant second column.
        table = table.drop(table.columns[1])
    if table.width < 2:
        raise InputError(
            "--qrels needs a column of query ids, one of doc ids, and maybe one of grades."
        )
    queries, docs, *rest = (as_strings(column) for column in table)
    grades = rest[0].cast(pl.Float64, strict=False).fill_null(0) if rest else [1.0] * len(table)
    found: dict[str, dict[str, float]] = {}
    for query, doc, grade in zip(queries, docs, grades, strict=True):
        if grade > 0:
            found.setdefault(query, {})[doc] = grade
    return found


def ranking_figures(
    ranked: Sequence[Sequence[str]], relevant: Sequence[Mapping[str, float]], k: int
) -> dict[str, Any]:
    """Means over queries, at `k`, with linear gains as in trec_eval."""
    discounts, rows = 1 / np.log2(np.arange(2, k + 2)), []
    for docs, grades in zip(ranked, relevant, strict=True):
        gains = np.array([grades.get(doc, 0) for doc in dict.fromkeys(docs)][:k])
        ideal = np.array(sorted(grades.values(), reverse=True)[:k])
        [places] = np.nonzero(gains)
        ndcg = gains @ discounts[: len(gains)] / (ideal @ discounts[: len(ideal)])
        rows.append((ndcg, len(places) / len(grades), 1 / (places[0] + 1) if len(places) else 0))
    return {"queries": len(rows), "k": k} | dict(
        zip(("ndcg", "recall", "mrr"), np.mean(rows, 0).tolist(), strict=True)
    )


def known_answers(table: pl.DataFrame) -> list[list[str]]:
    """A blank, or an empty list, says that there is none."""
    names = [match_column(name, table.columns) for name in ("answers", "answer", "answers.text")]
    if not (name := next(filter(None, names), None)):
        raise InputError("--answers needs a column named answers, or answer.")

    def parsed(cell: str) -> list[str]:
        with suppress(ValueError):
            if isinstance(found := json.loads(cell), list):
                return list(map(str, found))
        return [cell] if cell.strip() else []

    return list(map(parsed, as_strings(table[name]).fill_null("")))


def answer_figures(given: Sequence[str | None], known: Sequence[list[str]]) -> dict[str, Any]:
    """SQuAD's measures on the answerable questions, where no answer counts as 0."""
    pairs = list(zip(given, known, strict=True))
    answerable = [
        (_words(answer or ""), list(map(_words, golds))) for answer, golds in pairs if golds
    ]
    declined = [answer is None for answer, golds in pairs if not golds]

    def mean(values: Sequence[float]) -> float | None:
        return float(np.mean(values)) if values else None

    return {
        "answerable": len(answerable),
        "exact_match": mean([bool(words) and words in golds for words, golds in answerable]),
        "f1": mean([max(_f1(words, gold) for gold in golds) for words, golds in answerable]),
        "unanswerable": len(declined),
        "declined": mean(declined),
    }


def _words(text: str) -> list[str]:
    return re.sub(r"\b(?:a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split()


def _f1(words: list[str], gold: list[str]) -> float:
    return 2 * (Counter(words) & Counter(gold)).total() / max(len(words) + len(gold), 1)
