"""Gather an audit's texts into one table of suspects and controls."""

from typing import Any

import polars as pl

from tenor.corpus import Corpus, Source
from tenor.corpus.frames import as_strings
from tenor.corpus.names import listed
from tenor.corpus.texts import read_texts
from tenor.errors import InputError
from tenor.membership.scores import SCHEMA

_ADDED = ("set", "member", "p_value", "flagged", "skipped", *SCHEMA)
_MEMBER = dict.fromkeys(("1", "1.0", "true", "yes", "member", "seen"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "nonmember", "non-member", "non_member", "unseen"), False
)


def audit_texts(
    source: Source, control: Source | None, **columns: Any
) -> tuple[Corpus, pl.DataFrame]:
    """`row, set, text`, `member` if labels were named, and the input's other columns."""
    corpus = read_texts(source, None, (), reserved=_ADDED, **columns)
    table = corpus.table.with_columns(set=pl.lit("suspect"))
    if columns.get("label") and (labels := corpus.role("label")) is not None:
        table = table.with_columns(member=_members(labels))
        if control is None:
            is_control = pl.col("member").eq_missing(False)
            table = table.with_columns(
                set=pl.when(is_control).then(pl.lit("control")).otherwise("set")
            )
    if control is not None:
        controls = read_texts(control, None, [corpus.columns["text"]]).table
        table = pl.concat(
            [table, controls.select("row", "text", set=pl.lit("control"))], how="diagonal"
        )
    for (name,), rows in table.group_by("set"):
        if not rows["text"].str.contains(r"\S").any():
            raise InputError(f"All the {name} texts are blank. Name the text column with --text.")
    return corpus, table.select("row", "set", pl.exclude("row", "set"))


def _members(labels: pl.Series) -> pl.Series:
    spelled = as_strings(labels).str.strip_chars().str.to_lowercase().replace("", None)
    found = set(spelled.drop_nulls())
    if found - _MEMBER.keys() or len({_MEMBER[each] for each in found}) < 2:
        raise InputError(
            f"Column {labels.name!r} holds {listed(sorted(found)) or 'nothing'}.\n"
            "For an audit, --label marks known members with 1 and known non-members with 0."
        )
    return spelled.replace_strict(_MEMBER, return_dtype=pl.Boolean)
