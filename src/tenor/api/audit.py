"""Did this language model train on this text?"""

from collections.abc import Sequence
from typing import Any

from tenor.corpus import Source
from tenor.execution.resume import Progress
from tenor.membership.result import Result
from tenor.membership.texts import audit_texts
from tenor.membership.workflow import Name, Settings, run_audit
from tenor.models.hardware import Hardware
from tenor.report.page import framed, render_summary


class Audit(Result):
    """Each text's `scores`, and the `summary` with the verdict."""

    def report(self) -> str:
        return render_summary("audit.html", self.summary)

    def _repr_html_(self) -> str:
        return framed(self.report())


def audit(
    source: Source,
    out: Name | None = None,
    *,
    model: Name | None = None,
    reference: Name | None = None,
    control: Source | None = None,
    fpr: float = 0.01,
    threshold: float | Sequence[float] = (),
    quick: bool = False,
    self_test: bool = False,
    bits: int | None = None,
    workers: int | None = None,
    device: str | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
    **columns: Any,
) -> Audit:
    """Score texts under a language model, and judge them against controls.

    Args:
        source: The suspect texts: a path, a list or a table.
        out: A folder to save in.
        model: The model to audit, by its hub name or its folder.
        reference: A model that never saw the texts.
        control: Texts of the same kind that the model cannot have seen.
        fpr: The share of unseen texts to flag.
        threshold: Also show the share with `delta_diff` this high.
        quick: Stop once the verdict is settled.
        self_test: Plant some of the texts in a small model, and look for them.
        bits: 4, to load the models in 4 bits on a GPU.
        workers: How many cores to use; by default all.
        device: "cpu", "cuda" or "cuda:N"; by default a GPU if torch sees one.
        cluster: A Dask scheduler's address, or "local".
        progress: Is told how many are done, how many there are, and whether they were found saved.
        **columns: Passed to `tenor.read`.
    """
    from tenor.classifiers.two_samples import tell_apart

    settings = Settings(
        out=out,
        model=model,
        reference=reference,
        fpr=fpr,
        threshold=threshold,
        quick=quick,
        self_test=self_test,
        bits=bits,
        hardware=Hardware(workers, device, cluster),
        progress=progress,
    )
    return run_audit(*audit_texts(source, control, **columns), settings, tell_apart, Audit)
