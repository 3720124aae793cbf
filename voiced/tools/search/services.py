"""The search services: Tavily, Bocha and SearXNG."""

import email.utils
import re
from contextlib import suppress
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field, ValidationError

from voiced.config import Search, Site, read_key
from voiced.errors import BlockedError, FetchError
from voiced.gateway.addresses import parse_url
from voiced.gateway.replies import Reply
from voiced.networks import is_local
from voiced.tools.api import Http
from voiced.tools.search.hits import Hit

_HOMES = {"tavily": "https://api.tavily.com", "bocha": "https://api.bochaai.com"}
_ASKED_FOR = 10
_SNIPPET_CHARS = 120
_MAX_SITE_FILTERS = 12  # Google reads only the first 32 words of a query


class _Result(BaseModel):
    url: str
    title: str | None = Field(None, validation_alias=AliasChoices("title", "name"))
    content: str | None = Field(None, validation_alias=AliasChoices("content", "summary", "snippet"))
    date: str | None = Field(None, validation_alias=AliasChoices("publishedDate", "published_date", "datePublished"))


class _Results(BaseModel):
    results: list[_Result] | None = Field(
        validation_alias=AliasChoices("results", AliasPath("data", "webPages", "value"), AliasPath("data", "webPages"))
    )
    unresponsive_engines: list[object] = []


class Service:
    def __init__(self, settings: Search) -> None:
        self._settings = settings
        self._name = str(settings.provider).capitalize()
        base_url = settings.base_url or _HOMES[str(settings.provider)]
        self._url = base_url + ("/v1/web-search" if settings.provider == "bocha" else "/search")
        host = parse_url(self._url).netloc.decode()
        # A server that the user configured is theirs; the built-in one is a third party.
        self.site = (
            Site(host=host, level="S1", min_interval_s=0) if settings.base_url else Site(host=host, name=self._name)
        )

    async def search(self, http: Http, phrase: str) -> list[Hit]:
        ask = self._ask_searxng if self._settings.provider == "searxng" else self._ask_with_key
        reply = await ask(http, phrase)
        try:
            found = _Results.model_validate_json(reply.body)
        except ValidationError as error:
            raise FetchError(
                f"{self._url} sent no search results (HTTP {reply.status}). Check search.base_url."
            ) from error
        if not found.results and found.unresponsive_engines:
            raise FetchError("The SearXNG server's engines did not answer. Try again later, or enable others.")
        return [
            Hit(
                title=(result.title or "")[:_SNIPPET_CHARS],
                url=result.url,
                snippet=(result.content or "")[:_SNIPPET_CHARS] or None,
                published_at=_day(result.date or ""),
            )
            for result in (found.results or [])[: 5 * _ASKED_FOR]
        ]

    async def _ask_searxng(self, http: Http, phrase: str) -> Reply:
        # It has no filter of its own, and hands the query to its engines as it is.
        domains = [domain for domain in await _domains(http) if not is_local(f"www.{domain}")]
        sites = " OR ".join(f"site:{domain}" for domain in domains) if len(domains) <= _MAX_SITE_FILTERS else ""
        parameters = {"q": f"{phrase} {sites}".strip(), "format": "json"}
        reply = await http.exit.search(http.caller, self.site, "GET", self._url, params=parameters)
        if reply.status == 403:
            raise FetchError("The SearXNG server refuses JSON. Add json to search.formats in its settings.yml.")
        if reply.status == 429:
            raise BlockedError(
                "The SearXNG server's limiter refused the search. Turn it off, or let this machine pass."
            )
        return reply

    async def _ask_with_key(self, http: Http, phrase: str) -> Reply:
        variable = self._settings.key_variable
        key = read_key(variable)
        domains = await _domains(http)
        headers = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
        body: dict[str, Any] = {"query": phrase, "max_results": _ASKED_FOR, "include_domains": domains}
        body["include_published_date"] = True
        if self._settings.provider == "bocha":
            if not key:
                raise FetchError(f"Bocha needs a key. Set {variable}.")
            body = {"query": phrase, "count": _ASKED_FOR, "summary": True, "freshness": "noLimit"}
            body |= {"include": "|".join(domains)} if domains else {}
        reply = await http.exit.search(http.caller, self.site, "POST", self._url, json=body, headers=headers)
        if reply.status in (401, 402, 403, 429, 432, 433) or b'"retry_after_seconds"' in reply.body[:500]:
            remedy = f"Check the key in {variable} and its quota" if key else f"Try again later, or set {variable}"
            raise BlockedError(f"{self._name} refused the search (HTTP {reply.status}). {remedy}.")
        return reply


async def _domains(http: Http) -> list[str]:
    return (await http.caller.permits.addresses.sites()).domains()


def _day(text: str) -> str | None:
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return text[:10]
    with suppress(ValueError):
        return email.utils.parsedate_to_datetime(text).date().isoformat()
    return None
