"""Answers everyday requests on the device, at once and with no model, and passes all else on."""

import re
from collections import Counter
from datetime import datetime
from typing import cast
from urllib.parse import urlsplit

import anyio

from voiced.agent import wording
from voiced.agent.everyday.timers import Timers
from voiced.agent.rounds import AgentRuntime
from voiced.agent.turn import Agent, Turn
from voiced.gateway.addresses import parse_url
from voiced.tools.library import Library
from voiced.tools.pages import Page
from voiced.tools.reminders import Reminders


def _whole(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\W*(?:请问|请|你|please )*(?:{pattern})(?:[了啊呀吧呢]|\W|please)*", re.IGNORECASE)


_TIME = _whole("(?:现在)?是?(?:几点钟?|什么时间|什么时候)|what time is it(?: now)?|what(?:'s| is) the time")
_DATE = _whole(
    r"今天是?(?:(?:几月)?几[号日]|什么日[子期]|的?日期|(?:星期|周|礼拜)几|\W)+"
    "|what(?:'s| is) (?:the date(?: today)?|today's date)|what day is (?:it(?: today)?|today)"
)
_REPEAT = _whole(
    "再说一[遍次下]|重复一[遍次下]|(?:刚才)?说的?什么|我?没听清楚?|(?:say|repeat) (?:that|it)(?: again)?|repeat|pardon"
)
_VISITS = _whole(
    "刚[才刚]都?(?:访问|查|发送|发|看|打开)[了过](?:些?什么|哪些)(?:网站|网页|页面|请求|东西)?"
    "|(?:what|which)(?: sites| pages)? did you (?:just )?(?:visit|access|send|fetch)(?: just now)?"
)
_KEEP = _whole(
    "(?:把?(?:这个|这页|它|这篇))?(?:存起来|存下来|保存|收藏|(?:存|保存|放)[进到入]资料库)(?:一下)?|(?:save"
    "|keep) (?:that|this|it)(?: page)?(?: (?:to|in) (?:the|my) library)?"
)


class EverydayAgent:
    def __init__(self, runtime: AgentRuntime, reminders: Reminders, library: Library, others: Agent) -> None:
        self._runtime = runtime
        self._library = library
        self._others = others
        self._timers = Timers(runtime, reminders)
        self._language = runtime.config.locale
        self._lines = runtime.config.locale.lines
        self._last_answer = ""
        self._last_pages: list[Page] = []

    async def answer(self, turn: Turn) -> None:
        try:
            if (answer := await self._own_answer(turn)) is None:
                await self._others.answer(turn)
                return
            await turn.ended.wait()
            turn.output.write(answer)
            await turn.output.finish()
        finally:
            if turn.ended.is_set() and turn.output.delivered.strip():
                self._last_answer = turn.output.answer
                cited = {source["url"] for source in turn.sources}
                pages = {
                    page.source_url: page
                    for page in turn.finished.values()
                    if isinstance(page, Page) and page.source_url in cited
                }
                self._last_pages = list(pages.values()) or self._last_pages

    async def _own_answer(self, turn: Turn) -> str | None:
        question = turn.question
        language = self._language
        lines = self._lines
        now = datetime.now()
        if _TIME.fullmatch(question):
            return lines.time_is.format(time=wording.clock(now, language))
        if _DATE.fullmatch(question):
            return lines.date_is.format(
                date=wording.day(now.isoformat(), language), weekday=lines.weekdays[now.weekday()]
            )
        if _REPEAT.fullmatch(question):
            return self._last_answer or lines.nothing_said
        if _VISITS.fullmatch(question):
            return await self._visits(turn)
        if _KEEP.fullmatch(question):
            return await self._keep(turn)
        return await self._timers.answer(turn)

    async def _visits(self, turn: Turn) -> str:
        requests = cast(list[dict[str, str]], await self._runtime.call(turn, "recent_visits"))
        sites = await turn.permits.addresses.sites()
        counts = Counter[tuple[str, str]]()
        for request in requests:
            host = urlsplit(request["url"]).hostname
            site = sites.find(parse_url(f"http://{urlsplit(request['url']).netloc}")) if host else None
            # An address would be left out of the speech, so its dots are spelled.
            name = (site and site.name) or (host or request["url"]).removeprefix("www.").replace(".", self._lines.dot)
            counts[name, "page" if request["kind"] == "robots" else request["kind"]] += 1
        each = [
            self._lines.visit.format(site=name, what=self._lines.visit_kinds[kind].format(count=count))
            for (name, kind), count in counts.items()
        ]
        return (
            self._lines.visited.format(what=self._language.words.comma.join(each))
            if each
            else self._lines.visited_nothing
        )

    async def _keep(self, turn: Turn) -> str:
        await turn.ended.wait()
        pages = [page for page in self._last_pages if not page.items]
        for page in pages:
            await anyio.to_thread.run_sync(self._library.add, page.document, page.source_url, page.fetched_at)
        titles = wording.some_of([page.title for page in pages], self._language)
        return self._lines.kept.format(what=titles) if pages else self._lines.nothing_to_keep
