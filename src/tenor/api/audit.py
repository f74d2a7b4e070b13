"""Did this language model train on this text?"""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tenor import storage
from tenor.api.audit_result import FILES, KIND, Audit
from tenor.api.audit_texts import audit_texts
from tenor.api.token_scores import language_model, token_scores
from tenor.classifiers.two_samples import tell_apart
from tenor.corpus import Source
from tenor.errors import InputError, needs_extra
from tenor.execution.resume import Progress
from tenor.membership import evidence
from tenor.membership.pieces import aligned
from tenor.membership.scores import score_table
from tenor.membership.verdict import LEVEL, controls_needed, set_p_value, settled
from tenor.models.hardware import Hardware
from tenor.models.token_scores import LanguageModel, Tokens

Name = str | os.PathLike[str]
_FIRST_PAIRS, _QUICK_SAMPLE, _TOP_TEXTS = 32, 100, 8
_PLANTED, _LEAST_TO_PLANT = 300, 20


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
    """Score texts under `model`, and judge them against `control`. Other keywords go to `read`."""
    if not 0 < fpr < 1:
        raise InputError(f"--fpr is a rate between 0 and 1, such as 0.01, not {fpr:g}.")
    if model is None and not self_test:
        raise InputError("Name the model to audit with --model, or try --self-test.")
    corpus, table = audit_texts(source, control, **columns)
    hardware = Hardware(workers, device, cluster)
    thresholds = sorted({*evidence.THRESHOLDS, *np.atleast_1d(threshold).tolist()})
    models = [language_model(name, hardware, bits) for name in (model, reference) if model and name]
    if len({each.model.revision for each in models}) < len(models):
        raise InputError("--reference is the model itself. Name one that never saw the texts.")
    with needs_extra("torch", "An audit"):
        from tenor.models.token_scorer import release
    with ExitStack() as stack:
        stack.callback(release)
        output = None if out is None else stack.enter_context(storage.claim(Path(out), KIND))
        if output:
            output.check(FILES)
        run = _Run(models, hardware, progress, fpr, thresholds, quick)
        planted = _self_test(table, run) if self_test else None
        result = run.audit(table) if models else planted
        assert result
        found = planted and {
            key: planted.summary[key] for key in ("verdict", "counts", "detection")
        }
        summary = {
            "source": corpus.name,
            "columns": corpus.columns,
            "notes": corpus.notes,
            **result.summary,
        }
        result = Audit(
            result.scores, storage.as_json(summary | {"self_test": found, "planted": not models})
        )
        if output:
            result.save_to(output)
    return result


