"""An analysis's findings as plain sentences and short lists, for the report and the terminal."""

from collections.abc import Sequence

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.queries import KIND_OF
from tenor.analysis.summary import Alert, Apart, FirstRise, Point, Shift, Step, Summary, Theme
from tenor.report.measures import NPS, STARS, Measure, cost_of, costs_of, of_costs, of_ratings
from tenor.report.wording import count, nps, percent, stretch

_VERBS = {"jump": "jumped", "drift": "climbed", "new": "appeared"}
# A sentence names a cause that has a tenth of a change, where those named have a fifth together.
_WORTH_NAMING, _PART = 0.1, 0.2
# Multiples of the usual length and number of reviews, from this many reviews.
_ODD_LENGTH, _ODD_VOLUME, _ENOUGH = 1.6, 2, 20


def _points(summary: Summary, *kinds: str) -> list[Point]:
    """Where an analysis has no points, its themes stand in for them."""
    if points := [each for each in summary.get("points", []) if each["theme"] != OVERALL]:
        return [each for each in points if each["kind"] in kinds and each["reviews"]]
    sides = [side for side, kind in KIND_OF.items() if kind in kinds]
    found = (_as_point(theme, side) for theme in summary["themes"][:-1] for side in sides)
    return [each for each in found if each["reviews"]]


def _as_point(theme: Theme, side: str) -> Point:
    is_praise = side == "positive"
    rate = theme["praise_rate" if is_praise else "complaint_rate"] or 0
    return Point(
        point=theme["theme"],
        name=theme["theme"],
        theme=None,
        kind=KIND_OF[side],
        reviews=theme["positive" if is_praise else "negative"],
        rate=rate,
        rate_low=rate,
        rate_high=rate,
        impact=theme["praise_impact" if is_praise else "impact"],
        impact_low=theme["praise_impact_low" if is_praise else "impact_low"],
        impact_high=theme["praise_impact_high" if is_praise else "impact_high"],
        stars_lost=None if is_praise else theme["stars_lost"],
        is_new=False,
        quotes=theme["quotes"][side],
        worst_in=[] if is_praise else theme["worst_in"],
    )


def _largest_first(points: list[Point]) -> list[Point]:
    return sorted(points, key=lambda point: -point["reviews"])


def _specific(points: list[Point]) -> list[Point]:
    return [each for each in points if not each.get("is_vague")] or points


def complaints(summary: Summary) -> list[Point]:
    """In the order in which to fix them."""
    return _specific(_points(summary, "complaint"))


def vague(summary: Summary, shown: int) -> list[Point]:
    """The complaints without a cause that are as common as one of the first `shown` with one."""
    listed = complaints(summary)[:shown]
    others = [each for each in _points(summary, "complaint") if each.get("is_vague")]
    least = min((each["reviews"] for each in listed), default=0)
    return _largest_first([p for p in others if p not in listed and p["reviews"] >= least])[:3]


def asks(summary: Summary) -> list[Point]:
    return _largest_first(_specific(_points(summary, "request", "question")))


def praised(summary: Summary) -> list[Point]:
    return _largest_first(_points(summary, "praise"))


def remarks(summary: Summary) -> list[Point]:
    """Points that take no side, where there is more of them than of complaint."""
    points = _largest_first(_points(summary, "statement"))
    return points if _size(points) > _size(complaints(summary)) else []


def leading(summary: Summary) -> list[Point]:
    """The complaints, unless the file is mostly of another kind, as tickets are."""
    return max(complaints(summary), asks(summary), remarks(summary), key=_size)


def _size(points: Sequence[Point]) -> int:
    return sum(point["reviews"] for point in points)


def verdict(summary: Summary) -> str:
    if not summary["counts"]["analyzed"]:
        causes = (f"{each['reason']}, in {each['records']:,}" for each in summary["skipped"])
        return f"No record could be read. The cause: {'; '.join(causes)}."
    if not (points := leading(summary)):
        return "No complaint comes up often enough to make a point."
    first = points[0]
    lead = {"complaint": "Fix first", "statement": "Most said"}.get(first["kind"], "Most asked")
    often = f"{count(first['reviews'], 'review')} ({percent(first['rate'])})"
    text = f"{lead}: “{first['name']}”. It comes up in {often}"
    cost, measure = cost_of(first, summary), of_costs(summary)
    if cost is None or cost.impact >= 0 or not float(lower := measure.size(cost.impact, -1)):
        return f"{text}."
    if measure == NPS:
        return f"{text}, and costs {measure.size(cost.lost, 1)} points of NPS."
    if measure.is_share:
        less = f"{lower} {measure.unit} lower than in similar reviews"
        return f"{text}, where the {measure.name} is {less}."
    return f"{text}, which rate {lower} {measure.unit} lower than similar reviews."


def alert(found: Alert, summary: Summary) -> str:
    where = f" for {found['item']}" if found["item"] else ""
    when = stretch(found["start"], found["end"], summary["change"]["grain"])
    what = f"“{found['name']}”" if found.get("point") else f"Complaints about “{found['theme']}”"
    text = (
        f"{what} {_VERBS[found['kind']]}{where}, {when}: {percent(found['rate'])} of reviews, "
        f"against {percent(found['usual_rate'])} at other times."
    )
    rises = (
        each for each in first_rises(summary, found.get("point")) if each["item"] == found["item"]
    )
    return text + "".join(f" It first rose in version {each['version']}." for each in rises)


