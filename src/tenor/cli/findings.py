"""An analysis's main findings as text for a terminal."""

from textwrap import fill, shorten

from tenor.analysis.findings.quotes import plain
from tenor.analysis.summary import Point, Quote, Summary
from tenor.report import findings as tell
from tenor.report import wording

_WIDTH = 100
# Of the kind that the file is mostly about, and of each other kind.
_LEADING, _OTHERS = 5, 3
_NOTHING = "  Nothing comes up often enough to make a point."


def findings(summary: Summary) -> str:
    notes = wording.accounting(summary), *wording.fixed_text(summary), *tell.missing(summary)
    lines = ["", *(fill(line, _WIDTH) for line in notes)]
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
            lines += ["", title, *(_point(each, wording.unit(summary)) for each in shown)]
        if title == "Top complaints" and shown:
            lines += _vague(tell.vague(summary, len(shown)))
        elif title == "Top complaints":
            stray = summary["unfiled"]["groups"][:_OTHERS]
            lines += ["", title, _NOTHING + "".join(_quote(each["quotes"]) for each in stray)]
    lines += ["", "What changed"]
    lines += [_indented(line) for line, _ in tell.changes(summary)]
    return "\n".join(lines)


def _point(point: Point, unit: str) -> str:
    line = f"  {point['name']}{' (new)' * point['is_new']}: "
    line += f"{wording.count(point['reviews'], 'review')} ({wording.percent(point['rate'])})"
    if point["impact"] is not None:
        line += f", {wording.signed(point['impact'], 1)} {unit} each"
    return line + _quote(point["quotes"])


def _vague(points: list[Point]) -> list[str]:
    said = ", ".join(f"“{each['name']}” ({each['reviews']:,})" for each in points)
    return [_indented(f"Also common, but with no cause given: {said}.")] if points else []


def _indented(line: str) -> str:
    return fill(line, _WIDTH, initial_indent="  ", subsequent_indent="    ")


def _quote(quotes: list[Quote]) -> str:
    texts = [plain(quote) for quote in quotes if not quote["offensive"]]
    # A whole quote says more than the start of a better one.
    texts.sort(key=lambda text: len(text) > _WIDTH - 6)
    return f"\n    “{shorten(texts[0], _WIDTH - 6, placeholder='…')}”" if texts else ""
