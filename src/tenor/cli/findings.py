"""An analysis's main findings as text for a terminal."""

from textwrap import fill, shorten
from typing import Any

from tenor.insights.quotes import plain
from tenor.report import wording

_WIDTH = 100
_SHOWN = 5


def findings(summary: dict[str, Any]) -> str:
    unit = wording.unit(summary)
    lines = ["", fill(wording.accounting(summary), _WIDTH)]
    lines += [
        fill(line, _WIDTH) for line in (*wording.fixed_text(summary), *wording.missing(summary))
    ]
    lines += ["", "Top complaints"]
    lines += _themes(wording.complaints(summary), "negative", "complaint_rate", "impact", unit)
    lines += ["", "Top praise"]
    lines += _themes(wording.praised(summary), "positive", "praise_rate", "praise_impact", unit)
    lines += ["", "What changed"]
    for line, _ in wording.changes(summary):
        lines.append(fill(line, _WIDTH, initial_indent="  ", subsequent_indent="    "))
    return "\n".join(lines)


def _themes(
    themes: list[dict[str, Any]], side: str, rate: str, impact: str, unit: str
) -> list[str]:
    lines = []
    for theme in themes[:_SHOWN]:
        line = f"  {theme['theme']}: {wording.count(theme[side], 'review')}"
        line += f" ({wording.percent(theme[rate])})"
        if theme[impact] is not None:
            line += f", {wording.signed(theme[impact], 1)} {unit} each"
        quotes = [plain(quote) for quote in theme["quotes"][side] if not quote["offensive"]]
        lines += [line, *(f"    “{shorten(q, _WIDTH - 6, placeholder='…')}”" for q in quotes[:1])]
    return lines or ["  Nothing comes up often enough to make a theme."]