def first_rises(summary: Summary, point: str | None) -> list[FirstRise]:
    versions = summary.get("versions")
    return [each for each in versions["rises"] if each["point"] == point] if versions else []


def first_rise(found: FirstRise) -> str:
    where = f" of {found['item']}" if found["item"] else ""
    return (
        f"first rose in version {found['version']}{where}: {percent(found['rate'])} of its "
        f"reviews, against {percent(found['earlier_rate'])} in earlier versions"
    )


def shift(found: Shift, summary: Summary) -> str:
    grain, fell = summary["change"]["grain"], found["change"] < 0
    measure, item = of_ratings(summary), found["item"]
    what, of = (measure.name, "for") if measure.is_share else ("rating", "of")
    return (
        f"The {what}{f' {of} {item}' if item else ''} {'fell' if fell else 'rose'} "
        f"from {measure.level(found['before_rating'])} "
        f"({stretch(found['before_start'], found['before_end'], grain)}) "
        f"to {measure.level(found['rating'])} ({stretch(found['start'], found['end'], grain)}). "
        f"{cause(found, measure)}{_upheaval(found)}"
    )


def cause(found: Step, measure: Measure = STARS) -> str:
    """Whatever it names adds up to the share that it claims."""
    if found["mix"] / found["change"] > 0.5:
        return "That is mostly a change in which products or segments were reviewed."
    points = [
        (
            f"{'more' if each['is_commoner'] else 'fewer'} reviews saying “{each['name']}”",
            each["stars"],
        )
        for each in found.get("by_point", [])
    ]
    themes = [(f"“{each['theme']}”", each["stars"]) for each in found["by_theme"]]
    for lead, causes in ("", points), ("what people say about ", themes):
        named = {
            text: stars for text, stars in causes[:2] if stars / found["change"] >= _WORTH_NAMING
        }
        stars = sum(named.values())
        if (share := stars / found["change"]) >= _PART:
            part = measure.size(stars) + (" points" if measure.is_share else "")
            amount = (
                "All of that"
                if share >= 1
                else f"{'Most' if share > 0.5 else 'Part'} of that ({part})"
            )
            first, *second = named
            # "More reviews saying" is said once where it holds for both.
            rest = (each.removeprefix(first.partition("“")[0]) for each in second)
            return f"{amount} goes with {lead}{' and '.join([first, *rest])}."
    return "No one point or theme accounts for much of it."


def _upheaval(found: Shift) -> str:
    if not (odd := found.get("upheaval")) or odd["reviews"] < _ENOUGH:
        return ""
    measures = (odd["volume"], _ODD_VOLUME, "many"), (odd["length"], _ODD_LENGTH, "long")
    changes = [
        f"{f'{ratio:.1f} times' if ratio > 1 else f'{ratio:.0%}'} as {word}"
        for ratio, limit, word in measures
        if not 1 / limit < ratio < limit
    ]
    if not changes:
        return ""
    return f" Reviews suddenly became {' and '.join(changes)}, so other people may be writing."


def changes(summary: Summary) -> list[tuple[str, str]]:
    """The few changes to lead with, each with the id of its evidence in the report."""
    change, alerts = summary["change"], summary["alerts"][:2]
    lines = [(alert(each, summary), f"alert-{at}") for at, each in enumerate(alerts)]
    if not alerts and (versions := summary.get("versions")):
        lines += [
            (f"“{each['name']}” {first_rise(each)}.", "versions") for each in versions["rises"][:2]
        ]
    # The shift that goes with the first alert comes first, and then the whole file's.
    order = [*(each["item"] for each in alerts), None]
    shifts = sorted(
        enumerate(change["shifts"]),
        key=lambda pair: [*order, pair[1]["item"]].index(pair[1]["item"]),
    )
    lines += [(shift(each, summary), f"shift-{at}") for at, each in shifts[: 3 - len(lines)]]
    if change["cannot_tell"]:
        return [(change["cannot_tell"], "change"), *lines[:1]]
    return lines or [
        ("No complaint or rating changed by more than chance would explain.", "change")
    ]


def apart(group: Apart, summary: Summary) -> tuple[str, list[str]]:
    """A group in figures, and what it says more often than the others."""
    measure, figures = of_ratings(summary), [count(group["reviews"], "review")]
    if group["rating"] is not None:
        figures.append(f"{measure.name} {measure.level(group['rating'])}")
    scores = each["groups"] if (each := summary.get("nps")) else []
    figures += [
        f"{nps(score)} from {count(score['answers'], 'answer')}"
        for score in scores
        if score["group"] == group["group"]
    ]
    says = [
        f"{'' if said['point'] else 'Complaints about '}“{said['name']}”: {percent(said['rate'])}, "
        f"against {percent(said['others_rate'])} of the others"
        for said in group["says"]
    ]
    return ", ".join(figures), says


def missing(summary: Summary) -> list[str]:
    """What the data does not support."""
    if costs_of(summary.get("points", []), summary):
        return []
    if summary["rating"] is None and not summary.get("nps"):
        return ["There are no ratings, so points are ranked by how often they come up."]
    if all(theme["impact"] is None for theme in summary["themes"]):
        return [
            "There are too few rated reviews to estimate what a complaint costs, so points are "
            "ranked by how often they come up."
        ]
    return []
