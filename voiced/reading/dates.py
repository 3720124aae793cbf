"""Dates in the shapes that Chinese and English pages write them."""

import re
from datetime import date

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_YEAR = r"(?:19|20)\d\d"
_DIGITS = str.maketrans("〇○零OoΟО一二三四五六七八九", "0000000123456789")
DATE = re.compile(
    rf"(?<!\d)(?P<y1>{_YEAR}|２０\d\d) ?[-/.年－—–．] ?(?P<m1>\d\d?) ?[-/.月－—–．] ?"
    r"(?P<d1>\d\d?)(?:(?!\d)|(?=\d\d:))(?: ?日)?"
    r"|(?P<y2>[一二][〇○零OΟО0一二三四五六七八九]{3})年(?P<m2>[一二三四五六七八九十]{1,2})月"
    r"(?P<d2>[一二三四五六七八九十]{1,3})日"
    rf"|\b(?P<m3>{_MONTH}) (?P<d3>\d\d?)(?:st|nd|rd|th)?(?:, ?| )(?P<y3>{_YEAR})"
    rf"|\b(?P<d4>\d\d?) (?P<m4>{_MONTH}),? (?P<y4>{_YEAR})",
    re.IGNORECASE,
)
_COMPACT = re.compile(rf"({_YEAR})(\d\d)(\d\d)(?:\d{{4}}|\d{{6}})?(?!\w)")
# Calendar tiles put the parts in separate boxes: "18" over "2024-05", or "05-18" over "2024".
_TILES = [
    re.compile(shape)
    for shape in (
        rf"(?P<d>\d\d?)日? (?P<y>{_YEAR}) ?[-/.年] ?(?P<m>\d\d?)月?",
        rf"(?P<y>{_YEAR})[-/.年 ] ?(?P<m>\d\d?)[-/.月]? ?(?<!\d)(?P<d>\d\d?)日?",
        rf"(?P<m>\d\d?) ?[-/.月] ?(?P<d>\d\d?)日? (?P<y>{_YEAR})年?",
        r"(?P<y>[012]\d)[-/](?P<m>\d\d)[-/](?P<d>\d\d)",
        rf"(?P<y>{_YEAR})(?P<m>\d\d)(?P<d>\d\d)",
    )
]
_YEARLESS = re.compile(r"(\d\d?)[-/.月](\d\d?)日?(?: \d\d:\d\d)?")


def first_date(text: str) -> str | None:
    return _iso(DATE.search(text))


def leading_date(text: str) -> str | None:
    """The date that a field's value starts with."""
    text = text.lstrip("[【(（ ")
    if compact := _COMPACT.match(text):
        return _valid(*map(int, compact.groups()))
    return _iso(DATE.match(text))


def is_date(text: str) -> bool:
    return bool(DATE.fullmatch(text))


def abridged_date(text: str, url: str) -> str | None:
    """A list row's date when it is in pieces. One with no year counts only if the link names that month's year."""
    for shape in _TILES:
        if found := shape.fullmatch(text):
            year = int(found["y"])
            return _valid(year if year > 99 else 2000 + year, int(found["m"]), int(found["d"]))
    if found := _YEARLESS.fullmatch(text):
        month, day = map(int, found.groups())
        if named := re.search(rf"[/t_]({_YEAR})(?:[-/]0?{month}[-/]|/?{month:02}(?:\d\d)?(?!\d))", url):
            return _valid(int(named[1]), month, day)
    return None


def _iso(found: re.Match[str] | None) -> str | None:
    if not found:
        return None
    parts = {name[0]: _number(value) for name, value in found.groupdict().items() if value}
    return _valid(parts["y"], parts["m"], parts["d"])


def _number(text: str) -> int:
    if text[:3].casefold() in _MONTHS:
        return _MONTHS.index(text[:3].casefold()) + 1
    tens, ten, units = text.translate(_DIGITS).partition("十")
    if not f"0{tens}{units}".isdecimal():
        return 0
    return int(tens or 1) * 10 + int(units or 0) if ten else int(tens)


def _valid(year: int, month: int, day: int) -> str | None:
    try:
        found = date(year, month, day).isoformat()
    except ValueError:
        return None
    # Publishing systems print the start of their clock for a date that was left blank.
    return None if year < 1912 or found == "1970-01-01" else found
