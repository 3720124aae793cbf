"""The built-in agent's lookup: the library, a search, and the best of up to three pages."""

import json
from collections.abc import Iterator

from voiced.agent.rounds import Rounds, Workshop
from voiced.agent.turn import Turn
from voiced.errors import VoicedError
from voiced.tools.keywords import MIN_RELEVANCE, relevance
from voiced.tools.local import Saved
from voiced.tools.pages import Page
from voiced.tools.search.hits import Hits
from voiced.tools.toolbox import Call

MAX_PAGES = 3
_SURE_TITLE = 0.7
_COVER_NOTE_CHARS = 150


class Lookup:
    def __init__(self, workshop: Workshop, turn: Turn, topic: str) -> None:
        self._workshop, self._turn, self._topic = workshop, turn, topic
        self._rounds = Rounds(workshop, turn)

    @property
    def is_spent(self) -> bool:
        return self._rounds.spent

    async def saved(self) -> tuple[Page | None, bool]:
        """The library's best page, and whether it is plainly about the topic."""
        if "search_library" not in self._workshop.toolbox.offered:
            return None, False
        found = await self._workshop.call(self._turn, "search_library", query=self._topic)
        assert isinstance(found, Saved)
        return next(((page, relevance(self._topic, page.title) >= _SURE_TITLE) for page in found.pages), (None, False))

    async def online(self) -> Page | None:
        """Raises if there was no page because a search or a fetch failed."""
        for search in self._calls("search_public_info", {"query": self._turn.question[:400]}):
            await self._rounds.run([search])
        if not isinstance(search.result, Hits):
            raise search.error or VoicedError("The search was cut off.")
        hits = [hit for hit in search.result.results if hit.bearing(self._topic) >= MIN_RELEVANCE]
        pages: list[Page] = []
        failure = None
        for fetch in self._calls("fetch_page", *({"url": hit.url} for hit in hits[:MAX_PAGES])):
            if self._rounds.spent or (pages and pages[-1].document.sections):
                break
            await self._rounds.run([fetch])
            failure = fetch.error or failure
            if (
                isinstance(page := fetch.result, Page)
                and page.excerpt
                and relevance(self._topic, page.title + page.excerpt) >= MIN_RELEVANCE
            ):
                pages.append(await self._with_attachment(page))
        if failure and not pages:
            raise failure
        return max(pages, key=lambda page: bool(page.document.sections), default=None)

    async def _with_attachment(self, page: Page) -> Page:
        """A short notice often keeps its substance in an attachment."""
        if not page.attachments or len(page.document.text) > _COVER_NOTE_CHARS or self._rounds.spent:
            return page
        await self._rounds.run(
            [fetch := Call("attachment", "fetch_page", json.dumps({"url": page.attachments[0].url}))]
        )
        if not isinstance(attached := fetch.result, Page):
            return page
        return page.model_copy(update={"excerpt": attached.excerpt, "document": attached.document})

    def _calls(self, tool: str, *arguments: dict[str, str]) -> Iterator[Call]:
        """One for each set of arguments, and then those that the user put off."""
        yield from (Call(tool, tool, json.dumps(values)) for values in arguments)
        yield from self._rounds.take_deferred()
