"""What a training run's figures mean, and what to try next."""

import numpy as np
import polars as pl

from tenor.classifiers.calibration import decisions
from tenor.classifiers.examples import Examples
from tenor.classifiers.figures import figures
from tenor.classifiers.inputs import Floats, Rows
from tenor.classifiers.model import Model
from tenor.classifiers.settings import Epoch, Outcome
from tenor.classifiers.summary import Account, Figures, Finding, LabelError
from tenor.classifiers.two_samples import tell_apart
from tenor.corpus.names import counted
from tenor.privacy import masked
from tenor.stats.rates import at_least

_CHECKED_ON = 300
_CLEAR_RISE, _WIDE_GAP, _LOW = 1.05, 0.1, 0.85
_FEW, _TRUSTED_RECALL, _THIN_SHOWN = 50, 0.7, 8
_SURE, _DOUBTS_SHOWN = 0.8, 50
_STRONGER = {
    "lexicon": "Try --method auto: a word list knows only sentiment.",
    "vectors": "Try --hidden 256, --no-freeze or more --epochs, or --method auto.",
    "finetune": "Try more --epochs, a higher --learning-rate or a larger --model.",
    "auto": "Try a larger --budget or --method finetune, and check the likely label errors.",
}
_MORE_DATA = "More labelled texts would help most"


def account(model: Model, outcome: Outcome, examples: Examples, method: str) -> Account:
    chances, targets = model.calibrated(outcome.scores), examples.targets[outcome.held_out]
    validation = figures(chances, targets, model.labels, model.multi)
    sample = np.random.default_rng(0).permutation(outcome.trained_on)[:_CHECKED_ON]
    given = decisions(model.chances(examples.texts[sample]), model.multi)
    train_accuracy = float((given == examples.targets[sample]).all(1).mean())
    findings = [
        found
        for name, curve in outcome.curves.items()
        if (found := _from_curve(name, curve, method))
    ]
    findings = findings or [_from_figures(train_accuracy, validation, method)]
    if thin := _thin_classes(examples, validation):
        findings = [*(each for each in findings if each["finding"] != "sound"), thin]
    return {
        "trained_on": len(outcome.trained_on),
        "held_out": len(outcome.held_out),
        "tried": outcome.tried,
        "curves": outcome.curves,
        "train_accuracy": train_accuracy,
        "validation": validation,
        "diagnosis": findings,
        "warnings": _warnings(examples, validation),
        "label_errors": _doubts(chances, outcome.held_out, examples),
    }


def _finding(name: str, text: str) -> Finding:
    return {"finding": name, "text": text}


def _from_curve(name: str, curve: list[Epoch], method: str) -> Finding | None:
    best = min(range(len(curve)), key=lambda at: curve[at]["validation_loss"])
    first, last = curve[best], curve[-1]
    if (
        last["validation_loss"] <= _CLEAR_RISE * first["validation_loss"]
        or last["train_loss"] >= first["train_loss"]
    ):
        return None
    remedy = f"The weights of epoch {best + 1} were kept. Try more --dropout or --weight-decay"
    if method == "finetune":
        remedy = (
            "The probabilities were recalibrated for it. If accuracy fell too, try fewer --epochs"
        )
    return _finding(
        "overfitting",
        f"Overfitting ({name}): after epoch {best + 1} the validation loss rose from "
        f"{first['validation_loss']:.2f} to {last['validation_loss']:.2f}, while the training loss "
        f"fell from {first['train_loss']:.2f} to {last['train_loss']:.2f}. {remedy}, or more"
        " texts.",
    )


