import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tenor
from tenor.analysis.coding.cells import names_in, themes_in
from tenor.cli.findings import findings
from tenor.spreadsheets import write_workbook

SUBJECTS = "login", "ads", "no ads", "battery", "dark", "refund"
# Names that say nothing, so that only codes can teach them.
CODES = {"login": "K1", "ads": "K2", "no ads": "K2", "battery": "K3", "dark": "K3; K4"}
FRAME = {"Signing in": [], "Battery": [], "Refunds": []}
THEME_OF = {"login": "Signing in", "battery": "Battery", "refund": "Refunds"}


@pytest.fixture(scope="module")
def written(feedback):
    return feedback(*SUBJECTS, times=6)


def subjects_of(analysis, subjects, theme):
    return [subjects[row] for row in analysis.select(theme=theme)["row"]]


def framed(analysis, theme):
    return next(each for each in analysis.summary["frame"]["themes"] if each["theme"] == theme)


def filled(sample, subjects):
    return sample.with_columns(
        themes=pl.Series([THEME_OF.get(subjects[row], "none") for row in sample["row"]])
    )


def test_a_frame_is_kept_as_given_and_what_it_misses_is_listed(written, tmp_path):
    texts, subjects = written
    (sheet := tmp_path / "frame.csv").write_text(
        "Theme,Description,Examples,Owner\n"
        "Too many ADS,,,Jo\n"
        "P-17,The app uses up the phone's battery,,Al\n"
        'money.back,,"My refund, promised weeks ago, has not arrived",\n'
        "Dental implants,,,\n"
    )
    analysis = tenor.analyze(texts, tmp_path / "out", themes=sheet)
    for theme, subject in ("Too many ADS", "ads"), ("P-17", "battery"), ("money.back", "refund"):
        own = subjects_of(analysis, subjects, theme)
        assert set(own) == {subject} and len(own) >= 0.8 * subjects.count(subject)
    assert analysis.count(theme="Dental implants") == 0
    assert any("'Owner'" in note for note in analysis.summary["notes"])
    assert "own count, from the frame alone" in analysis.report()
    outside = findings(analysis.summary).split("Not in your frame")[1].split("\n\n")[0].lower()
    assert "dark" in outside and "battery" not in outside
    again = tenor.analyze(texts, themes=tmp_path / "out")
    assert_frame_equal(again.mentions, analysis.mentions)


def test_a_statement_with_two_themes_counts_under_both_and_once_for_its_point(written, tmp_path):
    frame = {"Battery": [], "Phones": ["phone's"]}
    tenor.analyze(written[0], tmp_path, themes=frame, xlsx=True)
    analysis = tenor.load(tmp_path)
    both = analysis.mentions.filter(quote="Eats my phone's battery.")
    assert both["theme"].value_counts()["count"].to_list() == [6, 6]
    assert both["point"].count() == 6
    before = analysis.mentions
    merged = analysis.merge(["Battery", "Phones"], "Power")
    assert len(analysis.mentions.filter(quote="Eats my phone's battery.")) == 6
    analysis.undo(merged)
    assert_frame_equal(analysis.mentions, before)

    pivot, coded = pl.read_excel(tmp_path / "tables.xlsx", sheet_name=["pivot", "coded"]).values()
    assert pivot.columns[:5] == ["row", "quote", "kind", "point", "theme"]
    assert set(pivot["point"].drop_nulls()) == set(analysis.points["name"])
    for theme in frame:
        counted = analysis.count(theme=theme)
        assert coded[theme].sum() == pivot.filter(theme=theme)["row"].n_unique() == counted


def with_codes(texts, subjects, codes=CODES, every=3):
    cells = [
        codes.get(subject, "none") if row % every == row // 6 % every else None
        for row, subject in enumerate(subjects)
    ]
    return pl.DataFrame({"text": texts, "my codes": cells})


def test_coded_records_teach_themes_whose_names_say_nothing(written):
    texts, subjects = written
    table = with_codes(texts, subjects)
    analysis = tenor.analyze(table, coded="my codes")
    for theme in "K1", "K2", "K3", "K4":
        true = {row for row, each in enumerate(subjects) if theme in CODES.get(each, "")}
        said = set(analysis.select(theme=theme)["row"])
        assert len(said ^ true) <= 0.1 * len(true)
        assert framed(analysis, theme)["precision"] > 0.8 < framed(analysis, theme)["recall"]
        assert not framed(analysis, theme)["is_corrected"]
    shuffled = tenor.analyze(table.sample(fraction=1, shuffle=True, seed=0), coded="my codes")
    assert shuffled.summary["frame"] == analysis.summary["frame"]


