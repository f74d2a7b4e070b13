"""The main job: what people praise and complain about, what it costs, and what changed."""

import os
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from tenor import storage
from tenor.api.analysis import KIND, THEMES_FILE, Analysis, file_names
from tenor.api.groups import grouping
from tenor.api.opinions import fixed_text_of, read_opinions
from tenor.corpus import Corpus, Source, read, read_table
from tenor.corpus.selection import sampled, without_staff
from tenor.errors import InputError, check_at_least
from tenor.execution.resume import Progress, SavedBatches, Tables
from tenor.insights.findings import find
from tenor.insights.repeats import repeat_of
from tenor.insights.themes.grouping import Themes
from tenor.insights.themes.sheet import from_sheet, to_sheet
from tenor.models.embedder import EMBEDDER, MINILM, Embed
from tenor.models.hardware import Hardware
from tenor.opinions.model import SHIPPED, OpinionModel
from tenor.privacy import masked

if TYPE_CHECKING:
    from tenor.api.predict import ModelSource

Folder = str | os.PathLike[str]
_ADDED_COLUMNS = ("sentiment", "score", "skipped", "repeat_of", "suspect")
_ROLE_TYPES = {"rating": pl.Float64, "date": pl.Date, "user": pl.String}


def analyze(
    source: Source,
    out: Folder | None = None,
    *,
    by: str | None = None,
    items: Source | None = None,
    themes: Source | Themes | None = None,
    model: Folder | None = None,
    classifier: "ModelSource | None" = None,
    sample: int | None = None,
    xlsx: bool = False,
    workers: int | None = None,
    device: str | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    **columns: Any,
) -> Analysis:
    """Analyse a file, a list of texts or a table. Other keywords go to `tenor.read`.

    With `out`, the results are saved in that folder, and a stopped run goes on where it stopped.
    """
    check_at_least(1, sample=sample)
    if xlsx and out is None:
        raise InputError("--xlsx needs a folder to write the workbook in. Name one with -o.")
    hardware = Hardware(workers, device, cluster)
    whole = without_staff(read(source, reserved=_ADDED_COLUMNS, **columns))
    corpus = sampled(whole, sample)
    if classifier is not None:
        from tenor.api.predict import with_labels

        corpus = with_labels(corpus, classifier, hardware)
    groups, by = grouping(corpus, by, items)
    given = _given_themes(themes)
    opinion_model = OpinionModel.load(Path(model) if model else SHIPPED)

    with ExitStack() as stack:
        output = stack.enter_context(storage.claim(Path(out), KIND)) if out is not None else None
        # The user's own themes file may lie in the folder, and is then theirs to keep.
        keep = [THEMES_FILE] if output and _is_file(themes, output.folder / THEMES_FILE) else []
        if output:
            output.check(set(file_names(xlsx)) - set(keep))
        saved = SavedBatches(output.work / "batches") if output else None
        fixed = fixed_text_of(whole, opinion_model, hardware)
        tables = read_opinions(corpus, opinion_model, hardware, saved, progress, fixed)
        about = {
            "models": {
                "opinions": asdict(opinion_model.base) | {"weights": opinion_model.fingerprint},
                "themes": asdict(MINILM),
            },
            "settings": {
                "by": by,
                "sample": sample,
                "own_themes": given is not None,
                "columns": corpus.columns,
            },
        }
        context = {
            "by": by,
            "sampled_from": len(whole) if len(corpus) < len(whole) else None,
            "fixed_text": [
                {"column": column, "text": masked(each.example), "opens": each.opens}
                for column, learned in fixed.items()
                for each in learned
            ],
        }
        embed = partial(EMBEDDER, hardware=hardware)
        analysis = _conclude(corpus, tables, groups, given, embed, context, about)
        if output and saved:
            analysis.save_to(output, xlsx=xlsx, keep=keep)
            saved.drop_unused()
    return analysis


def _conclude(
    corpus: Corpus,
    tables: Tables,
    groups: pl.DataFrame,
    given: Themes | None,
    embed: Embed,
    context: dict[str, Any],
    about: dict[str, Any],
) -> Analysis:
    repeats = repeat_of(_as_exported(corpus), corpus.role("id"), corpus.role("user"))
    reviews = tables["reviews"].select(
        "row", corpus.table["text"], "sentiment", "score", "skipped", repeats
    )
    roles = {
        role: pl.lit(None, dtype) if (column := corpus.role(role)) is None else column
        for role, dtype in _ROLE_TYPES.items()
    }
    known = reviews.hstack(groups).with_columns(
        read=pl.col("skipped").is_null(), repeat=pl.col("repeat_of").is_not_null(), **roles
    )
    sentences, opinions = tables["sentences"], tables["opinions"]
    found = find(known, sentences, opinions, embed=embed, themes=given, scale=corpus.rating_scale)

    reasons = found.tables["suspects"].group_by("row").agg(suspect=pl.col("reason").str.join(", "))
    reviews = reviews.join(reasons, on="row", how="left", maintain_order="left")
    skipped = known.filter(~pl.col("repeat"), ~pl.col("read"))
    summary = {
        "source": corpus.name,
        "columns": corpus.columns,
        "rating_scale": corpus.rating_scale,
        "date_range": corpus.date_range,
        "notes": corpus.notes,
        **context,
        "counts": {
            "records": len(reviews),
            "analyzed": len(reviews) - len(skipped) - repeats.count(),
            "skipped": len(skipped),
            "repeats": repeats.count(),
            "sentences": len(sentences),
            "opinions": len(opinions),
        },
        "skipped": skipped.group_by(reason="skipped", maintain_order=True)
        .agg(records=pl.len(), first_rows=pl.col("row").head(10))
        .to_dicts(),
        **found.summary,
    }
    return Analysis(
        reviews=reviews.hstack(corpus.table.drop("row", "text")),
        sentences=sentences,
        opinions=opinions.with_columns(found.opinion_themes),
        theme_terms=to_sheet(found.themes),
        summary=storage.as_json(summary),
        about=storage.as_json(about),
        **found.tables,
    )


def _as_exported(corpus: Corpus) -> pl.DataFrame:
    """The columns in which a repeated row is equal, with the times of day that dates had."""
    table = corpus.table
    if name := corpus.name_of("date"):
        table = table.with_columns(corpus.parts.column(" spelled date").alias(name))
    if (ids := corpus.role("id")) is None:
        return table
    # A review with an id is the same one when a second scrape finds more votes on it.
    roles = {
        "row",
        *(column.name for role in corpus.columns if (column := corpus.role(role)) is not None),
    }
    return table.with_columns(pl.when(ids.is_null()).then(pl.exclude(roles)))


def _given_themes(themes: Source | Themes | None) -> Themes | None:
    if themes is None:
        return None
    if isinstance(themes, dict):
        return from_sheet(to_sheet(themes), "themes")
    name = str(themes) if isinstance(themes, str | os.PathLike) else "The themes table"
    return from_sheet(read_table(themes, ("theme", "themes", "term", "terms")), name)


def _is_file(source: object, path: Path) -> bool:
    return isinstance(source, str | os.PathLike) and path.exists() and path.samefile(source)
