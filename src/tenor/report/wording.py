"""Numbers, dates and accounts of the data in words, for the reports and the terminal alike."""

from collections.abc import Sequence
from datetime import date
from textwrap import shorten
from typing import Any

from tenor.analysis.findings.periods import last_day
from tenor.analysis.queries import NPS_OF
from tenor.analysis.summary import NpsScore, Summary
from tenor.classifiers.summary import Figures
from tenor.languages.names import ENGLISH, NAMES
from tenor.report.measures import of_ratings, signed

Item = dict[str, Any]
NPS_ANSWERS: Item = {"nps": list(NPS_OF), "with_skipped": True}


def percent(share: float) -> str:
    """Some are never shown as none, nor most as all."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.995 <= share < 1:
        return f"{min(share, 0.999):.1%}"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def nps(found: NpsScore) -> str:
    score, low, high = (signed(found[key], 0) for key in ("score", "low", "high"))
    return f"NPS {score} ({low} to {high})"


def period(day: str, grain: str | None) -> str:
    when = date.fromisoformat(day)
    if grain == "year":
        return str(when.year)
    if grain == "quarter":
        return f"Q{(when.month + 2) // 3} {when.year}"
    return f"{when:%b %Y}" if grain == "month" else f"{when.day} {when:%b %Y}"


def days_of(start: str, grain: str) -> Item:
    """The filters for the period that starts on a day."""
    return {"since": start, "until": last_day(date.fromisoformat(start), grain).isoformat()}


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
    return [text for text, _ in headline_figures(summary)]


def headline_figures(summary: Summary) -> list[tuple[str, Item]]:
    """Each with the filters that give its reviews."""
    counts, scale = summary["counts"], summary["rating_scale"]
    reviews, measure = counts["analyzed"] or counts["skipped"], of_ratings(summary)
    every: Item = {"with_skipped": not counts["analyzed"]}
    figures = [(count(reviews, "review"), every)]
    if summary["rating"] is not None:
        rated = summary.get("rated", reviews)
        text = f"{measure.name} {measure.level(summary['rating'])}"
        text += f" of {scale[1]:g}" if scale and not measure.is_share else ""
        text += f" ({rated:,} are rated)" if rated < reviews else ""
        figures.append((text, every | {"rated": True}))
    if scores := summary.get("nps"):
        figures.append((nps(scores["overall"]), NPS_ANSWERS))
    sides = summary["sentiment"].items()
    return figures + [
        (f"{percent(n / reviews)} {side}", {"sentiment": side}) for side, n in sides if n
    ]


def left_out(summary: Summary) -> list[str]:
    """What the headline leaves out, where that would change it."""
    if not (whole := summary.get("with_skipped")):
        return []
    measure = of_ratings(summary)
    if (level := measure.level(whole["rating"] or 0)) == measure.level(summary["rating"] or 0):
        return []
    others = count(whole["rated"] - summary["rated"], "more rated record")
    return [
        f"With {others}, whose text could not be used, the {measure.name} is {level}."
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
    if set(languages := summary.get("languages", {})) - {ENGLISH}:
        parts.append(_in_languages(languages))
    if counts["repeats"]:
        parts.append(f"{count(counts['repeats'], 'row')} repeated by the export, counted once")
    parts += [f"{each['records']:,} skipped ({each['reason']})" for each in summary["skipped"]]
    return "; ".join(parts) + "."


def _in_languages(counts: dict[str, int], most: int = 4) -> str:
    parts = [f"{number:,} in {NAMES[code]}" for code, number in counts.items()]
    if len(parts) > most + 1:
        parts[most:] = [f"{sum(list(counts.values())[most:]):,} in other languages"]
    return ", ".join(parts)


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


def answer(found: Item) -> str:
    if found["kind"] == "passages":
        return "tenor picks out answers only in English. These passages are the closest."
    return found["answer"] or f"The {'reviews' if found['reading'] else 'documents'} do not say."


def place(found: Item) -> str:
    """Where a search result or a citation is."""
    if found["row"] is not None:
        has_id = found["doc"] != f"{found['source']}:{found['row']}"
        return f"{found['source']}, row {found['row']}" + f" (id {found['doc']})" * has_id
    page = f"page {found['page']}" if found["page"] else None
    return ", ".join(filter(None, [found["source"], page, found["heading"]]))
