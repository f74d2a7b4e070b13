"""Which column gets which role, on headers laid out as common exports have them."""

import polars as pl
import pytest

from tenor.corpus import read
from tenor.errors import InputError

THINGS = ["lid", "handle", "cord", "base", "spout", "filter", "switch", "light"]
VALUES = {
    "prose": [f"The {thing} broke after a week of light use" for thing in THINGS],
    "other": [f"We are sorry about the {thing}, and will send a new one" for thing in THINGS],
    "short": [f"Bad {thing}" for thing in THINGS],
    "name": [f"Ann {thing.title()}" for thing in THINGS],
    "product": ["Steel kettle with a long cord", "Four slice toaster in red"] * 4,
    "code": ["B001", "B002"] * 4,
    "key": [f"k{i}" for i in range(8)],
    "stars": list("12345543"),
    "ten": ["0", "10", "9", "7", "8", "3", "10", "6"],
    "count": ["0", "250", "3", "1200", "0", "410", "7", "999"],
    "flag": ["True", "False"] * 4,
    "bit": ["0", "1"] * 4,
    "day": [f"2024-03-{day}" for day in range(11, 19)],
    "unix": [str(1_700_000_000 + i) for i in range(8)],
    "age": [f"{i} days" for i in range(8)],
    "likert": ["Very satisfied", "Not at all satisfied"] * 4,
    "mood": ["positive", "negative"] * 4,
    "spelled": ["4.0 out of 5 stars"] * 8,
    "blank": [None] * 8,
}
# Each column is its name, the kind of its values, and the role that it should get.
EXPORTS = {
    "amazon": "overall=stars>rating|vote=count|reviewerName=name|reviewerID=key>user|"
    "asin=code>item|summary=short>text|reviewText=prose>text|unixReviewTime=unix>date",
    "amazon 2023": "rating=stars>rating|title=short>text|text=prose>text|parent_asin=code|"
    "asin=code>item|user_id=key>user|timestamp=unix>date|helpful_vote=stars",
    "amazon tsv": "customer_id=key>user|review_id=key>id|product_id=code>item|"
    "product_title=product|star_rating=stars>rating|review_headline=short>text|"
    "review_body=prose>text|review_date=day>date",
    "amazon books": "Title=product>item|User_id=key>user|review/score=stars>rating|"
    "review/time=unix>date|review/summary=short>text|review/text=prose>text",
    "product title": "asin=code>item|title=product|description=other|review=prose>text",
    "product title alone": "title=product>item|review=prose>text",
    "alexa": "rating=stars>rating|variation=code>item|verified_reviews=prose>text|feedback=bit",
    "google play": "reviewId=key>id|userName=name>user|content=prose>text|score=stars>rating|"
    "thumbsUpCount=count|reviewCreatedVersion=code|repliedAt=day|at=day>date|replyContent=other",
    "play console": "Package Name=code>item|Review Submit Date and Time=day>date|"
    "Star Rating=stars>rating|Review Title=short>text|Review Text=prose>text|"
    "Developer Reply Date and Time=day|Developer Reply Text=other",
    "app store": "author.name.label=name>user|im:rating.label=stars>rating|id.label=key>id|"
    "title.label=short>text|content.label=prose>text|updated.label=day>date",
    "trustpilot": "Review Id=key>id|Review Created (UTC)=day>date|Review Username=name|"
    "Review User Id=key>user|Review Title=short>text|Review Content=prose>text|"
    "Review Stars=stars>rating|Company Response=other|Date of experience=day",
    "yelp": "review_id=key>id|user_id=key>user|business_id=code>item|stars=stars>rating|"
    "useful=stars|text=prose>text|date=day>date",
    "tripadvisor": "ratings.service=stars|ratings.overall=stars>rating|title=short>text|"
    "text=prose>text|date_stayed=day|date=day>date|offering_id=code>item|ownerResponse.text=other",
    "steam": "recommendationid=key>id|author.steamid=key>user|author.num_reviews=stars|"
    "review=prose>text|timestamp_created=unix>date|voted_up=flag>rating|weighted_vote_score=bit",
    "glassdoor": "firm=code>item|date_review=day>date|job_title=short|work_life_rating=stars|"
    "overall_rating=stars>rating|headline=short>text|pros=prose>text|cons=other>text",
    "zendesk": "Id=key>id|Subject=short>text|Description=prose>text|Requester=name>user|"
    "Status=mood|Updated at=day|Created at=day>date",
    "booking": "Hotel_Name=product>item|Average_Score=stars|Negative_Review=prose>text|"
    "Positive_Review=other>text|Reviewer_Score=ten>rating|days_since_review=age|Tags=other",
    "survey": "Timestamp=day>date|What is your name?=name|How satisfied are you?=likert|"
    "How likely are you to recommend us to a friend?=ten>rating|"
    "What did you like?=prose>text|What could be better?=other>text",
    "nps": "Email=key|NPS=ten>rating|What is the main reason for your score?=prose>text",
    "labelled": "idx=count|sentence=prose>text|label=bit>label",
    "cleaned copy": "text=prose>text|clean_text=other|sentiment=mood>label",
    "forum": "score=count|body=prose>text",
    "no useful names": "a=key|b=spelled>rating|c=prose>text|d=day>date|e=mood",
    "closed feedback": "feedback=mood|q4=prose>text",
    "no comments": "comment=blank>text|store=product>item|city=name",
}


