"""Questions about feedback: how they are read, and that every count is the query layer's."""

import json
import re
from datetime import date

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tenor
from tenor.languages.english.periods import stretches_in
from tenor.languages.english.stars import ratings_in

QUESTIONS = [
    "What are the main complaints?",
    "What do people ask for?",
    "What do people like about the kettle?",
    "How many complain about the battery?",
    "How many reviews mention tea?",
    "Why do people return it?",
    "What changed since June?",
    "How have complaints about the battery changed over time?",
    "Is the Halo Headphones better than the Brio Kettle?",
    "Which product has the most complaints?",
    "What do one-star reviews say?",
    "What share of reviews in March gave 4 or 5 stars?",
    "Is the kettle safe?",
    "Is the sound better than the battery?",
    "Show me examples of complaints, excluding the kettle.",
    "Is Halo better than Drift, and has that changed over time?",
    "What do tea drinkers say about the lid, and how many mention the handle?",
    "Rank the products by their share of 1-star reviews",
    "Which product is rated worst, and what do people complain about?",
    "How many complain about the battery, and has that gone up since June?",
]


def asked(source, question, **options):
    return source.ask(question, **options).row(0, named=True)


def counts(found):
    return {each["name"]: each["count"] for each in found["figures"]}


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_count_is_what_its_filters_give(example, question):
    found = asked(example, question)
    assert found["kind"] == "opinions" and found["figures"]
    for each in found["figures"]:
        assert example.count(**json.loads(each["filters"])) == each["count"], each
        assert f"{each['count']:,}" in found["answer"]
    for each in found["citations"]:
        text = example.reviews["text"][each["row"]]
        assert text[each["start"] : each["end"]].split() == each["text"].split()


def test_the_main_complaints_are_the_reports_points(example):
    _, *listed = counts(asked(example, "What do people complain about?")).items()
    points = example.points.filter(kind="complaint")
    assert len(listed) >= 4 and set(listed) <= set(points["name", "reviews"].rows())


def test_products_ratings_and_dates_become_filters_and_are_shown(example):
    found = asked(example, "What did 1 or 2 star reviews of the headphones say since May 2026?")
    assert found["reading"] == "reviews; Halo Headphones, rated 1 or 2, since 1 May 2026"
    assert counts(found)["reviews"] == example.count(
        item="Halo Headphones", rating=[1, 2], since="2026-05"
    )


def test_a_group_can_be_left_out_and_two_subjects_compared(example):
    assert "Kettle" not in asked(example, "Any complaints other than the kettle?")["reading"]
    sound, battery, *_ = asked(example, "Is the sound better than the battery?")["answer"].split(
        "\n"
    )
    assert sound.startswith("Mostly praise") and "“battery”" in battery


def test_what_changed_has_the_reports_alert(example):
    alert = next(each for each in example.summary["alerts"] if each["point"])
    listed = counts(asked(example, f"What changed since {alert['start']}?"))
    assert [n for name, n in listed.items() if name.startswith(f"{alert['name']} (")] == [
        alert["complaints"]
    ]


def test_a_leading_question_gets_both_sides_and_the_same_ones(example):
    good, bad = (asked(example, f"Is the sound {each}?") for each in ("wonderful", "awful"))
    assert (
        good["answer"] == bad["answer"] and counts(good)["praise"] > counts(good)["complaint"] > 0
    )
    assert asked(example, "How is the Halo Headphones battery?")["answer"].startswith(
        "Mostly complaints"
    )


