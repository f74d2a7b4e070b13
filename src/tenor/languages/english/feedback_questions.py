"""What a question about feedback asks for, and which of its words are its subject."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from tenor.languages.english.words import NEGATION, STOP_WORDS, content_words, stemmed, stems


class Form(Enum):
    COUNT = auto()
    RATING = auto()
    RANKING = auto()
    CHANGE = auto()
    REASONS = auto()
    OPINION = auto()
    FACT = auto()
    """What reviews are no record of: a price, a time, a head count."""


def _any(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


_PERSON = (
    "user|customer|reviewer|buyer|guest|client|shopper|passenger|travell?er|visitor|employee"
    "|worker|player|patient|student|respondent|member|renter|subscriber|consumer|rater"
)
_PEOPLE = rf"people|folks|(?:any|every)(?:one|body)|(?:{_PERSON})s"
_REVIEWS = r"(?:review|comment|response|ticket|record|rating|mention)s?|feedback"
_KINDS = {
    "request": r"request(?:s|ed|ing)?|ask(?:s|ed|ing)? (?:\w+ )?(?:for|to)|suggest\w*|wish\w*"
    r"|advice"
    r"|improvements?|(?:like|want) (?:\w+ )?to (?:see|change|add|improve|do)|want\w*(?! to)"
    r"|missing",
    "complaint": r"complain\w*|problems?|issues?|gripes?|pain points?|dislike\w*|hate\w*|annoy\w*"
    r"|frustrat\w*|(?:unhappy|upset|angry|dissatisfied)(?= about| with|\W*$)|criti[cq]\w*|cons"
    r"|downsides?|drawbacks?|weakness\w*|concerns?|(?:go|goes|went|going|is|'s) wrong|troubles?"
    r"|bother\w*|negatives|grievances?|(?:not|n't) like|fix first|like least|worst things?",
    "praise": r"prais\w*|loves?|loved|(?<!would )(?<!is it )likes?(?= about| most| best| the| it)"
    rf"|(?:do|did) (?:\w+ )*(?:{_PEOPLE}) like|liked|enjoy\w*|appreciate\w*|compliment\w*"
    r"|strengths?"
    r"|pros|positives|highlights|best things?|do(?:es|ing)? well|value most",
}
_KIND_CUES = {kind: _any(words) for kind, words in _KINDS.items()}
_SAYS = _any(
    r"say|says|said|saying|think|feel|mention\w*|opinions?|talk\w*|report\w*|describe\w*|wrote"
    r"|comes? up|bring up|themes?|topics?|summar\w+|overview|sentiment|rated?|received"
)
_WRITERS, _THEIR_WORDS = _any(_PEOPLE), _any(_REVIEWS)
_MOOD = re.compile(
    r"\b(?:(?P<negative>negative|bad|unhappy|critical|dissatisfied|angry)|positive|good|happy"
    rf"|satisfied) (?=(?:{_PEOPLE}|{_REVIEWS})\b)|(?<=are |ere )(?:(?P<also>negative)"
    r"|positive)\W*$",
    re.IGNORECASE,
)
_COUNTS = _any(
    r"how (?:often|common|frequent(?:ly)?|widespread)|(?:how many|number of|count of"
    r"|(?:share|percent(?:age)?|proportion|fraction) of)(?P<counted>.*)"
)
_RATING = r"(?:rating|score|star)s?"
_MEAN = _any(rf"(?:average|mean|overall|typical)(?: \w+)? {_RATING}|{_RATING} on average")
_RATED = _any(rf"{_RATING}|rated?|reviewed")
_RANKS = re.compile(
    r"\b(?:(?:which|what)(?: of(?: the| our)?)? (?P<among>(?:[\w-]+ ){1,3}?)"
    r"(?:has|have|had|gets?|got|gives?|draws?|is|are|was|were|do|does|did|saw|wrote|left|made|gave|\w+ed"
    r"|(?:complain|score|rate|perform|receive|attract|come|rank)s?)\b|who )"
    r".*\b(?:most|best|worst|highest|lowest|fewest|least|happiest|top)\b"
    r"|(?<!year )(?<!month )\b(?:by|per|for each|across(?: the)?) (?P<each>[\w-]+)\W*$",
    re.IGNORECASE,
)
_CHANGES = _any(
    r"chang(?:ed|ing)|changes? (?:in|from|since|between|after|over)|did .* change|trend\w*|evolv\w*"
    r"|improv(?:ed|ing)|did .* improve|(?:g[eo]t\w*|become|becoming) (?:any )?(?:better|worse)"
    r"|worsen\w*"
    r"|(?:gone|going|went|go) (?:up|down)|(?:in|de)creas\w+|ris(?:e|en|ing)|rose|fall(?:en|ing)"
    r"|fell"
    r"|declin(?:e|ed|ing)(?= (?:in|since|after|over)\b|\W*$)|drop(?:ped)?(?= (?:in|since"
    r"|after)\b|\W*$)"
    r"|grown|growing|recover\w*|spike\w*|shift(?:ed|ing)|moved|over (?:time|the years)"
    r"|(?:year|month|week) (?:by|on|over|to) (?:year|month|week)|(?:more|less) common|lately"
    r"|recently"
)
_COMPARES = _any(r"compar\w+|versus|vs|than|against|differ\w*|apart|the (?:others|rest)")
_BETWEEN_RIVALS = _any(r"than|versus|vs|against|compared? (?:with|to)")
LEAVES_OUT = r"other than|excluding|except(?: for)?|(?:apart|aside) from|besides|but not"
# Filters say what a review has, and only one subject of it.
_BEYOND_FILTERS = _any(
    rf"{LEAVES_OUT}|(?:not|never|\w+n't) (?:mention|complain|praise|talk|say|rate|give)\w*"
    r"|(?:mention|about|praise)\w* both"
)
_WHY = _any(r"why|reasons?|what (?:makes|made|drives|drove|causes|caused|leads|prompts)")
_FACT = re.compile(
    r"\W*(?:when (?:is|are|was|were|do|does|did|will)|where|who"
    r"|how (?:much|long|old|far|big)|what time)\b"
    r"|.*\b(?:average|median|total|mean)\b",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"\W*(?:is|are|was|were|do|does|did)\b", re.IGNORECASE)
_RANKED_THOUGH_VAGUE = _any(r"(?:one|year|quarter|month|week|day)s?")
_OPEN = re.compile(r"\W*(?:what|which|give|list|show|tell|summar|name)", re.IGNORECASE)
_QUALITY = re.compile(
    r"\W*(?:(?:is|was) it|how) (?P<first>[\w-]+) (?:to|is|are|was|were)\b"
    r"|(?!.* there )(?:\W*|.* (?:think|say|feel) .*)(?:is|are|was"
    r"|were) .*?"
    r"(?<!the )(?<!their )(?<!our )\b(?P<last>[\w-]+)(?<![^su]s)(?: enough)?\W*$"
    r"|.* (?P<adverb>\w{4,}ly)\W*$",
    re.IGNORECASE,
)
_MENTIONS = _any(r"mention\w*|comes? up|bring up|talk\w*|refer\w*|discuss\w*|topics?")
_LEADS_TO_A_SUBJECT = frozenset("about of on with regarding around for in at to from".split())
_HOW_IT_IS = re.compile(r"(?i)how(?:'s| is| are| was| were) (?!.*ed\b)|what.* like\W*$")
_OF_ONESELF = _any("i|my|how to")
_SAFETY = _any(r"(?:un)?safe(?:ty)?|danger\w*|injur\w+|harm(?:s|ed|ful)?|hazard\w*|hurt")
_WORST, _BEST = _any("worst|unhappiest"), _any("best|happiest|top")
_LEAST = _any("lowest|fewest|least")
_FRAMING = """
    main biggest top most least more less fewer common commonly frequent frequently often many much
    major key general generally overall altogether total actually really usually typically roughly
    mainly mostly currently still ever enough too anything something thing lot some kind sort way
    good bad well badly poorly properly better worse best worst higher lower highest lowest fewest
    big happy happier happiest unhappy satisfied pleased popular positive negative positively
    negatively like think feel find found make see view experience impression perception perceive
    react respond receive verdict take tell give gave given show list summary get got gets go went
    come came bring brought raise cite discuss refer stand stack set work use try need keep say
    said write wrote written post leave left rate rating score star up out down off over there
    how's what're who's whose one any each between among regarding around compared earlier later
    previous time year month week day quarter period first place please can let know looking
    share percentage percent proportion fraction number count average mean behind related new now
    example quote sample few two three ten
    bigger add according across review never five whole own other else instead do does whether
    data file dataset them us no yes feature aspect area point specifically particular especially
    """
_FRAMING_STEMS = frozenset(stemmed(_FRAMING.split()))
# A word that is much like one of these is a way of asking too.
WAYS_OF_ASKING = """complain praise like prefer think say mention opinion satisfied happy unhappy
    better worse common important compare rating review""".split()
# These frame a question, and yet can be its subject: "the wait time", "time off", "the data".
_ALSO_NOUNS = frozenset("time times data feature features view list off".split())
# What is under review, in any file.
THE_THING = frozenset(
    stemmed("product company brand firm business employer platform provider one model".split())
)


@dataclass(frozen=True)
class Asked:
    form: Form
    kind: str | None
    """Complaint, praise or request."""
    subjects: list[list[str]]
    """Alternatives, each of words that go together."""
    quality: str | None
    """What it asks whether the subject is: "hot" in "Is the soup hot?"."""
    among: str
    """What a ranking is of."""
    names_feedback: bool
    """Whether it speaks of reviews or their writers, so that no manual could answer it."""
    is_beyond_filters: bool
    compares: bool
    is_of_mentions: bool
    is_of_ratings: bool
    is_of_safety: bool
    judges: str | None
    """Whether it wants the "best" or the "worst"."""
    wants_least: bool


def is_of_feedback(question: str) -> bool:
    """Whether only reviews could answer it, where there are documents too."""
    has_kind = any(cue.search(question) for cue in _KIND_CUES.values())
    speaks = has_kind or any(cue.search(question) for cue in (_SAYS, _COUNTS, _WHY))
    names_them = _WRITERS.search(question) or re.search(r"(?i)\b(?:reviews|complaints)\b", question)
    return bool(names_them and speaks and not _OF_ONESELF.search(question))


def is_for_a_manual(question: str) -> bool:
    return asked_in(question).form is Form.FACT or bool(_OF_ONESELF.search(question))


def reviews_may_do_better(question: str, answer: str | None) -> bool:
    """Than a document's answer. One that names the battery does not say whether it is good."""
    asked = asked_in(question)
    if is_for_a_manual(question):
        return False
    lacks_quality = asked.quality and not stems([asked.quality]) <= stems(
        content_words(answer or "")
    )
    return bool(not answer or lacks_quality or _HOW_IT_IS.match(question))


