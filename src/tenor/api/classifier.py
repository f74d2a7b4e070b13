"""A trained classifier, with its report."""

import os
from pathlib import Path
from typing import Any

from tenor import storage
from tenor.classifiers import format
from tenor.classifiers.estimator import Estimator
from tenor.report.page import framed, render_training


class Classifier(Estimator):
    __doc__ = Estimator.__doc__

    def report(self) -> str:
        return render_training(self.summary)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Save it in `folder`, with its report."""
        with storage.claim(Path(folder), format.KIND) as output:
            format.save(self.trained_, self.report(), output)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not hasattr(self, "trained_"):
            return super()._repr_mimebundle_(**options)
        return {"text/plain": repr(self), "text/html": framed(self.report())}
