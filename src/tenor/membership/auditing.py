"""Score suspects and controls, and reach the verdict."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from tenor.errors import InputError
from tenor.execution.resume import Progress
from tenor.execution.token_scoring import token_scores
from tenor.membership import evidence
from tenor.membership.pieces import aligned
from tenor.membership.scores import score_table
from tenor.membership.summary import Described, Judged, TopText
from tenor.membership.verdict import LEVEL, controls_needed, set_p_value, settled
from tenor.models.hardware import Hardware
from tenor.models.token_scores import LanguageModel, Tokens

_FIRST_PAIRS, _QUICK_SAMPLE, _TOP_TEXTS = 32, 100, 8
_PLANTED, _LEAST_TO_PLANT = 300, 20


@dataclass(frozen=True)
class Run:
    models: list[LanguageModel]  # the target, and the reference if there is one
    hardware: Hardware
    progress: Progress | None
    fpr: float
    thresholds: list[float]
    quick: bool
    tell_apart: Callable[[pl.Series, pl.Series], Any]
    """Whether the text alone tells two sets apart: its result has `differs` and `auroc`."""

    def audit(self, table: pl.DataFrame) -> tuple[pl.DataFrame, Judged]:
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
        apart = self.tell_apart(suspects, controls) if has_controls else None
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
        summary: Judged = {
            "verdict": verdict,
            "p_value": p_value,
            "text_only": apart and asdict(apart),
            "in_context": context,
            **self._described(scores),
        }
        added = [name for name in scores.columns if name not in table.columns]
        return scores.select("row", "set", *added, *table.columns[2:]), summary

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

    def _described(self, scores: pl.DataFrame) -> Described:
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
                "flagged": int(scores["flagged"].sum()),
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
                TopText(
                    row=row["row"],
                    score=row["score"],
                    p_value=row["p_value"],
                    flagged=row["flagged"],
                    pieces=evidence.shaded(aligned(row["text"], own, other[0] if other else None)),
                )
                for row, (own, *other) in zip(top.to_dicts(), tokens, strict=True)
            ],
        }


def self_test(table: pl.DataFrame, run: Run) -> tuple[pl.DataFrame, Judged]:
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
        models = [
            LanguageModel(each, device, floats=run.hardware.floats) for each in (tuned, SMALL)
        ]
        scores, summary = replace(run, models=models, quick=False).audit(sample.sort("row"))
    summary["models"]["target"]["name"] = f"{SMALL.name}, tuned on half of the texts"
    return scores, summary