def test_a_file_is_coded_the_same_a_few_records_at_a_time(example_file, monkeypatch):
    frame = {"Battery": [], "Sound": [], "Delivery": ["courier"], "Price": []}
    whole = tenor.analyze(example_file, themes=frame)
    whole.check(whole.sample(60).with_columns(themes=pl.lit("ok")))
    monkeypatch.setattr("tenor.analysis.coding.filing._AT_ONCE", 70)
    monkeypatch.setattr("tenor.parts.PART_ROWS", 50)
    sliced = tenor.analyze(example_file, themes=frame)
    sliced.check(sliced.sample(60).with_columns(themes=pl.lit("ok")))
    assert_frame_equal(sliced.mentions, whole.mentions)
    assert sliced.summary == whole.summary


def test_what_the_coder_passed_over_is_not_forced_into_the_frame(written):
    texts, subjects = written
    codes = dict.fromkeys(SUBJECTS) | {"login": "K1", "battery": "K3", "ads": "K2"}
    analysis = tenor.analyze(with_codes(texts, subjects, codes, every=2), coded="my codes")
    themed = [
        each for theme in ("K1", "K2", "K3") for each in subjects_of(analysis, subjects, theme)
    ]
    assert themed.count("refund") + themed.count("dark") <= 7
    assert themed.count("login") >= 0.9 * subjects.count("login")


