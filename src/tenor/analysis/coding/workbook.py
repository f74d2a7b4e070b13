"""The sample as a sheet that people fill in; and their codes, there or elsewhere, as edits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from tenor.analysis.arranging import theme_names
from tenor.analysis.catalogue import OVERALL
from tenor.analysis.coding import sample
from tenor.analysis.coding.cells import AGREED, LISTS, NO_THEME, themes_in, word_for
from tenor.analysis.coding.codes import Coding, digests_of
from tenor.analysis.queries import among, run
from tenor.analysis.state import View
from tenor.corpus import Source, read_table
from tenor.corpus.frames import as_strings
from tenor.corpus.names import match_column
from tenor.errors import InputError

# A sample that has been filled in grows by so many rows.
_MORE = 100
_COLUMNS = "id", "suggested", "themes"


def sample_table(state: View, size: int) -> pl.DataFrame:
    """`id, row, text, suggested, themes`. The last is filled in where nothing is left to check."""
    none, queries = word_for(NO_THEME, frame_of(state)), state.queries
    first = sample.drawn(queries.reviews()).head(size)
    own = among(queries.all_mentions, first.lazy()).filter(pl.col("theme") != OVERALL)
    themes = run(own.select("row", "theme")).group_by("row").agg(pl.col("theme").unique().sort())
    table = first.join(run(among(queries.texts, first.lazy())), on="row", maintain_order="left")
    table = table.join(themes, on="row", how="left", maintain_order="left")
    suggested = pl.col("theme").list.join("; ").fill_null(none)
    is_checked = pl.col("text").is_in(list(checked_codes(state)))
    return table.select(
        _ids(table["digest"]),
        "row",
        "text",
        suggested=suggested,
        themes=pl.when(is_checked).then(suggested),
    )


@dataclass(frozen=True)
class Place:
    """One review of the sample, for whoever checks them one at a time."""

    at: int
    """Counted from 1."""
    row: int | None
    """None past the last review."""
    themes: list[str] | None
    """Those that it was given, if it has been checked."""
    checked: int
    """How many have been, with no gap before them."""
    size: int


def place_in_sample(state: View, at: int | None) -> Place:
    """By default the first that is still to be checked. None further on is given."""
    checked, order = checked_codes(state), sample.drawn(state.queries.reviews())
    digests = digests_of(checked)
    is_checked = order["digest"].is_in(digests.implode())
    done = len(order) if is_checked.all() else int(is_checked.arg_min() or 0)
    at, size = min(at or done + 1, done + 1), min(max(sample.SIZE, done + 1), len(order))
    if at > len(order):
        return Place(at, None, None, done, size)
    row, digest = order.row(at - 1)
    names = theme_names(state.unedited.catalogue, state.edits)
    given = dict(zip(digests, checked.values(), strict=True)).get(digest)
    return Place(at, row, given and [names.get(each, each) for each in given], done, size)


def sheets(state: View) -> dict[str, pl.DataFrame]:
    frame, descriptions = frame_of(state), state.catalogue.descriptions
    steps = [
        "Go down the sheet “sample” in order, and fill in its column “themes”.",
        f"Type a record's themes with ; between them, “{word_for(NO_THEME, frame)}” if it has "
        f"none, or “{word_for(AGREED, frame)}” if those suggested are right.",
        f"Skip no record. You can stop at any row after the {sample.LEAST}th: more rows give "
        "narrower intervals.",
        "Save this file where it is, under the same name, and run the same analysis again.",
    ]
    described = [" ".join(descriptions.get(theme, ())) or None for theme in frame]
    return {
        "sample": sample_table(state, max(sample.SIZE, len(checked_codes(state)) + _MORE)),
        "themes": pl.DataFrame({"theme": frame, "description": described}),
        "how": pl.DataFrame({"How to code the sample": steps}),
    }


def check_of(source: Source, state: View, name: str, coming: Sequence[str] = ()) -> Coding:
    """Of the records that are newly filled in, maybe with themes that are `coming`."""
    sheet = read_table(source, _COLUMNS)
    columns = [match_column(each, sheet.columns) for each in _COLUMNS]
    if not all(columns):
        raise InputError(
            f"{name} is not the sample: it needs the columns 'id', 'suggested' and 'themes'."
        )
    ids, suggested, typed = (as_strings(sheet[str(each)]).str.strip_chars() for each in columns)
    parts = {theme: [theme] for theme in coming} | _parts(state)
    agrees = typed.str.to_lowercase().eq_missing(word_for(AGREED, parts))
    rows = sheet.get_column("row", default=ids)
    themes = themes_in(suggested.zip_with(agrees, typed), rows, {e: e for e in parts}, name)
    text_of, filled = _texts_of(ids, state), dict[str, list[str]]()
    for each, row, own in zip(ids, rows, themes.to_list(), strict=True):
        if own is not None and each in text_of and filled.setdefault(text_of[each], own) != own:
            raise InputError(f"{name} gives the text of row {row} two different sets of themes.")
    coding, earlier = _coding(state, filled, parts, is_check=True), checked_codes(state)
    names = theme_names(state.unedited.catalogue, state.edits)

    def is_new(text: str) -> bool:
        """Naming a merged theme again does not take back which of its parts it was."""
        return text not in earlier or {names.get(each) for each in earlier[text]} != {
            names.get(each, each) for each in coding.codes[text]
        }

    return replace(coding, codes={text: own for text, own in coding.codes.items() if is_new(text)})


def coding_of(state: View, codes: Mapping[int, Sequence[str] | str]) -> Coding:
    """Of rows that someone has picked."""
    parts, rows = _parts(state), [row for row in codes if hasattr(row, "__index__")]
    read = state.queries.facts.filter(pl.col("row").is_in(rows), pl.col("skipped").is_null())
    texts = dict(run(among(state.queries.texts, read)).iter_rows())
    if missing := [row for row in codes if row not in texts]:
        raise InputError(f"The analysis has no row {missing[0]!r}, or skipped it.")
    lists = [[own] if isinstance(own, str) else list(own or ()) for own in codes.values()]
    themes = themes_in(
        pl.Series(lists, dtype=LISTS), pl.Series(rows), {e: e for e in parts}, "codes"
    )
    by_text = {texts[row]: own or [] for row, own in zip(rows, themes.to_list(), strict=True)}
    return _coding(state, by_text, parts, is_check=False)


def frame_of(state: View) -> list[str]:
    if state.unedited.cues is None:
        raise InputError(
            "The analysis has no frame of your own to code to.\n"
            "Run it again with your themes, or with a column of codes."
        )
    return [each for each in state.catalogue.themes if each != OVERALL]


def _coding(
    state: View, codes: dict[str, list[str]], parts: dict[str, list[str]], *, is_check: bool
) -> Coding:
    own = {
        text: sorted({part for theme in themes for part in parts[theme]})
        for text, themes in codes.items()
    }
    offered = {*state.unedited.catalogue.themes, *(part for each in own.values() for part in each)}
    return Coding(own, sorted(offered - {OVERALL}), is_check)


def _parts(state: View) -> dict[str, list[str]]:
    """The themes of the frame that each name stands for. One from before a rename still does."""
    names = theme_names(state.unedited.catalogue, state.edits)
    now = {name: [each for each in names if names[each] == name] for name in frame_of(state)}
    return now | {each: [each] for each in names if each not in (*now, OVERALL)}


def checked_codes(state: View) -> dict[str, list[str]]:
    """The sample's codes for each text that was coded with the whole of the present frame."""
    frame = set(state.unedited.catalogue.themes) - {OVERALL}
    checks = (each for each in state.edits if isinstance(each, Coding) and each.is_check)
    return {
        text: themes
        for each in checks
        if frame <= set(each.offered)
        for text, themes in each.codes.items()
    }


def _texts_of(ids: pl.Series, state: View) -> dict[str, str]:
    """Of those that are still in the analysis."""
    reviews = run(state.queries.reviews().select("row", "digest"))
    reviews = reviews.filter(_ids(reviews["digest"]).is_in(ids.implode()))
    texts = run(among(state.queries.texts, reviews.lazy()))["text"]
    return dict(zip(_ids(digests_of(texts)), texts, strict=True))


def _ids(digests: pl.Series) -> pl.Series:
    """With a letter first, so that no spreadsheet takes one for a number."""
    return pl.Series("id", [f"r{each:016x}" for each in digests], pl.String)
