"""A reply from an analysis, in the shape that every answer has."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from tenor.analysis.asking.figures import Counter, Said
from tenor.analysis.asking.scope import Given
from tenor.corpus.selection import Day, Where, conditions_of, period
from tenor.report.answers import answer
from tenor.retrieval.answers import Answer

# From rows of the analysis to each one's `doc`, `source` and `row` for a citation.
Places = Callable[[Sequence[int]], dict[int, dict[str, Any]]]


def given_filters(where: Where | None, since: Day | None, until: Day | None) -> Given:
    given = {
        "where": conditions_of(where),
        "since": since and period(since, "--since")[0].isoformat(),
        "until": until and period(until, "--until")[1].isoformat(),
    }
    return {name: value for name, value in given.items() if value}


def answer_from(counter: Counter, question: str, given: Given, places_of: Places) -> Answer:
    reply = answer(question, counter, given)
    places = places_of([each.row for each in (*reply.quoted, *reply.closest)])

    def cited(said: Said) -> dict[str, Any]:
        nothing = {"page": None, "heading": None, "before": "", "after": ""}
        return vars(said) | places[said.row] | nothing

    figures = [
        {"name": name, "count": each.count, "of": each.of, "filters": json.dumps(each.filters)}
        for name, each in reply.figures
    ]
    return Answer(
        "\n".join(reply.lines) or None,
        "opinions" if reply.lines else None,
        list(map(cited, reply.quoted)),
        closest=list(map(cited, reply.closest)),
        reading=reply.reading,
        figures=figures,
    )
