"""Serves the local API on a socket that only its user can open."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import asdict
from typing import Any

import anyio
import filelock
from anyio.abc import SocketListener, SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream
from pydantic import BaseModel, ValidationError

from voiced import paths
from voiced.control.controls import Controls, Request
from voiced.control.wire import MAX_MESSAGE_BYTES, socket_path
from voiced.conversation.typed import TypedQuestions, typed_answer
from voiced.errors import VoicedError
from voiced.gateway.approvals import Answer, Card

_HANG_UPS = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.DelimiterNotFound)


class _Typed(BaseModel):
    action_id: str
    confirmation: int
    text: str


@contextmanager
def only_daemon() -> Iterator[None]:
    folder = paths.state_folder()
    lock = filelock.FileLock(folder / "daemon.lock", blocking=False)
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise VoicedError("voiced is already running. `voiced status` shows what it is doing.") from None
    except OSError as error:
        raise VoicedError(
            f"Cannot write to {folder}: {error.strerror}. Set XDG_STATE_HOME to a writable folder."
        ) from error
    try:
        yield
    finally:
        lock.release()


@asynccontextmanager
async def listen() -> AsyncIterator[SocketListener]:
    path = socket_path()
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        listener = await anyio.create_unix_listener(path, mode=0o600)
    except OSError as error:
        raise VoicedError(f"Cannot open the control socket {path}: {error}. Check XDG_STATE_HOME.") from error
    try:
        async with listener:
            yield listener
    finally:
        path.unlink(missing_ok=True)


class Server:
    def __init__(self, controls: Controls, questions: TypedQuestions) -> None:
        self._controls = controls
        self._questions = questions

    async def serve(self, stream: SocketStream) -> None:
        lines = BufferedByteReceiveStream(stream)
        async with stream:
            with suppress(*_HANG_UPS):
                try:
                    request = Request.model_validate_json(await lines.receive_until(b"\n", MAX_MESSAGE_BYTES))
                except ValidationError as invalid:
                    await _send(stream, {"refused": f"Not a request: {invalid.errors()[0]['msg']}."})
                    return
                if request.command == "ask":
                    await self._ask(request, stream, lines)
                else:
                    try:
                        await _send(stream, {"result": self._controls.run(request, "command")})
                    except VoicedError as error:
                        await _send(stream, {"refused": str(error)})

    async def _ask(self, request: Request, stream: SocketStream, lines: BufferedByteReceiveStream) -> None:
        send_answer, answers = anyio.create_memory_object_stream[bytes](1)

        async def confirm(card: Card) -> Answer:
            with suppress(*_HANG_UPS):
                await _send(stream, {"confirm": asdict(card)})
            while True:
                # A line typed for a card that was answered another way must not answer this one.
                with suppress(ValidationError):
                    typed = _Typed.model_validate_json(await answers.receive())
                    if (typed.action_id, typed.confirmation) == (card.action_id, card.confirmation):
                        return typed_answer(typed.text)

        async def show(line: str) -> None:
            with suppress(*_HANG_UPS):
                await _send(stream, {"progress": line})

        async def read_until_hang_up() -> None:
            with suppress(*_HANG_UPS):
                while True:
                    await send_answer.send(await lines.receive_until(b"\n", MAX_MESSAGE_BYTES))
            # Ctrl-C in the client stops its task.
            group.cancel_scope.cancel()

        with send_answer, answers:
            async with anyio.create_task_group() as group:
                group.start_soon(read_until_hang_up)
                try:
                    reply: dict[str, Any] = {
                        "result": await self._questions.ask(
                            request.text, request.allow, confirm if request.can_confirm else None, show
                        )
                    }
                except VoicedError as error:
                    reply = {"refused": str(error)}
                with suppress(*_HANG_UPS):
                    await _send(stream, reply)
                group.cancel_scope.cancel()


async def _send(stream: SocketStream, message: dict[str, Any]) -> None:
    await stream.send(json.dumps(message).encode() + b"\n")
