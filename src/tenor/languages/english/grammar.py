"""Where sentences and clauses end, and how contractions are spelled out."""

import re

NOT_AFTER_AN_ABBREVIATION = "".join(
    rf"(?<!\b(?i:{word}))"
    for word in ("mrs", "etc", "lbs", "inc", "min", "max", "vol", "prof", "dept", "approx")
)
BEFORE_A_NAME = frozenset(
    "a an the this my our new old of to in at on by for from with near and or called".split()
)
# Where to cut a sentence that is too long, from best to worst.
PAUSES = ("\n", "; ", ".", " but ", ", ", " and ", " ")
CLAUSE_BREAK = re.compile(
    r"[,;:()](?:\s|$)|\s[-–—(]+\s*|\b(?:but|however|although|though|whereas|except)\b,?", re.I
)
# An answer that only names the thing liked or disliked.
BARE_ANSWER = re.compile(r"(?:(?:the|my|our|its|their) )?(\w+(?: \w+)?)\W*", re.IGNORECASE)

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
