"""Give the model the records that the store has no results for."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from tenor import languages, opinions, privacy, segmentation, statements
from tenor.analysis import context
from tenor.analysis.store import Store
from tenor.corpus import Corpus
from tenor.execution.mapping import batch_bounds, runner
from tenor.execution.resume import Progress
from tenor.execution.runner import Runner, Tables
from tenor.models.encoders import feeding_threads
from tenor.models.hardware import Hardware
from tenor.models.language_choice import Languages, chosen
from tenor.opinions.batch import BATCH_CHARACTERS, Batch, cut_batch, split_batch, start_batch
from tenor.opinions.model import OpinionModel, OpinionModels
from tenor.opinions.reader import SentenceReader
from tenor.segmentation.fixed_text import FixedText
from tenor.statements.batch import start_cutting
from tenor.statements.kinds import settled, statement_of
from tenor.statements.model import meaning_model, multilingual_meaning_model
from tenor.statements.reader import PassageReader
from tenor.stats import minhash
from tenor.storage import digest


def version_of(model: OpinionModel, hardware: Hardware) -> str:
    """All that results depend on, apart from the record."""
    models = f"{model.fingerprint} {meaning_model().fingerprint}"
    return f"{models} {hardware.device} {pl.__version__} {_code_digest()}"


@dataclass(frozen=True)
class Records:
    """A corpus, with a digest of all in each record that its results depend on."""

    corpus: Corpus
    fixed: FixedText
    keys: pl.Series
    languages: Languages | None = None
    """Known once the model for English has seen them all."""

    @classmethod
    def of(cls, corpus: Corpus, fixed: FixedText) -> "Records":
        columns = hashlib.blake2b(repr(corpus.fields).encode(), digest_size=8)
        learned = [(column, each) for column, layers in fixed.items() for each in layers]
        keys = bytearray()
        for part in corpus.in_parts():
            texts, all_lengths = part.table["text"].to_list(), part.field_lengths.tolist()
            for text, lengths in zip(texts, all_lengths, strict=True):
                # Newly learned fixed text changes only the keys of the records that may hold it.
                held = [pair for pair in learned if pair[1].may_be_in(text)]
                (key := columns.copy()).update(f"{lengths}{held}{text}".encode())
                keys += key.digest()
        return cls(corpus, fixed, pl.Series("key", np.frombuffer(keys, "<u8")))

    def in_languages(self, languages: Languages, model: OpinionModel) -> "Records":
        """Those for the multilingual model get other keys, which depend on it and the language."""
        models = f"{model.fingerprint} {multilingual_meaning_model().fingerprint} "
        salts = (models + languages.given(slice(None))).hash(0)
        keys = (self.keys ^ salts).zip_with(languages.is_read_apart, self.keys)
        return replace(self, keys=keys, languages=languages)

    def batches(self, is_due: pl.Series) -> Iterator[tuple[Batch, pl.Series]]:
        """Of the records that are due, each with its keys."""
        start = 0
        for part in self.corpus.in_parts():
            place = slice(start, start := start + len(part))
            if is_due[place].any():
                due, keys = part.filter(is_due[place]), self.keys[place].filter(is_due[place])
                bounds = batch_bounds(due.field_lengths.sum(1), BATCH_CHARACTERS)
                codes = None
                if self.languages:
                    codes = self.languages.given(place).filter(is_due[place])
                for first, last in pairwise(bounds):
                    batch = cut_batch(due, first, last, self.fixed)
                    if codes is not None:
                        batch = replace(batch, languages=codes[first:last].to_list())
                    yield batch, keys[first:last]


def extract(
    records: Records,
    store: Store,
    models: OpinionModels,
    choice: str,
    hardware: Hardware,
    progress: Progress,
) -> tuple[pl.Series, Languages]:
    """The key of each record's results, and its language.

    Reading the English finds the other records, which are then read if the choice says so.
    """
    _extract(records, store, models.english, hardware, progress)
    languages = chosen(store.columns(["languages", "chances"], records.keys), choice)
    if not languages.is_read_apart.any():
        return records.keys, languages
    again = records.in_languages(languages, models.multilingual)
    _extract(again, store, models.multilingual, hardware, progress)
    return again.keys, languages


def _extract(
    records: Records, store: Store, model: OpinionModel, hardware: Hardware, progress: Progress
) -> None:
    """Each batch is stored as it is done, so that a stopped run goes on where it stopped."""
    keys = records.keys
    is_known = store.holds(keys)
    is_due = ~is_known & keys.is_first_distinct()
    known, due, done = int(is_known.sum()), int(is_due.sum()), 0
    if known and not records.languages:
        progress(known, len(keys), True)
    if not due:
        return
    running = runner(extract_batch, model, hardware) if hardware.cluster else _here(model, hardware)
    with running as (start, ahead):
        keyed = Runner(lambda pair: start(pair[0]), ahead)
        for (_, own_keys), found in keyed.results(records.batches(is_due)):
            store.put(found.with_columns(own_keys))
            done += len(own_keys)
            progress(known + (len(keys) - known) * done // due, len(keys), False)


def extract_batch(model: OpinionModel, batch: Batch, hardware: Hardware) -> pl.DataFrame:
    """The batch function."""
    with _here(model, hardware) as here:
        return here.start(batch)()


@contextmanager
def _here(model: OpinionModel, hardware: Hardware) -> Iterator[Runner]:
    with feeding_threads(hardware.workers) as threads:
        sentence_reader = SentenceReader(model, threads, hardware)
        meaning = multilingual_meaning_model() if model.is_multilingual else meaning_model()
        passage_reader = PassageReader(meaning, threads, hardware)

        def start(batch: Batch) -> Callable[[], pl.DataFrame]:
            records = split_batch(batch)
            tables = start_batch(batch, records, sentence_reader)
            cut = start_cutting(batch, records, passage_reader)
            return lambda: _by_record(batch, tables(), cut())

        yield Runner(start, 1)


def _by_record(batch: Batch, tables: Tables, cut: pl.DataFrame) -> pl.DataFrame:
    """A row for each record, with its sentences, statements and opinions as lists."""
    records, sentences, found = tables["reviews"], tables["sentences"], tables["opinions"]
    texts = context.with_blanks(records["row"], pl.Series(batch.texts, dtype=pl.String))
    said = settled(cut, sentences, found, batch.fields)
    # Counted from the record's first statement, since the record's row will change.
    place = statement_of(said, found)
    number = place - said["row"].search_sorted(found["row"])
    said = context.with_aspects(said, found.select("aspect", place=place))
    lists = {
        "sentences": sentences.drop("aside"),
        "statements": context.with_quotes(said, texts),
        "opinions": found.with_columns(mention=pl.when(number >= 0).then(number)),
    }
    records = records.with_columns(signature=context.copy_signatures(texts, sentences))
    for name, table in lists.items():
        listed = table.group_by("row").agg(pl.struct(pl.exclude("row")).alias(name))
        records = records.join(listed, on="row", how="left", maintain_order="left")
    return records.drop("row")


@cache
def _code_digest() -> str:
    """Installs from a repository share a version number, so results go by the code itself."""
    packages = opinions, statements, segmentation, languages, privacy
    folders = [Path(each.__path__[0]) for each in packages]
    files = [path for folder in folders for path in sorted(folder.rglob("*.py"))]
    return "".join(
        map(digest, [*files, *map(Path, (__file__, context.__file__, minhash.__file__))])
    )
