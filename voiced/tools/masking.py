"""Hides the ID and mobile numbers of private people. Hotlines and office landlines stay."""

import re

_GAP = r"[ \-－]?"
_BORN = rf"(?:0[1-9]|1[0-2]){_GAP}(?:0[1-9]|[12]\d|3[01])"
_NUMBER = re.compile(
    rf"(?<![\dA-Za-z])(?:[1-9]\d{{5}}{_GAP}(?:19|20)\d\d{_GAP}{_BORN}{_GAP}\d{{3}}[\dXx]"  # an ID
    rf"|[1-9]\d{{7}}{_BORN}\d{{3}}"  # one from before 1999
    rf"|(?:\+?(?:00)?86{_GAP})?1[3-9]\d{_GAP}\d{{4}}{_GAP}\d{{4}})(?!\d)"
)
_NARROW = str.maketrans("０１２３４５６７８９Ｘｘ＋\u3000\xa0", "0123456789Xx+  ")


def masked(text: str) -> str:
    """Keeps the first 3 and the last 2 characters of each number."""
    parts = []
    end = 0
    for found in _NUMBER.finditer(text.translate(_NARROW)):
        parts += [text[end : found.start() + 3], "*" * (len(found[0]) - 5)]
        end = found.end() - 2
    return "".join([*parts, text[end:]])
