"""From an analysis: the themes that each user talks about, and how each item fares on them."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from tenor.recommenders.events import Events
from tenor.segmentation.counts import count_matrix
from tenor.stats import Numbers
from tenor.stats.matrices import with_values


@dataclass(frozen=True, eq=False)
class Praise:
    themes: list[str]
    mentions: sparse.csr_array  # users by themes: in how many reviews
    praising: sparse.csr_array  # items by themes: how many reviewers
    judging: sparse.csr_array
    quotes: dict[str, str]  # under "item theme", as numbers

    @classmethod
    def of(cls, opinions: pl.DataFrame, events: Events) -> "Praise":
        """`opinions` has `user, item, theme, polarity, quote`, best quote first."""
        said = opinions.join(events.table, on=["user", "item"], how="semi", maintain_order="left")
        themes = said["theme"].unique().sort()
        said = said.with_columns(pl.col("theme").cast(pl.Enum(themes)).to_physical().cast(pl.Int32))
        sides = said.group_by("user", "item", "theme").agg(
            praised=(pl.col("polarity") == "positive").all()
        )

        def counted(rows: pl.DataFrame, side: str, height: int) -> sparse.csr_array:
            return count_matrix(
                rows[side].to_numpy(), rows["theme"].to_numpy(), (height, len(themes))
            )

        quotes = (
            said.filter(polarity="positive")
            .drop_nulls("quote")
            .unique(["item", "theme"], keep="first", maintain_order=True)
        )
        return cls(
            themes.to_list(),
            counted(sides, "user", len(events.users)),
            counted(sides.filter("praised"), "item", len(events.items)),
            counted(sides, "item", len(events.items)),
            {
                f"{item} {theme}": quote
                for item, theme, quote in quotes["item", "theme", "quote"].rows()
            },
        )

    def scores(self, users: Numbers) -> Numbers:
        return (self._merit(slice(None)) @ self._interest(users).T).T

    def reason(self, user: int, item: int) -> str | None:
        """The theme that added most to the item's score, if several people vouch for it."""
        parts = self._interest(np.array([user]))[0] * self._merit([item]).toarray()[0]
        if not (parts > 0).any() or self.praising[item, theme := int(parts.argmax())] < 2:
            return None
        name, often = self.themes[theme], "often " * bool(self.mentions[user, theme] > 1)
        count = f"{self.praising[item, theme]:.0f} of {self.judging[item, theme]:.0f}"
        quote = f": “{found}”" if (found := self.quotes.get(f"{item} {theme}")) else ""
        return f"you {often}mention {name}; {count} reviewers praise its {name}{quote}"

    def _interest(self, users: Numbers) -> Numbers:
        counts = self.mentions[users].toarray() * (users >= 0)[:, None]
        return counts / counts.sum(1, keepdims=True).clip(1)

    def _merit(self, items: slice | list[int]) -> sparse.csr_array:
        """Praise less twice the complaints, as a share that grows surer with more reviewers."""
        judging = self.judging[items]
        return (3 * self.praising[items] - 2 * judging) * with_values(
            judging, 1 / (judging.data + 5)
        )
