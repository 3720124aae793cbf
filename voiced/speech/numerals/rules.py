"""What the reading rules of both languages are made of.

Each rule is one pass over the sentence. Its pattern either has a bounded length or begins only at a number's first
digit, so reading takes linear time.
"""

import re
from collections.abc import Callable, Iterable

RuleMatch = re.Match[str]
Replacement = str | Callable[[RuleMatch], str]
Rule = tuple[re.Pattern[str], Replacement]

NUMBER = r"(?<!\d)(?:\d{1,3}(?:,\d{3}){1,4}(?!\d)|\d++)(?:\.\d++)?"
YEAR = r"(?<!\d)(?:1[89]|20)\d\d(?!\d)"
MONTH = r"(?:1[0-2]|0?[1-9])(?!\d)"
DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
DATE = rf"(?P<year>{YEAR})(?P<mark>[-/.])(?P<month>{MONTH})(?P=mark)(?P<day>{DAY})(?!\.\d)"
TIME = r"(?<![\d:])(?P<hour>2[0-4]|[01]?\d)[:：](?P<minute>[0-5]\d)(?:[:：](?P<second>[0-5]\d))?(?!\d)"
DASH = r" ?(?:[-~–—]|——|--) ?"
MOBILE = r"(?<![\d.])(?:\+(?P<country>86)[ -]?)?(?P<first>1[3-9]\d)[ -]?(?P<second>\d{4})[ -]?(?P<third>\d{4})(?!\d)"
# Two stars would be bold type.
MASKED = (
    r"(?<!\d)(?P<head>\d{3,14})(?:\\?\*){3,16}(?P<tail>\d{1,6}X?)(?!\d)"
    r"|(?<![\d*])(?P<only_head>\d{3,14})(?:\\?\*){4,16}"
    r"|(?<![\d*\\])(?:\\?\*){4,16} ?(?P<only_tail>\d{3,4})(?![\d*])"
)
# The code of a standard, such as GB/T 35273-2020: of a known body, or with the /T or /Z that marks one.
STANDARD = (
    r"(?<![A-Za-z\d])(?P<body>(?:[A-Z]{2,3}\d{0,4}/[TZ]|T/[A-Z]{2,8}|ISO/[A-Z]{2,4}|DB\d{2,4}(?!\d)/?"
    r"|GBZ?|ISO|IEC|IEEE|RFC|JGJ|JTG|CJJ|GA|HJ|WS|EN|BS)) ?"
    r"(?P<serial>\d{1,6}(?:\.\d{1,3}){0,2})(?:[-–—:：](?P<part>\d{1,2}(?=[-–—:：])))?(?:[-–—:：](?P<year>\d{1,4}))?(?![\d元%]|\.\d)"
)
DOCUMENT_YEAR = rf"[〔\[【（(﹝［] ?(?P<year>{YEAR}) ?[〕\]】）)﹞］] ?"


def spelled(code: str) -> str:
    """GB/T as G B T."""
    return " ".join(re.findall(r"[A-Z]|\d+", code))


def rules(*pairs: tuple[str, Replacement]) -> list[Rule]:
    # With ASCII, a Chinese character next to a digit or a letter is a word boundary.
    return [(re.compile(pattern, re.ASCII), replacement) for pattern, replacement in pairs]


def apply(steps: Iterable[Rule], text: str) -> str:
    for pattern, replacement in steps:
        text = pattern.sub(replacement, text)
    return text
