"""Searches a site that the user added, with its own search or through its list pages. The feed is such a list."""

from contextlib import suppress
from urllib.parse import quote, urlsplit

from voiced.errors import DeferredError, DeniedError, FetchError, RefusedError
from voiced.gateway.addresses import parse_url
from voiced.gateway.sites import SiteList
from voiced.reading.document import Document, Link
from voiced.tools.api import Context
from voiced.tools.keywords import MIN_RELEVANCE, bearing
from voiced.tools.pages import PageReader
from voiced.tools.search.hits import Hit

QUERY = "{query}"


class Source:
    """Serves one search."""

    def __init__(self, address: str, pages: PageReader, context: Context, *, is_own: bool) -> None:
        self._address, self._pages, self._context, self._is_own = address, pages, context, is_own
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
            links = _bearing(self._front.items, phrase)
        if not links and self._search_url:
            try:
                links = (await self._read(self._search_url.replace(QUERY, quote(phrase, safe="")))).items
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
        if links := _bearing(front.items, phrase):
            return links
        for column in [column for column in _bearing(front.columns, phrase)[:1] if await self._may_read(column.url)]:
            with suppress(FetchError):
                section = await self._read(column.url)
                return _bearing(section.items, phrase) if section.items else [column]
        return []

    async def _may_read(self, address: str) -> bool:
        http = self._context.http
        return await http.is_listed(address) and bool(SiteList.of(http.caller.boundary.hosts).find(parse_url(address)))

    async def _read(self, address: str) -> Document:
        self._context.permits.note_addresses([address])
        return (await self._pages.read(self._context, address)).document


def home_of(source: str) -> str:
    """Where browsing begins."""
    return urlsplit(source)._replace(path="/", query="").geturl() if QUERY in source else source


def _bearing(links: list[Link], phrase: str) -> list[Link]:
    scored = [(bearing(phrase, link.title), link) for link in links]
    return [link for score, link in sorted(scored, key=lambda entry: -entry[0]) if score >= MIN_RELEVANCE]
