"""The tools that touch only this machine: the library, the clock, reminders and the audit log."""

from pathlib import Path
from urllib.parse import unquote

import anyio
from pydantic import BaseModel

from voiced.audit.timeline import latest_requests
from voiced.tools.api import Context, Tool, tool
from voiced.tools.library import Library
from voiced.tools.pages import Page, PageReader, page_of
from voiced.tools.reminder_tools import reminder_tools
from voiced.tools.reminders import Reminders
from voiced.tools.search.searcher import Query
from voiced.workers import in_worker

_local = tool(level="S0", hosts=[], per_minute=None)


class Saved(BaseModel):
    pages: list[Page]


def local_tools(library: Library, reader: PageReader, reminders: Reminders, audit_folder: Path) -> list[Tool]:
    @_local
    async def search_library(context: Context, query: Query) -> Saved:
        """Search the pages that the user has saved. Works offline; say when a page was saved."""
        found = await anyio.to_thread.run_sync(library.search, query, abandon_on_cancel=True)
        pages = [page_of(document, entry.url, entry.fetched_at) for entry, document in found]
        for page in pages[:1]:
            page.excerpt = await reader.excerpt(page.document, context.focus)
        context.permits.addresses.note(page.source_url for page in pages)
        return Saved(pages=pages)

    @_local
    async def recent_visits() -> list[dict[str, object]]:
        """What voiced last sent out, from its audit log."""
        requests = await in_worker(anyio.CapacityLimiter(1), latest_requests, audit_folder)
        return [{"kind": request["kind"], "url": unquote(request["url"])} for request in requests]

    return [search_library, *reminder_tools(reminders), recent_visits]
