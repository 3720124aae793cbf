"""Notifications to a webhook such as ntfy: a message, its correction, and the last answer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import anyio
from pydantic import Field

from voiced.audit.store import Store
from voiced.config import Config, Site, read_key
from voiced.errors import FetchError, RefusedError, VoicedError
from voiced.gateway.addresses import parse_url
from voiced.gateway.exit import Caller
from voiced.tools.api import Context, Tool, tool
from voiced.tools.webhooks import webhook_at

NOTIFICATION_TOOLS = ("send_notification", "correct_notification", "send_last_answer")
# It is read out whole before it is confirmed.
Notification = Annotated[str, Field(min_length=1, max_length=300)]


class _Sender:
    def __init__(self, url: str, token_env: str | None) -> None:
        self.hosts = [parse_url(url).netloc.decode()]
        self.webhook = webhook_at(url, read_key(token_env) if token_env else "")

    async def send(self, context: Context, text: str, caller: Caller | None = None) -> dict[str, object]:
        service = Site(host="*", level="S1", min_interval_s=0)
        webhook = self.webhook
        reply = await context.http.exit.write(
            caller or context.http.caller, service, "POST", webhook.url, webhook, **webhook.content(text)
        )
        if reply.status >= 300:
            raise FetchError(f"The webhook answered HTTP {reply.status}. Check notify.url and notify.token_env.")
        return {"sent": True, "notification_id": reply.idempotency_key}


def notification_tools(config: Config, store: Store) -> list[Tool]:
    if not config.notify.url:
        return []
    sender = _Sender(config.notify.url, config.notify.token_env)

    @tool(level="S3", hosts=sender.hosts, per_minute=6, compensation="correct_notification")
    async def send_notification(context: Context, message: Notification) -> dict[str, object]:
        """Send a notification to the user's phone. Only when they ask for one; they confirm it twice."""
        return await sender.send(context, message)

    @tool(level="S3", hosts=sender.hosts, per_minute=6)
    async def correct_notification(
        context: Context, notification_id: Annotated[str, Field(max_length=40)], correction: Notification
    ) -> dict[str, object]:
        """A notification cannot be recalled. Send a correction after one that was wrong."""
        if not await anyio.to_thread.run_sync(store.has_write, notification_id):
            raise RefusedError(f"No notification {notification_id} was sent, so there is nothing to correct.")
        return await sender.send(context, config.locale.lines.correction + correction)

    return [send_notification, correct_notification]


def answer_tools(config: Config, last_answer: Callable[[int], str]) -> list[Tool]:
    """`last_answer` fits it into so many bytes."""
    if not config.notify.url:
        return []
    sender = _Sender(config.notify.url, config.notify.token_env)

    @tool(level="S3", hosts=sender.hosts, per_minute=6, compensation="correct_notification")
    async def send_last_answer(context: Context) -> dict[str, object]:
        """Send your previous answer, with its page's list of papers and link, to the user's phone, if they ask."""
        if not (message := last_answer(sender.webhook.max_bytes)):
            raise VoicedError("There is no earlier answer to send.")
        # The card shows a call's arguments, and must show what will be sent.
        return await sender.send(context, message, replace(context.http.caller, arguments={"message": message}))

    return [send_last_answer]
