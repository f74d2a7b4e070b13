"""The random sample as a sheet that people fill in, and read back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from tenor.analysis.catalogue import OVERALL
from tenor.analysis.coding import sample
from tenor.analysis.coding.cells import NO_THEME, themes_in
from tenor.analysis.coding.codes import Coding, digests_of
from tenor.analysis.edits import theme_names
from tenor.analysis.queries import among, run
from tenor.analysis.state import State
from tenor.corpus import Source, read_table
from tenor.corpus.frames import as_strings
from tenor.corpus.names import match_column
from tenor.errors import InputError, check_choice

AGREED = "ok"
# A sample that has been filled in grows by so many rows.
_MORE = 100
_COLUMNS = "id", "suggested", "themes"


def sample_table(state: State, size: int) -> pl.DataFrame:
    """`id, row, text, suggested, themes`. The last is filled in where a record has been checked."""
    frame_of(state)
    queries = state.queries
    first = sample.drawn(queries.reviews()).head(size)
    own = among(queries.all_mentions, first.lazy()).filter(pl.col("theme") != OVERALL)
    themes = run(own.select("row", "theme")).group_by("row").agg(pl.col("theme").unique().sort())
    table = first.join(run(among(queries.texts, first.lazy())), on="row", maintain_order="left")
    table = table.join(themes, on="row", how="left", maintain_order="left")
    suggested = pl.col("theme").list.join("; ").fill_null(NO_THEME)
    is_checked = pl.col("text").is_in(list(checked_so_far(state)))
    return table.select(
        _ids(table["digest"]),
        "row",
        "text",
        suggested=suggested,
        themes=pl.when(is_checked).then(suggested),
    )


def sheets(state: State) -> dict[str, pl.DataFrame]:
    steps = [
        "Go down the sheet “sample” in order, and fill in its column “themes”.",
        f"Type a record's themes with ; between them, “{NO_THEME}” if it has none, "
        f"or “{AGREED}” if those suggested are right.",
        f"Skip no record. You can stop at any row after the {sample.LEAST}th: more rows give "
        "narrower intervals.",
        "Save this file where it is, and run the same analysis again.",
    ]
    frame, descriptions = frame_of(state), state.catalogue.descriptions
    described = [" ".join(descriptions.get(theme, ())) or None for theme in frame]
    return {
        "sample": sample_table(state, max(sample.SIZE, len(checked_so_far(state)) + _MORE)),
        "themes": pl.DataFrame({"theme": frame, "description": described}),
        "how": pl.DataFrame({"How to code the sample": steps}),
    }


def check_of(source: Source, state: State, name: str) -> Coding:
    """Of the records that are newly filled in, and are still in the analysis."""
    sheet = read_table(source, _COLUMNS)
    columns = [match_column(each, sheet.columns) for each in _COLUMNS]
    if not all(columns):
        raise InputError(
            f"{name} is not the sample: it needs the columns 'id', 'suggested' and 'themes'."
        )
    ids, suggested, typed = (as_strings(sheet[str(each)]).str.strip_chars() for each in columns)
    cells = suggested.zip_with(typed.str.to_lowercase().eq_missing(AGREED), typed)
    themes = themes_in(cells, list(_parts(state)), name).to_list()
    reviews = run(state.queries.reviews().select("row", "digest"))
    reviews = reviews.filter(_ids(reviews["digest"]).is_in(ids.implode()))
    texts = run(among(state.queries.texts, reviews.lazy()))["text"]
    text_of = dict(zip(_ids(digests_of(texts)), texts, strict=True))
    filled = {
        text_of[each]: own
        for each, own in zip(ids, themes, strict=True)
        if own is not None and each in text_of
    }
    coding, earlier = _coding(state, filled, is_check=True), checked_so_far(state)
    return replace(
        coding, codes={t: own for t, own in coding.codes.items() if earlier.get(t) != own}
    )


def coding_of(state: State, codes: Mapping[int, Sequence[str] | str]) -> Coding:
    """Of rows that someone has picked."""
    frame, rows = frame_of(state), pl.col("row").is_in(list(codes))
    texts = dict(
        run(
            state.tables["reviews"].filter(rows, pl.col("skipped").is_null()).select("row", "text")
        ).iter_rows()
    )
    if missing := [row for row in codes if row not in texts]:
        raise InputError(f"The analysis has no row {missing[0]}, or skipped it.")
    themes = {
        texts[row]: [own] if isinstance(own, str) else list(own) for row, own in codes.items()
    }
    for theme in (theme for own in themes.values() for theme in own):
        check_choice("theme", theme, frame)
    return _coding(state, themes, is_check=False)


def _coding(state: State, codes: dict[str, list[str]], *, is_check: bool) -> Coding:
    parts = _parts(state)
    own = {
        text: sorted({part for theme in themes for part in parts[theme]})
        for text, themes in codes.items()
    }
    return Coding(
        own, [each for each in state.unedited.catalogue.themes if each != OVERALL], is_check
    )


def _parts(state: State) -> dict[str, list[str]]:
    """The themes of the frame that each name stands for. One from before a rename still does."""
    names = theme_names(state.unedited.catalogue, state.edits)
    now = {name: [each for each in names if names[each] == name] for name in frame_of(state)}
    return now | {each: [each] for each in names if each not in (*now, OVERALL)}


def checked_so_far(state: State) -> dict[str, list[str]]:
    checks = (each for each in state.edits if isinstance(each, Coding) and each.is_check)
    return {text: themes for each in checks for text, themes in each.codes.items()}


def frame_of(state: State) -> list[str]:
    if state.unedited.cues is None:
        raise InputError(
            "The analysis has no frame of your own to code to.\n"
            "Run it again with your themes, or with a column of codes."
        )
    return [each for each in state.catalogue.themes if each != OVERALL]


def _ids(digests: pl.Series) -> pl.Series:
    """With a letter first, so that no spreadsheet takes one for a number."""
    return pl.Series("id", [f"r{each:016x}" for each in digests], pl.String)
