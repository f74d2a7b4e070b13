"""Analyse a corpus, or bring a saved analysis up to date with it."""

import os
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from tenor import storage
from tenor.analysis import extraction, format
from tenor.analysis.findings.evidence import flagged
from tenor.analysis.groups import Groups, grouping
from tenor.analysis.result import Result
from tenor.analysis.state import concluded
from tenor.analysis.store import Store
from tenor.analysis.summary import Account
from tenor.analysis.themes.grouping import Embed, Themes
from tenor.analysis.themes.sheet import given_themes
from tenor.analysis.unedited import Unedited, assembled
from tenor.analysis.vectors import Remembering
from tenor.corpus import Corpus, Source
from tenor.errors import InputError
from tenor.execution.resume import Progress
from tenor.models.embedder import EMBEDDER, MINILM
from tenor.models.hardware import Hardware
from tenor.opinions.model import OpinionModel
from tenor.opinions.running import fixed_text_of
from tenor.parts import one_ahead
from tenor.privacy import masked
from tenor.segmentation.fixed_text import FixedText

Made = TypeVar("Made", bound=Result)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """As `tenor.analyze` documents them."""

    out: Path | None
    by: str | None
    items: Source | None
    themes: Source | Themes | None
    model: Path
    sample: int | None
    xlsx: bool
    hardware: Hardware
    progress: Progress

    def __post_init__(self) -> None:
        if self.xlsx and self.out is None:
            raise InputError("--xlsx needs a folder to write the workbook in. Name one with -o.")


def analyse(corpus: Corpus, whole: Corpus, settings: Settings, kind: type[Made]) -> Made:
    """`whole` is what `corpus` is a sample of, if it is one."""
    groups = grouping(corpus, settings.by, settings.items)
    themes, hardware = given_themes(settings.themes), settings.hardware
    model = OpinionModel.load(settings.model)
    with ExitStack() as stack:
        output = (
            stack.enter_context(storage.claim(settings.out, format.KIND)) if settings.out else None
        )
        # The user's own themes file may lie in the folder, and is then theirs to keep.
        keep = [format.THEMES_FILE] if _is_themes_file(settings) else []
        edits, folder = [], None
        if output:
            output.check(set(format.file_names(settings.xlsx)) - set(keep))
            edits, folder = format.saved_edits(output.folder), output.work / "batches"
        elif corpus.parts.folders:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="tenor-")))
        store = Store(folder, extraction.version_of(model, hardware))
        vectors = output.work / "vectors.safetensors" if output else None
        embed = Remembering(
            partial(EMBEDDER, hardware=hardware), f"{EMBEDDER} {hardware.device}", vectors
        )
        records = extraction.Records.of(corpus, fixed_text_of(whole, model, hardware))
        extraction.extract(records, store, model, hardware, settings.progress)
        results = one_ahead(store.results(records.keys, corpus.parts.heights))
        unedited = assembled(corpus, results, groups, embed, themes)
        account = _account(corpus, len(whole), groups, records.fixed, unedited, embed)
        about = {
            "models": {
                "opinions": asdict(model.base) | {"weights": model.fingerprint},
                "themes": asdict(MINILM),
            },
            "settings": {
                "by": groups.by,
                "sample": settings.sample,
                "own_themes": themes is not None,
                "columns": corpus.columns,
            },
        }
        analysis = kind(concluded(unedited, edits, account, storage.as_json(about)))
        if output:
            analysis.save_to(output, xlsx=settings.xlsx, keep=keep)
            embed.save(only_used=not corpus.is_selection)
            if not corpus.is_selection:
                store.keep_only(records.keys)
    return analysis


def _account(
    corpus: Corpus, of: int, groups: Groups, fixed: FixedText, unedited: Unedited, embed: Embed
) -> Account:
    queries, days = unedited.queries, corpus.date_range
    return {
        "source": corpus.name,
        "columns": corpus.columns,
        "rating_scale": corpus.rating_scale,
        "date_range": days and (days[0].isoformat(), days[1].isoformat()),
        "notes": list(corpus.notes),
        "by": groups.by,
        "sampled_from": of if len(corpus) < of else None,
        "fixed_text": [
            {"column": column, "text": masked(each.example), "opens": each.opens}
            for column, learned in fixed.items()
            for each in learned
        ],
        "requests": flagged(unedited.sentences.filter("request"), queries, embed),
        "harms": flagged(unedited.sentences.filter("harm"), queries, embed),
    }


def _is_themes_file(settings: Settings) -> bool:
    if settings.out is None or not isinstance(settings.themes, str | os.PathLike):
        return False
    return (path := settings.out / format.THEMES_FILE).exists() and path.samefile(settings.themes)
