"""Find e-mail and street addresses.

Address parsers want a town and a postcode too, and people who complain of a delivery write only
"14 Mill Road". So a street is known by its number and its kind.
"""

import re
from collections.abc import Iterator

EMAIL, STREET = "e-mail", "address"

EMAIL_ADDRESS = (
    r"(?<![\w.+%-])[\w.+%'-]{1,64}[@＠][\w-]{1,63}(?:\.[\w-]{1,63}){0,5}(?!\.(?:png|jpe?g|svg))"
    r"\.[^\W\d_]{2,24}"
)
_EMAIL = re.compile(
    rf"{EMAIL_ADDRESS}|\b[\w.+-]{{1,64}} ?[\[(]at[\])] ?[\w-]+"
    r"(?:(?:\.| ?[\[(]dot[\])] ?| dot )(?:com|net|org|edu|gov|co|io|uk|de|fr|in))+\b"
    # At a provider of private mail, an address can be mended however it was mistyped.
    r"|\b[\w.+-]{1,64} ?@ ?(?i:gmail|hotmail|outlook|yahoo|icloud|aol|gmx)"
    r"(?i:[ .,]?co(?:m|\.uk))?\b"
    r"|\b[\w.+-]{1,64} at (?i:gmail|hotmail|outlook|yahoo|icloud|aol|gmx)(?: dot |\.)com\b"
)

_NUMBER = r"(?<![\w$€£.,/:-])\d{1,5}[A-Za-z]?(?:[-/]\d{1,4})?"
_NAME = r"(?:[A-ZÀ-Þ][\w'’-]*\.?|\d+(?i:st|nd|rd|th))"
_PLAIN_KINDS = "street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|crescent|terrace|parkway|pkwy"
# These are everyday words too: "a 2 TB Hard Drive".
_OTHER_KINDS = (
    "Drive|Dr|Way|Place|Pl|Court|Ct|Close|Square|Circle|Gardens|Grove|Hill|Row|Mews|Walk|Park|"
    "Trail|Highway|Hwy|Green|View|Rise|Loop"
)
_POSTCODE = (
    r"(?:(?i:[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2})|[A-Z]\d[A-Z] ?\d[A-Z]\d|\d{5}(?:-\d{3,4})?"
    r"|(?<=[A-Z]{2} )\d{4}|\d{4} ?[A-Z]{2}|\d{3} \d\d)\b"
)
_FLAT = r"(?i:flat|apt\.?|apartment|suite|unit) ?#?\d{1,4}[A-Za-z]?\b"
_TOWN = r"[A-ZÀ-Þ][^\W\d]+(?:[ -][A-ZÀ-Þ][^\W\d]+){0,2}"
_REST = re.compile(
    rf"(?: [NSEW]{{1,2}}\b)?(?:\.?,? {_FLAT})?"
    rf"(?:(?:\.?[,\s]{{1,3}}{_TOWN}){{0,3}}"
    rf"[,\s]{{1,3}}(?P<postcode>{_POSTCODE})(?:(?<![a-z]{{2}})(?<!\d[A-Z]{{2}}) {_TOWN})?)?"
)
_ENGLISH = re.compile(
    rf"(?:{_FLAT},? )?{_NUMBER},? (?:"
    rf"(?P<plain>(?:{_NAME} ){{1,3}}(?i:{_PLAIN_KINDS}))"
    rf"|(?P<other>(?:{_NAME} ){{1,3}}(?:{_OTHER_KINDS}|{_OTHER_KINDS.upper()}))"
    rf"|(?P<lower>(?:[a-z']+ ){{1,2}}(?:{_PLAIN_KINDS}|{_OTHER_KINDS.lower()})))\b"
)
_NO_STREET_NAME = re.compile(
    r"(?i)\b(?:min|minute|hour|hr|second|day|night|week|month|year|mile|km|meter|metre|block|star|"
    r"time|lane|way|[mgt]b|inch|wheel|a|an|and|or|of|on|in|to|at|for|from|by|down|up|off|across|"
    r"this|that|my|other|different|people)s? "
)
_WHERE_SOMEONE_LIVES = re.compile(
    r"(?i)(?:address(?: is| was)?|(?:live[sd]?|living|house|home) (?:is )?(?:at|on|in)|"
    r"(?:deliver|ship|sen[dt]|post|mail|mov|le[fa])\w* (?:\w+ ){0,2}(?:to|at))\W{1,3}\Z"
)
# Which branch a complaint is about is what its reader needs to know.
_OF_A_BUSINESS = re.compile(
    r"(?i)(?<!\bmy )(?<!\bour )\b(?:store|shop|branch|restaurant|hotel|new location"
    r"|\w*cent(?:er|re))"
    r"(?: at| on)?[\s:,]{1,3}\Z"
)
_ELSEWHERE = re.compile(
    r"\b(?i:p\.? ?o\.? box) \d+"
    r"|\b(?:[A-ZÄÖÜ][\w-]+(?:stra(?:ß|ss)e|str\.|weg|gasse|allee|platz|straat|laan|gracht|gatan|vej)"
    r"|[A-ZÄÖÜ][\w-]+ (?:Stra(?:ß|ss)e|Str\.|Weg|Allee|Platz)) ?\d{1,4}[a-z]?\b"
    rf"|{_NUMBER}(?: bis)?,? (?i:rue|avenue|boulevard|impasse|allée|chemin|quai)"
    rf" (?:d[eu]s? (?:la |l['’])?|d['’])?{_TOWN}"
    r"|\b(?:(?i:calle|avenida|rua|viale|piazza|paseo|ulica)|Via|Corso|Plaza|Av\.|ul\.)"
    rf" (?:(?:d[aeio]l?|las?) ){{0,2}}{_TOWN},? (?:n[º°.] ?)?\d{{1,4}}\b"
    r"|\b(?:ул(?:\.|иц[аеуы] )|пр(?:\.|оспекте? )|пер(?:\.|еулок )) ?[А-Я][\w-]+,? (?:д\. ?|дом )?"
    r"\d{1,4}(?:,? кв\.? ?\d{1,4})?"
    r"|[一-鿿]{1,12}[路街巷]\d{1,4}[号號](?:\d{1,4}[室楼樓])?"
    r"|[一-鿿]{1,8}[区市町][一-鿿]{1,8}\d{1,2}(?:丁目|[-－])\d{1,3}(?:番地?|[-－])\d{1,4}号?"
)
_NAMED_POSTCODE = re.compile(
    rf"\b(?i:post ?code|postal code|zip(?: ?code)?)(?: is)?\W{{1,3}}({_POSTCODE})"
)