def test_safety_is_answered_by_the_reports_of_harm(example):
    found = asked(example, "Is the kettle safe?")
    assert len(found["citations"]) == counts(found)["harm"] >= 2


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("How is the kettle warranty?", "speaks of that"),
        ("What do people think of the Klingon subtitles?", "speaks of that"),
        ("What were the complaints in 2011?", "No review passes"),
        ("How many kettles did we sell?", "question of fact"),
        ("How many reviews do not mention tea?", "more than a count"),
        ("How does this spring compare with spring 2019?", "no reviews for: 1 Mar 2019"),
        ("What share of all boils end in a spill?", ""),
        ("What went wrong over Easter 2026?", "“easter”"),
        ("How many complain about something other than the battery?", "more than a count"),
        ("Which country complains most?", "no column"),
        ("What was the kettle's real failure rate in March?", "question of fact"),
        ("Did the ratings drop after the merger?", "no date for 'after the merger'"),
        ("Worüber beschweren sich die Kunden am häufigsten?", "in English"),
        ("Do students give lower ratings than teachers?", ""),
    ],
)
def test_what_the_reviews_do_not_say_gets_no_answer_and_the_cause(example, question, cause):
    found = asked(example, question)
    assert (found["answer"], found["figures"]) == (None, []) and cause in found["reading"]


@pytest.mark.parametrize(
    ("question", "reading"),
    [
        ("Taking just the 2-star reviews, what went wrong?", "complaints; rated 2"),
        ("Does the filter seem expensive?", "reviews about (“filter”|the theme filters)"),
        ("What's the view on the lid?", "reviews about (“lid”|the theme lid)"),
        ("top 3 issues", "complaints$"),
        ("What do owners complain about?", "complaints$"),
        ("Any new complaints since July?", "the change in complaints"),
        ("What is driving returns?", "the reasons in reviews about “returns”"),
        ("Rank the products by their mean rating", "a ranking by products"),
        ("Is the lid damaged by steam?", "reviews about"),
        ("Why do customers leave?", "the reasons in reviews about “leave”"),
        ("Why do customers leave bad reviews?", "the reasons in complaints; negative reviews"),
        ("I have a board meeting at noon. What do people love most?", "praise$"),
        ("I look after the Halo line. What annoys its buyers?", "complaints; Halo Headphones$"),
        ("battery life", "reviews about (“battery life”|the theme battery)"),
        ("Did the rating change from February to May?", "the change .*; Feb 2026 against May 2026"),
        ("Was May better than March?", "the change in reviews; Mar 2026 against May 2026"),
        ("Is there more talk of the lid in 2026-2027 than before?", ".*until 31 Dec 2025 against"),
        (
            "Do reviews that mention tea score higher than the rest?",
            "the mean rating .*“tea”[^.]*$",
        ),
        ("Compare Halo with Drift. Which went down better?", "reviews; Halo .* against Drift"),
    ],
)
def test_words_that_frame_a_question_are_told_from_its_subject(example, question, reading):
    assert re.match(reading, asked(example, question)["reading"])


def test_no_point_is_larger_than_its_subject_and_a_wider_theme_is_counted_too(example):
    wider = 0
    for theme in example.themes.filter(pl.col("negative") > 4)["theme"]:
        total, *others = asked(example, f"How many complain about {theme}?")["figures"] or [None]
        for each in others:
            if "theme" in (filters := json.loads(each["filters"])):
                wider += each["count"] == example.count(theme=theme, kind="complaint")
            elif filters.get("kind") == "complaint":
                assert each["count"] <= total["count"]
    assert wider


def test_a_subject_of_two_words_takes_in_what_the_writers_call_it():
    said = "customer service", "customer support", "customer lounge"
    texts = [f"The {each} was awful on day {day}." for each in said for day in range(4)]
    found = asked(tenor.analyze(texts), "How many reviews mention customer support?")
    assert counts(found)["mention"] == 8 and "also “customer service”" in found["reading"]


def test_people_are_known_by_where_they_are_from():
    places = ["Canada", "Australia", "Italy", "Japan", "Germany"]
    analysis = tenor.analyze(pl.DataFrame({"text": ["Dirty bed."] * 10, "country": places * 2}))
    for people, place in zip(
        "Canadians Australians Italians Japanese Germans".split(), places, strict=True
    ):
        assert f"country {place}" in asked(analysis, f"What do {people} dislike?")["reading"]


