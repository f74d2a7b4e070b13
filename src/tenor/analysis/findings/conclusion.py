"""From an analysis's opinions to its findings: tables, and a summary with the evidence."""

from dataclasses import dataclass
from typing import cast

import polars as pl

from tenor.analysis.findings import comparison, evidence
from tenor.analysis.findings.change import study_change
from tenor.analysis.findings.impact import theme_table
from tenor.analysis.findings.mentions import Mentions
from tenor.analysis.findings.quotes import Quoter
from tenor.analysis.findings.suspects import is_suspect, suspect_table
from tenor.analysis.queries import EVERY_RECORD, Queries, height, run
from tenor.analysis.summary import Account, Comparison, Counts, Skipped, Summary
from tenor.storage import as_json


@dataclass(frozen=True)
class Findings:
    tables: dict[str, pl.DataFrame]
    summary: Summary


def find(
    queries: Queries, sentences: pl.LazyFrame, themes: list[str], account: Account
) -> Findings:
    """Only a few numbers for each review and opinion are held in memory."""
    records, scale = queries.reviews(EVERY_RECORD), account["rating_scale"]
    reviews = run(
        records.select(
            *("row", "sentiment", "rating", "date", "item", "segment", "length"),
            read=pl.col("skipped").is_null(),
            suspect=is_suspect(scale),
        )
    )
    opinions = queries.themed(themes)
    mentions, quoter = Mentions.count(reviews, opinions, themes), Quoter(queries)
    table = theme_table(mentions)
    compared, groups = _compare(queries, mentions, table, opinions)
    described = evidence.describe_themes(table, opinions, compared, quoter)
    alerts, change, trends = study_change(mentions, table, opinions, quoter)
    del opinions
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
        "skipped": cast(list[Skipped], by_reason.to_dicts()),
        **evidence.headline(reviews, table),
        "themes": described,
        "alerts": alerts,
        "change": change,
        "comparison": groups,
        "suspects": evidence.describe_suspects(suspects, mentions, sentences, quoter),
    }
    optional = {"trends": trends, "comparison": compared}
    tables = {"themes": evidence.with_summaries(table, described), "suspects": suspects}
    tables |= {name: each for name, each in optional.items() if each is not None}
    return Findings(tables, as_json(summary))


def _compare(
    queries: Queries, mentions: Mentions, themes: pl.DataFrame, opinions: pl.DataFrame
) -> tuple[pl.DataFrame | None, Comparison | None]:
    if "tags" not in queries.facts.collect_schema() or not mentions.reviews["read"].any():
        return None, None
    members = comparison.membership(run(queries.reviews().select("row", "tags")))
    compared = comparison.compare(mentions.where(pl.col("read")), members)
    return compared, evidence.describe_groups(compared, themes, opinions, members, Quoter(queries))
