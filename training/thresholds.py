"""Choose the thresholds and calibrate the confidence, on validation splits only."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import tenor
from tenor.languages.names import ENGLISH
from tenor.models.encoders import feeding_threads, open_encoder
from tenor.models.hardware import Hardware, usable_cores
from tenor.opinions.batch import cut_batch, split_batch, start_batch
from tenor.opinions.decoding import Thresholds
from tenor.opinions.heads import FLAGS
from tenor.opinions.labels import aspect_sets, f1
from tenor.opinions.model import OpinionModel
from tenor.opinions.reader import SentenceReader
from tenor.stats.rates import wilson_interval
from training import hard_cases
from training.rated import labelled_rows
from training.scores import FLAG_SETS, triplet_sets
from training.splits import DMASTE, split

TRIPLETS = [("aste-v2-14res",), DMASTE]
# The groups of sets on which each model's aspects are judged.
ENGLISH_SETS = [("semeval14-restaurants",), ("semeval14-laptops",), DMASTE]
MULTILINGUAL_SETS = [(f"semeval16-{each}",) for each in ("es", "fr", "nl", "ru")]
MULTILINGUAL_SETS += [("restaurants-de",)]
# A flag that is mostly wrong is worse than none, so these are set by how often they are right.
RARE_FLAGS = ("ironic", "harm")
# No real text is labelled for them in other languages.
SURE_IN_OTHER_LANGUAGES = 0.9


class Validation:
    """Runs the product's own batch function under many thresholds, encoding each batch once."""

    def __init__(self, model: OpinionModel, data: Path) -> None:
        self._model, self._data = model, data
        self._encoder = open_encoder(model.encoder, Hardware())
        self.batch_tokens = self._encoder.batch_tokens
        self._states = {}

    def run(self, names: tuple[str, ...], limits: Thresholds) -> tuple[dict, list[dict]]:
        rows = [row for name in names for row in split(self._data, name, "dev")]
        return self.tables(rows, limits), rows

    def tables(self, rows: list[dict], limits: Thresholds) -> dict:
        corpus = tenor.read([row["text"] for row in rows])
        with feeding_threads(usable_cores()) as threads:
            reader = SentenceReader(replace(self._model, thresholds=limits), threads, Hardware())
            reader.encoder = self
            batch = cut_batch(corpus, 0, len(corpus))
            if self._model.is_multilingual:
                batch = replace(batch, languages=[row.get("language", ENGLISH) for row in rows])
            return start_batch(batch, split_batch(batch), reader)()

    def __call__(self, ids: list[list[int]]) -> np.ndarray:
        if (batch := str(ids)) not in self._states:
            self._states[batch] = self._encoder(ids)
        return self._states[batch]

    def mean_f1(self, sets_of, groups: list[tuple[str, ...]], limits: Thresholds) -> float:
        runs = [self.run(names, limits) for names in groups]
        scores = [f1(*sets_of(tables["opinions"], rows)) for tables, rows in runs]
        print(limits, np.round(scores, 1), flush=True)
        return float(np.mean(scores))


def fit_thresholds(model: OpinionModel, groups: list[tuple[str, ...]], data: Path) -> Thresholds:
    validation, limits = Validation(model, data), Thresholds()
    searches = [
        ("aspect_word", (0.3, 0.4, 0.5), aspect_sets, groups),
        ("aspect", (0.2, 0.25, 0.3, 0.35, 0.4), aspect_sets, groups),
        ("phrase_word", (0.4, 0.5), triplet_sets, TRIPLETS),
        ("link", (0.4, 0.5, 0.6), triplet_sets, TRIPLETS),
    ]
    for name, values, sets_of, own in searches:
        tried = [replace(limits, **{name: value}) for value in values]
        limits = max(tried, key=lambda each: validation.mean_f1(sets_of, own, each))
    flags = dict.fromkeys(FLAGS, 0.5)
    flags |= dict.fromkeys(RARE_FLAGS, SURE_IN_OTHER_LANGUAGES)
    if not model.is_multilingual:
        rows = [*hard_cases.rows(data, validation=True), *labelled_rows(data, validation=True)]
        flags |= {flag: _precise_threshold(validation, flag, rows) for flag in RARE_FLAGS}
    flags |= {flag: _flag_threshold(validation, flag) for flag in ("subjective", "offensive")}
    return replace(
        limits,
        flags=tuple(flags.values()),
        aspect_calibration=_aspect_calibration(validation, groups, limits),
        phrase_calibration=_phrase_calibration(validation, limits),
    )


def _flag_threshold(validation: Validation, flag: str) -> float:
    name, label = FLAG_SETS[flag]
    scores = {}
    for value in (0.5, 0.4, 0.6, 0.3, 0.2):
        tables, rows = validation.run((name,), Thresholds(flags=(value,) * len(FLAGS)))
        found = np.isin(np.arange(len(rows)), tables["sentences"].filter(flag)["row"])
        scores[value] = f1_score([row["label"] == label for row in rows], found, average="macro")
    print(flag, scores)
    return max(scores, key=scores.get)


def _precise_threshold(validation: Validation, flag: str, rows: list[dict]) -> float:
    """That with the best lower bound on its precision, since a few right flags prove little."""
    bounds = {}
    for value in (0.5, 0.6, 0.7, 0.8, 0.9, 0.95):
        sentences = validation.tables(rows, Thresholds(flags=(value,) * len(FLAGS)))["sentences"]
        right = [rows[at]["flags"][flag] for at in sentences.filter(flag)["row"].unique()]
        print(flag, value, f"{sum(right)} of {len(right)} right", flush=True)
        bounds[value], _ = wilson_interval(np.array(sum(right)), np.array(max(len(right), 1)))
    return max(bounds, key=bounds.get)


def _aspect_calibration(
    validation: Validation, groups: list[tuple[str, ...]], limits: Thresholds
) -> tuple[float, float]:
    """Right means that the span and the polarity are exactly the label's."""
    seen = []
    for names in groups:
        tables, rows = validation.run(names, limits)
        found, gold = aspect_sets(tables["opinions"], rows)
        named = tables["opinions"].select("row", "start", "end", "polarity", "confidence").unique()
        seen += [(each[4], each[:4] in gold) for each in named.iter_rows() if each[:4] in found]
    return _platt(seen)


def _phrase_calibration(validation: Validation, limits: Thresholds) -> tuple[float, float]:
    """Right means that the phrase overlaps a labelled one of the same polarity."""
    tables, rows = validation.run(DMASTE, limits)
    unnamed = tables["opinions"].filter(pl.col("aspect").is_null()).drop_nulls("phrase")
    seen = []
    for found in unnamed.to_dicts():
        row = rows[found["row"]]
        right = any(
            gold["start"] < found["phrase_end"]
            and found["phrase_start"] < gold["end"]
            and gold.get("polarity", label["polarity"]) == found["polarity"]
            for label in [*row["aspects"], *row.get("implicit", [])]
            for gold in label.get("opinions", [])
        )
        seen.append((found["confidence"], right))
    return _platt(seen)


def _platt(seen: list[tuple[float, bool]]) -> tuple[float, float]:
    chances, right = np.array(sorted(seen)).T
    fitted = LogisticRegression(C=100).fit(np.log(chances / (1 - chances))[:, None], right)
    return round(float(fitted.coef_[0, 0]), 3), round(float(fitted.intercept_[0]), 3)
