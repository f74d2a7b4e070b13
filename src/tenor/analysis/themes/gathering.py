"""Put each point under a theme: one that an earlier run found, a new one, or the user's own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from tenor.analysis.catalogue import OVERALL, Point, Themes
from tenor.analysis.earlier import Earlier
from tenor.analysis.points.grouping import Group
from tenor.analysis.points.space import Space
from tenor.analysis.themes.matching import as_term
from tenor.analysis.themes.naming import headings_in, theme_names
from tenor.statements.model import Read, meaning_model
from tenor.statements.vectors import vectors_of
from tenor.stats.linkage import cluster
from tenor.stats.vectors import unit

# The mean likeness at which points are one theme, and how much of that is their topics'. The rest
# is their meanings', which tell apart what a file on one narrow subject is about.
ONE_THEME, TOPICS_SHARE = 0.5, 0.5
# A reader takes in no more, so in a file that ranges widely themes are broader.
MOST_THEMES = 28


def under_given_themes(points: Sequence[Point], themes: Themes) -> list[Point]:
    """A point goes to the theme that lists its name. `coding` files all the rest."""
    listing = {term: name for name, terms in reversed(themes.items()) for term in terms}
    return [
        point if point.theme == OVERALL else replace(point, theme=listing.get(as_term(point.name)))
        for point in points
    ]


def listing_points(themes: Themes, points: Sequence[Point]) -> Themes:
    """With only the terms that are names of these points."""
    names = {as_term(point.name) for point in points}
    return {theme: [each for each in terms if each in names] for theme, terms in themes.items()}


def under_found_themes(
    points: Sequence[Point],
    groups: Sequence[Group],
    sample: pl.DataFrame,
    earlier: Earlier,
    read: Read,
) -> list[Point]:
    """Points that have a lasting theme keep it, and the others join those or form new ones."""
    themes = [_lasting_theme(*pair, earlier) for pair in zip(points, groups, strict=True)]
    specific = np.flatnonzero([theme != OVERALL for theme in themes])
    if all(themes):
        return [replace(each, theme=theme) for each, theme in zip(points, themes, strict=True)]
    space = Space.of(vectors_of(sample.filter(~pl.col("is_verdict"))))
    topics = meaning_model().topics(np.array([each.centre for each in groups]))
    weights = np.sqrt([float(each.members["weight"].sum()) or 1 for each in groups])
    own_topics = unit(topics - meaning_model().topics(space.mean) * np.linalg.norm(space.mean))
    meanings = space(np.array([each.mean for each in groups]))
    subjects = np.hstack([own_topics * TOPICS_SHARE**0.5, meanings * (1 - TOPICS_SHARE) ** 0.5])
    labels = cluster(subjects[specific], weights[specific], ONE_THEME, MOST_THEMES)
    unnamed = []
    for members in (specific[labels == label] for label in np.unique(labels)):
        if not (settled := [at for at in members if themes[at]]):
            unnamed.append(members)
            continue
        for at in (at for at in members if at not in settled):
            themes[at] = themes[settled[(subjects[settled] @ subjects[at]).argmax()]]
    unnamed.sort(key=lambda members: -weights[members].sum())
    said = [headings_in([groups[at].members for at in members]) for members in unnamed]
    centres = [unit(weights[members] ** 2 @ topics[members]) for members in unnamed]
    aspects = set(sample["aspect"].drop_nulls().str.to_lowercase())
    names = theme_names(said, centres, aspects, set(earlier.lasting_themes), read)
    for members, name in zip(unnamed, names, strict=True):
        for at in members:
            themes[at] = name
    return [replace(each, theme=theme) for each, theme in zip(points, themes, strict=True)]


def _lasting_theme(point: Point, group: Group, earlier: Earlier) -> str | None:
    """Its own, or the one that most of its statements were under before."""
    if point.theme == OVERALL or point.theme in earlier.lasting_themes:
        return point.theme
    names = list(earlier.catalogue.themes)
    for number, count in Counter(group.members["theme"].drop_nulls()).most_common(1):
        if count > len(group.members) / 2 and names[number] in earlier.lasting_themes - {OVERALL}:
            return names[number]
    return None


def with_terms(points: Sequence[Point], earlier: Earlier, had: pl.Series) -> Themes:
    """A found theme is defined by the names of its points, or if it has none left by its own.

    `had` is the number of each statement's earlier theme.
    """
    themes: Themes = {}
    for point in points:
        themes.setdefault(point.theme or OVERALL, []).append(as_term(point.name))
    names = list(earlier.catalogue.themes)
    for name in (names[at] for at in had.drop_nulls().unique().sort()):
        if name in earlier.lasting_themes - {OVERALL}:
            themes.setdefault(name, [as_term(name)])
    return with_overall_last(themes)


def with_overall_last(themes: Themes) -> Themes:
    return {name: terms for name, terms in themes.items() if name != OVERALL} | {
        OVERALL: themes.get(OVERALL, [])
    }
