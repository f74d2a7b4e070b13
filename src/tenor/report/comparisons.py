"""Answer a question that sets groups, ratings or periods against each other."""

from dataclasses import dataclass, replace
from statistics import mean

import numpy as np

from tenor.analysis.asking.figures import Figure, PointFigure, Reviews, Statements
from tenor.analysis.asking.reading import Reading
from tenor.analysis.asking.scope import Given, narrowed
from tenor.analysis.asking.tagger import Form
from tenor.analysis.findings.comparison import MAX_GROUPS, MIN_GROUP
from tenor.report.questions import PLURALS
from tenor.report.reply import LEAST_REVIEWS, Reply, verb
from tenor.stats.rates import differ

_DIFFERENCES, _RANKED, _MOST_PERIODS = 4, 8, 16
_LARGE_ENOUGH = 30


@dataclass(frozen=True)
class _Basis:
    """What some parts of the reviews are judged by."""

    name: str
    values: list[float]
    variances: list[float] | None = None
    """Of each value, as an estimate."""
    is_bad: bool = False
    """Whether more is worse."""


def side_by_side(reply: Reply, reading: Reading, reviews: Reviews, said: Statements) -> None:
    _compare(reply, reading, _sides(reading, reviews), said)


def _sides(reading: Reading, reviews: Reviews) -> list[Reviews]:
    return [reviews.counter.reviews(narrowed(reading.scope, each)) for each in reading.sides]


def _compare(reply: Reply, reading: Reading, sides: list[Reviews], said: Statements) -> None:
    names = list(map(reply.name, reading.sides))
    if empty := [name for name, side in zip(names, sides, strict=True) if side.table.is_empty()]:
        return reply.decline(f"There are no reviews for: {empty[0]}")
    reply.lines += [
        _verdict(reply, reading, sides, names, said),
        *_rows(reply, reading, sides, names, said),
    ]
    if reading.asked.form not in (Form.COUNT, Form.RATING):
        _differences(reply, reading, sides, names, said)
    return None


def between_periods(reply: Reply, reading: Reading, reviews: Reviews, said: Statements) -> None:
    """Much can move within two periods that are level, so a measure has its course too."""
    asked, sides = reading.asked, _sides(reading, reviews)
    if "since" not in reading.sides[0] and sides[0].table.is_empty() and len(sides[-1].table):
        # Nothing came before, so the change is the one within that time.
        over_time(reply, reading, sides[-1], said.within(sides[-1]))
        return
    _compare(reply, reading, sides, said)
    has_measure = reading.subject or reading.counted or asked.kind or asked.is_of_ratings
    if reply.lines and has_measure:
        _course(reply, reading, reviews.periods(_MOST_PERIODS), said)


def over_time(reply: Reply, reading: Reading, reviews: Reviews, said: Statements) -> None:
    """With no date named, the latest periods that hold a third of the reviews are set apart."""
    periods = reviews.periods(_MOST_PERIODS)
    if len(periods) < 2:
        return reply.decline("The reviews are all from one period")
    sizes = [len(each.table) for each in periods]
    cut = next((at for at in range(1, len(sizes)) if 3 * sum(sizes[at:]) <= sum(sizes)), -1)
    sides = [{"until": periods[cut - 1].given["until"]}, {"since": periods[cut].given["since"]}]
    side_by_side(reply, replace(reading, scope=reviews.given, sides=sides), reviews, said)
    return _course(reply, reading, periods, said)


def _course(reply: Reply, reading: Reading, periods: list[Reviews], said: Statements) -> None:
    names = [reply.name({key: each.given[key] for key in ("since", "until")}) for each in periods]
    if len(periods) > 2:
        reply.lines += ["", "Over time:", *_rows(reply, reading, periods, names, said)]


