"""Whatever a user's tool raises costs only its call. The toolbox sees to an Exception, and this to all the rest."""

import asyncio
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import anyio

from voiced.errors import VoicedError, first_cause

_MAX_CHARS = 500

_running_tool: ContextVar[str | None] = ContextVar("running_tool", default=None)


def failure(tool_name: str, caught: BaseException) -> VoicedError:
    if isinstance(error := first_cause(caught), VoicedError):
        return error
    return VoicedError(f"{tool_name} failed: {error!r}"[:_MAX_CHARS])


@contextmanager
def contained(tool_name: str) -> Iterator[None]:
    """For a tool on the event loop. Only an Exception or a real cancellation leaves the block."""
    loop = asyncio.get_running_loop()
    if loop.get_task_factory() is None:
        loop.set_task_factory(_create_task)
    reset = _running_tool.set(tool_name)
    try:
        yield
    except Exception:
        raise
    except BaseException as error:
        # A tool also gets a CancelledError by awaiting a task that it has cancelled itself.
        if isinstance(error, asyncio.CancelledError) and _is_cancelled():
            raise
        raise failure(tool_name, error) from error
    finally:
        _running_tool.reset(reset)


def _is_cancelled() -> bool:
    task = asyncio.current_task()
    return anyio.current_effective_deadline() == float("-inf") or bool(task and task.cancelling())


def _create_task(loop: asyncio.AbstractEventLoop, coroutine: Any, **options: Any) -> asyncio.Task[Any]:
    """asyncio ends the loop when any task exits, whoever awaits it. `gather` and `wait_for` start tasks too."""
    if (tool_name := _running_tool.get()) is None:
        return asyncio.Task(coroutine, loop=loop, **options)
    task = asyncio.Task(_without_exit(tool_name, coroutine), loop=loop, **options)
    # A task that is cancelled before its first step would leave the coroutine unawaited.
    task.add_done_callback(lambda _: coroutine.close())
    return task


async def _without_exit(tool_name: str, coroutine: Coroutine[Any, Any, object]) -> object:
    try:
        return await coroutine
    except (SystemExit, KeyboardInterrupt) as error:
        raise failure(tool_name, error) from error
