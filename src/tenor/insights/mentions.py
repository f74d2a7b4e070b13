"""Which reviews praise and complain of which themes: what every finding is computed from."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from tenor.insights.themes.labelling import OVERALL


@dataclass(frozen=True)
class Mentions:
    reviews: pl.DataFrame
    """`row, rating, date, item, segment, length`, and whether the text was `read`."""
    themes: list[str]
    """Without the overall verdicts, which restate a rating and do not explain it."""
    complaints: NDArray[np.bool_]
    """Reviews by themes."""
    praise: NDArray[np.bool_]
    mentioned: NDArray[np.bool_]

    @classmethod
    def count(cls, reviews: pl.DataFrame, opinions: pl.DataFrame, themes: list[str]) -> "Mentions":
        """`reviews` are in order of `row`, and hold every opinion that has a theme."""
        themes = [theme for theme in themes if theme != OVERALL]
        rows, found = reviews["row"].to_numpy(), opinions["row"].to_numpy()
        theme = opinions["theme"].cast(pl.Enum(themes), strict=False).to_physical()

        def matrix(chosen: pl.Series) -> NDArray[np.bool_]:
            chosen &= theme.is_not_null()
            flags = np.zeros((len(rows), len(themes)), bool)
            flags[
                np.searchsorted(rows, found[chosen.to_numpy()]), theme.filter(chosen).to_numpy()
            ] = True
            return flags

        polarity = opinions["polarity"]
        sides = polarity == "negative", polarity == "positive", polarity.is_not_null()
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
        key = pl.struct(columns)
        number = pl.when(pl.len().over(key) >= least).then(key).rank("dense").fill_null(0)
        return self.reviews.select(number).to_series().to_numpy().astype(np.intp)

    def products(self, least: int) -> dict[str | None, NDArray[np.intp]]:
        """The positions of each product's reviews. Products with too few are pooled under None."""
        item = pl.when(pl.len().over("item") >= least).then("item")
        found = self.reviews.with_row_index().group_by(item, maintain_order=True).agg("index")
        return {name: rows.to_numpy() for name, rows in zip(*found, strict=True)}
