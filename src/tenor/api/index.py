"""An index that answers questions about its feedback from an analysis of it."""

import hashlib
import os
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from tenor import storage
from tenor.analysis.asking.routing import is_for_a_manual, is_of_feedback, reviews_may_do_better
from tenor.corpus.selection import conditions_of
from tenor.execution.runner import Tables
from tenor.models.messages import Chat
from tenor.opinions.model import OpinionModels
from tenor.retrieval import records
from tenor.retrieval.answers import Answer
from tenor.retrieval.format import ANALYSES, KIND
from tenor.retrieval.searching import Searchable
from tenor.retrieval.sources import Indexed

if TYPE_CHECKING:
    from tenor.api.analysis import Analysis
    from tenor.retrieval.store import Store

_MODELS = OpinionModels()
# A table is feedback if it has ratings, or if so many of its first texts clearly take a side.
_SAMPLED, _LEAST, _OF_THE_TEXTS, _OF_ITS_SENTENCES, _CLEAR = 40, 3, 0.5, 0.3, 0.6


class Index(Searchable):
    __doc__ = Searchable.__doc__
    _feedback_in: tuple[object, list[Indexed], "Analysis | None"] = None, [], None

    def _judge(self, texts: Sequence[str]) -> Tables:
        from tenor.opinions.running import opinions_in

        return opinions_in(texts, _MODELS, self.hardware)

    def _answer(
        self,
        question: str,
        history: Sequence[tuple[str, str | None]],
        chat: Chat | None,
        options: dict[str, Any],
    ) -> Answer:
        """Feedback is answered from its analysis, and everything else from its passages."""
        (state, _), tables = self._current(), self._tables_of_feedback()
        where = conditions_of(options.get("where"))
        named = [name.lower() for name in where.get("source", [])]
        chosen = [each for each in state.sources if not named or each.name.lower() in named]
        if not any(each in tables for each in chosen):
            return super()._answer(question, history, chat, options)
        # A table without ratings may be of known faults and their cures.
        counted_only = [t for t in tables if "rating" in t.columns or not is_for_a_manual(question)]
        others = [each.name for each in chosen if each.chunks and each not in counted_only]
        if not others or is_of_feedback(question):
            return self._from_analysis(question, options)
        in_others = options | {"where": where | {"source": others}}
        found = super()._answer(question, history, chat, in_others)
        if not reviews_may_do_better(question, found.text):
            return found
        counted = self._from_analysis(question, options)
        return counted if counted.text or not found.closest else found

    def _from_analysis(self, question: str, options: dict[str, Any]) -> Answer:
        from tenor.api.answering import answer_from, given_filters

        analysis, where = self._analysis(), conditions_of(options.get("where"))
        roles = {role: own for role, own in analysis.summary["columns"].items() if role != "text"}
        where = {
            str((roles | records.ORIGIN).get(name, name)): each for name, each in where.items()
        }
        given = given_filters(where, options.get("since"), options.get("until"))

        def places(rows: Sequence[int]) -> dict[int, dict[str, Any]]:
            own = analysis.state.queries.records.filter(pl.col("row").is_in(rows))
            origins = own.select(
                "row", origin=pl.struct(*(pl.col(b).alias(a) for a, b in records.ORIGIN.items()))
            )
            return dict(origins.collect().iter_rows())

        return answer_from(analysis.counter, question, given, places)

    def _tables_of_feedback(self) -> list[Indexed]:
        state, store = self._current()
        if self._feedback_in[0] is not state:
            tables = [each for each in state.sources if store and self._is_feedback(store, each)]
            self._feedback_in = state, tables, None
        return self._feedback_in[1]

    def _is_feedback(self, store: "Store", source: Indexed) -> bool:
        if not records.is_table(source) or "rating" in source.columns:
            return records.is_table(source)
        texts = records.sample_texts(store, source, _SAMPLED)
        clear = pl.col("score").abs() >= _CLEAR
        # A fault is often told as a plain fact.
        takes_a_side = clear & (pl.col("subjective") | (pl.col("score") < 0))
        shares = self._judge(texts)["sentences"].group_by("row").agg(own=takes_a_side.mean())
        sided = shares.filter(pl.col("own") >= _OF_ITS_SENTENCES).height
        return sided >= max(_LEAST, _OF_THE_TEXTS * len(texts))

    def _analysis(self) -> "Analysis":
        """Made for the first question that needs it, and kept until the index changes."""
        if self._feedback_in[2] is None:
            if os.access(self.folder, os.W_OK):
                with storage.claim(self.folder, KIND, wait=True) as output:
                    made = self._analysed(output.work / ANALYSES)
            else:
                made = self._analysed(None)
            self._feedback_in = *self._feedback_in[:2], made
        assert self._feedback_in[2] is not None
        return self._feedback_in[2]

    def _analysed(self, home: Path | None) -> "Analysis":
        from tenor.api.analysis import Analysis
        from tenor.api.analyze import analyze

        tables, (_, store) = self._tables_of_feedback(), self._current()
        assert store is not None
        keys = repr([version("tenor"), *(each.key for each in tables)]).encode()
        folder = home and home / hashlib.sha256(keys).hexdigest()[:16]
        if folder and (folder / storage.MANIFEST).exists():
            return Analysis.open(folder)
        workers, device = self.hardware.asked_workers, self.hardware.asked_device
        return analyze(records.corpus_of(store, tables), folder, workers=workers, device=device)
