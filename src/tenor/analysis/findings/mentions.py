"""Which reviews praise and complain of which themes: what every finding is computed from."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from tenor.analysis.themes.labelling import OVERALL


@dataclass(frozen=True)
class Mentions:
    reviews: pl.DataFrame
    """`row, rating, date, item, segment, length`, and whether the text was `read`."""
    themes: list[str]
    """Without the overall verdicts, which restate a rating and do not explain it."""
    complaints: sparse.csr_array
    """Reviews by themes, with 1 where there is a complaint."""
    praise: sparse.csr_array
    mentioned: sparse.csr_array

    @classmethod
    def count(cls, reviews: pl.DataFrame, opinions: pl.DataFrame, themes: list[str]) -> "Mentions":
        """`reviews` are in order of `row`, and hold every opinion that has a theme."""
        themes = [theme for theme in themes if theme != OVERALL]
        said = opinions.select(
            "polarity",
            place=reviews["row"].search_sorted(opinions["row"]),
            theme=pl.col("theme").cast(pl.Enum(themes), strict=False).to_physical(),
        ).drop_nulls()

        def matrix(chosen: pl.DataFrame) -> sparse.csr_array:
            cells = (
                chosen["place"].to_numpy().astype(np.int32),
                chosen["theme"].to_numpy().astype(np.int32),
            )
            return sparse.csr_array(
                (np.ones(len(chosen), bool), cells), (len(reviews), len(themes))
            )

        sides = said.filter(polarity="negative"), said.filter(polarity="positive"), said
        return cls(reviews, themes, *map(matrix, sides))

    def where(self, condition: pl.Expr) -> "Mentions":
        kept = self.reviews.select(condition.fill_null(False)).to_series()
        if kept.all():
            return self
        mask = kept.to_numpy()
        return Mentions(
            self.reviews.filter(kept),
            self.themes,
            self.complaints[mask],
            self.praise[mask],
            self.mentioned[mask],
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
