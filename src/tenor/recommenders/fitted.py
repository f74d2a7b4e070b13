"""A recommender: fit it, ask it for lists, and measure it."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from tenor import storage
from tenor.corpus import Source, read
from tenor.corpus.frames import as_strings, plain_ids
from tenor.corpus.names import find_column, listed, match_column
from tenor.corpus.selection import Day, Where, conditions_of
from tenor.errors import InputError, check_at_least
from tenor.execution.resume import Progress
from tenor.models.chat import open_chat
from tenor.models.encoders import feeding_threads
from tenor.models.hardware import Hardware
from tenor.recommenders import format
from tenor.recommenders.conversation import phrased
from tenor.recommenders.evaluation import evaluated, split_at
from tenor.recommenders.events import Events, numbered
from tenor.recommenders.fitting import fit
from tenor.recommenders.lists import USERS_A_BATCH, Request, lists
from tenor.recommenders.model import Model
from tenor.recommenders.needs import wanted
from tenor.recommenders.reading import context_values, read_events, user_and_item
from tenor.recommenders.reasons import reasons
from tenor.recommenders.similarity import fans_of, likeness, most_alike
from tenor.recommenders.summary import Evaluation, Summary
from tenor.stats import Numbers

Folder = str | os.PathLike[str]
Ids = str | int | Sequence[str | int]
_LEAST_SHORTLIST, _LIKENESS = 20, 20


@dataclass(frozen=True, repr=False)
class Fitted(ABC):
    """Ranked lists with reasons, similar items and predicted ratings."""

    model: Model
    summary: Summary

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(*format.opened(folder))

    @staticmethod
    @abstractmethod
    def _praise(analysis: Any, events: Events) -> pl.DataFrame:
        """An analysis's opinions that have a theme: `user, item, theme, polarity, quote`."""

    @classmethod
    def fit(
        cls,
        source: Source,
        out: Folder | None = None,
        *,
        method: str = "blend",
        items: Source | None = None,
        context: str | Sequence[str] = (),
        analysis: Any = None,
        count: str | None = None,
        event: str | None = None,
        repeats: bool | None = None,
        workers: int | None = None,
        **columns: Any,
    ) -> Self:
        """Learn from who chose or rated what.

        Args:
            source: A path or a table, with a user and an item column.
            out: A folder to save in.
            method: "blend", "als", "linear", "items", "users", "sequence", "content" or "popular".
            items: A table of the items' titles, descriptions and attributes.
            context: Columns such as time or place.
            analysis: An analysis of the same reviews, or its folder.
            count: The column of quantities or counts, or "none"; by default found by its name.
            event: The column of event types, likewise.
            repeats: Whether lists may hold what was chosen before; by default if people do that.
            workers: How many cores to use; by default all.
            **columns: Passed to `tenor.read`.
        """
        columns |= {"count": count, "event": event, "repeats": repeats}
        events, catalogue, reading = read_events(source, items, _ids(context), **columns)
        if out is not None:
            with storage.claim(Path(out), format.KIND) as output:
                output.check(format.FILES)
        praise = None if analysis is None else cls._praise(analysis, events)
        model = fit(events, catalogue, method, praise, Hardware(workers).workers)
        summary: Summary = {**reading, "method": method, "weights": model.scorer.weights}
        fitted = cls(model, storage.as_json(summary))
        if out is not None:
            fitted.save(out)
        return fitted

    @classmethod
    def evaluate(
        cls,
        source: Source,
        *,
        k: int = 10,
        method: str = "blend",
        items: Source | None = None,
        context: str | Sequence[str] = (),
        analysis: Any = None,
        count: str | None = None,
        event: str | None = None,
        repeats: bool | None = None,
        split: Day | None = None,
        seed: int = 0,
        workers: int | None = None,
        **columns: Any,
    ) -> Evaluation:
        """Hold out each user's last item, fit on the rest, and score beside popularity.

        Args:
            source: A path or a table, with a user and an item column.
            k: Items in each list.
            method: "blend", "als", "linear", "items", "users", "sequence", "content" or "popular".
            items: A table of the items' titles, descriptions and attributes.
            context: Columns such as time or place.
            analysis: An analysis of the same reviews, or its folder.
            count: The column of quantities or counts, or "none"; by default found by its name.
            event: The column of event types, likewise.
            repeats: Whether lists may hold what was chosen before; by default if people do that.
            split: Fit on what came before this day, month or year, and score each user's next like.
            seed: For breaking ties in time.
            workers: How many cores to use; by default all.
            **columns: Passed to `tenor.read`.
        """
        check_at_least(1, k=k)
        columns |= {"count": count, "event": event, "repeats": repeats}
        events, catalogue, reading = read_events(source, items, _ids(context), **columns)

        def fitted_on(rest: Events, name: str) -> Model:
            praise = (
                cls._praise(analysis, rest) if analysis is not None and name == method else None
            )
            return fit(rest, catalogue, name, praise, Hardware(workers).workers)

        parts = events.without_last(seed) if split is None else split_at(events, split, seed)
        return storage.as_json(evaluated(reading, *parts, method, k, fitted_on))

    def save(self, folder: Folder) -> None:
        """Save it in `folder`."""
        format.save(self.model, self.summary, Path(folder))

    def recommend(
        self,
        users: Ids | None = None,
        k: int = 10,
        *,
        liked: Ids = (),
        want: str | None = None,
        where: str | Sequence[str] | Mapping[str, object] = (),
        context: Where | None = None,
        diversity: float | None = None,
        llm: str | None = None,
        llm_url: str | None = None,
        then: str | Sequence[str] = (),
        workers: int | None = None,
        progress: Progress | None = None,
    ) -> pl.DataFrame:
        """`user, rank, item, score, reason, name`.

        Without `users`, the list is a visitor's if `liked` or `want` is given, else everyone's.

        Args:
            users: An id, or several.
            k: Items in each list.
            liked: Ids or names that a visitor likes, or that one user has just liked.
            want: Needs in words, parted by commas.
            where: Conditions on the columns of the items' table, such as "price<20".
            context: The occasion, as columns with their values.
            diversity: How much to avoid near copies; 0 not at all.
            llm: A language model that reorders a shortlist.
            llm_url: Its OpenAI-compatible endpoint.
            then: Follow-ups for that model.
            workers: How many cores to use; by default all.
            progress: Is told how many users are done, and how many there are.
        """
        check_at_least(1, k=k)
        check_at_least(0, diversity=diversity)
        model, hardware = self.model, Hardware(workers)
        if (chat := open_chat(llm, llm_url, hardware)) is None and then:
            raise InputError("--then is a follow-up for a language model. Name one with --llm.")
        if isinstance(where, Mapping):
            where = [
                f"{name}={value}"
                for name, values in conditions_of(where).items()
                for value in values
            ]
        allowed = model.catalogue.meeting(_ids(where)) if where else None
        request = Request(
            max(3 * k, _LEAST_SHORTLIST) if chat else k,
            model.diversity if diversity is None else diversity,
            allowed,
            self._lifts(context),
            wanted(model, want, allowed, hardware) if want is not None else None,
        )
        latest = model.catalogue.places(_ids(liked)) if _ids(liked) else None
        names = pl.Series("user", _ids(users) if users is not None else [None], pl.String)
        if users is None and latest is None and want is None:
            names = model.users.alias("user")
        if names.is_empty() or (latest is not None and len(names) > 1):
            raise InputError("Name at least one user, and with --liked no more than one.")
        places, step = numbered(names, model.users).to_numpy(), USERS_A_BATCH

        def batch(first: int) -> pl.DataFrame:
            return self._lists(
                names[first : first + step], places[first : first + step], latest, request
            )

        tables = []
        with feeding_threads(hardware.workers) as threads:
            for table in threads.map(batch, range(0, len(names), step)):
                tables.append(table)
                if progress:
                    progress(min(len(tables) * step, len(names)), len(names), False)
        table = pl.concat(tables)
        if chat and len(table):
            said = [f"The shopper wants: {want}" if want else "Choose the best.", *_ids(then)]
            return pl.concat(phrased(table, model.catalogue, chat, k, said))
        return table

    def similar(self, items: Ids, k: int = 10) -> pl.DataFrame:
        """`item, rank, similar, score, name`: the `k` most like each of `items`, by id or name."""
        check_at_least(1, k=k)
        return most_alike(self.model, self._fans, _ids(items), k)

    def rate(self, source: Source, **columns: Any) -> pl.DataFrame:
        """`row, user, item, rating`: the likely rating for each record of `source`.

        `columns` are passed to `tenor.read`.
        """
        if self.model.ratings is None:
            raise InputError(
                "The recommender was fitted without ratings, so it cannot predict any."
            )
        corpus = read(source, require_text=False, **columns)
        users, items = user_and_item(corpus)
        asked = {
            "user": numbered(users, self.model.users),
            "item": numbered(items, self.model.catalogue.ids),
        }
        for name in self.model.contexts:
            if match_column(name, [*corpus.table.columns, *corpus.renamed]):
                asked[f"context:{name}"] = context_values(corpus.column(name))
        ratings = self.model.ratings.predict(pl.DataFrame(asked))
        return corpus.table.select("row", user=users, item=items, rating=ratings)

    @cached_property
    def _fans(self) -> Any:
        return fans_of(self.model)

    def _lifts(self, context: Where | None) -> dict[str, Numbers]:
        lifts = {}
        for name, values in conditions_of(context).items():
            if not self.model.contexts:
                raise InputError(f"The recommender knows no context. Fit it with --context {name}.")
            known = self.model.contexts[
                name := find_column(name, list(self.model.contexts), "The recommender", "--context")
            ]
            for value in (each.strip().lower() for each in values):
                if value not in known:
                    raise InputError(
                        f"{name} was never {value!r}. Its values are {listed(list(known))}."
                    )
                lifts[f"{name} is {value}"] = known[value]
        return lifts

    def _lists(
        self, names: pl.Series, users: Numbers, latest: Numbers | None, request: Request
    ) -> pl.DataFrame:
        histories = self.model.histories[users]
        if latest is not None:
            histories = histories.after(latest)
            if self.summary["method"] == "blend":
                # The blend predicts what comes next, which after one hit is any other hit.
                strength = _LIKENESS / len(histories.items) ** 0.5
                alike = strength * likeness(self.model, self._fans, latest)
                request = replace(request, alike=alike)
        items, scores = lists(self.model, users, histories, request)
        table = {
            "user": names.gather(np.repeat(np.arange(len(names)), items.shape[1])),
            "rank": np.tile(np.arange(items.shape[1]) + 1, len(names)),
            "item": self.model.catalogue.ids.gather(items.ravel()),
            "score": scores.ravel(),
            "reason": reasons(self.model, users, histories, items, request),
            "name": self.model.catalogue.names.gather(items.ravel()),
        }
        return pl.DataFrame(table).filter(pl.col("score").is_finite())

    def __repr__(self) -> str:
        return (
            f"<Recommender of {len(self.model.catalogue.ids):,} items for {len(self.model.users):,}"
            " users>"
        )


def _ids(given: Any) -> list[str]:
    """As the reader spells ids, so that 1, 1.0 and "1" are the same."""
    many = [given] if isinstance(given, str) or not hasattr(given, "__iter__") else given
    spelled = [each if isinstance(each, str) else as_strings(pl.Series([each]))[0] for each in many]
    return plain_ids(pl.Series(spelled, dtype=pl.String).str.strip_chars()).to_list()
