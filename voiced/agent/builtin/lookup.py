"""The built-in agent's lookup: the library, a search, and its best few pages, weighed together."""

import json
from dataclasses import dataclass

from voiced.agent.rounds import AgentRuntime, Rounds
from voiced.agent.turn import Turn
from voiced.errors import DeniedError, VoicedError
from voiced.evidence.phrases import topic_of
from voiced.evidence.question import Question
from voiced.evidence.weighing import Evidence
from voiced.gateway.consent import PAGES_PER_APPROVAL
from voiced.language.asking import asking_in
from voiced.tools.local import Saved
from voiced.tools.pages import Page
from voiced.tools.search.hits import Hits
from voiced.tools.toolbox import Call

PAGES_AT_ONCE = 3
_COVER_NOTE_CHARS = 150
_QUERY_CHARS = 400


@dataclass(frozen=True)
class Found:
    page: Page
    evidence: Evidence
    is_saved: bool = False


class Lookup:
    def __init__(self, runtime: AgentRuntime, turn: Turn, question: Question) -> None:
        self._runtime = runtime
        self._turn = turn
        self._question = question
        self._rounds = Rounds(runtime, turn)

    @property
    def is_spent(self) -> bool:
        return self._rounds.spent

    async def find(self) -> Found | None:
        """A saved page that answers spares the search. One that comes close serves if the search finds nothing."""
        saved = await self._weighed(await self._saved_pages(), is_saved=True)
        wants_fresh = asking_in(self._turn.question).fresh.search(self._turn.question)
        if saved and saved.evidence.match == "answer" and not wants_fresh:
            return saved
        try:
            return await self._online() or saved
        except VoicedError:
            if not saved:
                raise
            return saved

    async def _weighed(self, pages: list[Page], *, is_saved: bool) -> Found | None:
        if not pages:
            return None
        evidence = await self._runtime.ranker.weigh(self._question, [page.document for page in pages])
        return None if evidence.match == "none" else Found(pages[evidence.page], evidence, is_saved)

    async def _saved_pages(self) -> list[Page]:
        if "search_library" not in self._runtime.toolbox.offered or not (topic := topic_of(self._question)):
            return []
        found = await self._runtime.call(self._turn, "search_library", query=topic)
        assert isinstance(found, Saved)
        return found.pages

    async def _online(self) -> Found | None:
        """The later hits are read only if the first leave doubt. Raises if the search or every fetch failed."""
        (search,) = await self._run("search_public_info", [{"query": self._turn.question[-_QUERY_CHARS:]}])
        if not isinstance(search.result, Hits):
            raise search.error or VoicedError("The search was cut off.")
        unread = [hit.url for hit in search.result.results][:PAGES_PER_APPROVAL]
        pages: list[Page] = []
        failures: list[VoicedError] = []
        found = None
        while unread and not self.is_spent and not (found and found.evidence.match == "answer"):
            fetches = await self._run("fetch_page", [{"url": url} for url in unread[:PAGES_AT_ONCE]])
            del unread[:PAGES_AT_ONCE]
            failures += [fetch.error for fetch in fetches if fetch.error]
            read = [fetch.result for fetch in fetches if isinstance(fetch.result, Page) and not fetch.result.items]
            if read:
                pages += await self._with_attachment(read, unread)
                found = await self._weighed(pages, is_saved=False)
            if any(isinstance(failure, DeniedError) for failure in failures):
                break
        if failures and not pages:
            raise failures[0]
        return found

    async def _with_attachment(self, pages: list[Page], unread: list[str]) -> list[Page]:
        """A short notice often keeps its substance in an attachment. One is read, in place of the last hit."""
        for at, page in enumerate(pages):
            if page.attachments and len(page.document.text) <= _COVER_NOTE_CHARS and not self.is_spent:
                del unread[-1:]
                (fetch,) = await self._run("fetch_page", [{"url": page.attachments[0].url}])
                if isinstance(fetch.result, Page):
                    attached = fetch.result.document
                    content = {"text": f"{page.document.text}\n{attached.text}", "sections": attached.sections}
                    pages[at] = page.model_copy(update={"document": page.document.model_copy(update=content)})
                break
        return pages

    async def _run(self, tool: str, arguments: list[dict[str, str]]) -> list[Call]:
        """One round of calls, and then those that the user put off."""
        calls = [Call(f"{tool}_{at}", tool, json.dumps(values)) for at, values in enumerate(arguments)]
        await self._rounds.run(calls)
        if again := self._rounds.take_deferred():
            await self._rounds.run(again)
        return list({call.signature: call for call in [*calls, *again]}.values())