def test_themes_that_cannot_be_told_apart_are_named(written):
    table = with_codes(*written, every=1)
    is_other = (pl.col("my codes") == "K1") & (pl.int_range(pl.len()) // 6 % 2 == 0)
    table = table.with_columns(
        pl.when(is_other).then(pl.lit("K9")).otherwise("my codes").alias("my codes")
    )
    [confusion] = tenor.analyze(table, coded="my codes").summary["frame"]["confusions"]
    assert confusion["themes"] == ["K1", "K9"]


def test_one_correction_teaches_its_like_and_outlives_an_update(written, tmp_path):
    texts, subjects = written
    frame = FRAME | {"K4": []}
    analysis = tenor.analyze(texts, tmp_path, themes=frame)
    assert analysis.count(theme="K4") == 0
    edit = analysis.code({subjects.index("dark"): ["K4"]})
    taught = subjects_of(analysis, subjects, "K4")
    assert set(taught) == {"dark"} and len(taught) > 20
    again = tenor.analyze(texts[::-1], tmp_path, themes=frame)
    assert again.count(theme="K4") == len(taught)
    again.undo(edit)
    assert again.count(theme="K4") == 0
    with pytest.raises(tenor.InputError, match="K5"):
        again.code({0: ["K5"]})


def test_only_the_random_sample_corrects_a_share(written):
    texts, subjects = written
    analysis = tenor.analyze(texts, themes=FRAME)
    sample = filled(analysis.sample(len(texts)), subjects)
    analysis.code(dict(sample[:80].filter(pl.col("themes") != "none")["row", "themes"].rows()))
    assert framed(analysis, "Battery")["checked"] == 0
    analysis.check(sample.filter(themes="Battery"))
    assert not framed(analysis, "Battery")["is_corrected"]
    assert "cannot count until" in findings(analysis.summary)

    analysis.check(sample[:80])
    share = analysis.themes.filter(theme="Battery").row(0, named=True)
    assert share["is_corrected"] and share["share_low"] < 1 / 6 < share["share_high"]
    assert share["share_high"] - share["share_low"] < 0.09  # 0.13 from the sample alone
    assert "Shares are corrected" in analysis.report()


def test_a_filled_in_workbook_is_taken_up_and_kept(written, tmp_path):
    texts, subjects = written
    analysis = tenor.analyze(texts, tmp_path, themes=FRAME)
    sheet = pl.read_excel(path := tmp_path / "sample.xlsx")
    assert sheet["row"].to_list() == analysis.sample()["row"].to_list()
    sheet = filled(sheet, subjects).with_columns(remark=pl.lit("mine"))
    is_right = pl.col("themes") == pl.col("suggested")
    typed = pl.when(is_right).then(pl.lit("OK")).otherwise(pl.col("themes").str.to_lowercase())
    write_workbook({"sample": sheet.with_columns(themes=typed)[:60].sort("text")}, path)
    content = path.read_bytes()
    analysis.rename("Battery", "Power")
    assert path.read_bytes() == content

    again = tenor.analyze(texts, tmp_path, themes=FRAME | {"Dark mode": []})
    assert (tmp_path / "sample-filled-1.xlsx").read_bytes() == content
    assert framed(again, "Power")["checked"] >= 60
    # Nobody was asked about the new theme, so the sample says nothing of it.
    assert framed(again, "Power")["is_corrected"] and not framed(again, "Dark mode")["is_corrected"]
    assert again.count(theme="Dark mode") >= 0.8 * subjects.count("dark")
    assert again.sample()["themes"].count() == 0
    again.check(again.sample(40).with_columns(themes=pl.lit("ok")))
    assert framed(again, "Dark mode")["checked"] >= 40
    assert pl.read_excel(path)["themes"][:40].count() == 40


def test_a_sample_can_name_a_new_theme_and_outlives_a_run_without_the_frame(written, tmp_path):
    texts, subjects = written
    sheet = tenor.analyze(texts, tmp_path, themes=["Noise; sleep", "None", "OK"]).sample(50)
    typed = ["Dark" if subjects[row] == "dark" else "agreed" for row in sheet["row"]]
    write_workbook(
        {"sample": sheet.with_columns(themes=pl.Series(typed))}, tmp_path / "sample.xlsx"
    )
    with pytest.raises(tenor.InputError, match=r"'Dark' in row \d+"):
        tenor.analyze(texts, tmp_path)
    frame = ["Noise; sleep", "None", "OK", "Dark"]
    analysis = tenor.analyze(texts, tmp_path, themes=frame)
    assert framed(analysis, "Dark")["is_corrected"] and framed(analysis, "None")["share"] < 0.05

    sheet = analysis.sample(70).with_columns(themes=pl.lit("agreed"))
    write_workbook({"sample": sheet}, tmp_path / "sample.xlsx")
    tenor.analyze(texts, tmp_path)
    assert framed(tenor.analyze(texts, tmp_path, themes=frame), "Dark")["checked"] >= 70


def test_a_file_that_is_coded_throughout_has_exact_shares():
    table = pl.DataFrame({"text": ["It leaks", "Too dear", "Fine"], "mine": ["1", "1, 2", "none"]})
    frame = pl.DataFrame({"Code": [1, 2], "Theme": ["Lid", "Price"]})
    analysis = tenor.analyze(table, themes=frame, coded="mine")
    assert [framed(analysis, each)["share"] for each in ("Lid", "Price")] == [2 / 3, 1 / 3]
    assert "Shares are exact" in analysis.report()


@pytest.mark.parametrize(
    ("cells", "frame", "lists"),
    [
        (["b; a", None, " ", "None", "A", "A"], None, [["A", "b"], None, None, [], ["A"], ["A"]]),
        (["Wi-Fi", "Wi-Fi; none", "\uff57ifi.", "N/A"], None, [["Wi-Fi"]] * 3 + [None]),
        (["A", "A, B", "Food, drink"], None, [["A"], ["A", "B"], ["Food, drink"]]),
        (["a,b", "b\na|"], ["A", "B"], [["A", "B"], ["A", "B"]]),
        (["C; D; C", "None"], ["C", "C; D", "None"], [["C", "C; D"], ["None"]]),
        ([["a", "b"], [], None], None, [["a", "b"], [], None]),
        (["['1.1', '11']", "[]"], None, [["1.1", "11"], []]),
        ([3.0, None, 12.0], None, [["3"], None, ["12"]]),
    ],
)
def test_codes_are_read_as_people_type_them(cells, frame, lists):
    column = pl.Series("codes", cells)
    names = {name: name for name in frame or names_in(column)}
    assert themes_in(column, column, names, "codes").to_list() == lists


def test_a_code_that_the_frame_lacks_is_named(written):
    with pytest.raises(tenor.InputError, match="'K1' in row 0, which is not a theme"):
        tenor.analyze(with_codes(*written), themes=FRAME, coded="my codes")
    with pytest.raises(tenor.InputError, match="for --coded"):
        tenor.analyze(with_codes(*written), coded="codes")
    with pytest.raises(tenor.InputError, match="no frame"):
        tenor.analyze(["It broke"]).sample()