def ranking(reply: Reply, reading: Reading, reviews: Reviews, said: Statements) -> None:
    assert reading.across is not None
    asked, parts = reading.asked, reviews.split(reading.across)
    is_by_size = not any(
        (asked.kind, reading.subject, reading.counted, asked.is_of_ratings, asked.judges)
    )
    least = reading.least_size or _least_size(parts)
    large, every = [each for each in parts if len(each.table) >= least], len(parts)
    parts = large if reading.least_size or (len(large) > 1 and not is_by_size) else parts
    if len(parts) < 2:
        return reply.decline("There are not two of those to compare")
    sizes = [float(len(each.table)) for each in parts]
    basis = (
        _Basis("number of reviews", sizes) if is_by_size else _basis(reply, reading, parts, said)
    )
    values = basis.values
    is_rising = asked.wants_least or asked.judges == ("best" if basis.is_bad else "worst")
    whole = sorted(range(len(parts)), key=lambda at: values[at], reverse=not is_rising)
    order = whole[:_RANKED]
    if asked.wants_both_ends:
        order[-1] = whole[-1]
    shown = [parts[at] for at in order]
    names = [
        reply.name({k: v for k, v in each.given.items() if v != reading.scope.get(k)})
        for each in shown
    ]
    which = "largest" if len(parts) == MAX_GROUPS else f"with {least:,} reviews or more"
    among = (
        f", of the {len(parts):,} {which}" if len(parts) == MAX_GROUPS or len(parts) < every else ""
    )
    first = [name for name, at in zip(names, order, strict=True) if values[at] == values[order[0]]]
    leads = f"{first[0]} has" if len(first) == 1 else f"{' and '.join(first)} share"
    end, other_end = ("lowest", "highest") if is_rising else ("highest", "lowest")
    also = f" {names[-1]} has the {other_end}." if asked.wants_both_ends else ""
    reply.lines.append(f"{leads} the {end} {basis.name}{among}.{also}")
    reply.lines += _rows(reply, reading, shown, names, said)
    reply.leader = shown[0].given
    return None


