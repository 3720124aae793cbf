"""Numbers as English speakers say them. Every engine reads a plain 1,309 or 2nd well, so those stay as digits."""

import re

from voiced.speech.numerals.rules import (
    DASH,
    DATE,
    DAY,
    DOCUMENT_YEAR,
    MASKED,
    MOBILE,
    MONTH,
    NUMBER,
    STANDARD,
    TIME,
    YEAR,
    RuleMatch,
    rules,
    spelled,
)

_DIGITS = dict(zip("0123456789X", "zero one two three four five six seven eight nine X".split(), strict=True))
_MONTHS = "January February March April May June July August September October November December".split()
_MONTH_NAME = rf"\b(?P<name>{'|'.join([*_MONTHS, 'Sept', *(month[:3] for month in _MONTHS)])})\b"
# One, several, one hundredth, several hundredths.
_CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "€": ("euro", "euros", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "¥": ("yuan", "yuan", "fen", "fen"),
}
_SCALES = {"k": "thousand", "K": "thousand", "m": "million", "M": "million", "bn": "billion", "B": "billion"}
_UNITS = {"km/h": "kilometre{s} an hour", "km": "kilometre{s}", "cm": "centimetre{s}", "mm": "millimetre{s}"}
_UNITS |= {"m²": "square metre{s}", "kg": "kilogram{s}", "mg": "milligram{s}", "ml": "millilitre{s}"}
_UNITS |= {"°C": "degree{s} Celsius", "°F": "degree{s} Fahrenheit", "°": "degree{s}", "%": "percent"}
_FRACTIONS = {"1/2": "one half", "1/3": "one third", "2/3": "two thirds", "1/4": "one quarter", "3/4": "three quarters"}
_NO_QUANTITY = r"(?!\d|[.,]\d| ?[%°]| (?:yuan|dollars|euros|pounds|people|times|days|hours)\b)"
_CALL = r"(?i:\b(?:call|dial|hotline|phone|tel|fax|extension|ext|code|postcode|ending in)\b)"


def _dialled(text: str) -> str:
    return ", ".join(" ".join(_DIGITS[digit] for digit in group) for group in re.findall(r"[\dX]+", text))


def _standard(found: RuleMatch) -> str:
    numbers = ", ".join(
        " point ".join(map(_dialled, number.split("."))) for number in found.group("serial", "part", "year") if number
    )
    return re.sub(r"\d+", lambda digits: _dialled(digits[0]), spelled(found["body"])) + f" {numbers}"


def _masked(found: RuleMatch) -> str:
    if found["only_tail"]:
        return f"ending in {_dialled(found['only_tail'])}"
    parts = _dialled(found["head"] or found["only_head"]), "hidden digits", _dialled(found["tail"] or "")
    return ", ".join(filter(None, parts))


def _mobile(found: RuleMatch) -> str:
    return ("plus " if found["country"] else "") + _dialled(" ".join(filter(None, found.groups())))


def _year(year: str) -> str:
    century = year[:2]
    rest = int(year[2:])
    if century == "20" and rest < 10:
        return "two thousand" + (f" {rest}" if rest else "")
    return f"{century} hundred" if not rest else f"{century} oh {rest}" if rest < 10 else f"{century} {rest}"


def _ordinal(day: str) -> str:
    number = int(day)
    return f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def _month(found: RuleMatch) -> str:
    return next(month for month in _MONTHS if month.startswith(found["name"]))


def _date(found: RuleMatch) -> str:
    return f"{_MONTHS[int(found['month']) - 1]} {found['day']}, {found['year']}"


def _time(found: RuleMatch) -> str:
    hour = int(found["hour"])
    minute = int(found["minute"])
    second = int(found["second"] or 0)
    half = (found["half"] or "").upper() or ("A" if hour in (0, 24) else "P" if hour > 12 else "")
    minutes = f" {('oh ' if minute < 10 else '')}{minute}" if minute else "" if half else " o'clock"
    return f"{hour % 12 or 12}{minutes}" + (f" {half}M" if half else "") + (f" and {second} seconds" if second else "")


def _money(found: RuleMatch) -> str:
    one, several, hundredth, hundredths = _CURRENCIES[found["sign"]]
    amount = found["amount"]
    scale = found["scale"]
    whole, _, decimals = amount.partition(".")
    if scale or len(decimals) not in (0, 2) or "to" in amount:
        return " ".join(filter(None, (amount, _SCALES.get(scale, scale), several)))
    cents = int(decimals or 0)
    parts = [f"{whole} {one if whole == '1' else several}"] if whole != "0" or not cents else []
    return " and ".join(parts + ([f"{cents} {hundredth if cents == 1 else hundredths}"] if cents else []))


