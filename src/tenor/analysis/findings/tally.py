"""Which reviews raise which points, or themes: what every finding is computed from."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.analysis.catalogue import OVERALL, Catalogue


@dataclass(frozen=True)
class Tally:
    """Overall verdicts are left out. They restate a rating, and do not explain it."""

    reviews: pl.DataFrame
    """`row, rating, date, item, segment, length`, and whether the text was `read`."""
    subjects: pl.DataFrame
    """What is counted: each `theme`, or each `point` with its `name` and `theme`."""
    complaints: sparse.csr_array
    """Reviews by subjects. For a point that is not praise, every mention counts here."""
    praise: sparse.csr_array
    mentioned: sparse.csr_array

    @classmethod
    def of_themes(cls, reviews: pl.DataFrame, filed: pl.DataFrame, catalogue: Catalogue) -> "Tally":
        """`reviews` are in order of `row`, and hold all the `filed` mentions."""
        themes = pl.Series(
            "theme", [each for each in catalogue.themes if each != OVERALL], pl.String
        )
        kind = pl.col("kind")
        return cls._of(reviews, filed, themes.to_frame(), kind == "complaint", kind == "praise")

    @classmethod
    def of_points(cls, reviews: pl.DataFrame, filed: pl.DataFrame, catalogue: Catalogue) -> "Tally":
        points = [each for each in catalogue.points if each.theme != OVERALL]
        subjects = pl.DataFrame(
            [(each.id, each.name, each.theme) for each in points],
            dict.fromkeys(("point", "name", "theme"), pl.String),
            orient="row",
        )
        is_praise = pl.col("point").is_in([each.id for each in points if each.kind == "praise"])
        return cls._of(reviews, filed, subjects, ~is_praise, is_praise)

    @classmethod
    def _of(
        cls, reviews: pl.DataFrame, filed: pl.DataFrame, subjects: pl.DataFrame, *sides: pl.Expr
    ) -> "Tally":
        names, rows = subjects.to_series(), reviews["row"].to_numpy()
        places = np.zeros(rows.max(initial=0) + 1, np.int32)
        places[rows] = np.arange(len(rows))
        own = filed[names.name]
        columns = cast(pl.Enum, own.dtype).categories.cast(pl.Enum(names), strict=False)
        columns = columns.to_physical()
        said = filed.select(
            complains=sides[0],
            praises=sides[1],
            place=pl.Series(places).gather(filed["row"]),
            column=columns.cast(pl.Int32).gather(own.to_physical()),
        ).drop_nulls()

        def matrix(chosen: pl.DataFrame) -> sparse.csr_array:
            cells = chosen["place"].to_numpy(), chosen["column"].to_numpy()
            return sparse.csr_array((np.ones(len(chosen), bool), cells), (len(reviews), len(names)))

        return cls(
            reviews,
            subjects,
            *map(matrix, (said.filter("complains"), said.filter("praises"), said)),
        )

    @property
    def has_points(self) -> bool:
        return "point" in self.subjects

    def where(self, condition: pl.Expr) -> "Tally":
        kept = self.reviews.select(condition.fill_null(False)).to_series()
        if kept.all():
            return self
        mask = kept.to_numpy()
        return replace(
            self,
            reviews=self.reviews.filter(kept),
            complaints=self.complaints[mask],
            praise=self.praise[mask],
            mentioned=self.mentioned[mask],
        )

    def groups(self, *columns: str, least: int) -> NDArray[np.intp]:
        """A number for each combination of values, from 1. Those too rare to stand alone get 0."""
        keys = self.reviews.select(columns)
        large = keys.group_by(columns).len().filter(pl.col("len") >= least).sort(columns)
        numbered = large.drop("len").with_row_index(offset=1)
        joined = keys.join(
            numbered, on=columns, how="left", nulls_equal=True, maintain_order="left"
        )
        return joined["index"].fill_null(0).to_numpy().astype(np.intp)

    def products(self, least: int) -> dict[str | None, NDArray[np.intp]]:
        """The positions of each product's reviews. Products with too few are pooled under None."""
        item = pl.when(pl.len().over("item") >= least).then("item")
        found = (
            self.reviews.select("item")
            .with_row_index()
            .group_by(item, maintain_order=True)
            .agg("index")
        )
        return {name: rows.to_numpy() for name, rows in zip(*found, strict=True)}
