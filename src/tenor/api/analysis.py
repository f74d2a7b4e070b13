"""The result of `analyze`, with its report and its answers."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from tenor.analysis.queries import run
from tenor.analysis.result import Result
from tenor.corpus.selection import Day, Where
from tenor.execution.resume import Progress
from tenor.report.page import framed, render


class Analysis(Result):
    __doc__ = Result.__doc__

    def report(self) -> str:
        return render(self._state)

    def ask(
        self,
        question: Any,
        *,
        where: Where | None = None,
        since: Day | None = None,
        until: Day | None = None,
        history: Sequence[tuple[str, str | None]] = (),
        progress: Progress | None = None,
    ) -> pl.DataFrame:
        """Answer each question with counts, points and quotes, or not at all.

        Args:
            question: A string, a list, a table, or a `Path` to a file of questions.
            where: Values of the input's columns, beside any that the question names.
            since: The first day, month or year.
            until: The last.
            history: Earlier questions, each with its answer.
            progress: Is told how many questions are done, and how many there are.
        """
        from tenor.api.answering import answer_from, given_filters
        from tenor.retrieval.conversation import answer_each

        counter, given = self.counter, given_filters(where, since, until)
        return answer_each(
            question,
            history,
            lambda text: answer_from(counter, text, given, self._places),
            progress,
        )

    def _places(self, rows: Sequence[int]) -> dict[int, dict[str, Any]]:
        source, records = self.summary["source"], self.state.queries.records
        doc = pl.format("{}:{}", pl.lit(source), "row")
        if column := self.summary["columns"].get("id"):
            named = f"input_{column}" if f"input_{column}" in records.collect_schema() else column
            doc = pl.coalesce(pl.col(named).cast(pl.String), doc)
        own = records.filter(pl.col("row").is_in(rows)).select(
            "row", doc=doc, source=pl.lit(source)
        )
        return {each["row"]: each for each in run(own).to_dicts()}

    def _repr_html_(self) -> str:
        return framed(self.report())
