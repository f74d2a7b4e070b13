"""Findings as plain sentences, for the report and the terminal alike."""

from collections.abc import Sequence
from datetime import date
from textwrap import shorten
from typing import Any

from tenor.analysis.summary import Alert, Shift, Step, Summary, Theme
from tenor.classifiers.summary import Figures

Item = dict[str, Any]
_VERBS = {"jump": "jumped", "drift": "climbed", "new": "appeared"}


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def signed(value: float, digits: int = 2) -> str:
    return f"{value:+z.{digits}f}".replace("-", "−")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unit(summary: Summary) -> str:
    scale = summary["rating_scale"]
    return "stars" if scale and scale[1] == 5 else "points"


def period(day: str, grain: str | None) -> str:
    when = date.fromisoformat(day)
    if grain == "year":
        return str(when.year)
    if grain == "quarter":
        return f"Q{(when.month + 2) // 3} {when.year}"
    return f"{when:%b %Y}" if grain == "month" else f"{when.day} {when:%b %Y}"


def stretch(start: str, end: str, grain: str | None) -> str:
    first, last = period(start, grain), period(end, grain)
    return first if first == last else f"{first} to {last}"


def columns(
    roles: Item, scale: Sequence[float] | None = None, days: Sequence[Any] | None = None
) -> str:
    """With what was made of the ratings and dates, so that a misreading shows at a glance."""
    shown = {role: " + ".join(n) if isinstance(n, list) else n for role, n in roles.items()}
    if scale and "rating" in shown:
        shown["rating"] += f" ({scale[0]:g} to {scale[1]:g})"
    if days and "date" in shown:
        shown["date"] += f" ({days[0]} to {days[1]})"
    return "; ".join(f"{role}: {name}" for role, name in shown.items())


def headline(summary: Summary) -> list[str]:
    """Figures that all describe the same reviews: those that were read, if any were."""
    counts, scale = summary["counts"], summary["rating_scale"]
    reviews = counts["analyzed"] or counts["skipped"]
    figures = [count(reviews, "review")]
    if summary["rating"] is not None:
        rated = summary.get("rated", reviews)
        figures.append(
            f"mean rating {summary['rating']:.2f}"
            + (f" of {scale[1]:g}" if scale else "")
            + (f" ({rated:,} are rated)" if rated < reviews else "")
        )
    return figures + [
        f"{percent(n / reviews)} {side}" for side, n in summary["sentiment"].items() if n
    ]


def left_out(summary: Summary) -> list[str]:
    """What the headline leaves out, where that would change it."""
    if not (whole := summary.get("with_skipped")):
        return []
    if round(whole["rating"] or 0, 2) == round(summary["rating"] or 0, 2):
        return []
    others = count(whole["rated"] - summary["rated"], "more rated record")
    return [
        f"With {others}, whose text could not be used, the mean rating is {whole['rating']:.2f}."
        + (" The rating over time counts them." if summary["change"]["periods"] else "")
    ]


def fixed_text(summary: Summary) -> list[str]:
    return [
        f"Left out as template text, at the {'start' if each['opens'] else 'end'} of "
        f"{each['column']!r}: “{shorten(each['text'], 120, placeholder='…')}”"
        for each in summary.get("fixed_text", [])
    ]


def accounting(summary: Summary) -> str:
    counts = summary["counts"]
    parts = [f"{counts['analyzed']:,} of {count(counts['records'], 'record')} analysed"]
    if summary["sampled_from"]:
        parts[0] += f" (a random sample of {summary['sampled_from']:,})"
    if counts["repeats"]:
        parts.append(f"{count(counts['repeats'], 'row')} repeated by the export, counted once")
    parts += [f"{each['records']:,} skipped ({each['reason']})" for each in summary["skipped"]]
    return "; ".join(parts) + "."


def complaints(summary: Summary) -> list[Theme]:
    """The themes that have complaints, in the order in which to fix them."""
    return [theme for theme in summary["themes"][:-1] if theme["negative"]]


def praised(summary: Summary) -> list[Theme]:
    themes = [theme for theme in summary["themes"][:-1] if theme["positive"]]
    return sorted(themes, key=lambda theme: -theme["positive"])


