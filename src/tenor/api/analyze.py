"""The main job: what people praise and complain about, what it costs, and what changed."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tenor.analysis.catalogue import Themes
from tenor.analysis.state import ADDED_COLUMNS
from tenor.analysis.workflow import Settings, analyse
from tenor.api.analysis import Analysis
from tenor.corpus import Corpus, Source, read
from tenor.corpus.selection import sampled, without_staff
from tenor.errors import InputError, check_at_least
from tenor.execution.resume import Progress
from tenor.models.chat import open_chat
from tenor.models.hardware import Hardware

if TYPE_CHECKING:
    from tenor.classifiers.labelling import ModelSource

Folder = str | os.PathLike[str]


def analyze(
    source: Source,
    out: Folder | None = None,
    *,
    by: str | None = None,
    items: Source | None = None,
    themes: Source | Themes | None = None,
    coded: str | None = None,
    model: Folder | None = None,
    languages: str = "auto",
    classifier: "ModelSource | None" = None,
    llm: str | None = None,
    llm_url: str | None = None,
    sample: int | None = None,
    xlsx: bool = False,
    workers: int | None = None,
    device: str | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    **columns: Any,
) -> Analysis:
    """Find what people praise and complain about, what it costs, and what changed.

    Args:
        source: A path, a list of texts, or a Polars, pandas or Arrow table.
        out: A folder to save in. Only records that are new to it are read by the model, and its
            edits are kept.
        by: The column whose groups are compared, or "language"; by default the product's.
        items: A table with a row for each product, for names and for `by`.
        themes: Your own frame: a file or table of themes, an earlier analysis's folder, a list
            of names, or names with lists of terms.
        coded: A column in which some records have your themes, from which the rest are coded.
        model: The folder of an adapted opinion model.
        languages: "auto" reads other languages than English unless only a handful of records is
            in them, "all" always does, and "english" never does.
        classifier: A classifier or its folder, whose `label` is added to the reviews.
        llm: A language model to word the names of points and themes. None is needed.
        llm_url: Its OpenAI-compatible endpoint, if it is not to run here.
        sample: Analyse only so many random records.
        xlsx: Also save the tables as a workbook.
        workers: How many cores to use; by default all.
        device: "cpu", "cuda" or "cuda:N"; by default a GPU if torch sees one.
        cluster: A Dask scheduler's address, or "local".
        progress: Is told the records done, the records in all, and whether they were found saved.
        **columns: Passed to `tenor.read`.
    """
    check_at_least(1, sample=sample)
    hardware = Hardware(workers, device, cluster)
    settings = Settings(
        out=None if out is None else Path(out),
        by=by,
        items=items,
        themes=themes,
        coded=coded,
        model=Path(model) if model else None,
        languages=languages,
        sample=sample,
        xlsx=xlsx,
        chat=open_chat(llm, llm_url, hardware),
        hardware=hardware,
        progress=progress or (lambda *_: None),
    )
    whole = without_staff(read_coded(source, coded, reserved=ADDED_COLUMNS, **columns))
    corpus = sampled(whole, sample)
    if classifier is not None:
        from tenor.classifiers.labelling import with_labels

        corpus = with_labels(corpus, classifier, settings.hardware)
    return analyse(corpus, whole, settings, Analysis)


def read_coded(source: Source, coded: str | None, **columns: Any) -> Corpus:
    """The column of codes is read as the label, so that it is not taken for text or products."""
    if coded is None or isinstance(source, Corpus):
        return read(source, **columns)
    try:
        return read(source, **{**columns, "label": coded})
    except InputError as error:
        error.args = (str(error).replace("--label", "--coded"),)
        raise
