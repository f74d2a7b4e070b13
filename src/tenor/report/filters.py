"""A filter in words."""

from typing import Any

from tenor.analysis.findings.suspects import REASONS
from tenor.analysis.state import View
from tenor.languages.names import NAMES

_SWITCHES = {
    "harm": "Possible harm",
    "unfiled": "Complaints that fit no point",
    "unthemed": "None of your themes",
    "rated": "Has a rating",
    "with_skipped": "With skipped records",
}
_LABELS = {
    "item": "Product",
    "polarity": "Opinion",
    "sentiment": "Whole review",
    "least_rating": "Rated at least",
    "most_rating": "Rated at most",
    "nps": "NPS",
    "since": "From",
    "until": "To",
}


def filter_in_words(name: str, value: Any, state: View) -> str:
    if name in _SWITCHES:
        return _SWITCHES[name]
    spellings = {
        "point": {each.id: each.name for each in state.catalogue.points},
        "language": NAMES,
        "suspect": {**REASONS, "any": "for any reason"},
    }.get(name, {})
    values = value if isinstance(value, list) else [value]
    shown = (f"{e:g}" if isinstance(e, float) else spellings.get(e, str(e)) for e in values)
    label = str(state.summary["by"]) if name == "group" else _LABELS.get(name, name.capitalize())
    return f"{label}: {' or '.join(shown)}"
