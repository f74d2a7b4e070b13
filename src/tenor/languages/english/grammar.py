"""Where sentences and clauses end, and how contractions are spelled out."""

import re

from tenor.languages.names import UNSPACED

NOT_AFTER_AN_ABBREVIATION = "".join(
    rf"(?<!\b(?i:{word}))"
    for word in ("mrs", "etc", "lbs", "inc", "min", "max", "vol", "prof", "dept", "approx")
)
BEFORE_A_NAME = frozenset(
    "a an the this my our new old of to in at on by for from with near and or called".split()
)
# Where to cut a sentence that is too long, from best to worst.
PAUSES = ("\n", "; ", ".", " but ", ", ", " and ", *",、،", " ")
CLAUSE_BREAK = re.compile(
    rf"[,;:()](?:\s|$|(?=[{UNSPACED}]))|[、،]|\s[-–—(]+\s*"
    r"|\b(?:but|however|although|though|whereas|except)\b,?",
    re.I,
)
# Between two statements of one sentence, and what the second does not start with. In Chinese a
# space parts them.
BETWEEN_STATEMENTS = re.compile(
    rf"(?:,? (?:and|so|&)(?= )|{CLAUSE_BREAK.pattern}|(?<=[{UNSPACED}]) )", re.I
)
LEADING_JOINER = re.compile(r"(?:[\s,、،;:()&–—-]|\b(?:and|but|so|however)\b)+", re.I)
# No statement ends so: "Hardly any space for my".
UNFINISHED = re.compile(
    r"(?i)\b(?:the|an?|my|our|your|their|I|we|they|of|to|with|very|is|was|are|were|no)$"
)
# Where a name can be cut short. Without a subject after it, "as" is of degree: "not as loud".
BEFORE_A_DETAIL = re.compile(
    r"(?i),| (?:and|but|because|when|while|after|since|until|if|which|even|every"
    r"|for|from|with|on|at|(?:as|so|that) (?:i|you|he|she|it|we|they|there|the|my))\b"
)
PERSONAL = re.compile(r"(?i)\b(?:i|me|my|we|our|you|they|it)\b")
# Subjects of one word, which a name may be better without.
SAID_TO_BE = re.compile(r"(?i)^([a-z]+) (?:was|is) (?=\S)")
HE_OR_SHE = re.compile(r"(?i)^s?he(?: was| is|['’]s)? (?=\S)")
# A name reads as a headline does: "App keeps crashing", "Can't sign in".
DROPPED_FROM_A_NAME = re.compile(
    r"(?i)^(?:(?:and|but|so|also|now|then|just),? )*"
    r"(?:the |an? |I (?=(?:can'?t|cannot|couldn'?t) ))?"
    r"|(?:,? (?:and|or|but|because|when|even|since|after|than|that|at|to|of|with|the|an?|my"
    r"|for|from))+$"
)
# What is under review, and the noun that a writer points at. Polars reads the second.
THE_WHOLE, POINTED_AT = "product", r"\bthis ([a-z]{3,})\b"
# An answer that only names the thing liked or disliked.
BARE_ANSWER = re.compile(r"(?:(?:the|my|our|its|their) )?(\w+(?: \w+)?)\W*", re.IGNORECASE)

_CODE = r"((?:[a-z]{1,5}[-_]?\d|\d{3})[a-z\d]{0,8}(?:[-_]\d{1,5})?)"
# Polars reads it.
ERROR_CODE = (
    rf"(?i)\b(?:error|err|fault|code)s?(?:\W+(?:code|number|no|message|is|says|reads))*\W+{_CODE}\b"
    rf"|\b{_CODE}\W+(?:error|fault)"
)

FIRST_PERSON = re.compile(r"(?i)\b(?:i|me|my)\b")
ASKING = re.compile(r"(?i)\bplease\b")
MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"

IRREGULAR_CONTRACTIONS = {
    "can't": "can not",
    "cannot": "can not",
    "won't": "will not",
    "shan't": "shall not",
    "ain't": "is not",
    "let's": "let us",
}
CONTRACTED_ENDINGS = {
    "n't": "not",
    "'re": "are",
    "'ve": "have",
    "'ll": "will",
    "'m": "am",
    "'d": "would",
    "'s": "is",
}
# After any other word, 's is more often a possessive.
CONTRACTION = re.compile(
    r"(?i)(\w+)(n't|'re|'ve|'ll|'m|'d)|(it|he|she|that|there|here|what|who|where|how)('s)"
)
