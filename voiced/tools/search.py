"""search_public_info, through Tavily or a SearXNG server."""

from contextlib import suppress
from typing import Annotated

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from voiced.config import Search, Site, read_key
from voiced.errors import FetchError, RefusedError
from voiced.gateway.addresses import parse_url
from voiced.gateway.replies import Reply
from voiced.gateway.sites import SiteList
from voiced.tools.api import Context, Http, tool

TAVILY_URL = "https://api.tavily.com"
MAX_HITS = 5
_SNIPPET_CHARS = 160

Query = Annotated[str, Field(min_length=1, max_length=400, description="A few keywords, in the language of the sites")]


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
    def __init__(self, settings: Search) -> None:
        self._settings = settings
        self._url = f"{settings.base_url or TAVILY_URL}/search"
        # A server that the user configured is theirs; the built-in one is a third party.
        self._service = (
            Site(host="*", level="S1", min_interval_s=0) if settings.base_url else Site(host="*", name="Tavily")
        )
        hosts = [parse_url(self._url).netloc.decode()]
        self.tool = tool(level="S2", hosts=hosts, per_minute=60)(self.search_public_info)

    async def search_public_info(self, context: Context, query: Query) -> Hits:
        """Search official public sites. Returns titles and addresses."""
        ask = self._ask_searxng if self._settings.provider == "searxng" else self._ask_tavily
        reply, sites = await ask(context.http, query), await context.http.caller.permits.sites()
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
            if _is_reachable(context.http, sites, result.url)
        ]
        return Hits(results=hits[:MAX_HITS], note=None if hits else "Nothing was found on the allowed sites.")

    async def _ask_searxng(self, http: Http, query: str) -> Reply:
        # SearXNG reads "!name", ":lang" and "<3" as commands; without their signs they stay words.
        words = " ".join(word.lstrip("!:<") for word in query.split())
        reply = await http.exit.search(
            http.caller, self._service, "GET", self._url, params={"q": words, "format": "json"}
        )
        if reply.status == 403:
            raise FetchError("The SearXNG server refuses JSON. Add json to search.formats in its settings.yml.")
        return reply

    async def _ask_tavily(self, http: Http, query: str) -> Reply:
        variable = self._settings.api_key_env
        key = read_key(variable)
        headers = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
        body = {
            "query": query,
            "max_results": 2 * MAX_HITS,
            "include_domains": (await http.caller.permits.sites()).domains(),
        }
        reply = await http.exit.search(http.caller, self._service, "POST", self._url, json=body, headers=headers)
        if reply.status in (401, 403, 429, 432, 433):
            remedy = f"Check the key in {variable} and its quota" if key else f"Try again later, or set {variable}"
            raise FetchError(f"Tavily refused the search (HTTP {reply.status}). {remedy}.")
        return reply


def _is_reachable(http: Http, sites: SiteList, address: str) -> bool:
    with suppress(RefusedError):
        return http.exit.rules.is_reachable(parse_url(address), sites)
    return False
