"""A page's title, without the names of its site and column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from voiced.reading.boilerplate import CRUMBS, is_control, is_footer
from voiced.reading.dates import DATE
from voiced.reading.fields import fields, is_labelled
from voiced.reading.layout import Layout
from voiced.reading.markup import names
from voiced.reading.numbers import is_number
from voiced.reading.words import joined, squeezed

# A hyphen between digits or Latin letters belongs to the title, as in 2021-2025.
_SEPARATOR = re.compile(r" ?(?:[_|｜»]+|::|>+) ?| [-–—]+ |(?<![0-9A-Za-z-])-+|-+(?![0-9A-Za-z-])")
_SITE = re.compile(
    r"(?!.*关于).{0,24}(?:网站?|门户|政府|委员会|办公[室厅]|[局厅部委署院]|平台|在线|之窗)|首页|home", re.I
)
_TITLE_CLASS = re.compile(r"tit(?:le)?(?![a-z])|biaoti|headline|(?<![a-z])(?:bt|ti)(?![a-z])")
_GENERIC = re.compile(
    r"正文|(?:文章|信息)?列表页?|(?:文章|信息|内容|新闻)?(?:详情|详细|内容)页?|无标题文档|untitled.*", re.IGNORECASE
)
_TAG_SCORES = {"h1": 3.0, "h2": 2.0, "h3": 1.5, "h4": 1.0}
_LONGEST = 300


class Heading(NamedTuple):
    text: str
    lines: range | None = None  # where the page shows it


class Titles:
    def __init__(self, page: Layout, meta: dict[str, str], tab: str) -> None:
        self._page = page
        self._meta = meta
        self._tab = tab[: 2 * _LONGEST]
        parts = [part.strip() for part in _SEPARATOR.split(self._tab) if part.strip()]
        self._link_texts = {anchor.text for anchor in page.anchors}
        self.site_name = meta.get("sitename") or meta.get("og:site_name")
        if not self.site_name and len(parts) > 1:
            self.site_name = next((part for part in (parts[-1], parts[0]) if _SITE.fullmatch(part)), None)
        self._parts = [part for part in parts if not self._is_site(part) and not _GENERIC.fullmatch(part)]

    def declared(self) -> str | None:
        """Some templates put the site's or the column's name in the tag, on every page."""
        title = self._meta.get("articletitle", "")[:_LONGEST]
        if self.site_name:
            title = re.sub(rf" ?[-_|—]+ ?{re.escape(self.site_name[:_LONGEST])}$", "", title)
        is_template = title in ("", self.site_name, self._meta.get("columnname")) or _GENERIC.fullmatch(title)
        return None if is_template else title

    def of_list(self) -> str:
        if column := self._meta.get("columnname"):
            return column
        trail = next((line.text for line in self._page.lines if CRUMBS.match(line.text)), "")
        steps = [step.strip() for step in re.split("[>›»/→:：]", trail[:_LONGEST])[1:]]
        crumbs = [step for step in steps if step not in ("", "首页", self.site_name) and not _GENERIC.fullmatch(step)]
        shown = [crumb for crumb in crumbs if crumb in self._parts or (" " in self._tab and crumb in self._tab)]
        # The most specific part is the farthest from the site's name.
        parts = self._parts[::-1] if self.site_name and self._tab.startswith(self.site_name) else self._parts
        # A <title> in one piece that is nowhere in the trail is the same on every page.
        if crumbs and parts == [self._tab]:
            parts = []
        return next(iter(shown[-1:] or parts or crumbs[-1:]), self._tab)

    def of_article(self, body: range) -> Heading:
        # The heading is above the first sentence, which may be well inside the element taken for the body.
        opening = next((at for at in body if "。" in self._page.lines[at].text), body.start if body else None)
        opening = len(self._page.lines) if opening is None else opening
        declared = self.declared()
        if declared and not self._is_site(declared):
            return self._located(declared, opening)
        scored = list(self._candidates(opening))
        if declared:
            scored.append((3 if declared == self._tab else 8, self._located(declared, opening)))
        if named := max(self._parts, key=len, default=None):
            # One that the page does not show may be the site's name, so a line above a byline outranks it.
            found = self._located(named, opening)
            scored.append((2 if len(named) < 8 or self._is_column(named) else 4 if found.lines else 3, found))
        if shared := self._meta.get("og:title"):
            scored.append((4.1 if shared != self._tab else 1, self._located(shared, opening)))
        for value in fields(self._page.texts(opening - 40, opening)).get("title", [])[:1]:
            scored.append((6.5 if len(value) > 7 else 2, self._located(value, opening)))
        score, best = max(scored, key=lambda pair: pair[0], default=(0, Heading("")))
        return best if score >= 2 else Heading(self._tab or best.text)

    def _candidates(self, opening: int) -> Iterator[tuple[float, Heading]]:
        page = self._page
        tab = squeezed(self._tab)
        looks = {range(at, at + 1): 0.0 for at in range(max(opening - 40, 0), min(opening + 1, len(page.lines)))}
        for element, (lines, _) in page.extents.items():
            if 0 < len(lines) <= 3 and lines.start <= opening + 5:
                look = _TAG_SCORES.get(str(element.tag), 0) + (1.5 if _TITLE_CLASS.search(names(element)) else 0)
                looks[lines] = max(look, looks.get(lines, 0)) if look or lines in looks else -9
        longest_part = max(map(len, self._parts), default=0)
        for lines, look in looks.items():
            parts = page.texts(lines.start, lines.stop)
            text = joined(parts)
            if look < 0 or not 1 < len(text) <= _LONGEST or any(map(_is_no_title, parts)):
                continue
            below = [_is_byline(line) for line in page.texts(lines.stop, lines.stop + 2)]
            if self._is_site(text) and (text == self.site_name or not any(below)):
                continue
            in_tab = squeezed(text) in tab and (text in self._parts or len(text) > 0.6 * longest_part)
            score = look + (4 if len(text) > 7 else 1.5) * in_tab + min(len(text), 30) / 30
            score += 3 - below.index(True) if any(below) else 0
            score -= (
                (1.5 if len(text) < 6 else 0)
                + (3 if text in self._link_texts else 0)
                + (3 if lines.start in page.furniture else 0)
            )
            score -= (
                (2 if self._is_column(text) else 0)
                + (3 if self._is_site(text) else 0)
                + min(abs(opening - lines.start) / 20, 2)
            )
            yield score, Heading(text, lines)

    def _located(self, title: str, opening: int) -> Heading:
        """Where the page shows this title, and the whole of it if it came cut short."""
        stem = squeezed(title).rstrip(".…")
        page = self._page
        is_cut = title.endswith(("...", "…"))
        found: list[Heading] = []
        for at in range(max(opening - 400, 0), min(opening + 6, len(page.lines))):
            if not stem.startswith(squeezed(page.lines[at].text[:_LONGEST])[: len(stem)]):
                continue
            for stop in range(at + 1, at + 5):
                shown = joined(page.texts(at, stop))
                if squeezed(shown) == stem or (is_cut and squeezed(shown).startswith(stem)):
                    found.append(Heading(shown if is_cut else title, range(at, stop)))
                    break
        above_byline = (shown for shown in found if shown.lines and self._has_byline(shown.lines.stop))
        return next(above_byline, found[0] if found else Heading(title))

    def _has_byline(self, at: int) -> bool:
        return any(map(_is_byline, self._page.texts(at, at + 2)))

    def _is_column(self, text: str) -> bool:
        return text == self._meta.get("columnname") or (len(text) < 12 and text in self._link_texts)

    def _is_site(self, text: str) -> bool:
        return text == self.site_name or bool(
            _SITE.fullmatch(text) and not re.search("[：，“《 ]|召开|赴|到|调研", text)
        )


def _is_byline(line: str) -> bool:
    return len(line) < 150 and "。" not in line and (is_labelled(line) or bool(DATE.match(line.lstrip("[【"))))


def _is_no_title(line: str) -> bool:
    is_furniture = is_control(line) or is_footer(line) or is_labelled(line) or bool(_GENERIC.fullmatch(line))
    is_stamp = bool(DATE.match(line)) and len(line) < 22
    return is_furniture or is_stamp or line.endswith(("。", "：")) or (is_number(line) and len(line) < 16)