def table(*columns: str) -> pl.DataFrame:
    return pl.DataFrame({name: VALUES[kind] for name, kind in (c.split("=") for c in columns)})


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
@pytest.mark.parametrize("export", EXPORTS)
def test_roles_of_a_common_export_are_found_in_any_letter_case(export, case):
    columns, expected = {}, {"text": []}
    for column in EXPORTS[export].split("|"):
        name, kind, role = [*column.replace(">", "=").split("="), None][:3]
        columns[case(name)] = VALUES[kind]
        if role == "text":
            expected["text"].append(case(name))
        elif role:
            expected[role] = case(name)
    assert read(pl.DataFrame(columns)).columns == expected


@pytest.mark.parametrize(
    ("header", "stance"),
    [
        ("Liked", "positive"),
        ("Pros", "positive"),
        ("Positive_Review", "positive"),
        ("What do you like best about it?", "positive"),
        ("Disliked", "negative"),
        ("cons", "negative"),
        ("What didn't you like?", "negative"),
        ("What did you like least?", "negative"),
        ("What could we have done better?", "negative"),
        ("How can we improve?", "negative"),
        ("Pros and cons", None),
        ("What did you like or dislike?", None),
        ("Is there anything you would like to add?", None),
        ("Would you like to tell us more?", None),
        ("product_review", None),
    ],
)
def test_stance_is_set_only_when_the_header_asks_for_one_side(header, stance):
    assert read(table(f"{header}=prose", "id=key")).fields[0].stance == stance


def test_one_word_answers_under_liked_and_disliked_are_text():
    corpus = read(pl.DataFrame({"Liked": ["The pillows"] * 8, "Disliked": ["Nothing"] * 8}))
    assert corpus.table["text"][0] == "The pillows\nNothing"


@pytest.mark.parametrize(("first", "second"), [("q7", "q9"), ("review", "comment")])
def test_two_equally_likely_text_columns_are_an_error(first, second):
    source = table(f"{first}=prose", f"{second}=other")
    with pytest.raises(InputError, match=f"use both with --text {first} --text {second}"):
        read(source)
    assert read(source, text=second.upper()).columns["text"] == [second]


def test_named_columns_replace_the_picks():
    source = table("review=prose", "stars=stars", "x=ten", "date=day")
    corpus = read(source, rating="X", date="none", label="stars")
    assert corpus.columns == {"text": ["review"], "rating": "x", "label": "stars"}
    assert corpus.role("label").to_list() == VALUES["stars"]


def test_unknown_column_is_an_error_that_lists_the_columns():
    with pytest.raises(InputError, match=r"'score' for --rating\.\nIts columns are 'review' and"):
        read(table("review=prose", "stars=stars"), rating="score")


def test_ratings_without_text_are_read_on_request():
    corpus = read(table("userId=key", "movieId=code", "rating=stars", "x=mood"), require_text=False)
    assert corpus.columns == {"rating": "rating", "item": "movieId", "user": "userId"}
    assert corpus.table.row(0) == (0, "", "k0", "B001", 1.0, "positive")
    assert corpus.field_lengths.shape == (8, 0)


PROSE = [f"The {a} broke and then the {b} came off as well" for a in THINGS for b in THINGS[:5]]
CODES = ["Billing problem", "Arrived late", "Damaged in transit", "Rude member of staff"] * 10


def test_a_description_is_not_lost_to_a_sparse_comment():
    comments = ["Quick and friendly answer", None, None, None] * 10
    corpus = read(pl.DataFrame({"Description": PROSE, "CSAT comment": comments}))
    assert corpus.columns["text"] == ["Description"]


def test_prose_that_is_passed_over_is_named():
    corpus = read(pl.DataFrame({"review": PROSE, "q9": [text.upper() for text in PROSE]}))
    assert corpus.columns["text"] == ["review"]
    assert corpus.notes[0].startswith("Passed over the prose in 'q9'.")


@pytest.mark.parametrize("header", ["complaint", "negative_reason", "What went wrong?", "subject"])
def test_a_column_of_codes_is_not_text(header):
    assert read(pl.DataFrame({header: CODES, "q2": PROSE})).columns["text"] == ["q2"]


@pytest.mark.parametrize(
    "columns",
    [
        {"town": [f"Upper {a.title()} On {b.title()}" for a in THINGS for b in THINGS[:5]]},
        {"handle": [f"{a}_{b}" for a in THINGS for b in THINGS[:5]]},
        {"reason": CODES},
        {"feedback": ["Positive", "Negative"] * 20},
    ],
)
def test_a_file_without_prose_is_refused_unless_its_text_is_named(columns):
    source = pl.DataFrame(columns | {"stars": [4] * 40})
    with pytest.raises(InputError, match="none holds prose"):
        read(source)
    assert len(read(source, text=list(columns))) == 40
