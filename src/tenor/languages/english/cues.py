"""The words by which a question about feedback says what it wants."""

import re

from tenor.languages.english.words import stemmed


def _any(alternatives: str) -> re.Pattern[str]:
    """As whole words. A new line parts two alternatives, as a bar does."""
    joined = "|".join(line.strip() for line in alternatives.splitlines())
    return re.compile(rf"\b(?:{joined})\b", re.IGNORECASE)


PERSON = (
    "user|customer|reviewer|buyer|guest|client|shopper|passenger|travell?er|visitor|employee"
    "|worker|player|patient|student|respondent|member|renter|subscriber|consumer|rater"
)
_PEOPLE = rf"people|folks|(?:any|every)(?:one|body)|(?:{PERSON})s"
_REVIEWS = r"(?:review|comment|response|ticket|record|rating|mention)s?|feedback"
KINDS = {
    "request": _any(
        r"""request(?:s|ed|ing)?|ask(?:s|ed|ing)? (?:\w+ )?(?:for|to)|suggest\w*|wish\w*|advice
        improvements?|(?:like|want) (?:\w+ )?to (?:see|change|add|improve|do)
        want\w*(?! to)|missing"""
    ),
    "complaint": _any(
        r"""complain\w*|problems?|issues?|gripes?|pain points?|dislike\w*|hate\w*|annoy\w*
        frustrat\w*|(?:unhappy|upset|angry|dissatisfied)(?= about| with|\W*$)|criti[cq]\w*|cons
        downsides?|drawbacks?|weakness\w*|concerns?|(?:go|goes|went|going|is|'s) wrong|troubles?
        bother\w*|negatives|grievances?|(?:not|n't) like|fix first|like least|worst things?"""
    ),
    "praise": _any(
        rf"""prais\w*|loves?|loved|(?<!would )(?<!is it )likes?(?= about| most| best| the| it)
        (?:do|did) (?:\w+ )*(?:{_PEOPLE}) like|liked|enjoy\w*|appreciate\w*|compliment\w*
        strengths?|pros|positives|highlights|best things?|do(?:es|ing)? well|value most"""
    ),
}
SAYS = _any(
    r"""say|says|said|saying|think|feel|mention\w*|opinions?|talk\w*|report\w*|describe\w*|wrote
    comes? up|bring up|themes?|topics?|summar\w+|overview|sentiment|rated?|received"""
)
WRITERS, THEIR_WORDS = _any(_PEOPLE), _any(_REVIEWS)
MOOD = re.compile(
    r"\b(?:(?P<negative>negative|bad|unhappy|critical|dissatisfied|angry)|positive|good|happy"
    rf"|satisfied) (?=(?:{_PEOPLE}|{_REVIEWS})\b)"
    r"|(?<=are |ere )(?:(?P<also>negative)|positive)\W*$",
    re.IGNORECASE,
)
COUNTS = _any(
    r"how (?:often|common|frequent(?:ly)?|widespread)|(?:how many|number of|count of"
    r"|(?:share|percent(?:age)?|proportion|fraction) of)(?P<counted>.*)"
)
_RATING = r"(?:rating|score|star)s?"
MEAN = _any(rf"(?:average|mean|overall|typical)(?: \w+)? {_RATING}|{_RATING} on average")
RATED = _any(rf"{_RATING}|rated?|reviewed")
RANKS = re.compile(
    r"\b(?:(?:which|what)(?: of(?: the| our)?)? (?P<among>(?:[\w-]+ ){1,3}?)"
    r"(?:has|have|had|gets?|got|gives?|draws?|is|are|was|were|do|does|did|saw|\w+ed"
    r"|wrote|left|made|gave|(?:complain|score|rate|perform|receive|attract|come|rank)s?)\b|who )"
    r".*\b(?:most|best|worst|highest|lowest|fewest|least|happiest|top)\b"
    r"|(?<!year )(?<!month )\b(?:(?<!ed )by|(?:rank|sort|group)ed by"
    r"|per|for each|across(?: the)?) (?P<each>[\w-]+)\W*$",
    re.IGNORECASE,
)
CHANGES = _any(
    r"""chang(?:ed|ing)|changes? (?:in|from|since|between|after|over)|did .* (?:change|improve)
    trend\w*|evolv\w*|improv(?:ed|ing)|worsen\w*|grown|growing|recover\w*|spike\w*|shift(?:ed|ing)
    (?:g[eo]t\w*|become|becoming) (?:any )?(?:better|worse)|(?:gone|going|went|go) (?:up|down)
    (?:in|de)creas\w+|ris(?:e|en|ing)|rose|fall(?:en|ing)|fell|moved|(?:more|less) common
    (?:declin(?:e|ed|ing)|drop(?:ped)?)(?= (?:in|since|after|over)\b|\W*$)|lately|recently
    new(?= (?:problems?|issues?|complaints?|requests?|themes?)\b)
    over (?:time|the years)|(?:year|month|week) (?:by|on|over|to) (?:year|month|week)"""
)
COMPARES = _any(r"compar\w+|versus|vs|than|against|differ\w*|apart|the (?:others|rest)")
BETWEEN_RIVALS = _any(r"than|versus|vs|against|compared? (?:with|to)")
LEAVES_OUT = r"other than|excluding|except(?: for)?|(?:apart|aside) from|besides|but not"
# Filters say what a review has, and only one subject of it.
BEYOND_FILTERS = _any(
    rf"{LEAVES_OUT}|(?:not|never|\w+n't) (?:mention|complain|praise|talk|say|rate|give)\w*"
    r"|(?:mention|about|praise)\w* both"
)
WHY = _any(
    r"""why|reasons?|what (?:makes|made|drives|drove|causes|caused|leads|prompts)
    what(?:'s| is| was) (?:making|driving|causing|leading|prompting)"""
)
# Whoever is said to speak is the writer, even if that word is a subject elsewhere.
SPEAKER = re.compile(
    r"(?i)(?<=according to )(?:the |its |our )?\w+|(?:(?<=\bdo )|(?<=\bdid ))(?:the |our )?\w+"
    r"(?= (?:say|think|feel|like|love|want|complain)\b)"
)
# These say how many to list, and how.
LISTING = _any(r"(?<=top )\d+|\d+(?= (?:biggest|main|most|top))|^break down")
RANKS_ALL = re.compile(
    r"(?i)\W*(?:rank|sort|order) (?:all )?(?:the |our )?(?P<among>[\w-]+)"
    r"|\W*break down .* by (?:\w+ )?(?P<each>[\w-]+)\W*$"
)
FACT = re.compile(
    r"\W*(?:when (?:is|are|was|were|do|does|did|will)|where|who"
    r"|how (?:much|long|old|far|big)|what time)\b"
    r"|.*\b(?:average|median|total|mean)\b",
    re.IGNORECASE,
)
# A share of something, where "rate" is a noun.
A_RATE = re.compile(r"(?i)\W*what(?:'s| is| was| are| were) .*\w rates?\b(?! (?:it|us|the)\b)")
YES_OR_NO = re.compile(r"\W*(?:is|are|was|were|do|does|did)\b", re.IGNORECASE)
RANKED_THOUGH_VAGUE = _any(r"(?:one|year|quarter|month|week|day)s?")
OPEN = re.compile(r"\W*(?:what|which|give|list|show|tell|summar|name)", re.IGNORECASE)
QUALITY = re.compile(
    r"\W*(?:(?:is|was) it|how) (?P<first>[\w-]+) (?:to|is|are|was|were)\b"
    r"|(?!.* there )(?:\W*|.* (?:think|say|feel) .*)(?:is|are|was|were) .*?"
    r"(?<!the )(?<!their )(?<!our )(?<!from )(?<! at )(?<! in )(?<! to )"
    r"\b(?P<last>[\w-]+)(?<![^su]s)(?: enough)?\W*$"
    r"|.* (?:seems?|looks?|feels?|sounds?|appears?) (?:too )?(?P<seeming>[\w-]+)(?: to .*)?\W*$"
    r"|.* (?P<adverb>\w{4,}ly)\W*$",
    re.IGNORECASE,
)
MENTIONS = _any(r"mention\w*|comes? up|bring up|talk\w*|refer\w*|discuss\w*|topics?")
LEADS_TO_A_SUBJECT = frozenset("about of on with regarding around for in at to from".split())
# The word after one of these is a subject, even if it could frame a question.
NAMES_A_SUBJECT = frozenset("about regarding at".split())
HOW_IT_IS = re.compile(r"(?i)how(?:'s| is| are| was| were) (?!.*ed\b)|what.* like\W*$")
OF_ONESELF = _any("i|my|how to")
SAFETY = _any(r"(?:un)?safe(?:ty)?|danger\w*|injur\w+|harm(?:s|ed|ful)?|hazard\w*|hurt")
WORST, BEST = _any("worst|unhappiest"), _any("best|happiest|top")
ENDS = _any("best|highest|happiest"), _any("worst|lowest|unhappiest")
LEAST = _any("lowest|fewest|least")
_FRAMING = """
    main biggest top most least more less fewer common commonly frequent frequently often many much
    major key general generally overall altogether total actually really usually typically roughly
    only just solely alone exactly seem appear rank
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
FRAMING_STEMS = frozenset(stemmed(_FRAMING.split()))
# A word that is much like one of these is a way of asking too.
WAYS_OF_ASKING = """complain praise like prefer think say mention opinion satisfied happy unhappy
    better worse common important compare rating review""".split()
# These frame a question, and yet can be its subject: "the wait time", "time off", "the data".
ALSO_NOUNS = frozenset("time times data feature features view list off".split())
# What is under review, in any file.
THE_THING = frozenset(
    stemmed("product company brand firm business employer platform provider one model".split())
)
