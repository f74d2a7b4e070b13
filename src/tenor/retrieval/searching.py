"""An index of documents and records: add to it, search it, and ask it questions."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from tenor import storage
from tenor.corpus import Source, read_table
from tenor.corpus.names import find_column
from tenor.corpus.selection import Day, Where, conditions_of, period
from tenor.errors import InputError, needs_extra
from tenor.execution.resume import Progress
from tenor.execution.runner import Tables
from tenor.models.chat import open_chat
from tenor.models.hardware import Hardware
from tenor.models.messages import Chat
from tenor.retrieval import grading, updating
from tenor.retrieval.answers import PLACE, Answer, citation
from tenor.retrieval.conversation import answer_each
from tenor.retrieval.embedding import check_approved
from tenor.retrieval.feedback import Feedback
from tenor.retrieval.format import KIND, State
from tenor.retrieval.identifiers import identifiers
from tenor.retrieval.queries import Queries
from tenor.retrieval.ranking import Hit, Preferences, rank
from tenor.retrieval.rows import filter_of

if TYPE_CHECKING:
    from tenor.retrieval.store import Store

_RESULTS = (
    {"query_row": pl.Int64, "rank": pl.Int64, "doc": pl.String, "start": pl.Int64, "end": pl.Int64}
    | {"text": pl.String, "score": pl.Float64}
    | PLACE
    | {"fields": pl.String}
)


class Searchable(ABC):
    """The index in a folder, which `add` creates. A query is a string, a list or a table."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        workers: int | None = None,
        device: str | None = None,
        embedder_url: str | None = None,
    ) -> None:
        """
        Args:
            folder: Where it is, or is to be.
            workers: How many cores to use; by default all.
            device: "cpu", "cuda" or "cuda:N"; by default a GPU if torch sees one.
            embedder_url: Approves the endpoint of an index that somebody else built with one.
        """
        self._embedder_url = embedder_url
        self.folder, self.hardware = Path(folder), Hardware(workers, device)
        self._opened: tuple[object, State, Store | None] | None = None
        self._feedback = Feedback(self.folder)

    def add(
        self,
        source: Source,
        *,
        name: str | None = None,
        chunking: str | None = None,
        embedder: str | None = None,
        embedder_url: str | None = None,
        cluster: str | None = None,
        progress: Progress | None = None,
        **columns: Any,
    ) -> updating.Updated:
        """Index something, or bring it up to date.

        Args:
            source: Files, folders, texts or a table.
            name: For texts or a table, so that a later one of this name replaces it.
            chunking: "paragraph", "sentence", "window" or "semantic".
            embedder: The embedding model, by its name or its folder.
            embedder_url: That model's OpenAI-compatible endpoint.
            cluster: A Dask scheduler's address, or "local".
            progress: Is told the chunks done, the chunks in all, and whether they were saved.
            **columns: Passed to `tenor.read`.
        """
        settings = updating.Settings(
            name=name,
            chunking=chunking,
            embedder=embedder,
            embedder_url=embedder_url or self._embedder_url,
            hardware=Hardware(self.hardware.asked_workers, self.hardware.asked_device, cluster),
            progress=progress,
            reading=columns,
        )
        return updating.update(self.folder, source, settings)

    def search(
        self, query: Any, k: int = 10, *, progress: Progress | None = None, **options: Any
    ) -> pl.DataFrame:
        """The passages that best match each query.

        Args:
            query: A string, a list, a table, or a `Path` to a file of queries.
            k: Results for each.
            progress: Is told how many queries are done, and how many there are.
            **options: `where, since, until, rerank, diversity, recency, weight, expand` and
                `feedback`, as the command has them.
        """
        queries, rows = Queries.of(query), []
        for done, (row, hits) in enumerate(
            zip(queries.rows, self.hits(queries.texts, k, **options), strict=True), 1
        ):
            rows += [hit | {"query_row": row, "rank": at} for at, hit in enumerate(hits, 1)]
            if progress:
                progress(done, len(queries.rows), False)
        return pl.DataFrame(
            [[row[name] for name in _RESULTS] for row in rows], _RESULTS, orient="row"
        )

    def ask(
        self,
        question: Any,
        *,
        llm: str | None = None,
        llm_url: str | None = None,
        history: Sequence[tuple[str, str | None]] = (),
        progress: Progress | None = None,
        **options: Any,
    ) -> pl.DataFrame:
        """Answer each question, with citations or not at all.

        Args:
            question: A string, a list, a table, or a `Path` to a file of questions.
            llm: A language model that words the answers.
            llm_url: Its OpenAI-compatible endpoint.
            history: Earlier questions, each with its answer.
            progress: Is told how many questions are done, and how many there are.
            **options: Those of `search`.
        """
        self.check()
        chat = open_chat(llm, llm_url, self.hardware)

        def answer(text: str) -> Answer:
            return self._record_named_in(text, options) or self._answer(
                text, history, chat, options
            )

        return answer_each(question, history, answer, progress)

    def record_feedback(
        self, query: str, *, helpful: Sequence[str] = (), unhelpful: Sequence[str] = ()
    ) -> None:
        """Vote on docs as `helpful` or `unhelpful`, which moves them for much the same `query`."""
        cast = [(doc, 1) for doc in helpful] + [(doc, -1) for doc in unhelpful]
        for doc, _ in cast:
            if not next(self.hits([query], 1, where={"doc": doc})):
                raise InputError(f"The index has no doc {doc!r}. Copy it from a search's results.")
        self._feedback.record(query, cast)

    def grade_search(
        self, queries: Any, qrels: Source, k: int = 10, **options: Any
    ) -> tuple[pl.DataFrame, dict[str, Any]]:
        """The results for the `queries` that `qrels` judges, and their nDCG, recall and MRR at `k`.

        The `options` are those of `search`.
        """
        relevant = grading.judgements(read_table(qrels))
        judged = Queries.of(queries).among(relevant, "--qrels")
        results = self.search(judged, k, **options)
        docs = dict(results.group_by("query_row").agg("doc").rows())
        ranked = [docs.get(row, []) for row in judged.rows]
        return results, grading.ranking_figures(ranked, [relevant[each] for each in judged.ids], k)

    def grade_answers(
        self, questions: Any, answers: Source, **options: Any
    ) -> tuple[pl.DataFrame, dict[str, Any]]:
        """The answers to `questions`, and their exact match and F1.

        The known `answers` join on `id`, or by order. The `options` are those of `ask`.
        """
        table, asked = read_table(answers), Queries.of(questions)
        known = dict(zip(asked.ids_in(table), grading.known_answers(table), strict=True))
        results = self.ask(asked := asked.among(known, "--answers"), **options)
        return results, grading.answer_figures(
            results["answer"].to_list(), [known[each] for each in asked.ids]
        )

    def check(self) -> None:
        """Raise now if the folder holds no index that can be opened."""
        self._current()

    def hits(
        self,
        texts: Sequence[str],
        k: int,
        *,
        where: Where | None = None,
        since: Day | None = None,
        until: Day | None = None,
        weight: str | None = None,
        feedback: bool = True,
        **options: Any,
    ) -> Iterator[list[Hit]]:
        state, store = self._current()
        columns = list(dict.fromkeys(name for each in state.sources for name in each.columns))
        if (since or until or options.get("recency")) and "date" not in columns:
            raise InputError("--since, --until and --recency need dates, and the index has none.")
        first, last = since and period(since, "--since")[0], until and period(until, "--until")[1]
        weight = weight and find_column(weight, columns, "The index", "--weight")
        asked = Preferences(
            k,
            filter_of(conditions_of(where), columns, first or None, last or None),
            weight=weight,
            **options,
        )
        embed = partial(state.embedding, hardware=self.hardware)
        vectors = embed([text.strip() or "?" for text in texts])
        cast = self._feedback.votes_for(vectors, embed) if feedback else [{}] * len(texts)
        for text, vector, own_votes in zip(texts, vectors, cast, strict=True):
            yield self._ranked(store, text, vector, asked, own_votes) if text.strip() else []

    @abstractmethod
    def _judge(self, texts: Sequence[str]) -> Tables:
        """The opinion model's `sentences` and `opinions` of some texts."""

    def _record_named_in(self, question: str, options: dict[str, Any]) -> Answer | None:
        """A record's id is not in its text, so no reader would know that it is the one."""
        where, named = conditions_of(options.get("where")), sorted(identifiers(question))
        if not named or "doc" in where:
            return None
        options = options | {"where": where | {"doc": named}}
        hits = next(self.hits([question], 1, **options))
        if not hits or hits[0]["row"] is None:
            return None
        return Answer(hits[0]["text"], "passage", [citation(hits[0], 0, len(hits[0]["text"]))])

    def _answer(
        self,
        question: str,
        history: Sequence[tuple[str, str | None]],
        chat: Chat | None,
        options: dict[str, Any],
    ) -> Answer:
        """From the passages."""
        from tenor.retrieval.asking import Library, Models, answer
        from tenor.retrieval.passages import REACH

        def find(text: str, count: int) -> list[Hit]:
            return next(self.hits([text], count, **options))

        def around(hit: Hit) -> list[Hit]:
            return store.around(hit, REACH) if (store := self._current()[1]) else []

        def has_word(word: str) -> bool:
            return bool((store := self._current()[1]) and store.by_words(word, 1, None))

        models = Models(chat, self._judge, self.hardware)
        return answer(question, history, Library(find, around, has_word), models)

    def _ranked(self, store: "Store | None", *query: Any) -> list[Hit]:
        from tenor.retrieval.store import StoreError

        try:
            return rank(store, *query, hardware=self.hardware) if store else []  # type: ignore[misc]
        except StoreError:
            # Indexing may have replaced this version in the meantime.
            if (latest := self._current()[1]) is store:
                raise
            return self._ranked(latest, *query)

    def _current(self) -> tuple[State, "Store | None"]:
        manifest = storage.read_manifest(self.folder, KIND)
        if self._opened is None or self._opened[0] != manifest:
            with needs_extra("ask", "An index"):
                from tenor.retrieval.store import Store
            state = State.load(self.folder)
            check_approved(state.embedding, self._embedder_url)
            has_chunks = any(each.chunks for each in state.sources)
            self._opened = (
                manifest,
                state,
                Store(self.folder, state.version) if state.version and has_chunks else None,
            )
        return self._opened[1:]

    def __repr__(self) -> str:
        return f"<Index in {self.folder}>"
