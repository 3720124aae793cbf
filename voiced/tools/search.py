"""search_public_info, through Tavily or a SearXNG server."""

from contextlib import suppress

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from voiced.config import Search, Site, read_key
from voiced.gateway.exit import Exit, FetchError, RefusedError, Reply, parse_url
from voiced.gateway.permits import Permits
from voiced.tools.toolbox import Tool

TAVILY_URL = "https://api.tavily.com"
MAX_HITS = 5
_SNIPPET_CHARS = 160


class Query(BaseModel):
    query: str = Field(min_length=1, max_length=400, description="A few keywords, in the language of the sites")


class Hit(BaseModel):
    title: str
    url: str
    snippet: str
    published_at: str | None


class Hits(BaseModel):
    results: list[Hit]
    note: str | None = None


class _Result(BaseModel):
    url: str
    title: str | None = None
    content: str | None = None
    date: str | None = Field(None, validation_alias=AliasChoices("publishedDate", "published_date"))


class _Results(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[object] = []


class Searcher:
    def __init__(self, exit_: Exit, settings: Search) -> None:
        self._exit, self._settings = exit_, settings
        self._url = f"{settings.base_url or TAVILY_URL}/search"
        # A server that the user configured is theirs; the built-in one is a third party.
        self._service = (
            Site(host="*", level="S1", min_interval_s=0) if settings.base_url else Site(host="*", name="Tavily")
        )
        self.tool = Tool(
            "search_public_info", "Search official public sites. Returns titles and addresses.", Query, self.run
        )

    async def run(self, permits: Permits, arguments: Query) -> Hits:
        ask = self._ask_searxng if self._settings.provider == "searxng" else self._ask_tavily
        reply = await ask(permits, arguments.query)
        try:
            found = _Results.model_validate_json(reply.body)
        except ValidationError as error:
            raise FetchError(
                f"{self._url} sent no search results (HTTP {reply.status}). Check search.base_url."
            ) from error
        if not found.results and found.unresponsive_engines:
            raise FetchError("The SearXNG server's engines did not answer. Try again later, or enable others.")
        hits = [
            Hit(
                title=(result.title or "")[:_SNIPPET_CHARS],
                url=result.url,
                snippet=(result.content or "")[:_SNIPPET_CHARS],
                published_at=result.date,
            )
            for result in found.results
            if self._is_listed(result.url)
        ]
        return Hits(results=hits[:MAX_HITS], note=None if hits else "Nothing was found on the allowed sites.")

    async def _ask_searxng(self, permits: Permits, query: str) -> Reply:
        # SearXNG reads "!name", ":lang" and "<3" as commands; without their signs they stay words.
        words = " ".join(word.lstrip("!:<") for word in query.split())
        reply = await self._exit.search(permits, self._service, "GET", self._url, params={"q": words, "format": "json"})
        if reply.status == 403:
            raise FetchError("The SearXNG server refuses JSON. Add json to search.formats in its settings.yml.")
        return reply

    async def _ask_tavily(self, permits: Permits, query: str) -> Reply:
        variable = self._settings.api_key_env
        key = read_key(variable)
        headers = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
        body = {"query": query, "max_results": 2 * MAX_HITS, "include_domains": self._exit.sites.domains()}
        reply = await self._exit.search(permits, self._service, "POST", self._url, json=body, headers=headers)
        if reply.status in (401, 403, 429, 432, 433):
            remedy = f"Check the key in {variable} and its quota" if key else f"Try again later, or set {variable}"
            raise FetchError(f"Tavily refused the search (HTTP {reply.status}). {remedy}.")
        return reply

    def _is_listed(self, address: str) -> bool:
        with suppress(RefusedError):
            return self._exit.sites.find(parse_url(address)) is not None
        return False
