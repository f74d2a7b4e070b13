"""An analysis at one moment: its tables and findings, and what they were made from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import polars as pl
import polars.selectors as cs

from tenor.analysis.applying import applied
from tenor.analysis.catalogue import Catalogue
from tenor.analysis.edits import Edit
from tenor.analysis.findings.conclusion import find
from tenor.analysis.findings.suspects import reasons_of
from tenor.analysis.queries import Queries
from tenor.analysis.summary import Account, Summary
from tenor.analysis.unedited import MENTIONS, Unedited
from tenor.opinions.batch import OPINIONS

ADDED_COLUMNS = ("sentiment", "score", "skipped", "repeat_of", "suspect", "language")
_OLD_COMPARISON = "The comparison is from before the edits. To renew it, run analyze with --items."


@dataclass(frozen=True)
class View:
    """All that counting, browsing and editing need."""

    catalogue: Catalogue
    """With the edits made."""
    summary: Summary
    queries: Queries
    edits: list[Edit]
    unedited: Unedited
    tables: dict[str, pl.LazyFrame]
    """Documented tables, by name. A `State` has them all."""


@dataclass(frozen=True)
class State(View):
    about: dict[str, Any]
    """The models and settings that were used."""

    @property
    def has_found_themes(self) -> bool:
        return not self.about["settings"]["own_themes"]


def concluded(
    unedited: Unedited, edits: Sequence[Edit], account: Account, about: dict[str, Any]
) -> State:
    """This needs no model, and depends on nothing but its arguments."""
    edited, checks = applied(unedited, edits)
    queries = replace(edited.queries, rating_scale=account["rating_scale"])
    findings = find(queries, edited.sentences, edited.catalogue, account, checks)
    added = edited.facts.with_columns(suspect=reasons_of(account["rating_scale"]))
    added = added.select(ADDED_COLUMNS).cast({cs.enum() | cs.categorical(): pl.String})
    reviews = pl.concat([edited.records, added], how="horizontal")
    first = ["row", "text", *ADDED_COLUMNS]
    tables = {
        **{name: table.lazy() for name, table in findings.tables.items()},
        "reviews": reviews.select(*first, pl.exclude(first)),
        "opinions": edited.opinions.select(*OPINIONS, "theme"),
        "mentions": edited.mentions.select(MENTIONS),
        "sentences": edited.sentences,
    }
    if not edited.catalogue.series:
        # They were grouped by a model, and an analysis without points cannot group them again.
        old = cast(Summary, account)
        findings.summary["requests"], findings.summary["harms"] = old["requests"], old["harms"]
    if unedited.old_comparison is not None:
        tables["comparison"] = unedited.old_comparison
        findings.summary["comparison"] = cast(Summary, account)["comparison"]
        notes = [each for each in account["notes"] if each != _OLD_COMPARISON]
        findings.summary["notes"] = [*notes, _OLD_COMPARISON] if edits else notes
    return State(edited.catalogue, findings.summary, queries, list(edits), unedited, tables, about)