def test_a_ranking_gives_both_ends_if_both_are_asked_for(example):
    verdict = asked(example, "Which product is rated best, and which worst?")["answer"]
    assert re.match("Halo Headphones has the lowest .* Brio Kettle has the highest", verdict)


def test_a_second_question_is_about_what_the_first_one_found(example):
    found = asked(example, "Which product is rated worst, and what do people complain about?")
    assert found["reading"].endswith("Then complaints; Halo Headphones")
    assert counts(found)["complaint"] == example.count(item="Halo Headphones", kind="complaint")
    numbers = {int(each) for each in re.findall(r"” \[(\d+)\]", found["answer"])}
    assert numbers == set(range(1, len(found["citations"]) + 1))


def test_half_a_question_without_an_answer_is_said_to_have_none(example):
    found = asked(example, "What do people think of the battery? And how many units did we sell?")
    assert "“battery”" in found["answer"] and "second question has no answer" in found["answer"]


def test_groups_are_ranked_by_their_share_of_a_rating_and_not_by_their_size():
    shops, ratings = ["Leeds"] * 40 + ["York"] * 10, [1] * 8 + [5] * 32 + [1] * 5 + [5] * 5
    texts = [f"I came on day {day}." for day in range(50)]
    analysis = tenor.analyze(pl.DataFrame({"text": texts, "shop": shops, "rating": ratings}))
    found = asked(analysis, "Which shop has the highest share of one-star reviews?")
    assert found["answer"].startswith("York has the highest share that are rated 1")
    assert (counts(found)["York: rated 1"], counts(found)["Leeds: rated 1"]) == (5, 8)
    large = asked(analysis, "Rank the shops by rating, only those with at least 20 reviews")
    assert large["answer"] is None and "not two" in large["reading"]
    best = asked(analysis, "Which shop does best, by its share of one-star reviews?")
    assert best["answer"].startswith("Leeds has the lowest share")


@pytest.mark.parametrize(
    ("names", "text", "kind"),
    [
        (["Paris", "Madrid", "Berlin"], "It was fine on day {day}.", "city"),
        (["Zemba", "Orvo", "Kelt"], "I used {name} bank on day {day}.", "bank"),
    ],
)
def test_groups_are_ranked_by_what_they_are_whatever_their_column_is_called(names, text, kind):
    rows = [
        {"text": text.format(name=name, day=10 * at + day), "unit": name, "rating": 5 - at}
        for at, name in enumerate(names)
        for day in range(10)
    ]
    analysis = tenor.analyze(pl.DataFrame(rows))
    assert asked(analysis, f"Which {kind} is rated best?")["answer"].startswith(names[0])
    assert "no column" in asked(analysis, "Which courier is rated best?")["reading"]


@pytest.mark.parametrize(
    ("column", "ratings", "question", "reading", "count"),
    [
        ("recommended", [0, 1, 1], "Why don't people recommend it?", "said no", 4),
        ("recommended", [0, 1, 1], "What bothers those who give a thumbs up?", "said yes", 8),
        ("recommended", [0, 1, 1], "How many reviews are positive?", "said yes", 8),
        ("recommended", [0, 1, 1], "Do people recommend the seat?", "seat", 12),
        ("nps", [2, 8, 10], "What do detractors complain about?", "rated 0 or 1", 4),
    ],
)
def test_a_rating_is_known_by_what_its_scale_calls_it(column, ratings, question, reading, count):
    texts = [f"The seat was dirty on day {day}." for day in range(12)]
    found = asked(tenor.analyze(pl.DataFrame({"text": texts, column: ratings * 4})), question)
    assert reading in found["reading"] and found["figures"][0]["count"] == count


def test_those_who_speak_of_a_name_are_not_passed_off_as_a_group():
    texts = [f"It crashed on Android on day {day}." for day in range(4)]
    found = asked(tenor.analyze([*texts, "Nice and fast."]), "What do Android users dislike?")
    assert found["answer"].startswith("No column has “Android”")