@dataclass(frozen=True)
class _Run:
    models: list[LanguageModel]  # the target, and the reference if there is one
    hardware: Hardware
    progress: Progress | None
    fpr: float
    thresholds: list[float]
    quick: bool

    def audit(self, table: pl.DataFrame) -> Audit:
        filled = table.filter(pl.col("text").str.contains(r"\S"))
        # A text counts once, and not at all if it is on both sides.
        distinct = filled.unique(["set", "text"], maintain_order=True).filter(
            pl.len().over("text") == 1
        )
        suspects, controls = (distinct.filter(set=name)["text"] for name in ("suspect", "control"))
        has_controls = (filled["set"] == "control").any()
        if has_controls and not min(len(suspects), len(controls)):
            raise InputError(
                "The controls are the very texts being audited. Give other texts to --control."
            )
        apart = tell_apart(suspects, controls) if has_controls else None
        verdict = "uncalibrated" if apart is None else "confounded" if apart.differs else None
        context = (
            None if has_controls else evidence.in_context(suspects, lambda t: self._tokens(t, 1)[0])
        )
        texts = filled["text"].unique(maintain_order=True).to_list()
        if self.quick:
            texts, verdict = self._early(suspects, controls, verdict) or (texts, verdict)
        found = self._scores(texts, filled.filter(set="control")["text"]).with_columns(
            text=pl.Series(texts)
        )
        scores = table.join(found, on="text", how="left", maintain_order="left")
        p_value = None
        if verdict is None:
            sets = evidence.by_set(distinct.join(found, on="text"), "score")
            p_value = set_p_value(sets["suspect"], sets["control"])
            verdict = "seen" if p_value <= LEVEL else "no_evidence"
        scores = scores.with_columns(
            p_value=evidence.p_values(scores) if has_controls else pl.lit(None, pl.Float64)
        )
        unscored = pl.when(pl.col("text").str.contains(r"\S") & self.quick).then(
            pl.lit("not needed by --quick")
        )
        scores = scores.with_columns(
            flagged=(pl.col("p_value") <= self.fpr).fill_null(False) & (verdict != "confounded"),
            skipped=pl.when(pl.col("score").is_null()).then(unscored.otherwise(pl.lit("no text"))),
        )
        summary = {
            "verdict": verdict,
            "p_value": p_value,
            "text_only": apart and asdict(apart),
            "in_context": context,
        }
        added = [name for name in scores.columns if name not in table.columns]
        return Audit(
            scores.select("row", "set", *added, *table.columns[2:]),
            summary | self._described(scores),
        )

    def _tokens(self, texts: list[str], models: int = 2) -> list[list[Tokens]]:
        return [
            token_scores(each, texts, self.hardware, self.progress) for each in self.models[:models]
        ]

    def _scores(self, texts: list[str], controls: pl.Series) -> pl.DataFrame:
        target, *reference = self._tokens(texts)
        return score_table(texts, target, reference[0] if reference else None, set(controls))

    def _early(
        self, suspects: pl.Series, controls: pl.Series, verdict: str | None
    ) -> tuple[list[str], str] | None:
        """The texts that it took to settle the verdict, if fewer than all did."""
        sides = [side.shuffle(seed=at).to_list() for at, side in enumerate((suspects, controls))]
        if verdict:
            return [text for side in sides for text in side[:_QUICK_SAMPLE]], verdict
        pairs = _FIRST_PAIRS
        while pairs < min(map(len, sides)):
            texts = sides[0][:pairs] + sides[1][:pairs]
            if verdict := settled(
                *self._scores(texts, controls)["score"].to_numpy().reshape(2, -1)
            ):
                return texts, verdict
            pairs = int(pairs * 1.5)
        return None

    def _described(self, scores: pl.DataFrame) -> dict[str, Any]:
        scored = scores.drop_nulls("score")
        suspects = scored.filter(set="suspect")
        top = (
            suspects.sort("score", descending=True, maintain_order=True)
            .unique("text", maintain_order=True)
            .head(_TOP_TEXTS)
        )
        tokens = zip(*self._tokens(top["text"].to_list()), strict=True)
        known = scored.drop_nulls("member") if "member" in scored.columns else None
        return {
            "models": {
                role: asdict(each.model) | {"precision": each.precision}
                for role, each in zip(("target", "reference"), self.models, strict=False)
            },
            "settings": {"fpr": self.fpr, "quick": self.quick},
            "counts": {
                "texts": len(scores),
                "scored": len(scored),
                "suspects": len(suspects),
                "controls": len(scored) - len(suspects),
                "controls_needed": controls_needed(self.fpr),
                "flagged": scores["flagged"].sum(),
            },
            "thresholds": evidence.shares_over(scored, self.thresholds),
            "threshold_curve": evidence.shares_over(scored, np.logspace(-3, 0, 31).tolist()),
            "distributions": evidence.distributions(scored),
            "detection": (
                evidence.detection(known, known["member"].to_numpy())
                if known is not None and known["member"].n_unique() == 2
                else None
            ),
            "top": [
                {key: row[key] for key in ("row", "score", "p_value", "flagged")}
                | {
                    "pieces": evidence.shaded(
                        aligned(row["text"], own, other[0] if other else None)
                    )
                }
                for row, (own, *other) in zip(top.to_dicts(), tokens, strict=True)
            ],
        }


def _self_test(table: pl.DataFrame, run: _Run) -> Audit:
    """Train a small model on half of a sample, and audit that half against the rest."""
    from tenor.membership.planting import SMALL, plant

    texts = table.filter(pl.col("text").str.contains(r"\S"), set="suspect").unique(
        "text", maintain_order=True
    )
    if len(texts) < 2 * _LEAST_TO_PLANT:
        raise InputError(
            f"--self-test needs {2 * _LEAST_TO_PLANT} different texts, and has {len(texts)}."
        )
    sample = texts.sample(min(len(texts), 2 * _PLANTED), shuffle=True, seed=0)
    member = pl.int_range(pl.len()) < pl.len() // 2
    sample = sample.with_columns(
        member=member, set=pl.when(member).then("set").otherwise(pl.lit("control"))
    )
    device = run.hardware.device
    # The tuned model has learned the user's text, so it is not kept.
    with tempfile.TemporaryDirectory() as folder:
        planted = sample.filter("member")["text"].to_list()
        tuned = plant(
            planted,
            Path(folder),
            device,
            lambda done, total: run.progress and run.progress(done, total, False),
        )
        models = [LanguageModel(each, device) for each in (tuned, SMALL)]
        result = replace(run, models=models, quick=False).audit(sample.sort("row"))
    result.summary["models"]["target"]["name"] = f"{SMALL.name}, tuned on half of the texts"
    return result
