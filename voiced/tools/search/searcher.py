"""search_public_info: tries the user's sites, the search service and the feed in turn, until one has a hit."""

import functools
import re
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from voiced.config import Config
from voiced.errors import DeferredError, DeniedError, FetchError, NoSourceError, RefusedError, VoicedError
from voiced.evidence.phrases import phrases, place_for, topic_of
from voiced.evidence.ranker import Ranker
from voiced.gateway.addresses import parse_url
from voiced.tools.api import Context, tool
from voiced.tools.pages import PageReader
from voiced.tools.search.hits import Hit, Hits, ranked
from voiced.tools.search.services import Service
from voiced.tools.search.sources import Source

MAX_HITS = 5
ADD_A_SOURCE = "Add the address of your city's site to search.sources in the config, or run `voiced init`."
_NATIONAL_NEWS = re.compile("国务院|国办|国发|中央|(?:最新|最近).*(?:政策|文件)|state council", re.IGNORECASE)

Query = Annotated[str, Field(min_length=1, max_length=400, description="A few keywords, in the sites' language")]
_Provider = Callable[[str], Awaitable[list[Hit]]]


class Searcher:
    def __init__(self, config: Config, pages: PageReader, ranker: Ranker) -> None:
        self._ranker = ranker
        self._settings = config.search
        self._home = config.place
        self._pages = pages
        self._service = Service(config.search) if config.search.provider else None
        services = [self._service.site] if self._service else []
        addresses = filter(None, [*config.search.sources, config.search.feed_url])
        hosts = [*(site.host for site in services), *(parse_url(address).netloc.decode() for address in addresses)]
        # A city's search often lives on a sister host.
        hosts += [f"*.{host.removeprefix('www.')}" for host in hosts if host.startswith("www.") and host.count(".") > 2]
        # Each host's own pace and the task's budget bound it.
        declared = tool(level="S2", hosts=hosts, leads_on=True, per_minute=None)(self.search_public_info)
        self.tool = replace(declared, services=services)

    async def search_public_info(self, context: Context, query: Query) -> Hits:
        """Search official public sites. Returns titles and addresses."""
        question = self._ranker.understand(query)
        place = place_for(question.text, self._home)
        if not (topic := topic_of(question)):
            return Hits(results=[], note="The query names no subject to search for.")
        failures: list[VoicedError] = []
        providers = await self._providers(context, query, place)
        for provider in providers:
            try:
                for phrase in phrases(topic):
                    if hits := [hit for hit in await provider(phrase) if await context.http.is_listed(hit.url)]:
                        return self._report(context, ranked(hits, place), failures)
            except (DeniedError, DeferredError):
                raise
            except (RefusedError, FetchError) as error:
                failures.append(error)
        if not providers:
            raise NoSourceError(f"There is nothing to search. {ADD_A_SOURCE}")
        # "Nothing was found" would not be true while a source that might have known was out of reach.
        if failures:
            raise failures[0]
        return self._report(context, [], failures)

    async def _providers(self, context: Context, query: str, place: str | None) -> list[_Provider]:
        source = functools.partial(Source, pages=self._pages, context=context)
        providers: list[_Provider] = [source(address, is_own=True).search for address in self._settings.sources]
        if service := self._service:
            providers.append(lambda phrase: service.search(context.http, f"{place} {phrase}" if place else phrase))
        if (feed := self._settings.feed_url) and await context.http.is_listed(feed):
            providers.insert(
                0 if _NATIONAL_NEWS.search(query) and not self._settings.sources else len(providers),
                source(feed, is_own=False).search,
            )
        return providers

    def _report(self, context: Context, hits: list[Hit], failures: list[VoicedError]) -> Hits:
        context.permits.addresses.note(hit.url for hit in hits)
        notes = list(map(str, failures))
        if not hits:
            notes.append(
                "Nothing was found on the allowed sites. " + (ADD_A_SOURCE if not self._settings.sources else "")
            )
        return Hits(results=hits[:MAX_HITS], note=" ".join(notes).strip() or None)
