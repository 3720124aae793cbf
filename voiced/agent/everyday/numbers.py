"""Numbers as a transcript spells them. cn2an would read the Mandarin ones, but takes a third of a second to import."""

import math
import re

from voiced.errors import VoicedError
from voiced.language.everyday import Grammar

_SCALES = (10, 100, 1000)


class UnclearError(VoicedError):
    pass


def number(text: str, grammar: Grammar) -> float:
    """The value of what a grammar's term for a number has matched. "a" is one."""
    if digits := re.match(r"[\d.]+", text):
        return float(digits[0])
    whole, *tenths = grammar.pattern("$decimal_point").split(text)
    return _whole(grammar.values_in("numeral", whole) or [1]) + sum(number(part, grammar) / 10 for part in tenths)


def _whole(numerals: list[int]) -> int:
    total = 0
    pending = 0
    last_scale = math.inf
    for numeral in numerals:
        if numeral in _SCALES and numeral < last_scale:
            total += (pending or 1) * numeral
            pending = 0
            last_scale = numeral
        elif numeral not in _SCALES and pending % 10 == 0:
            pending += numeral
        else:
            raise UnclearError("These are several numbers, as in 三五分钟.")
    return total + pending
