"""Makes each request of a plain httpx or openai client an action of the task that it is made in."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack
from typing import Any, TypeVar

import anyio
import httpx
import httpx2
from anyio.abc import TaskGroup

from voiced.audit.trace import Trace
from voiced.brake import Brake, Token
from voiced.core.task import current_task
from voiced.errors import StoppedError
from voiced.gateway.actions import gated_action, trusted
from voiced.gateway.transport import GatedTransport, GatedTransport2

_CANCELLATION_S = 0.05

_Result = TypeVar("_Result")


class TaskTransport(httpx.AsyncBaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, group: TaskGroup, brake: Brake, gated: GatedTransport | GatedTransport2, kind: str) -> None:
        self._group = group
        self._brake = brake
        self._gated = gated
        self._kind = kind

    async def handle_async_request(self, request: Any) -> Any:
        task = current_task.get()
        trace = task.trace if task else Trace(None)
        token = task.token if task else self._brake.token()
        details = {"method": request.method, "url": str(request.url)}

        async def send() -> Any:
            async with AsyncExitStack() as stack:
                action = await stack.enter_async_context(
                    gated_action(self._brake, trace, self._kind, trusted(), **details)
                )
                response = await self._gated.handle_async_request(request)
                action.outcome["http_status"] = response.status_code
                # The action lasts until the body is closed, so that a receipt counts a download as cut off.
                action.leave_context()
                stack.push_async_callback(response.stream.aclose)
                response.stream = _StoppableBody(response.stream, token, stack.pop_all())
                self._group.start_soon(response.stream.close_at_stop)
                return response

        return await unless_stopped(token, send)

    async def aclose(self) -> None:
        """The connections are the core's, and outlive any one client."""


class _StoppableBody(httpx.AsyncByteStream, httpx2.AsyncByteStream):
    def __init__(self, body: Any, token: Token, closing: AsyncExitStack) -> None:
        self._body = body
        self._token = token
        self._closing = closing
        self._is_closed = anyio.Event()

    async def close_at_stop(self) -> None:
        """Its owner may be busy elsewhere, or may have dropped it."""
        with self._token.scope():
            await self._is_closed.wait()
        await self.aclose()

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = aiter(self._body)
        try:
            while (chunk := await unless_stopped(self._token, lambda: anext(chunks, None))) is not None:
                yield chunk
        finally:
            await self.aclose()

    async def aclose(self) -> None:
        self._is_closed.set()
        with anyio.CancelScope(shield=True):
            await self._closing.aclose()


async def unless_stopped(token: Token, work: Callable[[], Awaitable[_Result]]) -> _Result:
    """Inside its task, a stop goes on as a cancellation. Anywhere else it has no scope to end at, and is an error."""
    with token.scope():
        await anyio.lowlevel.checkpoint_if_cancelled()
        return await work()
    # If `asyncio.gather` or its like started this, its own cancellation is on the way, and an error would race it.
    await anyio.sleep(_CANCELLATION_S)
    raise StoppedError("The request was stopped.")
