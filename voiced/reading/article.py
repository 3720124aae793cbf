"""Splits an article into its heading, the facts around it and its text."""

import re
from datetime import date

from voiced.reading.body import without_boilerplate
from voiced.reading.boilerplate import is_control
from voiced.reading.dates import DATE, first_date, leading_date
from voiced.reading.document import Document
from voiced.reading.fields import Fields, awaits_value, fields, is_labelled, is_metadata_table
from voiced.reading.issuers import issuer
from voiced.reading.layout import Layout
from voiced.reading.numbers import own_number
from voiced.reading.sections import is_heading, sections
from voiced.reading.titles import Heading
from voiced.reading.words import is_sentence

_DATE_TAGS = "pubdate firstpublishedtime publishdate publishtime article:published_time datepublished".split()
_HEADINGS = ("h1", "h2", "h3", "h4")
_REACH = 40  # lines; a metadata table may take two for each of its fields
_NOT_PUBLISHED = re.compile(r"成文|实施|施行|生效|失效|废止|截[止至]|有效|今天|今日|星期|通过|修[订正]|报名")
_LAPSED_STATUS = re.compile("已?(?:失效|废止|过期)|无效|否")
_LAPSED_MARK = re.compile(r"(?:^|[【\[（(])(?:本?文件?)?已?(?:失效|废止|[Ee]xpired|[Rr]epealed)(?:$|[】\]）)])")
_EVENT_TIME = re.compile(r"(?:时 ?间|日 ?期)[:：].{6,24}(?:[上下]午|至|起|\d时$|[（(](?:周|星期))")


class Article:
    def __init__(self, page: Layout, heading: Heading, body: range, is_marked: bool, listed: set[int]) -> None:
        self._page = page
        self._heading = heading
        self._listed = listed
        self._start = body.start if is_marked and not self._opens_with_heading(body) else self._after_byline(body)
        self.body = range(self._start, max(self._start, body.stop))
        top = heading.lines.start if heading.lines else self._start
        self._above = self._own(range(min(top, self._start) - _REACH, top))[-_REACH:]
        self._byline = self._own(range(top, min(self._start, top + _REACH)))
        self._fields = fields(self._above + self._byline)

    def shown_date(self) -> str | None:
        """The date that the page prints beside its title."""
        return _labelled(self._fields, "published") or self._byline_date()

    def document(self, meta: dict[str, str]) -> Document:
        page = self._page
        title = self._heading.text
        kept = [page.lines[at] for at in without_boilerplate(page, self.body)]
        lines = [line.text for line in kept]
        # Some sites put the metadata table below the text.
        after = fields(self._own(range(self.body.stop - 3, self.body.stop + 15)))
        opening = fields(lines[:8]) if any(map(is_labelled, lines[:2])) else {}
        labelled = {"source": [meta.get("contentsource", "")]} | after | opening | self._fields
        tagged = next(filter(None, (leading_date(meta.get(name, "")) for name in _DATE_TAGS)), None)
        beside = [line for line in [*self._above[-2:], *self._byline] if not is_sentence(line)]
        number = own_number(labelled.get("number", []), title, lines) or own_number([], "", beside)
        # The tag may hold the day that the page was last rebuilt, so a plain label counts for more.
        published = _labelled(self._fields, "published") or tagged or self._byline_date()
        return Document(
            title=title,
            issuer=issuer(labelled, title, number, lines),
            doc_number=number,
            published_at=published or _labelled(labelled, "published") or _labelled(labelled, "revised"),
            is_lapsed=_is_lapsed(labelled, [title, *beside]),
            text="\n".join(lines),
            sections=sections(f"# {line.text}" if line.block.tag in _HEADINGS else line.text for line in kept),
            tables=[table for at, table in page.tables if at in self.body],
        )

    def _own(self, lines: range) -> list[str]:
        page = self._page
        return [page.lines[at].text for at in lines if 0 <= at < len(page.lines) and at not in self._listed]

    def _opens_with_heading(self, body: range) -> bool:
        """A marked box sometimes takes in the heading and byline too."""
        page = self._page
        shown = self._heading.lines
        if shown and shown.start in body and any(map(_is_byline, page.texts(shown.stop, shown.stop + 2))):
            return True
        return (
            bool(body)
            and _is_byline(page.lines[body.start].text)
            and "索引号" in "".join(page.texts(body.start, body.start + 4))
        )

    def _after_byline(self, body: range) -> int:
        shown = self._heading.lines
        lines = self._page.lines
        start = body.start
        if shown and shown.stop > start and not any("。" in text for text in self._page.texts(start, shown.start)):
            start = shown.stop
        for at in range(start, min(start + _REACH, body.stop)):
            text = lines[at].text
            if at < start:
                continue
            if lines[at].is_row:
                table = self._page.extents[lines[at].block].lines
                if not is_metadata_table(self._page.texts(table.start, table.stop)):
                    break
                start = table.stop
            elif is_heading(text) or _EVENT_TIME.match(text):
                break
            elif is_labelled(text) or is_control(text) or _is_stamp(text):
                start = at + 1
            elif is_sentence(text) or at > start + 1:
                break
            elif at == start > 0 and awaits_value(lines[at - 1].text) and not text.endswith("："):
                start = at + 1
        return start

    def _byline_date(self) -> str | None:
        near = [*self._byline, *self._above[-2:]] if self._heading.lines else self._above[-6:] + self._byline
        stamps = [
            line for at, line in enumerate(near) if _is_stamp(line) and not (at and _is_other_label(near[at - 1]))
        ]
        return _labelled(fields(near), "dated") or next(filter(None, map(first_date, stamps)), None)


def _labelled(found: Fields, kind: str) -> str | None:
    return next(filter(None, map(leading_date, found.get(kind, []))), None)


def _is_lapsed(found: Fields, around_title: list[str]) -> bool:
    is_marked = any(map(_LAPSED_STATUS.match, found.get("status", []))) or any(map(_LAPSED_MARK.search, around_title))
    return is_marked or (_labelled(found, "expires") or "9") < date.today().isoformat()


def _is_byline(line: str) -> bool:
    return is_labelled(line) or (_is_stamp(line) and "日" not in line)


def _is_other_label(line: str) -> bool:
    return len(line) < 12 and bool(_NOT_PUBLISHED.search(line))


def _is_stamp(line: str) -> bool:
    """A date with at most a time, a source or some buttons beside it."""
    found = DATE.search(line) if len(line) < 120 else None
    if not found or is_sentence(line) or _NOT_PUBLISHED.search(line[: found.end() + 6]) or line.startswith("（"):
        return False
    before = line[: found.start()]
    after = line[found.end() :]
    # Boxes set side by side leave no space between their texts, but prose writes its dates with 年, 月 and 日.
    if found[0].isascii():
        return not after.lstrip().startswith(("至", "起", "前", "~"))
    return not re.match(r"[^\W\d来]", after) and not before[-1:].isalpha()
