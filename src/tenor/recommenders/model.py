"""A recommender: its signals, their weights, and the score that they add up to."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import sparse

from tenor.recommenders.catalogue import Catalogue
from tenor.recommenders.events import Histories, is_like
from tenor.recommenders.item_weights import ItemWeights
from tenor.recommenders.praise import Praise
from tenor.recommenders.ratings import Ratings
from tenor.recommenders.signals import Again, LikeUsers, Signal
from tenor.stats import Numbers
from tenor.stats.matrices import row_of_each, with_values


@dataclass(frozen=True, eq=False)
class Scorer:
    signals: dict[str, Signal]
    priors: dict[str, Numbers]  # the same for everyone: popularity, at any time and of late
    praise: Praise | None
    weights: dict[str, float]

    def parts(
        self, users: Numbers, histories: Histories
    ) -> Iterator[tuple[str, Numbers | sparse.csr_array]]:
        """Each personal score that has any weight, before that is applied."""
        for name, signal in self.signals.items():
            if self.weights[name]:
                found = signal.scores(histories)
                yield (
                    name,
                    (
                        with_values(found, bent(found.data))
                        if isinstance(found, sparse.csr_array)
                        else found
                    ),
                )
        if self.praise:
            yield "praise", self.praise.scores(users)

    @cached_property
    def prior(self) -> Numbers:
        return np.array(
            [self.weights[name] * each for name, each in self.priors.items()], np.float32
        ).sum(0)

    def scores(self, users: Numbers, histories: Histories) -> Numbers:
        total, scattered = self.prior, []
        for name, found in self.parts(users, histories):
            if isinstance(found, sparse.csr_array):
                scattered.append(found * np.float32(self.weights[name]))
                continue
            # Each pass over a large catalogue counts, so the first dense part becomes the total.
            if self.weights[name] != 1:
                found *= self.weights[name]
            total = np.add(total, found, out=found if total.ndim == 1 else total)
        total = np.tile(total, (len(users), 1)) if total.ndim == 1 else total
        total = np.ascontiguousarray(total, np.float32)
        for part in scattered:
            cells = row_of_each(part.indptr).astype(np.intp) * total.shape[1] + part.indices
            total.ravel()[cells] += part.data
        return total

    def ruled_out(self, histories: Histories) -> tuple[Numbers, Numbers]:
        """The user and the item of each entry that no list may hold."""
        if isinstance(again := self.signals.get("again"), Again):
            is_out = again.strengths(histories) == 0
            return histories.owners[is_out], histories.items[is_out]
        return histories.owners, histories.items

    def shares(self, histories: Histories, chosen: Numbers) -> Numbers:
        """What each entry of the histories adds to the score of each of its user's chosen items."""
        total = np.zeros((len(histories.items), chosen.shape[1]), np.float32)
        for name, signal in self.signals.items():
            if self.weights[name]:
                found = signal.shares(histories, chosen)
                if isinstance(signal, ItemWeights | LikeUsers):
                    sums = histories.totals(found)
                    found *= (abs(bent(sums)) / abs(sums).clip(1e-9))[histories.owners]
                total += self.weights[name] * found
        return total


def bent(values: Numbers) -> Numbers:
    """Sums of counts have long tails, which a blend on the log-odds scale must not follow."""
    return np.copysign(np.sqrt(abs(values) + np.float32(0.01)) - np.float32(0.1), values)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    users: pl.Series
    catalogue: Catalogue
    histories: Histories
    scorer: Scorer
    texts: sparse.csr_array | None
    # Items with no history, by the known items that are described most like them.
    stand_ins: sparse.csr_array | None
    sketches: list[Numbers]  # short vectors that tell near copies
    contexts: dict[str, dict[str, Numbers]]  # for a column and a value, each item's log lift
    snippet_items: Numbers
    snippets: pl.Series
    ratings: Ratings | None
    diversity: float

    @cached_property
    def fans(self) -> Numbers:
        """How many people liked each item."""
        liked = self.histories.items[is_like(self.histories.values)]
        return np.bincount(liked, minlength=self.histories.catalogue)

    @cached_property
    def is_new(self) -> Numbers:
        return np.bincount(self.histories.items, minlength=self.histories.catalogue) == 0
