"""Analyse a corpus, or bring a saved analysis up to date with it."""

import os
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import polars as pl

from tenor import storage
from tenor.analysis import extraction, format, framing
from tenor.analysis.adopting import edits_for
from tenor.analysis.arranging import edited_themes
from tenor.analysis.catalogue import Themes
from tenor.analysis.earlier import Earlier, is_same_data
from tenor.analysis.edits import Edit, extended, in_series
from tenor.analysis.groups import Groups, grouping, tagged_by_language
from tenor.analysis.points.finding import Guidance
from tenor.analysis.promoters import nps_column, nps_in
from tenor.analysis.result import Result
from tenor.analysis.state import State, concluded
from tenor.analysis.store import Store
from tenor.analysis.summary import Account
from tenor.analysis.unedited import assembled
from tenor.analysis.versions import version_column, version_in
from tenor.corpus import Corpus, Source
from tenor.corpus.names import counted
from tenor.errors import InputError, check_choice
from tenor.execution.resume import Progress
from tenor.models.hardware import Hardware
from tenor.models.language_choice import CHOICES
from tenor.models.messages import Chat
from tenor.opinions.model import OpinionModel, OpinionModels
from tenor.opinions.running import fixed_text_of
from tenor.parts import one_ahead
from tenor.privacy import masked
from tenor.segmentation.fixed_text import FixedText
from tenor.statements.model import (
    MeaningModel,
    meaning_model,
    multilingual_meaning_model,
    read_phrases,
)

Made = TypeVar("Made", bound=Result)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """As `tenor.analyze` documents them."""

    out: Path | None
    by: str | None
    items: Source | None
    themes: Source | Themes | None
    coded: str | None
    model: Path | None
    languages: str
    sample: int | None
    xlsx: bool
    chat: Chat | None
    hardware: Hardware
    progress: Progress

    def __post_init__(self) -> None:
        check_choice("choice of languages", self.languages, CHOICES)
        if self.xlsx and self.out is None:
            raise InputError("--xlsx needs a folder to write the workbook in. Name one with -o.")


def analyse(corpus: Corpus, whole: Corpus, settings: Settings, kind: type[Made]) -> Made:
    """`whole` is what `corpus` is a sample of, if it is one."""
    groups = grouping(corpus, settings.by, settings.items)
    given, hardware = framing.given(corpus, settings.themes, settings.coded), settings.hardware
    frame, notes = given.frame, given.notes
    models = OpinionModels(OpinionModel.load(settings.model) if settings.model else None)
    with ExitStack() as stack:
        output = (
            stack.enter_context(storage.claim(settings.out, format.KIND)) if settings.out else None
        )
        # The user's own themes file may lie in the folder, and is then theirs to keep.
        keep = [format.THEMES_FILE] if _is_themes_file(settings) else []
        edits, folder, before = [], None, None
        if output:
            edits, folder = format.saved_edits(output.folder), output.work / "batches"
            before = _saved(output.folder)
            checks, taken_up = framing.take_up_sample(output, before, frame)
            edits, notes = extended(edits, checks), [*notes, *taken_up]
            edits = edits_for(frame, before, edits) if frame and before else edits
            names = format.file_names(xlsx=settings.xlsx, has_frame=frame is not None)
            output.check(set(names) - set(keep))
        elif corpus.parts.folders:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="tenor-")))
        store = Store(folder, extraction.version_of(models.english, hardware))
        choice = settings.languages
        records = extraction.Records.of(corpus, fixed_text_of(whole, models, choice, hardware))
        keys, languages = extraction.extract(
            records, store, models, choice, hardware, settings.progress
        )
        results = one_ahead(store.results(keys, corpus.parts.heights))
        earlier = before and _earlier(before, corpus, edits, frame is None)
        del before
        is_multilingual, versions = languages.is_read_apart.any(), version_column(corpus)
        read = partial(read_phrases, hardware=hardware, in_any_language=is_multilingual)
        guidance = Guidance(earlier or Earlier(), frame, read, settings.chat)
        more = {"version": version_in(versions)} if versions else {}
        more |= {"nps": nps_in(nps)} if (nps := nps_column(corpus)) else {}
        unedited = assembled(corpus, results, languages, groups, more, given.codes, guidance)
        if groups.is_by_language:
            unedited = replace(unedited, facts=tagged_by_language(unedited.facts))
        edits = in_series(edits, unedited.catalogue.series if earlier or frame else "")
        account = _account(corpus, len(whole), groups, records.fixed)
        account["version_column"], account["nps_column"] = versions, nps
        account["notes"] += notes
        if settings.chat and (left := sum(not p.is_reworded for p in unedited.catalogue.points)):
            account["notes"].append(
                f"The language model gave no reply for {counted(left, 'point')}, whose names are"
                " the writers' own words. The next run asks it again."
            )
        about = {
            "models": _models_used(models, is_multilingual),
            "settings": {
                "by": groups.by,
                "sample": settings.sample,
                "own_themes": frame is not None,
                "coded": settings.coded,
                "columns": corpus.columns,
            },
        }
        analysis = kind(concluded(unedited, edits, account, storage.as_json(about)))
        if output:
            analysis.save_to(output, xlsx=settings.xlsx, keep=keep)
            (output.work / "vectors.safetensors").unlink(missing_ok=True)  # kept by format 2
            if not corpus.is_selection:
                store.keep_only(pl.concat([records.keys, keys.filter(languages.is_read_apart)]))
    return analysis


def _models_used(models: OpinionModels, is_multilingual: bool) -> dict[str, dict[str, str]]:
    used: dict[str, OpinionModel | MeaningModel] = {
        "opinions": models.english,
        "themes": meaning_model(),
    }
    if is_multilingual:
        used["multilingual_opinions"] = models.multilingual
        used["multilingual_themes"] = multilingual_meaning_model()
    return {job: asdict(m.encoder.base) | {"weights": m.fingerprint} for job, m in used.items()}


def _saved(folder: Path) -> State | None:
    """The analysis in the folder, if there is one that is whole."""
    try:
        return format.opened(folder)
    except InputError:
        return None


def _earlier(state: State, corpus: Corpus, edits: list[Edit], finds_themes: bool) -> Earlier | None:
    """What lasts of it, if it is of the same data."""
    if not is_same_data(state.queries.texts, corpus.parts):
        return None
    unedited, keeps_themes = state.unedited, finds_themes and state.has_found_themes
    edited = edited_themes(unedited.catalogue, edits)
    return Earlier.of(
        unedited.catalogue,
        state.queries.texts,
        unedited.mentions,
        edited,
        keeps_themes=keeps_themes,
    )


def _account(corpus: Corpus, of: int, groups: Groups, fixed: FixedText) -> Account:
    days = corpus.date_range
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
    }


def _is_themes_file(settings: Settings) -> bool:
    if settings.out is None or not isinstance(settings.themes, str | os.PathLike):
        return False
    return (path := settings.out / format.THEMES_FILE).exists() and path.samefile(settings.themes)