def mood_in(question: str) -> tuple[list[str], str]:
    """The sentiments of the reviews that are meant, and the question without those words."""
    found = _MOOD.finditer(question)
    moods = ["negative" if each["negative"] or each["also"] else "positive" for each in found]
    return list(dict.fromkeys(moods)), _MOOD.sub(" ", question)


def asked_in(question: str) -> Asked:
    """`question` is without the groups and dates that it named, and has ¶ for its ratings."""
    question = " ".join(question.replace("’", "'").split())
    kinds = [kind for kind, cue in _KIND_CUES.items() if cue.search(question)]
    speaks = any(cue.search(question) for cue in (_SAYS, _THEIR_WORDS))
    among = _among(question)
    form = _form(question, bool(among), kinds, speaks)
    rest = re.sub(rf"\b{re.escape(among)}\b", " ", question, count=1) if among else question
    subjects = _runs(rest, is_open=form is Form.OPINION and bool(_OPEN.match(question)))
    # "What do people like and dislike?" and "Do they like the pool?" ask for no one side.
    has_both = {"complaint", "praise"} <= set(kinds) and re.search(" (?:and|or) ", question)
    is_leading = form is Form.OPINION and subjects and _YES_OR_NO.match(question)
    if has_both or is_leading:
        kinds = [each for each in kinds if each == "request"]
    judged = _QUALITY.match(question)
    return Asked(
        form=form,
        kind=next(iter(kinds), None),
        subjects=subjects,
        quality=judged and (judged["first"] or judged["last"] or judged["adverb"]).lower(),
        among=among,
        names_feedback=speaks or bool(kinds) or bool(_WRITERS.search(question)),
        is_beyond_filters=bool(_BEYOND_FILTERS.search(question)),
        compares=bool(_COMPARES.search(question)),
        is_of_mentions=bool(_MENTIONS.search(question)),
        is_of_ratings=bool(_RATED.search(question)),
        is_of_safety=bool(_SAFETY.search(question)),
        judges="worst" if _WORST.search(question) else "best" if _BEST.search(question) else None,
        wants_least=bool(_LEAST.search(question)),
    )