BEFORE_MARKDOWN = rules(
    (MASKED, _masked),
    (rf"{DOCUMENT_YEAR}(?:No\. ?(\d{{1,6}})|(\d{{1,6}}) ?号)", lambda m: f" number {m[2] or m[3]} of {m['year']}"),
)

AFTER_MARKDOWN = rules(
    (STANDARD, _standard),
    (rf"(?<=\d){DASH}(?={YEAR}[-/.]\d\d?[-/.]\d)|(?<=:\d\d){DASH}(?=\d)|(?<=[\d ][AaPp][Mm]){DASH}(?=\d)", " to "),
    (DATE, _date),
    (rf"(?P<year>{YEAR})年(?P<month>{MONTH})月(?P<day>{DAY})日", _date),
    (r"\bNo\. ?(?=\d)|#(?=\d)", "number "),
    # Numbers to dial or to quote
    (MOBILE + _NO_QUANTITY, _mobile),
    (r"\+\d{1,3}(?:[ -]\(?\d{2,5}\)?){2,4}(?!\d)", lambda m: "plus " + _dialled(m[0])),
    (r"(?<![\d.])(?:1-)?(?:\(\d{3}\) ?|\d{3}-)\d{3}-\d{4}(?!\d)", lambda m: _dialled(m[0])),
    (r"(?<![\d.,])0\d{2,4}[- ]\d{3,8}(?:[- ]\d{3,4})?(?!\d)", lambda m: _dialled(m[0])),
    (
        rf"({_CALL}(?: number)?(?: is| on| at)?[.:]? )(\d{{3,20}}(?:-\d{{3,8}})?){_NO_QUANTITY}",
        lambda m: m[1] + _dialled(m[2]),
    ),
    (r"(?<![\d.,])\d{3,6}(?= (?:hotline|helpline)\b)", lambda m: _dialled(m[0])),
    (rf"(?<![\d.,$€£¥])\d{{7,}}+(?<!000)X?{_NO_QUANTITY}", lambda m: _dialled(m[0])),
    # Times, years and ranges
    (rf"{TIME}(?: ?(?P<half>[AaPp])(?:[Mm]\b|\.[Mm]\.))?", _time),
    (rf"(?<![$€£¥])({YEAR}){DASH}({YEAR}){_NO_QUANTITY}", lambda m: f"{_year(m[1])} to {_year(m[2])}"),
    (rf"(?:(?<=[\d%])|(?<=°[CF])){DASH}(?=-?[$€£¥]?\d)", " to "),
    (
        rf"{_MONTH_NAME}\.? (?P<day>{DAY})(?:st|nd|rd|th)?\b"
        rf"(?: to (?P<last>{DAY})\b(?! [A-Z]))?(?:,? (?P<year>{YEAR}))?",
        lambda m: (
            f"{_month(m)} {' to '.join(map(_ordinal, filter(None, (m['day'], m['last']))))}"
            + (f", {_year(m['year'])}" if m["year"] else "")
        ),
    ),
    (
        rf"(?<![\d.,])\b(?P<day>{DAY}) {_MONTH_NAME}(?! \d\d?[a-z])",
        lambda m: f"the {_ordinal(m['day'])} of {_month(m)}",
    ),
    (
        rf"(\b(?i:in|since|until|by|before|after|from|of|year|{'|'.join(_MONTHS)}),? )({YEAR}){_NO_QUANTITY}"
        rf"(?:( to | and )({YEAR}))?",
        lambda m: m[1] + _year(m[2]) + (m[3] + _year(m[4]) if m[4] else ""),
    ),
    # Amounts
    (r"(?<![\w-])-(?=[$€£¥]?\d)", "minus "),
    (
        rf"(?P<sign>[$€£¥]) ?(?P<amount>{NUMBER}(?: to {NUMBER})?)"
        rf"(?: ?(?P<scale>thousand|million|billion|trillion|{'|'.join(_SCALES)})\b)?",
        _money,
    ),
    (
        rf"({NUMBER}) ?({'|'.join(_UNITS)})(?![A-Za-z])",
        lambda m: f"{m[1]} {_UNITS[m[2]].format(s=('s' if m[1] != '1' else ''))}",
    ),
    (r"(?<=[a-z\d])/(?=(?:hour|day|week|month|year|person)\b)", " per "),
    (rf"(?<![\d/])(?:{'|'.join(_FRACTIONS)})(?![\d/])", lambda m: _FRACTIONS[m[0]]),
)
