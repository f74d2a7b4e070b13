"""Answer a question about feedback with counts, points and quotes."""

from dataclasses import replace

from tenor.analysis.asking.asked import asked_in
from tenor.analysis.asking.closest import closest
from tenor.analysis.asking.figures import Counter, Reviews, Said, Statements
from tenor.analysis.asking.reading import BY_VERDICT, Reading, following, read_question
from tenor.analysis.asking.scope import Given, narrowed
from tenor.analysis.asking.tagger import Form, Role
from tenor.languages.english.cues import COUNTS_ALL, OF_PEOPLE
from tenor.report import comparisons
from tenor.report.measures import of_ratings
from tenor.report.questions import PLURALS, as_read
from tenor.report.reply import LEAST_REVIEWS, Reply, verb
from tenor.segmentation.language import other_language

_POINTS, _A_SIDE, _QUOTES, _HARMS = 6, 4, 3, 8
_MUCH_OF_A_POINT = 0.3


def answer(message: str, counter: Counter, given: Given) -> Reply:
    """`given` are filters that hold beside the question's own."""
    summary = counter.state.summary
    if other_language(message) or not (questions := asked_in(message)):
        return Reply(of_ratings(summary), "no question. Ask one in English, in a sentence or two")
    readings = [
        read_question(each, summary, counter.groupings, counter.subjects) for each in questions
    ]
    first = _reply_to(readings[0], counter, given, [])
    if len(readings) == 1 or not (reading := following(readings[0], readings[1], first.leader)):
        return first
    return first.followed_by(_reply_to(reading, counter, given, first.quoted))


def _reply_to(reading: Reading, counter: Counter, given: Given, quoted: list[Said]) -> Reply:
    """Its quotes are numbered after those that were `quoted` before."""
    asked, reading = reading.asked, replace(reading, scope=narrowed(reading.scope, given))
    reply = Reply(of_ratings(counter.state.summary), as_read(reading, counter), quoted=[*quoted])
    is_of_fact = asked.form in (Form.FACT, Form.MANUAL)
    if reading.lacks:
        if not is_of_fact:
            reply.decline(f"The reviews have no {reading.lacks}")
        return reply
    reviews = counter.reviews(reading.scope)
    if is_of_fact:
        reply.closest = reviews.statements(reading.named).quotes(_QUOTES) if reading.subject else []
    elif asked.form is Form.BEYOND or (reading.set_aside and not reading.lists_points):
        reply.decline("That takes more than a count of the reviews that say one thing")
    elif reviews.table.is_empty():
        reply.decline("No review passes those filters")
    elif asked.is_of_safety and not (reading.sides or reading.across) and _harms(reply, reviews):
        reply.reading = "; ".join(["reports of harm", *reply.reading.split("; ")[1:]])
    elif asked.is_of_safety and not reading.subject:
        reply.decline("No review seems to report an injury or a danger")
    else:
        _by_form(reply, reading, reviews)
    if reply.lines and (name := _taken_for_a_group(reading)):
        reply.lines.insert(0, f"No column has “{name}”, so these are reviews that speak of it.")
    return reply


def _taken_for_a_group(reading: Reading) -> str | None:
    """Not everyone who mentions Android is one of the "Android users"."""
    text = reading.asked.text
    names = reading.asked.phrases(Role.NAME)
    return next((e for e in names if OF_PEOPLE.match(text, text.index(e) + len(e))), None)


def _by_form(reply: Reply, reading: Reading, reviews: Reviews) -> None:
    asked = reading.asked
    is_plain = not (reading.subject or asked.kind)
    if is_plain and asked.form in (Form.COUNT, Form.RATING) and not reading.sides:
        return _size(reply, reading, reviews)
    said = reviews.statements(reading.named)
    if reading.subject and said.figure().count < (1 if asked.form is Form.COUNT else LEAST_REVIEWS):
        reply.closest = said.quotes(1)
        return reply.decline(
            "Only one review speaks of that" if reply.closest else "No review speaks of that"
        )
    if reading.across:
        return comparisons.ranking(reply, reading, reviews, said)
    if asked.form is Form.CHANGE:
        compare = comparisons.between_periods if reading.sides else comparisons.over_time
        return compare(reply, reading, reviews, said)
    if reading.sides:
        return comparisons.side_by_side(reply, reading, reviews, said)
    if asked.compares and " or " in (reading.subject or "") and asked.form is not Form.RATING:
        return _each_subject(reply, str(reading.subject).split(" or "), reviews)
    is_against_the_rest = asked.is_of_mentions and reading.subject
    if asked.compares and asked.is_of_ratings and not is_against_the_rest:
        return reply.decline("The reviews have no such groups to compare")
    if asked.form is Form.REASONS and reading.subject and not asked.kind:
        _reasons(reply, reading, reviews, said)
    elif reading.is_by_words:
        reply.lines.append(f"{_mentions(reply, str(reading.subject), said)}.")
        if asked.is_of_ratings:
            reply.lines.append(f"In all there are {reply.size('reviews', reviews.figure())}.")
        reply.section("For example", [], said.quotes(_QUOTES))
    else:
        _opinions(reply, reading, said)
    if reading.subject:
        nearest = closest(asked, reading.subject, said.of_kind(asked.kind), _QUOTES)
        reply.section("Closest to the question", [], nearest)
    return None


