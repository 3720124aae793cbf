"""fetch_page: a page as text, never as HTML."""

from typing import Annotated

import anyio
from pydantic import BaseModel, Field

from voiced.audit.log import now
from voiced.errors import FetchError
from voiced.tools.api import Context, tool
from voiced.tools.extract import Extract, extract
from voiced.workers import in_worker

ABSTRACT_CHARS = 200
# With the prompt and a search result, this still fits the 4,096 tokens that Ollama allows by default.
EXCERPT_CHARS = 2000

Address = Annotated[str, Field(max_length=4000, description="An address from a search result or from the user")]


class Page(BaseModel):
    title: str
    site_name: str | None
    source_url: str
    published_at: str | None
    fetched_at: str
    abstract: str
    excerpt: str
    sections: dict[str, str] = Field(exclude=True)


class PageReader:
    def __init__(self) -> None:
        self._lane = anyio.CapacityLimiter(1)
        self.tool = tool(level="S2", hosts=["*"], sensitivity="public", leads_on=True, per_minute=None)(self.fetch_page)

    async def warm_up(self) -> None:
        await in_worker(self._lane, extract, b"<html><body><p>voiced</p></body></html>", "text/html")

    async def fetch_page(self, context: Context, url: Address) -> Page:
        """Read one public web page. Returns its title, dates and text."""
        reply = await context.http.get(url)
        fetched_at = now()
        content_type = reply.headers.get("content-type", "text/html").lower()
        if reply.status in (401, 403, 412):
            raise FetchError(
                f"{reply.url} needs a login or blocks programs (HTTP {reply.status}). Do not try it again."
            )
        if reply.status >= 300:
            raise FetchError(f"{reply.url} answered HTTP {reply.status}.")
        if not content_type.startswith(("text/html", "text/plain", "application/xhtml")):
            raise FetchError(f"{reply.url} is {content_type}; only web pages and plain text can be read.")
        try:
            found = await in_worker(self._lane, extract, reply.body, content_type)
        except anyio.BrokenWorkerProcess as error:
            raise FetchError(f"The reader crashed on {reply.url}.") from error
        if not found["text"]:
            raise FetchError(f"{reply.url} has no readable text; it may need JavaScript.")
        return Page(
            title=found["title"][:ABSTRACT_CHARS],
            site_name=found["site_name"] and found["site_name"][:ABSTRACT_CHARS],
            source_url=reply.url,
            published_at=found["published_at"],
            fetched_at=fetched_at,
            abstract=(found["description"] or found["text"])[:ABSTRACT_CHARS],
            excerpt=_excerpt(found),
            sections=found["sections"],
        )


def _excerpt(found: Extract) -> str:
    """The start of the text, with room kept for guide sections that lie beyond it."""
    text = found["text"]
    if len(text) <= EXCERPT_CHARS:
        return text
    beyond = "".join(
        f"\n[{name}] {section[: EXCERPT_CHARS // 5]}"
        for name, section in found["sections"].items()
        if section not in text[: EXCERPT_CHARS * 2 // 5]
    )
    return f"{text[: EXCERPT_CHARS - len(beyond) - 1]}…{beyond}"
