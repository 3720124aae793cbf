"""The title and date of one row of a list."""

import re
from collections.abc import Iterable, Iterator

from voiced.reading.dates import DATE, abridged_date, first_date, leading_date
from voiced.reading.fields import fields
from voiced.reading.layout import Anchor
from voiced.reading.markup import BLOCKS, Element, names, plain, text_of
from voiced.reading.words import squeezed, tidy

_TITLE_CLASS = re.compile(r"tit|name|(?<![a-z])(?:bt|til)(?![a-z])")
_STAMP = r"[\[(（【]?(?:\d{4}[-/.]\d\d?[-/.]\d\d?(?: \d\d:\d\d(?::\d\d)?)?)[\])）】]?"
_TRIMMINGS = re.compile(rf"^[·•●■◆▪>»\s]+|^{_STAMP}\s*|\s*{_STAMP}$")
_DATE_PART = re.compile(r"[\d\-/.年月日: ]{1,16}")
_BRACKETS = "[]()（）【】| "
_LONGEST_STAMP = 45


def link_title(anchor: Anchor) -> str:
    """Lists cut long titles short, and keep the whole in an attribute."""
    shown = _TRIMMINGS.sub("", _shown(anchor)[:500])
    hint = anchor.element.get("title")
    if not hint and (parent := anchor.element.getparent()) is not None:
        hint = parent.get("title") or next((inner.get("title") for inner in anchor.element.iterfind("*[@title]")), "")
    whole = plain(re.sub(r"^\s*(?:文章)?标题[:：]([^\r\n]*)[\s\S]*", r"\1", (hint or "")[:500]))
    stem = squeezed(re.sub(r"^[\[【][^\]】]{1,10}[\]】]", "", shown)).rstrip(".…。")
    is_whole = squeezed(whole).find(stem[:12]) >= 0 and len(squeezed(whole)) >= len(stem)
    return whole if whole and (is_whole or (len(whole) > 7 and squeezed(whole) in stem)) else shown


def _shown(anchor: Anchor) -> str:
    """A link may wrap its whole row, with the date and a summary."""
    if not len(anchor.element):
        return anchor.text
    inner = [(element, text) for element in anchor.element.iterdescendants() if (text := text_of(element))]
    words = [(element, text) for element, text in inner if len(text) > 3 and not _is_stamp(text)]
    for element, text in reversed(words):
        if element.tag in ("h1", "h2", "h3", "h4", "h5", "h6") or _TITLE_CLASS.search(names(element)):
            return text
    for element, text in words:
        if element.tag in BLOCKS and not any(child.tag in BLOCKS for child in element):
            return text
    text = anchor.text
    for element, part in inner:
        if element.tag in ("span", "i", "time", "div", "p") and _is_stamp(part) and not part.isdigit():
            text = text.removeprefix(part) if text.startswith(part) else text.removesuffix(part)
    return text.strip()


def _is_stamp(text: str) -> bool:
    return bool(_DATE_PART.fullmatch(text.strip(_BRACKETS))) or bool(len(text) < 22 and DATE.search(text))


def pieces(elements: Iterable[Element]) -> Iterator[str]:
    for element in elements:
        yield from element.itertext()
        yield element.tail or ""


def row_date(texts: Iterable[str], title: str, url: str) -> str | None:
    """Dates in the title or a summary are not the row's. Of several, the published one is labelled, or else last."""
    parts = [part for text in texts if (part := tidy(text))]
    stem = squeezed(title)
    own = [part for part in parts if len(part) < 5 or squeezed(part).rstrip(".…") not in stem]
    short = [part for part in own if len(part) <= _LONGEST_STAMP and not re.search("。|今天是|施行|通过|令第", part)]
    days = [day for part in short if (day := first_date(part.replace(title, "")))]
    if len(days) > 1:
        return next(filter(None, map(leading_date, fields(short).get("published", []))), days[-1])
    if days:
        return days[0]
    digits = [bare for part in short if _DATE_PART.fullmatch(bare := part.strip(_BRACKETS))]
    for text in (" ".join(digits), " ".join(digits[-2:]), *digits):
        if day := abridged_date(text, url):
            return day
    # A search result's date may lead its summary, and a plain row's may end its link.
    edges = (re.search(rf"^{_STAMP} |{_STAMP}$", part[:30] + " " + part[-30:]) for part in own)
    return next((first_date(edge[0]) for edge in edges if edge), None)
