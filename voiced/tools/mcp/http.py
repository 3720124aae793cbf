"""Puts each HTTP request of the MCP client through the audit log and the gate."""

import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import httpx2

from voiced.audit.trace import Trace
from voiced.brake import Brake, Token
from voiced.errors import VoicedError
from voiced.gateway.actions import Action, gated_action
from voiced.gateway.transport import GatedTransport2


@dataclass(frozen=True)
class Sender:
    trace: Trace
    token: Token
    level: str


# The client posts from tasks of its own, in the context of whoever sent the message.
sender: ContextVar[Sender] = ContextVar("sender")


class RecordedTransport(httpx2.AsyncBaseTransport):
    def __init__(self, brake: Brake, gated: GatedTransport2) -> None:
        self._brake = brake
        self._gated = gated

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method != "POST":
            # The standing stream for a server's own messages would reconnect by itself, and voiced uses none.
            return httpx2.Response(405)
        rpc = json.loads(request.content).get("method")
        owner = sender.get()
        is_cancellation = rpc == "notifications/cancelled"

        @asynccontextmanager
        async def as_its_call(action: Action) -> AsyncIterator[None]:
            action.level = owner.level
            action.is_cancellation = is_cancellation
            action.approve(action.call.approval if action.call else "not_needed")
            yield

        details = {"method": "POST", "url": str(request.url), "rpc": rpc}
        try:
            # Cancelling the caller would not end a request that waits at the gate in one of the client's tasks.
            with (Token() if is_cancellation else owner.token).scope():
                async with gated_action(self._brake, owner.trace, "mcp", as_its_call, **details) as action:
                    response: httpx2.Response = await self._gated.handle_async_request(request)
                    action.outcome["http_status"] = response.status_code
                    return response
        # Any other kind of error would end the whole connection.
        except VoicedError as error:
            raise httpx2.ConnectError(str(error)) from error
        raise httpx2.ConnectError("The call was stopped.")
