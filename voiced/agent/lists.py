"""Finds a site's list of documents or notices, and walks its pages."""

import re
from datetime import date

from voiced.agent.rounds import AgentRuntime
from voiced.agent.turn import Turn
from voiced.errors import DeniedError, VoicedError
from voiced.evidence.overlap import topic_shares
from voiced.reading.document import Link
from voiced.tools.pages import Page

MAX_LIST_PAGES = 20
_MAX_HOPS = 2
# The usual names of the sections that hold each kind of list, the likeliest first.
_SECTIONS = {
    "documents": ("政策文件", "规范性文件", "政策法规", "最新政策", "文件", "政策", "policies", "documents"),
    "names": ("公示", "名单", "公告", "notices"),
}
# Other sections that may be asked for, by what people call them. A Mandarin site is asked about in English too.
_NOTICES = re.compile("通知|公告|公示|notice|announcement", re.IGNORECASE)
_NOTICE_SECTIONS = ("通知", "公告", "公示", "notice", "announcement")
_LIST_WORDS = re.compile(
    r"规范性|政策|法规|文件|通知|公告|公示|名单|最新|最近|近期"
    r"|\b(?:polic\w+|regulations?|documents?|notices?|announcements?|lists?|names?|latest|recent)\b",
    re.IGNORECASE,
)


class Lists:
    def __init__(self, runtime: AgentRuntime, turn: Turn, kind: str, topic: str) -> None:
        self._runtime = runtime
        self._turn = turn
        self._kind = kind
        self._subject = " ".join(_LIST_WORDS.sub(" ", topic).split())
        asked_for = re.sub("最新|最近|近期|latest|recent", "", "".join(_LIST_WORDS.findall(topic)).casefold())
        notices = _NOTICES.findall(asked_for) if kind == "documents" else []
        usual = (*notices, *_NOTICE_SECTIONS) if notices else _SECTIONS[kind]
        self._sections = (asked_for, *usual) if asked_for else usual

    async def read(self, url: str) -> Page:
        self._turn.permits.addresses.note([url])
        page = await self._runtime.call(self._turn, "fetch_page", url=url)
        assert isinstance(page, Page)
        return page

    async def find(self, starts: list[str], *, is_given: bool) -> Page:
        """From the first start that leads to such a list. A list that `is_given` is taken whatever its name."""
        failure = None
        for start in starts:
            try:
                if page := await self._list_from(start, is_given=is_given):
                    return page
            except DeniedError:
                raise
            except VoicedError as error:
                failure = failure or error
        raise failure or VoicedError(
            f"{starts[0]} leads to no such list. Put the list page's own address in search.sources."
        )

    async def walk(self, page: Page, since: date | None, count: int) -> tuple[list[Link], bool]:
        """The items on the subject, newest first, and whether the list may hold more of them."""
        found: dict[str, Link] = {}
        seen = {page.source_url}
        while True:
            items = page.document.items
            following = page.document.next_page
            found |= {item.url: item for item in items if self._is_wanted(item, since) and item.url not in found}
            # A pinned item at the top may be old, so the last one tells how far the list has got.
            last = next((item.date for item in reversed(items) if item.date), None)
            is_over = (
                not following or following in seen or not items or bool(since and last and last < since.isoformat())
            )
            if is_over or len(found) >= count or len(seen) >= MAX_LIST_PAGES:
                newest = sorted(found.values(), key=lambda item: item.date or "9", reverse=True)
                return newest[:count], not is_over or len(found) > count
            assert following
            seen.add(following)
            try:
                page = await self.read(following)
            except VoicedError:
                return list(found.values()), True

    async def _list_from(self, url: str, *, is_given: bool) -> Page | None:
        seen = set()
        for _ in range(_MAX_HOPS + 1):
            page = await self.read(url)
            seen |= {url, page.source_url}
            document = page.document
            is_named_so = any(name in document.title.casefold() for name in self._sections)
            if document.items and (is_given or is_named_so):
                return page
            if is_given and self._kind == "names" and (document.tables or document.attachments):
                return page
            columns = [
                column for name in self._sections for column in document.columns if name in column.title.casefold()
            ]
            if not (url := next((column.url for column in columns if column.url not in seen), "")):
                return None
            is_given = True
        return None

    def _is_wanted(self, item: Link, since: date | None) -> bool:
        is_of_kind = self._kind != "names" or re.search("名单|name", item.title, re.IGNORECASE)
        is_recent = not (since and item.date and item.date < since.isoformat())
        return bool(
            is_of_kind and is_recent and (not self._subject or topic_shares(self._subject, [item.title])[0] >= 0.5)
        )
