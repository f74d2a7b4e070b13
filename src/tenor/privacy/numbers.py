"""Find phone, card, bank and identity numbers, and tell them from prices, dates and codes.

phonenumbers and python-stdnum know the formats. What is added here is the words before a number,
which decide where its format cannot: ten digits are a phone after "call" and not after "order".
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module

PHONE, CARD, ACCOUNT, IDENTITY = "phone", "card number", "account number", "ID number"
Found = tuple[int, int, str]

_DIGIT_GROUPS = re.compile(
    r"(?<![\w+])(?<!\d[,:/.])(?:\+ ?|\(\+?)?\d+(?:(?:\) ?-?| ?\(|[ ./–-]| - )\d+){0,8}"
    r"(?![,:]?\d)(?:(?= ?(?:x|ext\.? ?)\d)|(?!\w))"
)
_NOT_A_NUMBER_TO_DIAL = re.compile(
    r"(?:\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./ ]\d\d?[-./ ](?:19|20)\d\d|\d\d?[-/]\d\d?[-/]\d\d)"
    r"(?:[ –-]\d\d?\b.*)?"  # a date
    r"|\d{1,3}(?:\.\d{1,3}){3}|(?:\d+\.){1,2}\d(?:\.[\d.]*)?|\d+\.\d+"  # a version, or a decimal
    r"|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000"  # a round amount
    r"|\d{1,4}(?:[.:]\d\d)? ?[–-] ?\d{1,4}(?:[.:]\d\d)?(?<!\b\d{3}-\d{4})|\d+00-\d+00"  # a range
    r"|(?:(?:19|20)\d\d\W*)+|(?:\d\W+)+\d+"  # years, or counting
)
_LEAD_IN = r"(?:\W{1,3}(?:number|num|no|nr|id|code|is|was|of|reads)\b){0,3}[\s:#.=(\"'-]{0,4}"
_OF_A_THING = re.compile(
    r"(?:\b(?:order|ref|reference|error|err|code|model|version|v|build|firmware|serial|s/n|sku|"
    r"part|item|product|tracking|parcel|invoice|ticket|case|claim|booking|confirmation|"
    r"reservation|transaction|receipt|isbn(?:-1[03])?|ean|upc|barcode|batch|lot|usd|eur|gbp|rs|inr)"
    rf"{_LEAD_IN}|[$€£¥₹] ?|=|\b[a-z]{{2,4}}(?<!tel)-)\Z",
    re.IGNORECASE,
)
_A_QUANTITY = re.compile(
    r" ?(?:[%€$£]|(?:dollars|euros?|pounds|usd|eur|birr|points|miles|km"
    r"|times|steps|bytes|[mc]m)\b)",
    re.I,
)
_DIALLING = re.compile(
    r"(?:☎|\b(?:(?:tele)?phoned?|tel|telefon\w*|t[ée]l[ée]\w+|mobile?|cell|fax|landline|whatsapp|sms|"
    r"тел(?:ефон\w*)?|call\w*|ring|rang|dial\w*|text|contact|reach|"
    r"my (?:new |old |work |home )?(?:number|no))\b)[^\d!?]{0,25}\Z",
    re.IGNORECASE,
)
_NAMED = {
    CARD: r"(?:card|visa|mastercard|amex)(?: (?:ending|ends)(?: in| with)?)?|cvv|cvc",
    ACCOUNT: r"account|acct?|clabe|a/c|routing|sort|iban|bsb|konto(?:nummer)?",
    IDENTITY: r"ssn|social(?: security)?|(?:national|tax|personal|citizen|voter|my) id|id card|"
    r"identity(?: card)?|passport|(?:driv\w+(?:['’]s)?) licen[sc]e|national insurance|nhs|ni|nino|"
    r"sin|tin|tfn|medicare|aadhaa?r|pan|cpf|dni|nie|nif|bsn|pesel|nric",
}
_AFTER_ITS_NAME = re.compile(
    rf"\b(?:{'|'.join(f'({names})' for names in _NAMED.values())}){_LEAD_IN}"
    r"(?-i:([A-Z]{0,5}[ -]?\d+(?:[ .-]\d{2,}){0,6}(?:[A-Z]+\d+)*(?: ?[A-Z](?![ ][a-z])|[A-Z]*)))\b"
    r"(?![,/:]\d)",
    re.IGNORECASE,
)
_DATE_OR_YEARS = re.compile(r"\d{4}([.-])\d\d\1\d\d|\d\d([.-])\d\d\2\d{4}|(?:20\d\d[ -]?){2}")
_IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,4})?\b", re.IGNORECASE)
# Shapes that nothing else has, each with the python-stdnum module that checks it, if one does.
_IDENTITY_SHAPES = {
    r"\d{3}-\d\d-\d{4}": None,  # United States
    r"[A-Z]{2}(?: \d\d){3} [A-D]": None,  # United Kingdom
    r"\d{3}\.\d{3}\.\d{3}-\d\d": "br.cpf",
    r"\d{8}-?[A-Z]": "es.dni",
    r"[XYZ]-?\d{7}-?[A-Z]": "es.nie",
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]": "it.codicefiscale",
    r"[12](?: \d\d){3}(?: \d{3}){2} \d\d": "fr.nir",
    r"[2-9]\d{3} \d{4} \d{4}": "in_.aadhaar",
    r"[A-Z]{5}\d{4}[A-Z]": "in_.pan",
    r"\d{17}[\dX]": "cn.ric",
    r"\d{6}-\d{4}": "se.personnummer",
}
_IDENTITY = re.compile(
    rf"(?<![\w-])(?:{'|'.join(f'({shape})' for shape in _IDENTITY_SHAPES)})(?![\w-]| \d)"
)
# Between them, these countries' plans allow nearly every national way of writing a number.
_REGIONS = ("US", "GB", "IN", "DE", "FR", "AU", "BR", "ES", "IT", "CN", "JP")
_WITH_TEN_BARE_DIGITS = ("US", "IN")
_CONTEXT = 50


def personal_numbers(text: str) -> Iterator[Found]:
    """Spans with their kinds, surest first. They may overlap."""
    yield from _ibans(text)
    yield from _named_numbers(text)
    yield from _identity_numbers(text)
    for match in _DIGIT_GROUPS.finditer(text):
        before = text[max(match.start() - _CONTEXT, 0) : match.start()]
        run = match[0].rpartition(" ")[0] if _A_QUANTITY.match(text, match.end()) else match[0]
        if _digit_count(run) >= 7:
            for start, end, kind in _cards_and_phones(run, before):
                yield match.start() + start, match.start() + end, kind


def _digit_count(text: str) -> int:
    return sum(map(str.isdecimal, text))


def _passes(check: str, number: str, **options: bool) -> bool:
    return bool(import_module(f"stdnum.{check}").is_valid(number, **options))


def _ibans(text: str) -> Iterator[Found]:
    for match in _IBAN.finditer(text):
        # A short word after the number looks like one more of its groups.
        ends = [group.end() for group in re.finditer(r"\w+", match[0])]
        for end in reversed(ends):
            if _passes("iban", match[0][:end], check_country=False):
                yield match.start(), match.start() + end, ACCOUNT
                break


def _named_numbers(text: str) -> Iterator[Found]:
    """A number that its writer names is masked even if it is mistyped, or of no known format."""
    for match in _AFTER_ITS_NAME.finditer(text):
        *names, number = match.groups()
        name, kind = next(pair for pair in zip(names, _NAMED, strict=True) if pair[0])
        is_part_of_card = kind == CARD and re.search(r"(?i) end|^cv", name)
        is_amount = _A_QUANTITY.match(text, match.end()) or re.fullmatch(r"\d+\.\d\d", number)
        is_date = _DATE_OR_YEARS.fullmatch(number)
        if _digit_count(number) >= (3 if is_part_of_card else 6) and not (is_amount or is_date):
            yield match.end() - len(number.lstrip(" -")), match.end(), kind


def _identity_numbers(text: str) -> Iterator[Found]:
    checks = list(_IDENTITY_SHAPES.values())
    for match in _IDENTITY.finditer(text):
        check = checks[(match.lastindex or 1) - 1]
        is_of_a_thing = _OF_A_THING.search(text, max(match.start() - _CONTEXT, 0), match.start())
        if not is_of_a_thing and (check is None or _passes(check, match[0])):
            yield *match.span(), IDENTITY


def _cards_and_phones(run: str, before: str) -> Iterator[Found]:
    """A run of digit groups may hold more than the number: "07700 900123 3 times"."""
    if _NOT_A_NUMBER_TO_DIAL.fullmatch(run):
        return
    words = list(re.finditer(r"\S+", run))
    first = 0
    while first < len(words):
        start = words[first].start()
        for last in reversed(range(first, len(words))):
            end = words[last].end()
            if kind := _kind(run[start:end], before if first == 0 else ""):
                yield start, end, kind
                first = last
                break
        first += 1


def _kind(number: str, before: str) -> str | None:
    digits = re.sub(r"\D", "", number)
    is_of_a_thing = _OF_A_THING.search(before)
    is_grouped_as_card = re.fullmatch(
        r"[2-6]\d{3}([ .-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})", number
    )
    is_bare_card = re.fullmatch(r"3[47]\d{13}|[2-6]\d{15}", number)
    if (is_grouped_as_card or is_bare_card) and _passes("luhn", digits):
        return None if is_of_a_thing and is_bare_card else CARD
    if is_of_a_thing or not 7 <= len(digits) <= 15 or _NOT_A_NUMBER_TO_DIAL.fullmatch(number):
        return None
    return PHONE if _is_phone(number, digits, bool(_DIALLING.search(before))) else None


def _is_phone(number: str, digits: str, is_dialled: bool) -> bool:
    import phonenumbers

    number = re.sub(r"^00(?=[1-9]\d{0,2}\W|\d{11})", "+", number.replace("–", "-"))
    is_international = number.lstrip("(").startswith("+")
    has_phone_shape = re.fullmatch(
        r"(?:1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}|\(?0[1-9][\d ()./-]{8,}", number
    )
    is_hinted = is_international or is_dialled or (has_phone_shape and 10 <= len(digits) <= 12)
    if not (is_hinted or re.fullmatch(r"\d{10}|\d{5} \d{5}", number)):
        return False
    for region in _REGIONS if is_hinted else _WITH_TEN_BARE_DIGITS:
        with suppress(phonenumbers.NumberParseException):
            parsed = phonenumbers.parse(number, region)
            # Germany's plan allows nearly any length, so there only a real number counts.
            may_be_mistyped = is_hinted and region != "DE"
            fits = (
                phonenumbers.is_possible_number if may_be_mistyped else phonenumbers.is_valid_number
            )
            if fits(parsed):
                return True
    return False
