"""The words by which a question about feedback names the reviews that it means."""

import re

from tenor.languages.english.words import blank, stemmed

_PERSON = (
    "user|customer|reviewer|buyer|guest|client|shopper|passenger|travell?er|visitor|employee"
    "|worker|player|patient|student|respondent|member|renter|subscriber|consumer|rater"
)
_PEOPLE = rf"people|folks|(?:any|every)(?:one|body)|(?:{_PERSON})s"
_REVIEWS = r"(?:review|comment|response|ticket|record|rating|mention)s?|feedback"
_MOOD = re.compile(
    r"\b(?:(?P<negative>negative|bad|unhappy|critical|dissatisfied|angry)|positive|good|happy"
    rf"|satisfied) (?=(?:{_PEOPLE}|{_REVIEWS}|ones)\b)"
    r"|(?<=are |ere )(?:(?P<also>negative)|positive)(?=\W*$| (?:for|in|per|by|at|across) )",
    re.IGNORECASE,
)
NAMES_FEEDBACK = re.compile(rf"\b(?:{_PEOPLE}|reviews|complaints)\b", re.IGNORECASE)
COUNTS_ALL = re.compile(
    rf"(?i)^(?!.*(?:share|percent|proportion|%)).*\b(?:{_PEOPLE}|{_REVIEWS}|rows)\b"
)
LEAST_SIZE = re.compile(
    rf"(?i)\b(?:at least|minimum(?: of)?|over|under|(?:more|fewer|less) than) (\d[\d,]*)"
    rf" (?:{_REVIEWS})|\b(\d[\d,]*)(?:\+| or more) (?:{_REVIEWS})"
)
OF_PEOPLE = re.compile(rf"(?i)(?:['’]s)? (?:{_PEOPLE}|staff)\b")
THAN_BEFORE = re.compile(r"(?i)\b(?:before|earlier|previous(?:ly)?|prior)\b")
# These are in questions on every subject, and a statement that has them is no nearer to one.
ONLY_ASKS = re.compile(
    rf"(?i)\b(?:{_PEOPLE}|{_REVIEWS}|say|saying|said|think|feel|like|complain\w*|prais\w+"
    r"|good|bad|wrong|problems?|issues?)\b"
)
# "Why do customers leave bad reviews?" is not about leaving.
LEAVES_A_REVIEW = re.compile(
    rf"(?i)\b(?:leav\w+|left)(?= (?:us )?(?:an? )?(?:[\w-]+ )?(?:{_REVIEWS}|stars?)\b)"
)
LEAVES_OUT = (
    r"other than|excluding|except(?: for)?|(?:apart|aside) from|besides|but not|ignoring"
    r"|(?:leaving|putting|setting) aside"
)
# These say that a thing went wrong, and not how.
FAILS = frozenset(stemmed("fail failure broken working problem issue trouble unable".split()))
# What follows one of these is said of the subject, and is no part of its name.
LINKING_VERBS = frozenset(
    "is are was were seem seems look looks feel feels sound sounds appear appears".split()
)
PARTS_SUBJECTS = re.compile(
    r"(?i)\b(?:or|and|than|vs|versus|against|compared?)\b|^\W*[,/&]\W*(?:the )?$"
)
AN_EVENT = re.compile(r"(?i)(?:during|after|since|over|around) (?!.*\b(?:last|this|next|past)\b)")
ASKS_IF_IT_IS = re.compile(r"(?i)\W*(?:is|are|was|were) .* (\w+)\W*$")
HOW_IT_IS = re.compile(r"(?i)how(?:'s| is| are| was| were) (?!.*ed\b)|what.* like\W*$")
# What is under review, in any file.
THE_THING = frozenset(
    stemmed("product company brand firm business employer platform provider one model".split())
)


def mood_in(question: str) -> tuple[list[str], str]:
    """The sentiments of the reviews that are meant, and the question with those words blank."""
    found = _MOOD.finditer(question)
    moods = ["negative" if each["negative"] or each["also"] else "positive" for each in found]
    return list(dict.fromkeys(moods)), _MOOD.sub(blank, question)
