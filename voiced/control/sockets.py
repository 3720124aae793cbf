"""The serving side of a control socket, which only its user can open."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from voiced.control.wire import MAX_MESSAGE_BYTES
from voiced.errors import VoicedError

HANG_UPS = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.DelimiterNotFound)


class Peer:
    """The other end of one connection."""

    def __init__(self, stream: SocketStream) -> None:
        self._stream = stream
        self._lines = BufferedByteReceiveStream(stream)
        self._sending = anyio.Lock(fast_acquire=True)

    async def receive(self) -> bytes:
        return await self._lines.receive_until(b"\n", MAX_MESSAGE_BYTES)

    async def send(self, message: dict[str, Any]) -> None:
        """A hang-up shows in `receive`."""
        with suppress(*HANG_UPS):
            async with self._sending:
                await self._stream.send(json.dumps(message).encode() + b"\n")


@asynccontextmanager
async def serving(path: Path, serve: Callable[[Peer], Awaitable[None]]) -> AsyncIterator[None]:
    async def serve_one(stream: SocketStream) -> None:
        async with stream:
            with suppress(*HANG_UPS):
                await serve(Peer(stream))

    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        listener = await anyio.create_unix_listener(path, mode=0o600)
    except OSError as error:
        raise VoicedError(f"Cannot open the control socket {path}: {error}. Check XDG_STATE_HOME.") from error
    try:
        async with listener, anyio.create_task_group() as group:
            group.start_soon(listener.serve, serve_one)
            yield
            group.cancel_scope.cancel()
    finally:
        path.unlink(missing_ok=True)  # noqa: ASYNC240
