"""The columns that part an analysis's reviews into groups, and the groups that a question names."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl
import polars.selectors as cs

from tenor.analysis.asking.asked import Asked
from tenor.analysis.asking.tagger import Role
from tenor.analysis.queries import Queries, run
from tenor.analysis.summary import Summary
from tenor.corpus.frames import as_strings
from tenor.languages.english.cues import LEAVES_OUT
from tenor.languages.english.words import blank, content_words, places_of, stemmed

_MOST_VALUES, _SAMPLE, _LONGEST_VALUE, _SHORT_NAME = 20_000, 20_000, 8, 4
_WORD = re.compile(r"[^\W_]+(?:\.\d+)*")
_A_COMMON_NOUN = re.compile(r" [a-z]+\b")
_MID_SENTENCE = re.compile(r"[\w,] $")
_TELLING = {Role.NAME, Role.SUBJECT}
_LEFT_OUT = re.compile(rf"\b(?:{LEAVES_OUT}) (?:the )?$", re.IGNORECASE)


@dataclass(frozen=True)
class Grouping:
    column: str
    filter: str
    """The field of `Filters` that picks its groups: item, group or where."""
    cells: pl.LazyFrame
    """`row, value`"""

    @cached_property
    def values(self) -> list[str]:
        counts = run(self.cells.drop_nulls("value").group_by("value").len())
        return (
            counts.sort("len", "value", descending=[True, False])["value"]
            .head(_MOST_VALUES)
            .to_list()
        )

    def filters(self, values: list[str]) -> dict[str, Any]:
        if self.filter == "where":
            return {"where": {self.column: values}}
        return {self.filter: values[0] if len(values) == 1 else values}

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Each value by its letters alone, so that "Fat Cat" finds "fat-cat"."""
        found: dict[str, list[str]] = {}
        for value in self.values:
            found.setdefault("".join(_WORD.findall(value.casefold())), []).append(value)
        return found

    @cached_property
    def parts(self) -> dict[str, list[str]]:
        """The values by their first words, by their initials, and a product by its last word."""
        found: dict[str, list[str]] = {}
        for value in self.values:
            words = _WORD.findall(value.casefold())
            ends = {"".join(words[:at]) for at in range(1, min(len(words), _LONGEST_VALUE))}
            if len(words) > 1:
                ends.add("".join(each[0] for each in words).upper())
            if self.filter == "item" and 1 < len(words) <= _SHORT_NAME:
                ends.add(f" {stemmed(words[-1:])[0]}")
            for each in ends:
                found.setdefault(each, []).append(value)
        return found


@dataclass(frozen=True)
class Named:
    grouping: Grouping
    values: list[str]


def groupings_of(queries: Queries, summary: Summary) -> list[Grouping]:
    """The products first. A column of people's names, or with few repeats, is none."""
    roles, found = summary["columns"], []
    if "item" in roles:
        cells = queries.facts.select("row", value=pl.col("item").cast(pl.String))
        found.append(Grouping(str(roles["item"]), "item", cells))
    if (
        (by := summary["by"])
        and by != roles.get("item")
        and "tags" in queries.facts.collect_schema()
    ):
        cells = queries.facts.select("row", value=pl.col("tags").cast(pl.List(pl.String)))
        found.append(Grouping(by, "group", cells.explode("value")))
    taken = {by, *(column for role, column in roles.items() if role not in ("text", "label"))}
    own = (
        cs.string() | cs.categorical() | cs.enum() | cs.by_name(summary.get("version_column") or [])
    )
    for column in run(queries.records.drop("row", "text").select(own).head(_SAMPLE)):
        filled = as_strings(column).drop_nulls()
        is_short = 2 * (filled.str.count_matches(r"\S+") <= _LONGEST_VALUE).sum() > len(filled)
        is_open = column.name not in taken and not column.name.startswith("_")
        if is_open and is_short and filled.n_unique() <= len(filled) / 2:
            cells = queries.records.select("row", value=pl.col(column.name).cast(pl.String))
            found.append(Grouping(column.name, "where", cells))
    return found


def groups_in(asked: Asked, groupings: list[Grouping]) -> tuple[list[Named], str]:
    """Those that the question names, or else its chatter: "I run the Bath shop. What is wrong?"."""
    named, rest = _groups_in(asked, groupings)
    return named or _groups_in(replace(asked, text=asked.chatter, words=()), groupings)[0], rest


def _groups_in(asked: Asked, groupings: list[Grouping]) -> tuple[list[Named], str]:
    """In the question's order, and the question with them blank. The longest name wins."""
    question = asked.text
    words, named, at = list(_WORD.finditer(question)), [], 0
    while at < len(words):
        for last in range(min(at + _LONGEST_VALUE, len(words)), at, -1):
            start, end = words[at].start(), words[last - 1].end()
            if found := _named(asked, start, end, groupings):
                if left_out := _LEFT_OUT.search(question[:start]):
                    others = [each for each in found.grouping.values if each not in found.values]
                    found, start = Named(found.grouping, others), left_out.start()
                named.append(found)
                end += 2 * question.startswith(("'s", "’s"), end)
                if common := _A_COMMON_NOUN.match(question, end):
                    # "The Pro plan" and "the Leeds store" name no more than that group.
                    end = common.end() if asked.roles_in(*common.span()) == {Role.NAME} else end
                before = re.sub(
                    rf"(?i)\b{re.escape(found.grouping.column)}s? *$", blank, question[:start]
                )
                question = before + " " * (end - start) + question[end:]
                at = last - 1
                break
        at += 1
    return named, question


def _named(asked: Asked, start: int, end: int, groupings: list[Grouping]) -> Named | None:
    typed, before, roles = asked.text[start:end], asked.text[:start], asked.roles_in(start, end)
    words = _WORD.findall(typed.casefold())
    letters, initials = "".join(words), "".join(each[0] for each in words)
    is_name = typed[0].isupper() or "." in typed or roles == {Role.NAME}
    # A value such as "Other" or "Very good" is also a part of many a question.
    is_telling = bool(roles & _TELLING) or (
        typed[0].isupper() and bool(_MID_SENTENCE.search(before))
    )
    for grouping in groupings:
        whole = grouping.spellings.get(letters)
        if not whole and len(initials) > 2 and roles == {Role.NAME}:
            whole = grouping.spellings.get(initials)
        # Part of a name counts if it is written as a name, or is what the product is: "the kettle".
        part = grouping.parts.get(letters) if is_name else None
        if typed.isupper() and not part:
            # Initials stand for the largest group that has them.
            part = grouping.parts.get(typed, [])[:1]
        part = part or grouping.parts.get(f" {stemmed([letters])[0]}")
        if is_name and not part:
            part = next(filter(None, map(grouping.spellings.get, places_of(letters))), None)
        if not (values := whole or part):
            continue
        is_labelled = before.casefold().rstrip().endswith(grouping.column.casefold())
        is_product = grouping.filter == "item" and bool(asked.words and content_words(typed))
        if is_labelled or (
            (is_telling or is_product) and len(letters) > 1 and not typed.isdecimal()
        ):
            return Named(grouping, values)
    return None
