"""From an analysis's statements to its points and themes, keeping those of the run before."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from scipy import sparse

from tenor.analysis.catalogue import OVERALL, Catalogue, Point
from tenor.analysis.earlier import Earlier
from tenor.analysis.points import grouping
from tenor.analysis.points.codes import code_of, error_codes, reports_of
from tenor.analysis.points.filing import Filer
from tenor.analysis.points.grouping import Group
from tenor.analysis.points.naming import point_names
from tenor.analysis.points.rewording import with_new_wording
from tenor.analysis.points.sampling import BAD_VERDICTS, PROBLEMS, sample_of
from tenor.analysis.points.space import Space
from tenor.analysis.points.verdicts import with_vagueness, with_verdicts
from tenor.analysis.themes import gathering
from tenor.models.messages import Chat
from tenor.parts import Parts, one_ahead
from tenor.statements.heads import DIMENSIONS
from tenor.statements.model import Read
from tenor.statements.vectors import vectors_of

# A group is a new point if it has under this share of the filed members that chance would give it.
_MOSTLY_NEW = 0.4
_STEPS = 1024


@dataclass(frozen=True)
class Guidance:
    """What decides the points, apart from the statements."""

    earlier: Earlier
    frame: Catalogue | None
    """The user's own themes."""
    read: Read
    chat: Chat | None


def find_points(statements: Parts, guidance: Guidance) -> tuple[Catalogue, pl.DataFrame]:
    """The catalogue, and each statement's `point`, `theme` and `merit` as a quote."""
    earlier, given, read = guidance.earlier, guidance.frame, guidance.read
    sample = sample_of(statements)
    spaces = grouping.spaces_of(sample)
    points, groups = _kept(statements, sample, earlier)
    series = earlier.catalogue.series or _digest(sample["record"].sort().to_numpy().tobytes())
    has_news = not statements.column(pl.col("is_known") | pl.col("key").is_null()).all()
    if has_news or not earlier.catalogue.series:
        fresh = with_verdicts(_new_groups(statements, sample, groups, spaces), sample, read)
        fresh = with_vagueness(fresh, read)
        names = point_names(fresh, sample, {point.name for point in points}, read)
        named = [(group, name) for group, name in zip(fresh, names, strict=True) if name]
        is_update = earlier.catalogue.series is not None
        points = [replace(point, is_new=False) for point in points]
        points += [_point(group, name, series, is_update) for group, name in named]
        groups += [group for group, _ in named]
    if given is None:
        points = gathering.under_found_themes(points, groups, sample, earlier, read)
    if guidance.chat:
        points = with_new_wording(points, groups, earlier, guidance.chat, read, given is None)
    if given is None:
        themes = terms = gathering.with_terms(points, earlier, statements.column("theme"))
    else:
        themes = gathering.with_overall_last(given.themes)
        points = gathering.under_given_themes(points, themes)
        terms = gathering.listing_points(themes, points)
    filer = Filer(Catalogue(points, terms), groups, spaces, earlier, read)
    filed = pl.concat(map(filer, one_ahead(statements)))
    catalogue = replace(given or Catalogue(), points=points, themes=themes, series=series)
    return catalogue, filed.with_columns(
        pl.Series(column, [None, *names], pl.Enum(names)).gather(filed[column] + 1)
        for column, names in (("point", catalogue.ids), ("theme", list(themes)))
    )


def _kept(
    statements: Parts, sample: pl.DataFrame, earlier: Earlier
) -> tuple[list[Point], list[Group]]:
    """The earlier points that still have members. Their means are worked out from those."""
    points = earlier.catalogue.points
    sums, sizes = np.zeros((len(points), DIMENSIONS)), np.zeros(len(points))
    for part in statements.select("point", "vector") if points else ():
        members = part.drop_nulls()
        cells = members["point"].to_numpy(), np.arange(len(members))
        owners = sparse.csr_array((np.ones(len(members)), cells), (len(points), len(members)))
        # Whole numbers add up to the same in any order.
        sums += owners @ (_STEPS * vectors_of(members)).round()
        sizes += owners.sum(1)
    means = (sums / _STEPS / sizes.clip(1)[:, None]).astype(np.float32)
    present = statements.column("point").drop_nulls().unique().sort().to_list()
    groups = [
        Group.of(sample.filter(point=at), points[at].pool, points[at].code, means[at])
        for at in present
    ]
    return [points[at] for at in present], groups


def _new_groups(
    statements: Parts, sample: pl.DataFrame, kept: Sequence[Group], spaces: Mapping[int, Space]
) -> list[Group]:
    """What a first run would find, less what the earlier points already cover."""
    codes = list(
        dict.fromkeys([*(each.code for each in kept if each.code), *error_codes(statements)])
    )
    found = [Group.of(own, PROBLEMS, code) for code, own in reports_of(codes, statements).items()]
    rest = sample.filter(code_of(codes).is_null())
    found += grouping.grouped(rest, spaces, grouping.MOST_POINTS - len(found))
    if not kept:
        return found
    return [each for each in found if _is_new(each, kept, sample, spaces[each.pool])]


def _is_new(group: Group, kept: Sequence[Group], sample: pl.DataFrame, space: Space) -> bool:
    members = group.members
    if members["is_known"].all():
        return False
    if group.code:
        return all(each.code != group.code for each in kept) and members["point"].has_nulls()
    if members["point"].count() > _MOSTLY_NEW * len(members) * sample["is_known"].to_numpy().mean():
        return False
    rivals = np.reshape([each.mean for each in kept if each.pool == group.pool], (-1, DIMENSIONS))
    same = grouping.grain_of(group.pool, sample).same
    return not (space(rivals) @ space(group.mean) >= same).any()


def _point(group: Group, name: str, series: str, is_new: bool) -> Point:
    origin = f"{series} {name} {group.members['record'][0]}"
    return Point(
        id=f"p{_digest(origin.encode())[:8]}",
        name=name,
        kind=_kind(group.members),
        pool=group.pool,
        theme=OVERALL if group.is_verdict or group.pool >= BAD_VERDICTS else None,
        is_new=is_new,
        code=group.code,
        is_vague=group.is_vague,
    )


def _kind(members: pl.DataFrame) -> str:
    """The commonest, but a request or a question only if those are most of them."""
    weights = dict(members.group_by("kind").agg(pl.sum("weight").round(6)).sort("kind").iter_rows())
    if weights.get("request", 0) + weights.get("question", 0) <= sum(weights.values()) / 2:
        weights |= {"request": 0, "question": 0}
    return max(weights, key=weights.__getitem__)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]