def _from_figures(train: float, validation: Figures, method: str) -> Finding:
    held = validation["accuracy"]
    both = f"{train:.0%} right on its training texts, and {held:.0%} on held-out ones"
    if validation["accuracy_low"] <= validation["majority_accuracy"] and held < 1:
        return _finding(
            "no_gain",
            "Not clearly better than always giving the commonest answer, which is right "
            f"{validation['majority_accuracy']:.0%} of the time: it is {both}. {_MORE_DATA}, above "
            "all of the rarer classes.",
        )
    if train - held > _WIDE_GAP:
        other = "" if method in ("auto", "encoder") else ", or try --method auto"
        return _finding("overfitting", f"Overfitting: it is {both}. {_MORE_DATA}{other}.")
    if train < _LOW:
        remedy = _STRONGER.get(method, "Try --method auto.")
        return _finding("underfitting", f"Underfitting: it is only {both}. {remedy}")
    return _finding("sound", f"No clear sign of under- or overfitting: it is {both}.")


def _thin_classes(examples: Examples, validation: Figures) -> Finding | None:
    """Those with few texts, of which the held-out ones do not show that they are found."""
    sizes = examples.targets[examples.training].sum(0).tolist()
    thin = [
        (each["recall"] or 0, size, each)
        for size, each in zip(sizes, validation["classes"], strict=True)
        if 0 < size < _FEW and (each["recall_low"] or 0) < _TRUSTED_RECALL
    ]
    if not thin:
        return None
    named = [
        f"{each['label']} ({counted(size, 'text')}, "
        + (
            f"{recall:.0%} of {each['support']} held out found)"
            if each["support"]
            else "unchecked)"
        )
        for recall, size, each in sorted(thin, key=lambda each: each[:2])[:_THIN_SHOWN]
    ]
    more = f", and {len(thin) - len(named):,} more" if len(thin) > len(named) else ""
    return _finding(
        "thin",
        f"Too few texts to trust: {', '.join(named)}{more}. Label more of those.",
    )


def _warnings(examples: Examples, validation: Figures) -> list[str]:
    found, trained = [], examples.targets[examples.training]
    untrained = [name for name, n in zip(examples.names, trained.sum(0), strict=True) if not n]
    unchecked = [each["label"] for each in validation["classes"] if not each["support"]]
    for names, problem in (
        (untrained, "only in --dev, so never learned"),
        (unchecked, "not validated, for lack of held-out texts"),
    ):
        if names:
            found.append(f"Labels {problem}: {', '.join(names[:10])}{'…' * (len(names) > 10)}.")
    if not examples.is_dev.any():
        return found
    texts = examples.texts.table.select(pl.concat_str(pl.all(), separator="\n")).to_series()
    apart = tell_apart(texts.filter(examples.is_dev), texts.filter(~examples.is_dev))
    dev, other = examples.targets[examples.is_dev], "--dev looks drawn from another distribution"
    if apart.differs and apart.auroc >= 0.6:
        found.append(
            f"{other}: its texts can be told from the training texts (AUROC {apart.auroc:.2f})."
        )
    own, usual = dev.mean(0), trained.mean(0)
    chance = np.minimum(
        at_least(dev.sum(0), np.array(len(dev)), usual),
        at_least((~dev).sum(0), np.array(len(dev)), 1 - usual),
    )
    if (shifted := (chance < 0.001 / len(own)) & (abs(own - usual) > 0.1)).any():
        at = int((abs(own - usual) * shifted).argmax())
        found.append(
            f"{other}: {examples.names[at]} is {own[at]:.0%} of it, and {usual[at]:.0%} of the"
            " training texts."
        )
    return found


def _doubts(chances: Floats, held_out: Rows, examples: Examples) -> list[LabelError]:
    """Held-out texts on which the model is sure that the label is wrong, surest first."""
    targets, given = examples.targets[held_out], decisions(chances, examples.multi)
    against = abs(chances - targets) if examples.multi else chances * ~targets
    doubt, names = against.max(1), np.array(examples.names)
    return [
        {
            "row": int(examples.rows[held_out[at]]),
            "text": masked("\n".join(examples.texts.table.row(int(held_out[at]))))[:500],
            "label": "; ".join(names[targets[at]]),
            "suggested": "; ".join(names[given[at]]),
            "probability": float(doubt[at]),
        }
        for at in np.argsort(-doubt, kind="stable")[:_DOUBTS_SHOWN]
        if doubt[at] >= _SURE
    ]
