"""The audit's power, error rates and speed.

python -m benchmarks.audit --data DIR [--only PART...] [--work DIR]
"""

import json
import os
import tempfile

import numpy as np
import polars as pl

import tenor
from benchmarks.runs import alone, run_parts, timed

REFERENCE = "distilbert/distilgpt2"


def _reviews(data):
    """The weights of `score` were fitted on the next 1,200 of these, and on Alexa reviews."""
    texts = tenor.read(data / "amazon" / "Sample_Luxury_Beauty.csv.gz", text="reviewText").table[
        "text"
    ]
    return [text for text in texts.unique(maintain_order=True).shuffle(seed=0) if text.strip()][
        :1200
    ]


def _planted(data, work):
    from benchmarks.audit_peers import tune

    if not (work / "planted").exists():
        alone(tune, _reviews(data)[:600], work / "planted")
    return {"model": work / "planted", "reference": REFERENCE}


def power(data, work):
    table = pl.DataFrame({"text": _reviews(data), "label": [1] * 600 + [0] * 600})
    summary = tenor.audit(table, work / "audit", label="label", **_planted(data, work)).summary
    yield f"{summary['verdict']}; {summary['counts']}; {summary['thresholds']}"
    for name, each in summary["detection"].items():
        yield f"{name:16} AUROC {each['auroc']:.3f}, {each['tpr_at_1_percent']:.1%} found at 1%"
    quick = tenor.audit(table, label="label", quick=True, **_planted(data, work)).summary
    yield f"--quick: {quick['verdict']} after {quick['counts']['scored']} texts"


def unseen(data, work):
    """Random halves of the 600 reviews that were not planted."""
    texts, verdicts, flagged = pl.Series(_reviews(data)[600:]), [], []
    # Pinned once, since a folder is otherwise digested on every call.
    from tenor.models.hub import HubModel

    models = {role: HubModel.named(name) for role, name in _planted(data, work).items()}
    for seed in range(200):
        mixed = texts.shuffle(seed=seed).to_list()
        summary = tenor.audit(mixed[:300], control=mixed[300:], **models).summary
        verdicts.append(summary["verdict"])
        flagged.append(summary["counts"]["flagged"] / 300)
    yield f"{pl.Series(verdicts).value_counts().rows()}; {np.mean(flagged):.2%} flagged at 1%"


def wikimia(data, _):
    summary = tenor.audit(
        data / "wikimia" / "length64.jsonl.gz", model=REFERENCE, label="label"
    ).summary
    yield f"{summary['verdict']}; {summary['text_only']}"


def speed(data, work):
    """Whole processes on 400 reviews, with nothing cached."""
    models = _planted(data, work)
    (suspects := work / "suspects.json").write_text(json.dumps(_reviews(data)[:200]))
    (controls := work / "controls.json").write_text(json.dumps(_reviews(data)[600:800]))
    (both := work / "both.json").write_text(
        json.dumps(_reviews(data)[:200] + _reviews(data)[600:800])
    )
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TENOR_CACHE"] = cache
        options = "--model", models["model"], "--reference", REFERENCE, "--control", controls
        own, memory = timed("-m", "tenor", "audit", suspects, *options, "-o", work / "timed")
        del os.environ["TENOR_CACHE"]
    yield f"tenor audit {own:.0f} s, {memory:.1f} GB"
    for way in ("delta", "toolkit"):
        seconds, memory = timed("-m", "benchmarks.audit_peers", way, both, *models.values())
        yield f"{way} {seconds:.0f} s, {seconds / own:.2f}x, {memory:.1f} GB"


if __name__ == "__main__":
    run_parts(__doc__, power, unseen, wikimia, speed)