def test_a_term_of_the_files_own_is_not_cut_short():
    said = "Zorba pay was awful", "Zorba was great"
    analysis = tenor.analyze([f"{each} on day {day}." for each in said for day in range(10)])
    assert "“zorba pay”" in asked(analysis, "zorba pay feedback")["reading"]


def test_a_subject_can_be_set_aside(example):
    first = asked(example, "What do people complain about?")["figures"][1]["name"]
    found = asked(example, "Apart from the battery, what do people complain about?")
    assert "apart from “battery”" in found["reading"] and "attery" in first
    assert len(found["figures"]) > 4 and not any("attery" in name for name in counts(found))


def test_a_negation_is_part_of_a_subject():
    said = "My parcel never arrived", "It has not even arrived", "It arrived with no box"
    analysis = tenor.analyze([f"{each} on day {day}." for each in said for day in range(3)])
    assert analysis.count(mentioning="never arrived") == 6
    assert analysis.count(mentioning="arrived") == 9


def test_one_kind_of_a_thing_is_not_taken_for_every_kind():
    said = ["express shipping"] * 3 + ["standard shipping", "return shipping"] * 4
    texts = [f"The {each} was awful on day {day}." for day, each in enumerate(said)]
    assert tenor.analyze(texts).count(about="express shipping") == 3


@pytest.mark.parametrize(
    ("subject", "others"),
    [("check-in", "We checked in late|Checking in took an hour"), ("Films+", "Films+ is dear")],
)
def test_a_particle_or_a_plus_is_part_of_a_subject(subject, others):
    said = [f"The {subject} was awful", *others.split("|")]
    texts = [f"{each} today." for each in (*said, "They check every bag", "The films are old")]
    found = asked(tenor.analyze(texts), f"How many reviews mention {subject}?")
    assert counts(found)["mention"] == len(said)


def test_a_question_on_a_detail_gets_the_statement_that_has_it():
    texts = [f"The refund was refused on order {number}." for number in range(20)]
    analysis = tenor.analyze([*texts, "I have been waiting six long weeks for my refund."])
    found = asked(analysis, "How long are people waiting for refunds?")
    assert "six long weeks" in found["answer"]
    assert "Closest to" not in asked(analysis, "What do people say about refunds?")["answer"]


def test_an_event_with_no_date_is_looked_for_by_its_name():
    texts = ["Kind help during the flood.", "They were great in the flood.", "Great prices."]
    found = asked(tenor.analyze(texts), "What did people praise during the flood?")
    assert counts(found)["praise"] == 2


def test_a_name_that_no_column_has_can_be_one_of_two_subjects():
    texts = ["It is awful on Android.", "Android keeps freezing.", "The widget is ugly."]
    texts += [f"I opened it on day {day}." for day in range(12)]
    found = asked(tenor.analyze(texts), "Any issues with Android or the widget?")
    assert counts(found)["complaint"] == 3


def test_a_change_in_a_measure_comes_with_its_course(example):
    found = asked(example, "Have ratings got worse since March?")
    assert "\nOver time:\n- Jan 2026: " in found["answer"]


def test_a_message_too_long_to_read_is_declined(example):
    found = asked(example, "I was told to ask. " * 200 + "How many reviews mention tea?")
    assert found["answer"] is None and "a sentence or two" in found["reading"]


@pytest.fixture
def hotels():
    texts = [
        "The bed was filthy, call 020 7946 0958 and ask.",
        "Dirty bed.",
        "Great bed.",
        "Nice pool.",
    ]
    return tenor.analyze(
        pl.DataFrame({"text": texts, "town": ["St Ives", "St Ives", "Bath", "Bath"]})
    )


