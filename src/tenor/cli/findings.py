"""An analysis's main findings as text for a terminal."""

from textwrap import fill, wrap

from tenor.analysis.findings.quotes import plain
from tenor.analysis.summary import Point, Quote, Summary
from tenor.report import findings as tell
from tenor.report import frames, measures, wording

_WIDTH, _QUOTE_LINES = 100, 2
# Of the kind that the file is mostly about, and of each other kind.
_LEADING, _OTHERS = 5, 3
_THEMES = 12
_NOTHING = "  Nothing comes up often enough to make a point."


def findings(summary: Summary, *, by_group: bool = False) -> str:
    notes = wording.accounting(summary), *wording.fixed_text(summary), *tell.missing(summary)
    lines = ["", *(fill(line, _WIDTH) for line in notes)]
    if nps := summary.get("nps"):
        answers = wording.count(nps["overall"]["answers"], "answer")
        lines.append(f"{wording.nps(nps['overall'])}, from {answers}.")
    lines += _frame(summary)
    leading = tell.leading(summary)
    sections = {
        "Top complaints": tell.complaints(summary),
        "Top requests and questions": tell.asks(summary),
        "Most said": tell.remarks(summary),
        "Top praise": tell.praised(summary),
    }
    for title, points in sorted(
        sections.items(), key=lambda pair: not leading or pair[1] != leading
    ):
        shown = points[: _LEADING if points == leading else _OTHERS]
        if shown:
            lines += ["", title, *(_point(each, summary) for each in shown)]
        if title == "Top complaints" and shown:
            lines += _vague(tell.vague(summary, len(shown)))
        elif title == "Top complaints":
            stray = summary["unfiled"]["groups"][:_OTHERS]
            lines += ["", title, _NOTHING + "".join(_quote(each["quotes"]) for each in stray)]
    lines += ["", "What changed"]
    lines += [_indented(line) for line, _ in tell.changes(summary)]
    return "\n".join([*lines, *(_groups(summary) if by_group else [])])


def _frame(summary: Summary) -> list[str]:
    if not (frame := summary.get("frame")):
        return []
    lines = ["", "Your themes", _indented(frames.standing(summary, frame))]
    for theme in frame["themes"][:_THEMES]:
        line = f"{theme['theme']}: {wording.percent(theme['share'])}"
        if interval := frames.interval(theme):
            line += f" ({interval})"
        else:
            line += f", {wording.count(theme['reviews'], 'review')}"
        rates = {"precision": theme["precision"], "recall": theme["recall"]}
        judged = [f"{name} {rate:.0%}" for name, rate in rates.items() if rate is not None]
        lines.append(_indented("; ".join([line, *judged])))
    if (more := len(frame["themes"]) - _THEMES) > 0:
        lines.append(f"  The report has {wording.count(more, 'more theme')}.")
    lines += map(
        _indented, filter(None, [*frames.confusions(frame)[:_OTHERS], frames.next_step(frame)])
    )
    if outside := frames.outside(summary)[:_LEADING]:
        lines += ["", "Not in your frame", *(f"  {_often(each)}" for each in outside)]
    return lines


def _groups(summary: Summary) -> list[str]:
    if not (compared := summary["comparison"]):
        return ["", f"Fewer than two groups of {summary['by']!r} are large enough to compare."]
    lines = ["", f"What sets each group apart, by {summary['by']}"]
    for group in compared["apart"]:
        figures, says = tell.apart(group, summary)
        lines += [_indented(f"{group['group']}: {figures}"), *(f"    {each}" for each in says)]
    if not all(group["says"] for group in compared["apart"]):
        lines.append("  Where no point is given, none is commoner there than chance would explain.")
    return lines


def _often(point: Point) -> str:
    reviews = f"{wording.count(point['reviews'], 'review')} ({wording.percent(point['rate'])})"
    return f"{point['name']}{' (new)' * point['is_new']}: {reviews}"


def _point(point: Point, summary: Summary) -> str:
    line, measure = f"  {_often(point)}", measures.of_costs(summary)
    if cost := measures.cost_of(point, summary):
        line += f", {measure.change(cost.impact, -1)} {measure.unit} each"
        if measure == measures.NPS and cost.lost:
            line += f", {measure.change(-cost.lost, 1)} in all"
    return line + _quote(point["quotes"])


def _vague(points: list[Point]) -> list[str]:
    said = ", ".join(f"“{each['name']}” ({each['reviews']:,})" for each in points)
    return [_indented(f"Also common, but with no cause given: {said}.")] if points else []


def _indented(line: str) -> str:
    return fill(line, _WIDTH, initial_indent="  ", subsequent_indent="    ")


def _quote(quotes: list[Quote]) -> str:
    texts = [plain(quote) for quote in quotes if not quote["offensive"]]
    if not texts:
        return ""
    lines = wrap(" ".join(texts[0].split()), _WIDTH - 6, max_lines=_QUOTE_LINES, placeholder="…")
    return "\n    “" + "\n     ".join(lines) + "”"
