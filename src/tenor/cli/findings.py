"""An analysis's main findings as text for a terminal."""

from textwrap import fill, shorten

from tenor.analysis.findings.quotes import plain
from tenor.analysis.summary import Summary, Theme
from tenor.report import wording

_WIDTH = 100
_SHOWN = 5
_NOTHING = "  Nothing comes up often enough to make a theme."


def findings(summary: Summary) -> str:
    unit = wording.unit(summary)
    lines = ["", fill(wording.accounting(summary), _WIDTH)]
    lines += [
        fill(line, _WIDTH) for line in (*wording.fixed_text(summary), *wording.missing(summary))
    ]
    lines += ["", "Top complaints"]
    complaints = [
        _theme(t, t["negative"], t["complaint_rate"], t["impact"], unit) + _quote(t, "negative")
        for t in wording.complaints(summary)[:_SHOWN]
    ]
    lines += complaints or [_NOTHING]
    lines += ["", "Top praise"]
    praise = [
        _theme(t, t["positive"], t["praise_rate"], t["praise_impact"], unit) + _quote(t, "positive")
        for t in wording.praised(summary)[:_SHOWN]
    ]
    lines += praise or [_NOTHING]
    lines += ["", "What changed"]
    for line, _ in wording.changes(summary):
        lines.append(fill(line, _WIDTH, initial_indent="  ", subsequent_indent="    "))
    return "\n".join(lines)


def _theme(theme: Theme, reviews: int, rate: float | None, impact: float | None, unit: str) -> str:
    line = f"  {theme['theme']}: {wording.count(reviews, 'review')} ({wording.percent(rate or 0)})"
    return line if impact is None else f"{line}, {wording.signed(impact, 1)} {unit} each"


def _quote(theme: Theme, side: str) -> str:
    quotes = [plain(quote) for quote in theme["quotes"][side] if not quote["offensive"]]
    return f"\n    “{shorten(quotes[0], _WIDTH - 6, placeholder='…')}”" if quotes else ""
