"""Keys for points, themes and groups that outlast edits, so that a shared address does too."""

from tenor.analysis.arranging import arranged, renames, theme_names
from tenor.analysis.editing import point_of
from tenor.analysis.findings.comparison import POOLED, membership
from tenor.analysis.queries import run
from tenor.analysis.state import View
from tenor.errors import InputError


def theme_keys(state: View) -> dict[str, str]:
    """For each theme the name that it had first, unless another theme now has that."""
    names = theme_names(state.unedited.catalogue, state.edits)
    free = {now: first for first, now in reversed(names.items()) if first not in names.values()}
    return {now: now if names.get(now) == now else free.get(now, now) for now in names.values()}


def theme_now(state: View, key: str) -> str:
    """The theme that has this name, or that once had it."""
    names = theme_names(state.unedited.catalogue, state.edits)
    earlier = {name: first for first, name in renames(state.unedited.catalogue, state.edits)}
    for each in key, names.get(key), names.get(earlier.get(key, "")):
        if each is not None and each in state.catalogue.themes:
            return each
    raise InputError(f"There is no theme {key!r}. An update or an undo may have taken it away.")


def point_now(state: View, key: str) -> str:
    """The point with this id, or the one that it was merged into."""
    return point_of(state, arranged(state.unedited.catalogue, state.edits).into.get(key, key)).id


def groups_now(state: View, keys: list[str]) -> list[str]:
    """With the groups that the comparison pools, in place of its name for them."""
    if POOLED not in keys or not (every := state.queries.values("tags")):
        return keys
    large = set(membership(run(state.queries.reviews().select("row", "tags")))["group"].unique())
    return [*keys, *(each for each in every if each not in large)]