def _least_size(parts: list[Reviews]) -> int:
    """A group that is tiny beside that of the median review would lead a ranking by chance."""
    sizes = np.sort([len(each.table) for each in parts])
    usual = sizes[sizes.cumsum().searchsorted(sizes.sum() / 2)] if parts else 0
    return int(np.clip(usual // 100 * 10, MIN_GROUP, _LARGE_ENOUGH))


def _basis(reply: Reply, reading: Reading, parts: list[Reviews], said: Statements) -> _Basis:
    if counted := reading.counted:
        name = f"share that {'' if reply.measure.is_share else 'are '}{_are(reply, counted)}"
        return _by_share(name, _counted(reading, parts), is_bad=_is_low(counted, parts[0]))
    ratings = [each.table["rating"].drop_nulls().to_numpy() for each in parts]
    is_rated = all(map(len, ratings)) and not any("rating" in each.given for each in parts)
    if is_rated and not (reading.subject or reading.asked.kind):
        means = [float(each.mean()) for each in ratings]
        return _Basis(reply.measure.name, means, [each.var() / len(each) for each in ratings])
    kind = reading.asked.kind or ("praise" if reading.asked.judges == "best" else "complaint")
    own = None if reading.is_by_words else kind
    name = f"share that {verb(None, own, reading.subject)}"
    return _by_share(name, said.of_kind(own).figures(parts), is_bad=own == "complaint")


def _by_share(name: str, figures: list[Figure], *, is_bad: bool) -> _Basis:
    pooled = sum(each.count for each in figures) / sum(each.of for each in figures)
    variances = [pooled * (1 - pooled) / each.of for each in figures]
    return _Basis(name, [each.share for each in figures], variances, is_bad)


def _counted(reading: Reading, parts: list[Reviews]) -> list[Figure]:
    counter = parts[0].counter
    return counter.shares(parts, reading.counted, counter.reviews(reading.counted).table["row"])


def _is_low(counted: Given, reviews: Reviews) -> bool:
    if "rating" not in counted:
        return bool(counted["sentiment"] == "negative")
    scale = reviews.counter.state.summary["rating_scale"] or ()
    return bool(mean(counted["rating"]) <= mean(scale))


def _are(reply: Reply, counted: Given) -> str:
    return reply.name(counted).removesuffix(" reviews")


def _verdict(
    reply: Reply, reading: Reading, sides: list[Reviews], names: list[str], said: Statements
) -> str:
    basis = _basis(reply, reading, sides, said)
    values, is_rating = basis.values, basis.name == reply.measure.name
    shown = [reply.measure.level(each) if is_rating else f"{each:.1%}" for each in values]
    is_chance = len(sides) == 2 and not differ(values, basis.variances or [])
    doubt = " The difference could be chance." if is_chance else ""
    if reading.asked.form is Form.CHANGE:
        way = "went" if is_chance else "rose" if values[-1] > values[0] else "fell"
        ends = f"from {shown[0]} ({names[0]}) to {shown[-1]} ({names[-1]})"
        return f"The {basis.name} {way} {ends}.{doubt}"
    order = sorted(range(len(sides)), key=lambda at: -values[at])
    each = ", against ".join(f"{shown[at]} ({names[at]})" for at in order)
    return f"The {basis.name} is {each}.{doubt}"


def _rows(
    reply: Reply, reading: Reading, parts: list[Reviews], names: list[str], said: Statements
) -> list[str]:
    columns: dict[str, list[Figure]] = {}
    if reading.counted:
        columns[_are(reply, reading.counted)] = _counted(reading, parts)
    elif reading.is_by_words:
        columns[verb(None, None)] = said.figures(parts)
    elif reading.subject or reading.asked.kind:
        kinds = [reading.asked.kind] if reading.asked.kind else ["complaint", "praise"]
        columns = {verb(None, kind): said.of_kind(kind).figures(parts) for kind in kinds}
    rows = []
    for at, (part, name) in enumerate(zip(parts, names, strict=True)):
        cells = [
            f"{reply.part(f'{name}: {does}', own[at])} {does}" for does, own in columns.items()
        ]
        rows.append("; ".join([f"- {name}: {reply.size(name, part.figure())}", *cells]))
    return rows


def _differences(
    reply: Reply, reading: Reading, sides: list[Reviews], names: list[str], said: Statements
) -> None:
    ahead = said.differences(sides, reading.asked.kind, _DIFFERENCES)
    order = " against ".join(names)
    titles = [f"Said more often of {name} ({order})" for name in names]
    if reading.asked.form is Form.CHANGE and len(sides) == 2:
        titles, ahead = (
            [f"Said {way} often than before ({order})" for way in ("more", "less")],
            ahead[::-1],
        )
    for title, points in zip(titles, ahead, strict=True):
        reply.section(title, points)
    has_rises = reading.asked.form is Form.CHANGE and _rises(reply, reading, sides[-1])
    if not any(ahead) and not has_rises:
        reply.lines += ["", "No single point differs by more than chance."]
        for name, side in zip(names, sides, strict=True):
            own, kind = said.within(side), reading.asked.kind
            if reading.subject:
                reply.section(name, [], own.of_kind(kind).quotes(2))
            elif kind or reading.asked.form is not Form.CHANGE:
                points = own.points(kind or "complaint", _DIFFERENCES - 1, LEAST_REVIEWS)
                reply.section(f"{PLURALS[kind or 'complaint'].capitalize()}, {name}", points)


def _rises(reply: Reply, reading: Reading, later: Reviews) -> bool:
    """The report's alerts in that period, which may be of one product or of a few weeks."""
    counter, given, points = later.counter, later.given, list[PointFigure]()
    if reading.subject or reading.asked.kind not in (None, "complaint"):
        return False
    for alert in counter.state.summary["alerts"]:
        where: Given = {"item": alert["item"]} if alert["item"] else {}
        is_inside = given.get("since", "") <= alert["start"] <= given.get("until", "9")
        is_theirs = given.keys() <= {"since", "until"} or where.get("item", ()) == given.get("item")
        if (point := alert.get("point")) and is_inside and is_theirs and len(points) < _DIFFERENCES:
            where |= {"since": alert["start"], "until": alert["end"]}
            found = counter.point_figure(point, narrowed(given, where))
            points.append(replace(found, name=f"{found.name} ({reply.name(where)})"))
    reply.section("Sudden rises", points)
    return bool(points)
