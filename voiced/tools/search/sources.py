"""Searches a site that the user added, with its own search or through its list pages. The feed is such a list."""

from contextlib import suppress
from urllib.parse import quote, urlsplit

import anyio

from voiced.errors import DeferredError, DeniedError, FetchError, RefusedError
from voiced.evidence.overlap import ON_TOPIC, topic_shares
from voiced.gateway.addresses import parse_url
from voiced.gateway.sites import SiteList
from voiced.reading.document import Document, Link
from voiced.tools.api import Context
from voiced.tools.pages import PageReader
from voiced.tools.search.hits import Hit

QUERY = "{query}"


class Source:
    """Serves one search."""

    def __init__(self, address: str, pages: PageReader, context: Context, *, is_own: bool) -> None:
        self._address = address
        self._pages = pages
        self._context = context
        self._is_own = is_own
        self._front: Document | None = None
        self._search_url = address if QUERY in address else None

    async def search(self, phrase: str) -> list[Hit]:
        links: list[Link] = []
        if not self._front and QUERY not in self._address:
            self._front = await self._read(self._address)
            form = self._front.search_url
            self._search_url = form if form and await self._may_read(form) else None
            if not (links := await self._browse(self._front, phrase)) and not self._search_url:
                return []
        elif self._front:
            links = await _on_topic(self._front.items, phrase)
        if not links and self._search_url:
            try:
                found = await self._read(self._search_url.replace(QUERY, quote(phrase, safe="")))
                # A page that says "no results" still has lists on it.
                links = await _on_topic(found.items, phrase)
            except (DeniedError, DeferredError):
                raise
            except (RefusedError, FetchError):
                # The form was only found on the page, and is often off limits or drawn by a script.
                if not self._front:
                    raise
                self._search_url = None
        return [
            Hit(title=link.title, url=link.url, published_at=link.date, is_from_own_site=self._is_own) for link in links
        ]

    async def _browse(self, front: Document, phrase: str) -> list[Link]:
        """The page's own items, or else those of the section that is named most like the phrase."""
        if links := await _on_topic(front.items, phrase):
            return links
        likeliest = (await _on_topic(front.columns, phrase))[:1]
        for column in [column for column in likeliest if await self._may_read(column.url)]:
            with suppress(FetchError):
                section = await self._read(column.url)
                return await _on_topic(section.items, phrase) if section.items else [column]
        return []

    async def _may_read(self, address: str) -> bool:
        http = self._context.http
        return await http.is_listed(address) and bool(SiteList.of(http.caller.boundary.hosts).find(parse_url(address)))

    async def _read(self, address: str) -> Document:
        self._context.permits.addresses.note([address])
        return (await self._pages.read(self._context, address)).document


def home_of(source: str) -> str:
    """Where browsing begins."""
    return urlsplit(source)._replace(path="/", query="").geturl() if QUERY in source else source


async def _on_topic(links: list[Link], phrase: str) -> list[Link]:
    """The best first. A title is short, so one that the phrase covers counts as well as one that covers the phrase."""

    def sift() -> list[Link]:
        shares = topic_shares(phrase, [link.title for link in links])
        scores = [max(share, *topic_shares(link.title, [phrase])) for share, link in zip(shares, links, strict=True)]
        return [links[at] for at in sorted(range(len(links)), key=lambda at: -scores[at]) if scores[at] >= ON_TOPIC]

    return await anyio.to_thread.run_sync(sift, abandon_on_cancel=True)