_NAMED_ADDRESS = re.compile(
    rf"\b(?i:address(?: is|:)|lives? at) ((?:[A-Z\d][\w'’.-]*,? ){{2,10}}{_POSTCODE})"
)


def email_addresses(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _EMAIL.finditer(text):
        yield match.end() - len(match[0].lstrip("'")), match.end(), EMAIL


def street_addresses(text: str) -> Iterator[tuple[int, int, str]]:
    """Each with any flat, town and postcode that follow it."""
    for match in (*_ENGLISH.finditer(text), *_ELSEWHERE.finditer(text)):
        rest = _REST.match(text, match.end())
        assert rest is not None  # every part of it is optional
        if match.re is _ELSEWHERE or _is_street(match, has_postcode=bool(rest["postcode"])):
            yield match.start(), rest.end(), STREET
    for match in (*_NAMED_POSTCODE.finditer(text), *_NAMED_ADDRESS.finditer(text)):
        yield *match.span(1), STREET


def _is_street(match: re.Match[str], has_postcode: bool) -> bool:
    name = match["plain"] or match["other"] or match["lower"]
    before = match.string[max(match.start() - 40, 0) : match.start()]
    if _NO_STREET_NAME.search(name) or _OF_A_BUSINESS.search(before):
        return False
    if match["plain"] or has_postcode or _WHERE_SOMEONE_LIVES.search(before):
        return True
    is_place = bool(re.search(r"(?i)\b(?:at|to|from|outside) \Z", before))
    return is_place and bool(match["other"] or re.search(rf" (?:{_PLAIN_KINDS})\Z", name))
