"""send_notification to a webhook such as ntfy, and the correction that makes up for one."""

from typing import Annotated

import anyio
from pydantic import Field

from voiced.audit.store import Store
from voiced.config import Config, Site, read_key
from voiced.errors import FetchError, RefusedError
from voiced.gateway.addresses import parse_url
from voiced.tools.api import Context, Tool, tool

NOTIFICATION_TOOLS = ("send_notification", "correct_notification")
# It is read out whole before it is confirmed.
Notification = Annotated[str, Field(min_length=1, max_length=300)]


def notification_tools(config: Config, store: Store) -> list[Tool]:
    settings = config.notify
    lines = config.locale.lines
    if not (url := settings.url):
        return []
    service = Site(host="*", level="S1", min_interval_s=0)
    hosts = [parse_url(url).netloc.decode()]
    token = read_key(settings.token_env) if settings.token_env else ""
    headers = {"Content-Type": "text/plain; charset=utf-8", **({"Authorization": f"Bearer {token}"} if token else {})}

    async def send(context: Context, text: str) -> dict[str, object]:
        reply = await context.http.exit.write(
            context.http.caller, service, "POST", url, content=text.encode(), headers=headers
        )
        if reply.status >= 300:
            raise FetchError(f"The webhook answered HTTP {reply.status}. Check notify.url and notify.token_env.")
        return {"sent": True, "notification_id": reply.idempotency_key}

    @tool(level="S3", hosts=hosts, per_minute=6, compensation="correct_notification")
    async def send_notification(context: Context, message: Notification) -> dict[str, object]:
        """Send a notification to the user's phone. Only when they ask for one; they confirm it twice."""
        return await send(context, message)

    @tool(level="S3", hosts=hosts, per_minute=6)
    async def correct_notification(
        context: Context, notification_id: Annotated[str, Field(max_length=40)], correction: Notification
    ) -> dict[str, object]:
        """A notification cannot be recalled. Send a correction after one that was wrong."""
        if not await anyio.to_thread.run_sync(store.has_write, notification_id):
            raise RefusedError(f"No notification {notification_id} was sent, so there is nothing to correct.")
        return await send(context, lines.correction + correction)

    return [send_notification, correct_notification]
