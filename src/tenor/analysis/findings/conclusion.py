"""From an analysis's mentions to its findings: tables, and a summary with the evidence."""

from dataclasses import dataclass
from typing import cast

import polars as pl
import polars.selectors as cs

from tenor.analysis.catalogue import Catalogue
from tenor.analysis.coding.trust import Checks
from tenor.analysis.findings import comparison, evidence, flagged
from tenor.analysis.findings.change import study_change
from tenor.analysis.findings.levels import Levels
from tenor.analysis.findings.nps import study_nps
from tenor.analysis.findings.quotes import Quoter
from tenor.analysis.findings.releases import study_versions
from tenor.analysis.findings.suspects import is_suspect, suspect_table
from tenor.analysis.queries import EVERY_RECORD, Queries, height, run
from tenor.analysis.summary import Account, Comparison, Counts, Skipped, Summary
from tenor.storage import as_json


@dataclass(frozen=True)
class Findings:
    tables: dict[str, pl.DataFrame]
    summary: Summary


def find(
    queries: Queries,
    sentences: pl.LazyFrame,
    catalogue: Catalogue,
    account: Account,
    checks: Checks | None,
) -> Findings:
    """Only a few numbers for each review and mention are held in memory."""
    records, scale = queries.reviews(EVERY_RECORD), account["rating_scale"]
    reviews = counted(queries)
    levels, quoter = Levels.of(reviews, queries.filed(catalogue), catalogue), Quoter(queries)
    compared, groups = _compare(queries, levels, account)
    described = evidence.describe_themes(levels, compared.get("comparison"), quoter)
    alerts, change, trends = study_change(levels, quoter)
    suspects = run(suspect_table(records, scale))
    skipped = run(records.drop_nulls("skipped").select("row", reason="skipped"))
    by_reason = skipped.group_by("reason", maintain_order=True).agg(
        records=pl.len(), first_rows=pl.col("row").head(10)
    )
    summary: Summary = {
        **account,
        "counts": Counts(
            records=(total := height(queries.facts)),
            analyzed=len(reviews) - len(skipped),
            skipped=len(skipped),
            repeats=total - len(reviews),
            sentences=height(sentences),
            opinions=height(queries.all_opinions),
        ),
        "languages": _languages(queries),
        "skipped": cast(list[Skipped], by_reason.to_dicts()),
        **evidence.headline(levels),  # type: ignore[typeddict-item]  # it has no `is_draft`
        "points": evidence.describe_points(levels, compared.get("point_comparison"), quoter),
        "unfiled": flagged.unfiled(levels, quoter),
        "themes": described,
        "frame": (frame := evidence.describe_frame(levels, checks) if checks else None),
        "nps": study_nps(queries, None if change["cannot_tell"] else change["grain"]),
        "is_yes_no": tuple(scale or ()) == (0, 1)
        and bool(reviews["rating"].is_in([0.0, 1.0]).all()),
        "alerts": alerts,
        "change": change,
        "versions": study_versions(levels.by_point),
        "comparison": groups,
        "requests": flagged.requests(levels, quoter),
        "harms": flagged.harms(sentences, queries, catalogue),
        "suspects": evidence.describe_suspects(suspects, levels, sentences, quoter),
    }
    themes = evidence.with_shares(evidence.with_summaries(levels.themes, described), frame)
    tables = {"points": levels.points, "themes": themes, "suspects": suspects, **trends, **compared}
    return Findings(tables, as_json(summary))


def counted(queries: Queries) -> pl.DataFrame:
    return run(
        queries.reviews(EVERY_RECORD).select(
            *("row", "sentiment", "rating", "date", "item", "segment", "length"),
            cs.by_name("version", "nps", require_all=False),
            read=pl.col("skipped").is_null(),
            suspect=is_suspect(queries.rating_scale),
        )
    )


def _languages(queries: Queries) -> dict[str, int]:
    counts = run(queries.reviews().group_by(pl.col("language").cast(pl.String)).len().drop_nulls())
    return dict(counts.sort("len", "language", descending=[True, False]).iter_rows())


def _compare(
    queries: Queries, levels: Levels, account: Account
) -> tuple[dict[str, pl.DataFrame], Comparison | None]:
    if "tags" not in queries.facts.collect_schema() or not levels.by_theme.reviews["read"].any():
        return {}, None
    members = comparison.membership(run(queries.reviews().select("row", "tags")))
    are_versions = account["by"] == account.get("version_column")
    tables = {
        name: comparison.compare(tally.where(pl.col("read")), members, are_versions=are_versions)
        for name, tally in (("comparison", levels.by_theme), ("point_comparison", levels.by_point))
    }
    return tables, evidence.describe_groups(tables, levels, members, Quoter(queries))
