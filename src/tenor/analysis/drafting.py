"""After an edit, the headline, points and themes alone, which take a small part of the time."""

from collections.abc import Sequence
from typing import cast

from tenor.analysis.arranging import theme_names
from tenor.analysis.catalogue import OVERALL, Catalogue
from tenor.analysis.edits import Edit, PointRename, Rename
from tenor.analysis.findings import evidence
from tenor.analysis.findings.conclusion import counted
from tenor.analysis.findings.levels import Levels
from tenor.analysis.queries import KIND_OF, Queries
from tenor.analysis.state import View
from tenor.analysis.summary import Point, Summary


def drafted(before: View, edits: Sequence[Edit], queries: Queries, catalogue: Catalogue) -> Summary:
    """The `queries` and the `catalogue` have the edits made. The points keep their quotes."""
    if (names := _new_names(before, edits)) is not None:
        return _renamed(before.summary, names, catalogue)
    levels = Levels.of(counted(queries), queries.filed(catalogue), catalogue)
    quotes = {each["point"]: each["quotes"] for each in before.summary.get("points", [])}
    points = cast(list[Point], levels.points.to_dicts())
    for point in points:
        point["quotes"], point["worst_in"] = quotes.get(point["point"], []), []
    for theme in (themes := evidence.theme_rows(levels)):
        theme["quotes"], theme["worst_in"] = {side: [] for side in KIND_OF}, []
        theme["wordings"] = {side: [] for side in KIND_OF}
    headline = evidence.headline(levels)
    return {**before.summary, **headline, "points": points, "themes": themes, "is_draft": True}


def _new_names(before: View, edits: Sequence[Edit]) -> dict[str, str] | None:
    """What each theme is now called, if nothing but names has changed."""
    earlier, later = (
        [each for each in own if not isinstance(each, Rename | PointRename)]
        for own in (before.edits, edits)
    )
    if earlier != later:
        return None
    old, new = (theme_names(before.unedited.catalogue, own) for own in (before.edits, edits))
    pairs = {(old[first], new[first]) for first in old} | {(OVERALL, OVERALL)}
    names = dict(pairs)
    return names if len(pairs) == len(names) == len(set(names.values())) else None


def _renamed(summary: Summary, names: dict[str, str], catalogue: Catalogue) -> Summary:
    known = {each.id: each for each in catalogue.points}
    points: list[Point] = [
        {**each, "name": known[each["point"]].name, "theme": known[each["point"]].theme}
        for each in summary.get("points", [])
    ]
    first = [each for each in points if each["kind"] == "complaint" and each["theme"] != OVERALL]
    return {
        **summary,
        "points": points,
        "themes": [{**each, "theme": names[each["theme"]]} for each in summary["themes"]],
        "fix_first": [names[each] for each in summary["fix_first"]],
        "first_points": [each["name"] for each in first[: len(summary.get("first_points", []))]],
        "is_draft": True,
    }
