"""How a question about feedback was read, in words."""

from datetime import date

from tenor.analysis.asking.figures import Counter
from tenor.analysis.asking.reading import Reading
from tenor.analysis.asking.scope import Given
from tenor.analysis.asking.tagger import Form
from tenor.privacy import masked
from tenor.report.measures import Measure, of_ratings
from tenor.report.wording import period

PLURALS = {"complaint": "complaints", "praise": "praise", "request": "requests"}
_WANTS = {
    Form.COUNT: "a count of ",
    Form.RATING: "the mean rating of ",
    Form.CHANGE: "the change in ",
    Form.RANKING: "a ranking of ",
    Form.REASONS: "the reasons in ",
}
_MOST_FORMS, _MOST_POINTS = 5, 3


def as_read(reading: Reading, counter: Counter) -> str:
    asked, measure = reading.asked, of_ratings(counter.state.summary)
    if asked.form in (Form.FACT, Form.MANUAL):
        return "a question of fact, which reviews are no record of"
    is_ranked = asked.form is Form.RANKING and reading.among != "one"
    ranked = f"a ranking by {reading.among} of " if is_ranked else None
    what = (ranked or _WANTS.get(asked.form, "")) + PLURALS.get(asked.kind or "", "reviews")
    parts = [what + (f" about {_subject(reading, counter)}" if reading.subject else "")]
    parts += [f"apart from “{reading.set_aside}”"] if reading.set_aside else []
    parts += [f"by their share: {scope_name(reading.counted, measure)}"] if reading.counted else []
    parts += [scope_name(reading.scope, measure, with_columns=True)] if reading.scope else []
    parts.append(" against ".join(scope_name(each, measure) for each in reading.sides))
    return "; ".join(filter(None, parts))


def _subject(reading: Reading, counter: Counter) -> str:
    name, wordings = reading.subject or "", counter.subjects.wordings
    subject = wordings.worded(name) if reading.is_by_words else counter.subjects.about(name)
    if subject.theme:
        return f"the theme {subject.theme}"
    others = [*(f"“{each}”" for each in wordings.others(name)), *wordings.other_forms(name)]
    more = _shortened(others, _MOST_FORMS)
    related = _shortened(
        [f"“{counter.points[each].name}”" for each in subject.points], _MOST_POINTS
    )
    more += [f"the {'points' if related[1:] else 'point'} {', '.join(related)}"] if related else []
    return f"“{name}”" + (f" (also {', '.join(more)})" if more else "")


def _shortened(names: list[str], most: int) -> list[str]:
    return [*names[:most], "…"] if len(names) > most else names


def scope_name(given: Given, measure: Measure, *, with_columns: bool = False) -> str:
    parts = [_either(given[name]) for name in ("item", "group") if name in given]
    for column, values in given.get("where", {}).items():
        parts.append(f"{column} {_either(values)}" if with_columns else _either(values))
    if "rating" in given and measure.is_share:
        parts.append(_either(list(map(measure.given, given["rating"]))))
    elif "rating" in given:
        parts.append("rated " + _either([f"{each:g}" for each in given["rating"]]))
    if "sentiment" in given:
        parts.append(f"{_either(given['sentiment'])} reviews")
    if "mentioning" in given:
        parts.append(f"those that mention “{given['mentioning']}”")
    if "since" in given or "until" in given:
        parts.append(_days(given.get("since"), given.get("until")))
    return ", ".join(parts) or "the others"


def _either(values: str | list[str]) -> str:
    listed = [values] if isinstance(values, str) else values
    shown = [*listed[:4], *[f"{len(listed) - 4:,} more"] * (len(listed) > 4)]
    return masked(" or ".join(shown))


def _days(since: str | None, until: str | None) -> str:
    if not (since and until):
        return f"since {period(since, 'day')}" if since else f"until {period(str(until), 'day')}"
    first, after = (
        date.fromisoformat(since),
        date.fromordinal(date.fromisoformat(until).toordinal() + 1),
    )
    months = 12 * (after.year - first.year) + after.month - first.month
    grain = {1: "month", 3: "quarter", 12: "year"}.get(months)
    if grain and first.day == after.day == 1 and (first.month - 1) % months == 0:
        return period(since, grain)
    return period(since, "day") + (f" to {period(until, 'day')}" if until != since else "")