def _size(reply: Reply, reading: Reading, reviews: Reviews) -> None:
    """A share of ratings is of the reviews that pass the other filters."""
    asked = reading.asked
    if asked.form is Form.COUNT and not (reading.scope or COUNTS_ALL.search(asked.text)):
        return reply.decline("It is not clear what to count")
    wider = {key: each for key, each in reading.scope.items() if key not in BY_VERDICT}
    whole = (
        reviews
        if not reading.scope
        else reviews.counter.reviews(wider if wider != reading.scope else {})
    )
    figure = reviews.figure(len(whole.table))
    if reading.scope:
        text = (
            f"{reply.name(reading.scope)}: {reply.share('reviews', figure)}{reply.rating(figure)}."
        )
    else:
        text = f"{reply.size('reviews', figure)}."
    # A group's name stays as the table spells it.
    is_named = reading.scope.keys() & {"item", "group", "where"}
    reply.lines.append(text if is_named else text[0].upper() + text[1:])
    if left_out := reviews.unread():
        reply.lines.append(
            f"That leaves out {left_out:,} whose text was repeated or could not be read."
        )
    return None


def _harms(reply: Reply, reviews: Reviews) -> bool:
    filters = narrowed(reviews.given, {"harm": True})
    figure = reviews.counter.reviews(filters).figure(len(reviews.table))
    if figure.count:
        reply.lines.append(f"{reply.share('harm', figure)} seem to report an injury or a danger.")
        reply.section("Reports", [], reviews.counter.harms(filters, _HARMS))
    return bool(figure.count)


def _opinions(reply: Reply, reading: Reading, said: Statements) -> None:
    kind, subject = reading.asked.kind, reading.subject
    figure = said.of_kind(kind).figure()
    if kind:
        reply.lines.append(f"{reply.share(kind, figure)} {verb(figure, kind, subject)}.")
    # Where nobody says that of the subject, what they do say of it follows.
    kinds = [kind] if kind and (figure.count or not subject) else _both_sides(reply, subject, said)
    if reading.set_aside:
        reply.lines.append(f"Those counts include “{reading.set_aside}”. The points below do not.")
    most = _POINTS if kind and reading.asked.form is not Form.COUNT else _A_SIDE
    left_out = _set_aside(reading, said)
    for each in kinds:
        points = said.points(each, most, LEAST_REVIEWS, left_out)
        quotes = said.of_kind(each).quotes(_QUOTES) if len(points) < _QUOTES else []
        within = [one for one in points if each == "request" and one.kind != each]
        reply.section(PLURALS[each].capitalize(), [e for e in points if e not in within], quotes)
        reply.section("Requests that go with these points", within)
    if not any(line.startswith("- ") for line in reply.lines):
        reply.section("What is said of it", [], said.quotes(_QUOTES))
    if subject:
        _beside_the_findings(reply, reading, said.reviews)


def _set_aside(reading: Reading, said: Statements) -> set[str]:
    if not reading.set_aside:
        return set()
    subjects = said.reviews.counter.subjects
    return subjects.points_with(subjects.about(reading.set_aside), _MUCH_OF_A_POINT)


def _beside_the_findings(reply: Reply, reading: Reading, reviews: Reviews) -> None:
    """Say why a point, or a theme of the subject's name, has another count in the findings."""
    counter, subject, kind = reviews.counter, str(reading.subject), reading.asked.kind
    whole = {each["point"]: each["reviews"] for each in counter.state.summary.get("points", [])}
    notes, listed = [], [each for _, each in reply.figures if "point" in each.filters]
    if any(each.count != whole[each.filters["point"]] for each in listed):
        notes.append(f"A point counts here only with such statements about “{subject}”.")
    theme = counter.subjects.theme_named(subject)
    if theme and not counter.subjects.about(subject).theme:
        figure = reviews.statements({"theme": theme}).of_kind(kind).figure()
        share = reply.share(f"the theme {theme}", figure)
        notes.append(
            f"The theme of that name goes by meaning, and not by the word: {share}"
            f" {verb(figure, kind or 'any', theme)}."
        )
    reply.lines += ["", *notes] if notes else []


def _each_subject(reply: Reply, subjects: list[str], reviews: Reviews) -> None:
    parts = {each: reviews.statements({"about": each}) for each in subjects}
    for subject, said in parts.items():
        _both_sides(reply, subject, said)
    for subject, said in parts.items():
        quotes = [one for kind in ("complaint", "praise") for one in said.of_kind(kind).quotes(1)]
        reply.section(f"On “{subject}”", [], quotes)


def _both_sides(reply: Reply, subject: str | None, said: Statements) -> list[str]:
    """Returns the two kinds, the larger first."""
    figures = {kind: said.of_kind(kind).figure() for kind in ("complaint", "praise")}
    kinds = sorted(figures, key=lambda kind: -figures[kind].count)
    more, fewer = (figures[kind].count for kind in kinds)
    verdict = f"Mostly {PLURALS[kinds[0]]}. " if more >= 2 * fewer else "Mixed. "
    reply.figures += figures.items()
    split = " and ".join(f"{figures[kind].count:,} {verb(figures[kind], kind)}" for kind in kinds)
    whole = (
        _mentions(reply, subject, said) if subject else reply.size("reviews", said.reviews.figure())
    )
    reply.lines.append(
        f"{verdict if subject and more >= _QUOTES else ''}{whole}. Of those, {split}."
    )
    return kinds


def _mentions(reply: Reply, subject: str, said: Statements) -> str:
    figure = said.figure()
    does = verb(figure, "any" if "about" in said.named else None, subject)
    return f"{reply.share('mention', figure)} {does}{reply.rating(figure)}"


def _reasons(reply: Reply, reading: Reading, reviews: Reviews, said: Statements) -> None:
    """What those who speak of something say more often than everyone else."""
    reply.lines.append(f"{_mentions(reply, str(reading.subject), said)}.")
    itself = reviews.counter.subjects.about(str(reading.subject)).points
    points = reviews.statements({}).typical_of(said.having_one(), _POINTS, itself)
    reply.section("What those reviews say more often than the others", points)
    reply.section("In their words", [], said.quotes(_QUOTES + 2 * (not points)))
