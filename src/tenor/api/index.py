"""An index that can put a question to the opinion model."""

from collections.abc import Sequence
from functools import cache

from tenor.execution.runner import Tables
from tenor.opinions.model import OpinionModel
from tenor.retrieval.searching import Searchable

_opinion_model = cache(OpinionModel.load)


class Index(Searchable):
    __doc__ = Searchable.__doc__

    def _judge(self, texts: Sequence[str]) -> Tables:
        from tenor.opinions.running import opinions_in

        return opinions_in(texts, _opinion_model(), self.hardware)
