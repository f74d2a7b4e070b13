"""An analysis as the workbench shows it: filtered, highlighted and corrected."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from tenor.api.analysis import load_analysis
from tenor.errors import InputError, check_choice
from tenor.segmentation.cleaning import readable
from tenor.server.corrections import Corrections, text_id

PAGE = 20
POLARITIES = ("positive", "negative", "neutral")
SENTIMENTS = (*POLARITIES, "mixed")
NO_OPINION = "none"


@dataclass(frozen=True)
class Filters:
    theme: str = ""
    polarity: str = ""
    item: str = ""
    rating: str = ""
    since: str = ""
    until: str = ""
    words: str = ""
    page: int = 1


class Browser:
    def __init__(self, folder: Path) -> None:
        self.analysis, self.corrections = load_analysis(folder), Corrections(folder)
        reviews, columns = self.analysis.reviews, self.analysis.summary["columns"]
        roles = {
            role: self.analysis.role(role) if role in columns else pl.lit(None, pl.String)
            for role in ("item", "rating", "date")
        }
        rating = pl.col("rating").cast(pl.String).str.strip_suffix(".0")
        self.reviews = reviews.select("row", "text", "sentiment", "skipped", **roles).with_columns(
            rating, pl.col("date").cast(pl.Date)
        )

    def choices(self, role: str) -> list[str]:
        """The commonest values of a column, in order."""
        counts = self.reviews[role].drop_nulls().value_counts(sort=True).head(500)
        return sorted(counts[role], key=float if role == "rating" else str.casefold)

    def opinions(self) -> pl.DataFrame:
        fixed = self.corrections.read()
        opinions = self.analysis.opinions.with_columns(pl.col("theme").replace(fixed["themes"]))
        changes = [
            (each["text"], *span)
            for each in fixed["reviews"].values()
            for span in each["polarities"]
        ]
        schema = {"text": pl.String, "start": pl.Int32, "end": pl.Int32, "fixed": pl.String}
        changed = (
            pl.DataFrame(changes, schema, orient="row")
            .join(self.reviews["row", "text"], on="text")
            .drop("text")
        )
        opinions = opinions.join(
            changed, on=["row", "start", "end"], how="left", maintain_order="left"
        )
        return opinions.with_columns(polarity=pl.coalesce("fixed", "polarity"))

    def themes(self) -> list[dict[str, Any]]:
        def reviews(side: str) -> pl.Expr:
            return pl.col("row").filter(pl.col("polarity") == side).n_unique().alias(side)

        counted = (
            self.opinions()
            .drop_nulls("theme")
            .group_by("theme")
            .agg(reviews("negative"), reviews("positive"))
        )
        return counted.sort(
            "negative", "positive", "theme", descending=[True, True, False]
        ).to_dicts()

    def page(self, asked: Filters) -> tuple[int, list[dict[str, Any]]]:
        """How many reviews pass the filters, and one page of them."""
        opinions, reviews = self.opinions(), self.reviews
        if wanted := {
            name: value for name in ("theme", "polarity") if (value := getattr(asked, name))
        }:
            reviews = reviews.join(
                opinions.filter(**wanted), on="row", how="semi", maintain_order="left"
            )
        tests = [
            pl.col(name) == value for name in ("item", "rating") if (value := getattr(asked, name))
        ]
        try:
            tests += [pl.col("date") >= date.fromisoformat(asked.since)] if asked.since else []
            tests += [pl.col("date") <= date.fromisoformat(asked.until)] if asked.until else []
        except ValueError as error:
            raise InputError("Write dates as 2024-03-31.") from error
        tests += (
            [pl.col("text").str.to_lowercase().str.contains(asked.words.lower(), literal=True)]
            if asked.words
            else []
        )
        reviews, fixed = reviews.filter(True, *tests), self.corrections.read()["reviews"]
        shown = reviews.slice(min(max(asked.page - 1, 0) * PAGE, len(reviews)), PAGE).to_dicts()
        for review in shown:
            own = opinions.filter(row=review["row"])
            review["opinions"] = own.unique(
                ["start", "end"], keep="first", maintain_order=True
            ).to_dicts()
            review["parts"] = _highlighted(review["text"], own.filter(**wanted) if wanted else own)
            review["is_corrected"] = (record := fixed.get(text_id(review["text"]))) is not None
            review["sentiment"] = record["label"] if record else review["sentiment"]
        return len(reviews), shown

    def correct(self, row: int, sentiment: str, polarities: dict[str, str]) -> None:
        """`polarities` are under "start-end". The record is in the format that training reads."""
        found = self.reviews.filter(row=row)["text"]
        if found.is_empty():
            raise InputError(f"The analysis has no row {row}.")
        check_choice("sentiment", sentiment, SENTIMENTS)
        spans, aspects = [], []
        for each in (
            self.analysis.opinions.filter(row=row)
            .unique(["start", "end"], keep="first", maintain_order=True)
            .to_dicts()
        ):
            polarity = polarities.get(f"{each['start']}-{each['end']}", each["polarity"])
            check_choice("polarity", polarity, (*POLARITIES, NO_OPINION))
            spans.append((each["start"], each["end"], polarity))
            if each["aspect"] and polarity != NO_OPINION:
                aspects.append(
                    {
                        "start": each["start"],
                        "end": each["end"],
                        "term": each["aspect"],
                        "polarity": polarity,
                    }
                )
        with self.corrections.changing() as fixed:
            fixed["reviews"][text_id(found[0])] = {
                "text": found[0],
                "label": sentiment,
                "aspects": aspects,
                "polarities": spans,
            }

    def rename(self, theme: str, name: str) -> None:
        """To another theme's name, which merges the two."""
        with self.corrections.changing() as fixed:
            now = {
                each: fixed["themes"].get(each, each) for each in self.analysis.theme_terms["theme"]
            }
            if theme not in now.values():
                raise InputError(f"There is no theme {theme!r}. It may just have been renamed.")
            for original in (each for each, current in now.items() if current == theme):
                # With no new name, the themes get their own back.
                fixed["themes"][original] = name.strip() or original

    def theme_sheet(self) -> pl.DataFrame:
        renamed = self.analysis.theme_terms.with_columns(
            pl.col("theme").replace(self.corrections.read()["themes"])
        )
        return renamed.group_by("theme", maintain_order=True).agg(pl.col("terms").str.join(", "))


def _highlighted(text: str, opinions: pl.DataFrame) -> list[tuple[str, str | None]]:
    spans = {
        (each[start], each[end], each["polarity"])
        for each in opinions.filter(pl.col("polarity") != NO_OPINION).to_dicts()
        for start, end in [("start", "end")] * bool(each["aspect"] or not each["phrase"])
        + [("phrase_start", "phrase_end")] * bool(each["phrase"])
    }
    parts, done = list[tuple[str, str | None]](), 0
    for start, end, polarity in sorted(spans):
        if start >= done:
            parts += (text[done:start], None), (text[start:end], polarity)
            done = end
    return [
        ("\n".join(map(readable, part.split("\n"))), side)
        for part, side in [*parts, (text[done:], None)]
    ]
