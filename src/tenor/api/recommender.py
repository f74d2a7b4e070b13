"""A recommender: fit it, ask it for lists, and measure it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from tenor import packing, storage
from tenor.api.interactions import context_values, read_events, read_praise, user_and_item
from tenor.corpus import Source, read
from tenor.corpus.frames import as_strings, plain_ids
from tenor.corpus.names import find_column, listed, match_column
from tenor.corpus.selection import Where, conditions_of
from tenor.errors import InputError, check_at_least
from tenor.execution.resume import Progress
from tenor.models.chat import Chat, open_chat
from tenor.models.embedder import EMBEDDER
from tenor.models.encoders import feeding_threads
from tenor.models.hardware import Hardware
from tenor.recommenders.conversation import chosen_by
from tenor.recommenders.evaluation import list_figures
from tenor.recommenders.events import LIKE, numbered
from tenor.recommenders.fitting import fit
from tenor.recommenders.lists import USERS_A_BATCH, Request, lists
from tenor.recommenders.model import Model
from tenor.recommenders.needs import wanted
from tenor.recommenders.reasons import reasons
from tenor.stats import Numbers
from tenor.stats.matrices import unit_rows

if TYPE_CHECKING:
    from tenor.api.analysis import Analysis

KIND = "recommender"
Folder = str | os.PathLike[str]
Ids = str | int | Sequence[str | int]
_LEAST_SHORTLIST, _FACT_CHARACTERS = 20, 200


@dataclass(frozen=True, repr=False)
class Recommender:
    model: Model
    summary: dict[str, Any]

    @classmethod
    def fit(
        cls,
        source: Source,
        out: Folder | None = None,
        *,
        method: str = "blend",
        items: Source | None = None,
        context: str | Sequence[str] = (),
        analysis: "Analysis | Folder | None" = None,
        workers: int | None = None,
        **columns: Any,
    ) -> "Recommender":
        """Fit on users and items, and save in `out` if given. Other keywords go to `read`."""
        events, catalogue, summary = read_events(source, items, _ids(context), **columns)
        if out is not None:
            with storage.claim(Path(out), KIND) as output:
                output.check([packing.STRUCTURE, packing.ARRAYS])
        model = fit(
            events, catalogue, method, read_praise(analysis, events), Hardware(workers).workers
        )
        fitted = cls(
            model, storage.as_json(summary | {"method": method, "weights": model.scorer.weights})
        )
        if out is not None:
            fitted.save(out)
        return fitted

    @staticmethod
    def evaluate(
        source: Source,
        *,
        k: int = 10,
        method: str = "blend",
        items: Source | None = None,
        context: str | Sequence[str] = (),
        analysis: "Analysis | Folder | None" = None,
        seed: int = 0,
        workers: int | None = None,
        **columns: Any,
    ) -> dict[str, Any]:
        """Hold out each user's last item, fit on the rest, and score beside popularity."""
        check_at_least(1, k=k)
        events, catalogue, summary = read_events(source, items, _ids(context), **columns)
        rest, held_out = events.without_last(seed)
        if (liked := held_out.filter(pl.col("value") == LIKE)).is_empty():
            raise InputError(
                "No user has two items of which the last was liked, so nothing can be held out."
            )
        opinions, figures = read_praise(analysis, rest), dict[str, Any]()
        for name in dict.fromkeys([method, "popular"]):
            model = fit(
                rest,
                catalogue,
                name,
                opinions if name == method else None,
                Hardware(workers).workers,
            )
            figures[name] = list_figures(model, liked, k)
            if name == method and model.ratings and len(rated := held_out.drop_nulls("rating")):
                truth = rated["rating"].to_numpy()
                for key, guess in (
                    ("rmse", model.ratings.predict(rated)),
                    ("rmse_of_the_mean", model.ratings.values.mean()),
                ):
                    summary[key] = float(np.sqrt(np.mean((guess - truth) ** 2)))
        return storage.as_json(summary | {"k": k, "scored_users": len(liked), "methods": figures})

    def save(self, folder: Folder) -> None:
        with storage.claim(Path(folder), KIND) as output:
            output.save(packing.packed(self.model), {"settings": self.summary})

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
            wanted(model, want, allowed, EMBEDDER) if want is not None else None,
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
            return pl.concat(self._phrased(table, chat, k, said))
        return table

    def similar(self, items: Ids, k: int = 10) -> pl.DataFrame:
        """`item, rank, similar, score, name`: by the cosines of their fans and of their words."""
        check_at_least(1, k=k)
        catalogue, rows = self.model.catalogue, []
        sides = [each for each in (self._fans, self.model.texts) if each is not None]
        for item in catalogue.places(_ids(items)).tolist():
            scores = np.mean([(each @ each[[item]].T).toarray()[:, 0] for each in sides], 0)
            scores[item] = 0
            best = [at for at in np.argsort(-scores, kind="stable")[:k].tolist() if scores[at] > 0]
            rows += [
                (catalogue.ids[item], n, catalogue.ids[at], scores[at], catalogue.names[at])
                for n, at in enumerate(best, 1)
            ]
        schema = {
            "item": pl.String,
            "rank": pl.Int64,
            "similar": pl.String,
            "score": pl.Float32,
            "name": pl.String,
        }
        return pl.DataFrame(rows, schema, orient="row")

    def rate(self, source: Source, **columns: Any) -> pl.DataFrame:
        """`row, user, item, rating`: the likely rating for each record's user, item and context."""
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
        return unit_rows(self.model.histories.likes().T.tocsr())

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
        histories = histories if latest is None else histories.after(latest)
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

    def _phrased(
        self, table: pl.DataFrame, chat: Chat, k: int, said: list[str]
    ) -> Iterator[pl.DataFrame]:
        """If the reply names nothing on the shortlist, the list stays as it was."""
        catalogue = self.model.catalogue
        for own in table.partition_by("user", maintain_order=True):
            places = catalogue.places(own["item"].to_list()).tolist()
            facts = [
                {"name": name, "why": reason}
                | {
                    key: cells[at][:_FACT_CHARACTERS]
                    for key, cells in catalogue.attributes.items()
                    if cells[at]
                }
                for at, (name, reason) in zip(places, own["name", "reason"].rows(), strict=True)
            ]
            chosen = chosen_by(chat, facts, k, said) or dict.fromkeys(range(min(k, len(own))))
            phrasing = pl.Series(list(chosen.values()), dtype=pl.String)
            yield own[list(chosen)].with_columns(
                rank=pl.int_range(1, len(chosen) + 1), phrasing=phrasing
            )

    def __repr__(self) -> str:
        return (
            f"<Recommender of {len(self.model.catalogue.ids):,} items for {len(self.model.users):,}"
            " users>"
        )


def load_recommender(folder: Path) -> Recommender:
    with storage.opened(folder, KIND) as manifest:
        return Recommender(Model.load(folder), manifest["settings"])


def _ids(given: Any) -> list[str]:
    """As the reader spells ids, so that 1, 1.0 and "1" are the same."""
    many = [given] if isinstance(given, str) or not hasattr(given, "__iter__") else given
    spelled = [each if isinstance(each, str) else as_strings(pl.Series([each]))[0] for each in many]
    return plain_ids(pl.Series(spelled, dtype=pl.String).str.strip_chars()).to_list()
