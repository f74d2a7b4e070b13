"""Put findings into the summary, each with the quotes that back it."""

from typing import Any, cast

import polars as pl

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.coding.trust import Checks
from tenor.analysis.findings.comparison import POOLED, real_groups
from tenor.analysis.findings.levels import Levels
from tenor.analysis.findings.quotes import Quoter, plain
from tenor.analysis.findings.suspects import REASONS
from tenor.analysis.queries import KIND_OF, run
from tenor.analysis.summary import (
    SENTIMENTS,
    Apart,
    Cell,
    Comparison,
    Distinction,
    Frame,
    Headline,
    MeanRating,
    Point,
    Quote,
    Reason,
    Suspects,
    Theme,
    WorstGroup,
)

# How much of the comparison the summary quotes, and the report shows.
SHOWN_GROUPS, SHOWN_THEMES = 12, 8
_SUSPECTS_SHOWN, _SUSPECT_EXCERPT = 8, 300
_SIDES = "negative", "positive"
_POINT_QUOTES, _THEME_QUOTES, _APART = 5, 6, 3


def headline(levels: Levels) -> Headline:
    """Every figure but `with_skipped` is of the reviews that were read, if any were."""
    reviews, themes = levels.by_theme.reviews, levels.themes
    problems = levels.points.filter(pl.col("theme").ne_missing(OVERALL), kind="complaint")
    counts = dict(reviews["sentiment"].value_counts().iter_rows())
    read = reviews["rating"].filter(reviews["read"]) if reviews["read"].any() else reviews["rating"]
    own, every = (
        MeanRating(rating=cast(float | None, each.mean()), rated=each.count())
        for each in (read, reviews["rating"])
    )
    return Headline(
        rating=own["rating"],
        rated=own["rated"],
        with_skipped=every if every["rated"] > own["rated"] else None,
        sentiment={sentiment: counts.get(sentiment, 0) for sentiment in SENTIMENTS},
        fix_first=themes.filter(pl.col("negative") > 0)["theme"].head(3).to_list(),
        first_points=problems["name"].head(3).to_list(),
    )


def describe_points(levels: Levels, compared: pl.DataFrame | None, quoter: Quoter) -> list[Point]:
    quotes = quoter.typical(levels.filed, ["point"], _POINT_QUOTES)
    points = cast(list[Point], levels.points.to_dicts())
    worst = _worst_in(compared, "point", "")
    for point in points:
        point["quotes"] = quotes.get((point["point"],), [])
        point["worst_in"] = [] if point["kind"] == "praise" else worst.get(point["point"], [])
    return points


def theme_rows(levels: Levels) -> list[Theme]:
    """The table's rows, and last one for the overall verdicts. They have no evidence yet."""
    verdicts = levels.filed.filter(theme=OVERALL)
    overall: dict[str, Any] = dict.fromkeys(levels.themes.columns)
    overall |= {"theme": OVERALL, "reviews": verdicts["row"].n_unique()}
    overall |= {
        side: verdicts.filter(kind=kind)["row"].n_unique() for side, kind in KIND_OF.items()
    }
    return cast(list[Theme], [*levels.themes.to_dicts(), overall])


def describe_themes(levels: Levels, compared: pl.DataFrame | None, quoter: Quoter) -> list[Theme]:
    quotes = quoter.typical(levels.filed, ["theme", "kind"], _THEME_QUOTES)
    themes, worst = theme_rows(levels), _worst_in(compared, "theme", "complaint_")
    for theme in themes:
        points = levels.points.filter(theme=(name := theme["theme"]))
        theme["quotes"] = {side: quotes.get((name, kind), []) for side, kind in KIND_OF.items()}
        theme["wordings"] = {
            side: points.filter(kind=kind)["name"].head(5).to_list()
            or _cores(theme["quotes"][side])
            for side, kind in KIND_OF.items()
        }
        theme["worst_in"] = worst.get(name, [])
    return themes


def _cores(quotes: list[Quote]) -> list[str]:
    clean = (quote for quote in quotes if not quote["offensive"])
    return list(dict.fromkeys(text for each in clean for text, is_core in each["parts"] if is_core))


def _worst_in(compared: pl.DataFrame | None, level: str, side: str) -> dict[str, list[WorstGroup]]:
    if compared is None:
        return {}
    groups = compared.filter(f"{side}stands_out", pl.col("group") != POOLED)
    groups = groups.sort(f"{side}rate_low", descending=True, maintain_order=True)
    worst = pl.struct("group", complaint_rate=f"{side}rate").head(2)
    return dict(groups.group_by(level).agg(worst).iter_rows())


def with_summaries(table: pl.DataFrame, described: list[Theme]) -> pl.DataFrame:
    def summary(theme: Theme) -> str:
        larger, smaller = _SIDES if theme["negative"] >= theme["positive"] else _SIDES[::-1]
        quotes = theme["quotes"][larger][:2] + theme["quotes"][smaller][:1]
        return " ".join(f"“{plain(quote)}”" for quote in quotes if not quote["offensive"])

    rows = [[*map(theme.get, table.columns), summary(theme)] for theme in described]
    return pl.DataFrame(rows, {**table.schema, "summary": pl.String}, orient="row")