def _among(question: str) -> str:
    """What is ranked, if anything: branches in "Which branch is best?", but not problems."""
    if not (ranking := _RANKS.search(question)):
        return ""
    among = (ranking["among"] or ranking["each"] or "one").strip()
    if any(cue.search(among) for cue in _KIND_CUES.values()):
        return ""
    return among if _runs(among, is_open=False) or _RANKED_THOUGH_VAGUE.search(among) else ""


def _form(question: str, ranks: bool, kinds: list[str], speaks: bool) -> Form:
    if ranks:
        return Form.RANKING
    # "What would people like to see improved?" is no question about time.
    if _CHANGES.search(question) and not re.search(
        r"(?i)\b(?:would|should|to be|want\w*)\b", question
    ):
        return Form.CHANGE
    if counts := _COUNTS.search(question):
        counted = " ".join((counts["counted"] or "reviews").split()[:4])
        if _THEIR_WORDS.search(counted) or kinds or speaks:
            return Form.COUNT
        # "How many guests found it dirty?", but not "How many guests did the hotel have?".
        is_head_count = re.search(r"(?i)\b(?:do|does|did) .*(?:have|get)\W*$|there\W*$", question)
        is_of_writers = _WRITERS.search(counted) or re.match(r"(?:are|were|gave|give)\b", counted)
        return Form.COUNT if is_of_writers and not is_head_count else Form.FACT
    if _MEAN.search(question):
        return Form.RATING
    if _FACT.match(question) and not (kinds or _SAYS.search(question)):
        return Form.FACT
    return Form.REASONS if _WHY.search(question) else Form.OPINION


