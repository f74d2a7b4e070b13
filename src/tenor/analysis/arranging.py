"""What people's edits make of the catalogue: which points and themes there are, by which names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tenor.analysis.catalogue import OVERALL, Catalogue, Point, Themes
from tenor.analysis.edits import (
    Edit,
    PointMerge,
    PointMove,
    PointRename,
    PointSplit,
    Refiling,
    Rename,
)
from tenor.analysis.themes.matching import as_term

Step = PointMerge | PointSplit | Refiling


@dataclass
class Arrangement:
    """The points after the edits. Their themes go by the names from before any edit."""

    points: dict[str, Point]
    into: dict[str, str] = field(default_factory=dict)
    """For a point that was merged away, the one that now has its statements."""
    steps: list[Step] = field(default_factory=list)
    """The edits that move statements, in order, each naming the points as they then were."""

    def now(self, points: Sequence[str]) -> list[str]:
        """What has become of some points. An update may have dropped any of them."""
        followed = dict.fromkeys(self.into.get(each, each) for each in points)
        return [each for each in followed if each in self.points]


def arranged(catalogue: Catalogue, edits: Sequence[Edit]) -> Arrangement:
    made = Arrangement({each.id: each for each in catalogue.points})
    points, own_names = made.points, {each.id: each.name for each in catalogue.points}
    for edit in edits:
        match edit:
            case PointRename(point, name) if point in points:
                points[point] = replace(points[point], name=name or own_names[point])
            case PointMerge() if present := made.now(edit.points):
                _merge(made, replace(edit, points=present))
            case PointMove():
                for point in made.now(edit.points):
                    points[point] = replace(points[point], theme=edit.theme)
            case PointSplit() if present := made.now([edit.point]):
                own_names[edit.new] = edit.name
                points[edit.new] = replace(
                    points[present[0]], id=edit.new, name=edit.name, is_new=False, is_vague=False
                )
                made.steps.append(replace(edit, point=present[0]))
            case Refiling(point=str(point), name=str(name)) if edit.series == catalogue.series:
                own_names[point] = name
                theme = edit.theme if edit.theme in theme_names(catalogue, edits) else None
                points[point] = Point(point, name, edit.as_kind, pool=0, theme=theme)
                made.steps.append(edit)
            case Refiling(point=None):
                made.steps.append(edit)
            case Refiling(point=str(point)) if present := made.now([point]):
                made.steps.append(replace(edit, point=present[0]))
    return made


def _merge(made: Arrangement, merge: PointMerge) -> None:
    first, *others = merge.points
    is_vague = all(made.points[each].is_vague for each in merge.points)
    kept = made.points[first]
    made.points[first] = replace(kept, name=merge.name or kept.name, is_vague=is_vague)
    for other in others:
        del made.points[other]
    made.into = {old: first if new in others else new for old, new in made.into.items()}
    made.into |= dict.fromkeys(others, first)
    made.steps.append(merge)


def renames(catalogue: Catalogue, edits: Sequence[Edit]) -> Iterator[tuple[str, str | None]]:
    for edit in edits:
        if isinstance(edit, Rename) and edit.series in (None, catalogue.series):
            yield from ((theme, edit.name) for theme in edit.themes)


def edited_themes(catalogue: Catalogue, edits: Sequence[Edit]) -> frozenset[str]:
    """Those that were renamed, and those that another was merged into."""
    own = (pair for pair in renames(catalogue, edits) if pair[0] in catalogue.themes)
    return frozenset(catalogue.themes) & {each for pair in own for each in pair}


def theme_names(catalogue: Catalogue, edits: Sequence[Edit]) -> dict[str, str]:
    """The name that each theme has after the edits, also one that points were moved to."""
    names = {theme: theme for theme in catalogue.themes}
    for edit in edits:
        if isinstance(edit, PointMove):
            names.setdefault(edit.theme, edit.name)
    renamed = dict(renames(catalogue, edits))
    return {theme: renamed.get(theme) or own for theme, own in names.items()}


def edited_catalogue(catalogue: Catalogue, edits: Sequence[Edit]) -> Catalogue:
    names, arrangement = theme_names(catalogue, edits), arranged(catalogue, edits)

    def merged(texts: Themes) -> Themes:
        now: Themes = {}
        for theme, own in texts.items():
            now[names[theme]] = list(dict.fromkeys([*now.get(names[theme], ()), *own]))
        return now

    themes = merged(_with_moved_terms(catalogue, arrangement))
    themes[OVERALL] = themes.pop(OVERALL, [])
    # A theme that had no terms was defined by its name, which is kept as an example.
    examples = catalogue.examples | {
        theme: [theme, *catalogue.examples.get(theme, ())]
        for theme, terms in catalogue.themes.items()
        if names[theme] != theme and not terms
    }
    points = [replace(p, theme=p.theme and names[p.theme]) for p in arrangement.points.values()]
    return Catalogue(
        points, themes, catalogue.series, merged(catalogue.descriptions), merged(examples)
    )


def _with_moved_terms(catalogue: Catalogue, arrangement: Arrangement) -> Themes:
    """A found theme is defined by the names of its points, so a name moves with its point."""
    themes = {theme: list(terms) for theme, terms in catalogue.themes.items()}
    for point in arrangement.points.values():
        themes.setdefault(point.theme or OVERALL, [])
    for point in catalogue.points:
        now, term = arrangement.points[arrangement.now([point.id])[0]].theme, as_term(point.name)
        if now and point.theme and now != point.theme and term in themes[point.theme]:
            themes[point.theme].remove(term)
            themes[now].append(term)
    return themes