def fix_first(summary: Summary) -> str:
    if not (themes := complaints(summary)):
        return "No complaint comes up often enough to make a theme."
    first = themes[0]
    text = (
        f"Fix first: {first['theme']}. It draws complaints in {count(first['negative'], 'review')} "
        f"({percent(first['complaint_rate'] or 0)})"
    )
    if first["impact"] is None or first["impact"] >= 0:
        return f"{text}."
    return f"{text}, which rate {-first['impact']:.1f} {unit(summary)} lower than similar reviews."


def alert(found: Alert, summary: Summary) -> str:
    where = f" for {found['item']}" if found["item"] else ""
    when = stretch(found["start"], found["end"], summary["change"]["grain"])
    return (
        f"Complaints about “{found['theme']}” {_VERBS[found['kind']]}{where}, {when}: "
        f"{percent(found['rate'])} of reviews, "
        f"against {percent(found['usual_rate'])} at other times."
    )


def shift(found: Shift, summary: Summary) -> str:
    grain, fell = summary["change"]["grain"], found["change"] < 0
    return (
        f"The rating{f' of {item}' if (item := found['item']) else ''} "
        f"{'fell' if fell else 'rose'} from {found['before_rating']:.2f} "
        f"({stretch(found['before_start'], found['before_end'], grain)}) to {found['rating']:.2f} "
        f"({stretch(found['start'], found['end'], grain)}). {cause(found)}"
    )


def cause(found: Step) -> str:
    names = ", ".join(f"“{part['theme']}”" for part in found["by_theme"][:2])
    if found["mix"] / found["change"] > 0.5:
        return "That is mostly a change in which products or segments were reviewed."
    if found["themes"] / found["change"] > 0.5:
        return f"Most of that goes with {names}."
    if found["themes"] / found["change"] > 0.2 and names:
        return f"Part of that goes with {names}; the rest is not explained by any theme."
    return "The themes do not explain it."


def changes(summary: Summary) -> list[tuple[str, str]]:
    """The few changes to lead with, each with the id of its evidence in the report."""
    change = summary["change"]
    lines = [(alert(each, summary), f"alert-{at}") for at, each in enumerate(summary["alerts"][:2])]
    alerted = {each["item"] for each in summary["alerts"][:2]}
    shifts = sorted(
        enumerate(change["shifts"]),
        key=lambda pair: (pair[1]["item"] not in alerted, pair[1]["item"] is not None),
    )
    lines += [(shift(each, summary), f"shift-{at}") for at, each in shifts[: 3 - len(lines)]]
    if change["cannot_tell"]:
        return [(change["cannot_tell"], "change"), *lines[:1]]
    return lines or [
        ("No complaint or rating changed by more than chance would explain.", "change")
    ]


def missing(summary: Summary) -> list[str]:
    """What the data does not support."""
    if summary["rating"] is None:
        return ["There are no ratings, so themes are ranked by their number of complaints."]
    if all(theme["impact"] is None for theme in summary["themes"]):
        return [
            "There are too few rated reviews to estimate what a complaint costs, so themes are "
            "ranked by their number of complaints."
        ]
    return []


def accuracy(figures: Figures) -> str:
    low, high = figures["accuracy_low"], figures["accuracy_high"]
    return (
        f"Right on {figures['accuracy']:.1%} of {count(figures['texts'], 'held-out text')} "
        f"({low:.1%} to {high:.1%})."
    )


def most_confused(confusion: list[list[int]], most: int = 16) -> list[int]:
    """The classes of the largest cells off the diagonal, or all of them if they are few."""
    if len(confusion) <= most:
        return list(range(len(confusion)))
    cells = [
        (-n, a, b) for a, row in enumerate(confusion) for b, n in enumerate(row) if n and a != b
    ]
    return list(dict.fromkeys(at for _, *both in sorted(cells) for at in both))[:most]


def place(found: Item) -> str:
    """Where a search result or a citation is."""
    if found["row"] is not None:
        has_id = found["doc"] != f"{found['source']}:{found['row']}"
        return f"{found['source']}, row {found['row']}" + f" (id {found['doc']})" * has_id
    page = f"page {found['page']}" if found["page"] else None
    return ", ".join(filter(None, [found["source"], page, found["heading"]]))