def describe_frame(levels: Levels, checks: Checks) -> Frame:
    tally = levels.by_theme
    frame = checks.frame(dict(levels.themes.select("theme", "reviews").iter_rows()))
    frame["outside"] = int(tally.reviews["read"].sum() - (tally.mentioned.sum(1) > 0).sum())
    return frame


def with_shares(table: pl.DataFrame, frame: Frame | None) -> pl.DataFrame:
    if frame is None:
        return table
    rates = dict.fromkeys(("share", "share_low", "share_high", "precision", "recall"), pl.Float64)
    shares = pl.DataFrame(
        frame["themes"], {"theme": pl.String, **rates, "is_corrected": pl.Boolean}
    )
    return table.join(shares, on="theme", how="left", maintain_order="left")


def describe_suspects(
    suspects: pl.DataFrame, levels: Levels, sentences: pl.LazyFrame, quoter: Quoter
) -> Suspects:
    shown = suspects.filter(pl.int_range(pl.len()).over("reason") < _SUSPECTS_SHOWN)
    quotes = quoter.quotes(_excerpts(shown, sentences))
    for quote, source in zip(quotes, shown["copy_of"], strict=True):
        quote["copy_of"] = source
    counts = dict(suspects["reason"].value_counts().iter_rows())
    return Suspects(
        reviews=suspects["row"].n_unique(),
        reasons=[
            Reason(
                reason=reason,
                meaning=meaning,
                reviews=counts[reason],
                quotes=[q for q, own in zip(quotes, shown["reason"], strict=True) if own == reason],
            )
            for reason, meaning in REASONS.items()
            if reason in counts
        ],
        without=headline(levels.where(~pl.col("suspect"))),
    )


def _excerpts(reviews: pl.DataFrame, sentences: pl.LazyFrame) -> pl.DataFrame:
    """The start of what was read of each, which leaves out a signature and the name in it."""
    start = pl.min("start")
    read = run(
        sentences.filter(pl.col("row").is_in(reviews["row"].implode()))
        .group_by("row")
        .agg(
            pl.any("offensive"),
            start=start,
            end=pl.min_horizontal(pl.max("end"), start + _SUSPECT_EXCERPT),
        )
    )
    return reviews.join(read, on="row", how="left", maintain_order="left").with_columns(
        pl.col("start", "end").fill_null(0), pl.col("offensive").fill_null(False)
    )


def describe_groups(
    tables: dict[str, pl.DataFrame],
    levels: Levels,
    members: pl.DataFrame,
    quoter: Quoter,
) -> Comparison | None:
    compared = tables["comparison"]
    groups = compared["group"].unique(maintain_order=True)
    if real_groups(groups) < 2:
        return None
    sizes = compared.unique("group", maintain_order=True).sort(
        pl.col("group") == POOLED, -pl.col("reviews"), "group"
    )
    shown = is_large = pl.col("group").is_in(sizes["group"].head(SHOWN_GROUPS).to_list())
    names = levels.themes.filter(pl.col("negative") > 0)["theme"].head(SHOWN_THEMES)
    shown &= pl.col("theme").is_in(names.implode())
    said = levels.filed.filter(pl.col("theme").is_in(names.to_list()), kind="complaint")
    members = members.filter(is_large)
    said = said.join(members.select("row", "group"), on="row", maintain_order="left_right")
    quotes = quoter.typical(said, ["group", "theme"], 2)
    cells = cast(list[Cell], compared.filter(shown).to_dicts())
    for cell in cells:
        cell["quotes"] = quotes.get((cell["group"], cell["theme"]), [])
    largest = sizes.filter(is_large, pl.col("group") != POOLED)
    standing_out, read = _standing_out(tables, levels), int(levels.by_theme.reviews["read"].sum())
    apart = [_apart(each, *standing_out, read) for each in largest.to_dicts()]
    return Comparison(groups=len(groups), themes=names.to_list(), cells=cells, apart=apart)


def _standing_out(
    tables: dict[str, pl.DataFrame], levels: Levels
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The points, and the themes' complaints, that a group has more than chance would explain."""
    kinds = levels.points.select("point", "kind", every="reviews")
    by_point = tables["point_comparison"].filter("stands_out").join(kinds, on="point")
    by_theme = (
        tables["comparison"]
        .filter("complaint_stands_out")
        .join(levels.themes.select("theme", every="negative"), on="theme")
        .with_columns(point=None, name="theme", kind=pl.lit("complaint"))
        .rename({"negative": "raising", "complaint_rate": "rate"})
    )
    return by_point, by_theme


def _apart(
    group: dict[str, Any], by_point: pl.DataFrame, by_theme: pl.DataFrame, read: int
) -> Apart:
    """By its points, or if none stands out by its themes."""
    own = by_point.filter(group=group["group"])
    own = own if len(own) else by_theme.filter(group=group["group"])
    others = max(read - group["reviews"], 1)
    own = own.with_columns(others_rate=(pl.col("every") - pl.col("raising")) / others)
    most = own.sort(pl.col("others_rate") - pl.col("rate"), "name").head(_APART)
    return Apart(
        group=group["group"],
        reviews=group["reviews"],
        rating=group["rating"],
        says=cast(
            list[Distinction],
            most.select("point", "name", "kind", "rate", "others_rate").to_dicts(),
        ),
    )
