"""A recommender that can draw on an analysis of the same reviews."""

from pathlib import Path
from typing import Any

import polars as pl

from tenor.corpus.frames import plain_ids
from tenor.errors import InputError
from tenor.recommenders.events import Events, numbered
from tenor.recommenders.fitted import Fitted


class Recommender(Fitted):
    __doc__ = Fitted.__doc__

    @staticmethod
    def _praise(analysis: Any, events: Events) -> pl.DataFrame:
        from tenor.analysis.quoting import quoted_opinions
        from tenor.api.analysis import Analysis

        found = analysis if isinstance(analysis, Analysis) else Analysis.open(Path(analysis))
        who = {}
        for role, known in (("user", events.users), ("item", events.items)):
            if role not in found.summary["columns"]:
                raise InputError(
                    f"The analysis has no {role} column. Analyse the same file, with --{role}."
                )
            who[role] = numbered(plain_ids(found.role(role)), known)
        reviews = found.reviews.select("row", **who).filter(
            pl.col("user") >= 0, pl.col("item") >= 0
        )
        said = quoted_opinions(found.state).join(reviews, on="row", maintain_order="left")
        if said.is_empty():
            raise InputError(
                "The analysis has no themes for these users and items. Analyse the same file."
            )
        return said.drop("row")
