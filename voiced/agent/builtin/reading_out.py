"""A page's own words as a spoken answer of about three sentences, and the rest when the user asks for it."""

from urllib.parse import urlsplit

from voiced.agent.wording import dated, day, first_part, running_text
from voiced.language import Language
from voiced.tools.pages import Page

_PART_CHARS = {"zh": 110, "en": 300}
_PARTS_AT_ONCE = 3


class Reading:
    def __init__(self, page: Page, language: Language) -> None:
        self.page = page
        self._language, self._lines, self._part_chars = language, language.lines, _PART_CHARS[language.code]
        self._labels = self._lines.sections
        sections = page.document.sections
        self._unsaid = {name: running_text(sections[name], language) for name in self._labels if name in sections}
        if not self._unsaid:
            self._unsaid[""] = running_text((page.excerpt or page.document.text).removeprefix(page.title), language)

    def opening(self, topic: str, asked: list[str], *, is_saved: bool) -> str:
        page, lines = self.page, self._lines
        site = page.site_name or page.issuer or urlsplit(page.source_url).hostname
        when = dated(page.published_at, self._language)
        about = lines.about.format(topic=topic) if topic else ""
        saved = lines.saved_on.format(date=day(page.fetched_at, self._language)) if is_saved else ""
        return about + lines.source.format(site=site, dated=when, title=page.title) + saved + self.sections(asked)

    def sections(self, asked: list[str]) -> str:
        sections = self.page.document.sections
        if not (found := [name for name in asked if name in sections]):
            return self.more()
        self._unsaid |= {name: running_text(sections[name], self._language) for name in found}
        return self._say(found)

    def more(self) -> str:
        return self._say(list(self._unsaid)[:_PARTS_AT_ONCE]) if self._unsaid else self._lines.no_more

    def _say(self, names: list[str]) -> str:
        answer = ""
        for name in names:
            said, rest = first_part(self._unsaid[name], self._part_chars * (2 if len(names) == 1 else 1))
            # A guide's list of papers must not sound complete when it is not.
            answer += self._labels.get(name, "") + (
                said.rstrip("。；，.;, ") + self._lines.and_so_on if rest and name else said
            )
            if rest:
                self._unsaid[name] = rest
            else:
                del self._unsaid[name]
        return (answer + self._lines.offer_more * bool(self._unsaid)).strip()
