"""Finds the lines that are an article's text."""

import re
from itertools import accumulate

import trafilatura
from lxml import etree

from voiced.reading.boilerplate import ends_article, is_control, is_footer, is_postscript
from voiced.reading.layout import Layout, Line
from voiced.reading.markup import names
from voiced.reading.words import is_sentence, squeezed

# What the common publishing systems call the box that their editor fills.
_EDITOR = re.compile(
    r"(?<![\w-])(?:trs_(?:u?editor\w*|preappend)|ucap-content|(?:font_?)?zoom(?:con)?|vsb_content\w*|v_news_content"
    r"|pages_content|ivs_content|j-fontcontent|article[-_]?(?:body|content)|content_article)(?![\w-])"
)
# Its time grows faster than the page. On a page this long, the text outweighs everything else without its help.
_MOST_TAGS_FOR_TRAFILATURA = 3000
_PICTURES = ("img", "iframe", "embed")
_FOOTER_WEIGHT = -150
_HIDDEN_SHARE = 0.02  # pages hide copies of their text, for sharing or for phones


def editor_box(page: Layout) -> range | None:
    """The lines of the box that a publishing system marks as the article. They are none if it holds only pictures."""
    sizes = [0, *accumulate(1 if at in page.hidden else len(line.text) for at, line in enumerate(page.lines))]
    boxes = [
        lines
        for element, (lines, _) in page.extents.items()
        if (element.tag == "ucapcontent" or _EDITOR.search(names(element)))
        and (lines.start not in page.furniture if lines else next(element.iter(*_PICTURES), None) is not None)
    ]
    if not boxes:
        return None
    box = max(boxes, key=lambda lines: sizes[lines.stop] - sizes[lines.start])
    # A text pasted in several goes has several boxes, one after another.
    for other in sorted(boxes, key=lambda lines: abs(lines.start - box.start)):
        if other and other.start not in page.hidden and other.start <= box.stop + 1 and box.start <= other.stop + 1:
            box = range(min(box.start, other.start), max(box.stop, other.stop))
    return box


def find_body(page: Layout, box: range | None, listed: set[int]) -> range:
    """The marked box, or else the element whose lines weigh most. Text weighs for it; links and footers, against."""
    if box and not any(is_footer(line.text) for line in page.lines[max(box.start, box.stop - 5) : box.stop]):
        prose = [len(line.text) * (is_sentence(line.text) and not line.is_link) for line in page.lines]
        if sum(prose[box.start : box.stop]) + 200 > 0.3 * sum(
            size for at, size in enumerate(prose) if at not in page.hidden
        ):
            return box
    chosen = _chosen_by_trafilatura(page)
    weights = [
        _weight(line, at in page.furniture or at in listed, chosen is None or _key(line.text) in chosen)
        * (_HIDDEN_SHARE if at in page.hidden else 1)
        for at, line in enumerate(page.lines)
    ]
    totals = [0.0, *accumulate(weights)]
    best = max((lines for lines, _ in page.extents.values()), key=lambda held: totals[held.stop] - totals[held.start])
    if box is not None and not box and totals[best.stop] - totals[best.start] < 150:
        return box
    return best if totals[best.stop] > totals[best.start] else range(0)


def without_boilerplate(page: Layout, body: range) -> list[int]:
    kept: list[int] = []
    total, read = sum(map(len, page.texts(body.start, body.stop))), 0
    for at in body:
        line = page.lines[at]
        if ends_article(line.text):
            if not any(map(is_sentence, page.texts(at + 1, min(at + 30, body.stop)))) or read > 0.8 * total:
                break
        elif line.is_row or not (at in page.furniture or is_control(line.text) or is_footer(line.text)):
            kept.append(at)
        read += len(line.text)
    while kept and is_postscript(page.lines[kept[-1]].text):
        kept.pop()
    return kept


def _weight(line: Line, is_aside: bool, is_chosen: bool) -> float:
    if is_footer(line.text):
        return _FOOTER_WEIGHT
    if is_aside or is_control(line.text):
        return -min(len(line.text), 30)
    if line.is_link:
        return -min(line.linked, 10)
    return (len(line.text) - line.linked) * (1 if is_chosen or line.is_row else 0.3 if is_sentence(line.text) else 0.1)


def _chosen_by_trafilatura(page: Layout) -> set[str] | None:
    if sum(1 for _ in page.root.iter()) > _MOST_TAGS_FOR_TRAFILATURA:
        return None
    markup = etree.tostring(page.root, method="html", encoding="unicode")
    text = trafilatura.extract(markup, fast=True, include_comments=False, include_tables=True)
    return {_key(line) for line in text.splitlines()} if text else None


def _key(line: str) -> str:
    return squeezed(line[:60]).lstrip("-|")[:12]
