"""An audit as plain sentences, for the report and the terminal alike."""

from collections.abc import Iterator

from tenor.membership.summary import Summary
from tenor.report.wording import count, percent

_HOW_TO_GET_CONTROLS = (
    "For a verdict, give --control a few hundred texts of the same kind that the model cannot have "
    "seen: a part of the same collection that was never published is best."
)


def verdict(summary: Summary) -> str:
    name = summary["models"]["target"]["name"]
    return {
        "seen": f"Seen: {name} knows these texts better than it knows the controls.",
        "no_evidence": f"No evidence that {name} was trained on these texts.",
        "confounded": (
            "Confounded: the controls differ from these texts, so no verdict is possible."
        ),
        "uncalibrated": (
            "Uncalibrated: without controls there is no verdict, and nothing is flagged."
        ),
    }[summary["verdict"]]


def findings(summary: Summary) -> Iterator[str]:
    counts, rate = summary["counts"], summary["settings"]["fpr"]
    if summary["verdict"] == "confounded" and summary["text_only"]:
        yield (
            "A classifier that sees only the text tells the two sets apart (AUROC "
            f"{summary['text_only']['auroc']:.2f}), so any gap in scores may come from topic, date "
            "or length. Nothing is flagged. Draw both sets at random from one collection."
        )
    elif summary["verdict"] == "uncalibrated":
        if context := summary["in_context"]:
            yield (
                f"In context: {percent(context['share_not_helped'])} of"
                f" {count(context['texts'], 'text')}"
                " gain nothing from another of the set placed before them. Text that a model has"
                " trained on tends to gain nothing, but so does a varied set."
            )
        yield _HOW_TO_GET_CONTROLS
    elif counts["controls"] < counts["controls_needed"]:
        yield (
            f"Too few controls to flag single texts: a false-positive rate of {100 * rate:g}% needs"
            f" {counts['controls_needed']:,}, and {counts['controls']:,} were scored."
        )
    else:
        yield (
            f"{counts['flagged']:,} of {count(counts['suspects'], 'text')} are flagged at a"
            f" false-positive rate of {100 * rate:g}%, where about {rate * counts['suspects']:.0f}"
            " would be by chance."
        )
    if summary["settings"]["quick"] and counts["scored"] < counts["texts"]:
        yield (
            f"--quick scored {counts['scored']:,} of {count(counts['texts'], 'text')}. It can miss"
            " a weak trace, or a small seen part."
        )
    if test := summary["self_test"]:
        found = test["detection"]["score"]
        yield (
            f"Self-test: after one epoch on {count(test['counts']['suspects'], 'text')} of yours, a"
            f" small model's verdict was “{test['verdict'].replace('_', ' ')}”, with AUROC"
            f" {found['auroc']:.2f} and {percent(found['tpr_at_1_percent'])} of them found at 1%"
            " false positives."
        )
    elif summary["detection"]:
        found = summary["detection"]["score"]
        yield (
            f"Against your labels, score has AUROC {found['auroc']:.2f}, and finds "
            f"{percent(found['tpr_at_1_percent'])} of the members at 1% false positives."
        )


def limits(summary: Summary) -> str:
    if summary["verdict"] == "seen":
        chance = 3 if summary["settings"]["quick"] else 2
        return (
            f"Unseen texts get this verdict at most {chance} times in 100, if the controls are of"
            " the same kind. It is about the set, and does not say that every text was seen."
        )
    return (
        "No evidence is not proof of absence: a text that was seen once among a model's pretraining"
        " data is barely detectable."
    )