def test_any_column_is_a_filter_and_quotes_are_masked(hotels):
    found = asked(hotels, "How are the beds in St. Ives?")
    assert counts(found)["complaint"] == counts(found)["mention"] == 2 and "7946" not in str(found)
    assert counts(asked(hotels, "How many reviews are there?", where="town=bath")) == {"reviews": 2}
    assert "no dates" in asked(hotels, "What changed since June?")["reading"]


def test_an_answer_follows_an_edit(hotels):
    assert counts(asked(hotels, "How many reviews are negative?")) == {"reviews": 2}
    hotels.correct(3, "negative")
    assert counts(asked(hotels, "How many reviews are negative?")) == {"reviews": 3}


def test_an_index_gives_the_same_answers_and_forgets_with_its_table(
    example, example_file, tmp_path
):
    pytest.importorskip("lancedb")
    index = tenor.Index(tmp_path)
    index.add(example_file.with_name("handbook"))
    index.add(tenor.read(example_file), name="reviews")
    questions = [*QUESTIONS, "How is the battery?", "Is the battery good?"]
    shown = ["answer", "reading", "doc", "figures"]
    assert index.ask(questions)[shown].to_dicts() == example.ask(questions)[shown].to_dicts()
    assert "two years" in asked(index, "How long is the warranty?")["answer"]
    assert list(tmp_path.rglob("reviews.parquet"))
    index.add(["The shop opens at nine."], name="reviews")
    assert not list(tmp_path.rglob("reviews.parquet"))


def test_the_command_asks_an_analysis(example, command, tmp_path):
    example.save(tmp_path / "out")
    done = command("ask", "out", input="How is the battery?\nWhat about the sound?\n")
    assert "Read as: reviews about" in done.stdout and "“sound”" in done.stdout
    assert "--recency is for an index" in command("ask", "out", "Why?", "--recency", "3").stderr


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("since June", [("2023-06-01", None)]),
        ("after March 2022", [("2022-04-01", None)]),
        ("before 2021", [(None, "2020-12-31")]),
        ("between May and July 2020", [("2020-05-01", "2020-07-31")]),
        ("in Q4 2023 than in 2022", [("2023-10-01", "2023-12-31"), ("2022-01-01", "2022-12-31")]),
        ("last month", [("2024-02-01", "2024-02-29")]),
        ("in the last 10 days", [("2024-03-06", "2024-03-15")]),
        ("since last March", [("2023-03-01", None)]),
        ("last summer", [("2023-06-01", "2023-08-31")]),
        ("this winter", [("2023-12-01", "2024-02-29")]),
        ("H2 2022 or early 2023", [("2022-07-01", "2022-12-31"), ("2023-01-01", "2023-04-30")]),
        ("2021-2022", [("2021-01-01", "2022-12-31")]),
        ("since the start of the year", [("2024-01-01", None)]),
        ("late parcels", []),
        ("did ratings fall, or start to fall", []),
        ("in the fall", [("2023-09-01", "2023-11-30")]),
        ("what may 2020.1 break", []),
    ],
)
def test_periods_are_read(words, days):
    found, _ = stretches_in(words, date(2024, 3, 15))
    assert [tuple(day and str(day) for day in (each.since, each.until)) for each in found] == days


@pytest.mark.parametrize(
    ("words", "ratings"),
    [
        ("one- and two-star", [[1, 2]]),
        ("2-4 stars", [[2, 3, 4]]),
        ("rated below 3", [[1, 2]]),
        ("4 stars or more against 1 star", [[4, 5], [1]]),
        ("the top 5 problems", []),
    ],
)
def test_ratings_are_read(words, ratings):
    assert ratings_in(words, (1, 5))[0] == ratings


WORDS = " ".join([*QUESTIONS, "vs 0 99 31 February 9999 last by month (.* ' + -in / 😀 or"]).split()


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=9))
def test_any_words_get_true_counts_or_no_answer(example, words):
    for each in asked(example, " ".join(words))["figures"][:3]:
        assert example.count(**json.loads(each["filters"])) == each["count"]