def _runs(question: str, *, is_open: bool) -> list[list[str]]:
    """The words that are left when those that frame a question are taken out.

    An open question has verbs of every kind, so there a word counts only after a preposition, or
    just before what frames it: "about the delivery", "delivery complaints".
    """
    for cue in (*_KIND_CUES.values(), _WRITERS, _THEIR_WORDS):
        question = cue.sub(" § ", question)
    question = _BETWEEN_RIVALS.sub(" or ", question)
    for cue in (_SAYS, _CHANGES, _COMPARES, _WHY, _MEAN):
        question = cue.sub(" ¶ ", question)
    question = re.sub(rf"(?i)\b(?:{_PERSON}) +§", "§", question)
    words = re.findall(
        r"[§¶,/]|\w+(?:[-'&+]\w+)*", re.sub(r"'(?:s|ll|d|ve|re)\b", "", question.lower())
    )
    runs: list[list[str]] = [[]]
    is_led_to = not is_open or ("§" not in words and "¶" not in words)
    for at, (word, stem) in enumerate(zip(words, stemmed(words), strict=True)):
        before, following = words[at - 1], words[at + 1 : at + 3]
        is_led_to |= word in _LEADS_TO_A_SUBJECT
        if word in ("or", "and", ",", "/"):
            runs.append([])
        elif word in STOP_WORDS or word in "§¶" or re.match(NEGATION, word):
            continue
        elif stem in _FRAMING_STEMS and not word.endswith("ful"):
            runs[-1] += [word] if _is_a_noun(word, before, following, runs[-1]) else []
        elif is_led_to or "§" in following[: 1 + (following[:1] not in ([], ["the"]))]:
            runs[-1].append(word)
    return [each for each in runs if each]


def _is_a_noun(word: str, before: str, following: list[str], run: list[str]) -> bool:
    if word == "work":
        leads = following and following[0].isalpha() and not following[0].endswith("ly")
        return before == "the" or bool(
            leads and not stems(following[:1]) & _FRAMING_STEMS and following[0] not in STOP_WORDS
        )
    return word in _ALSO_NOUNS and before in ("the", *run[-1:]) and following[:1] != ["§"]
