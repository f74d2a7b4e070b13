"""An index that can put a question to the opinion model."""

from collections.abc import Sequence

from tenor.execution.runner import Tables
from tenor.opinions.model import OpinionModels
from tenor.retrieval.searching import Searchable

_MODELS = OpinionModels()


class Index(Searchable):
    __doc__ = Searchable.__doc__

    def _judge(self, texts: Sequence[str]) -> Tables:
        from tenor.opinions.running import opinions_in

        return opinions_in(texts, _MODELS, self.hardware)
