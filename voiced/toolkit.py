"""The public API for writing tools. docs/tools.md has an example."""

import functools
import json
import tempfile
from dataclasses import replace
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

import anyio

from voiced.assistant import open_assistant
from voiced.config_file import parse_config
from voiced.conversation.askers import TerminalAsker
from voiced.errors import FetchError, RefusedError
from voiced.gateway.approvals import Answer, Card, Decision
from voiced.gateway.proxy import Proxies
from voiced.gateway.replies import Reply
from voiced.tools.api import Context, Tool, tool
from voiced.tools.toolbox import Call

__all__ = ["Context", "FetchError", "RefusedError", "Reply", "tool", "try_tool"]


async def try_tool(
    declared: Tool, arguments: dict[str, object], *, config: dict[str, Any] | None = None, approve: bool = False
) -> object:
    """Calls a tool through the real gateway, with no sound, no model and a log that is thrown away.

    `approve` is the user's answer to every question. Returns the result, or raises what the model would be told.
    """

    async def answer(card: Card) -> Answer:
        return Answer(Decision.APPROVED if approve else Decision.DENIED, "terminal")

    if not iscoroutinefunction(declared.function):
        # It has no file to be loaded from in a process of its own, and nothing here will stop it.
        plain = declared.function

        async def in_thread(**values: object) -> object:
            return await anyio.to_thread.run_sync(functools.partial(plain, **values))

        declared = replace(declared, function=in_thread)
    call = Call("try", declared.name, json.dumps(arguments))
    with tempfile.TemporaryDirectory() as folder:
        async with open_assistant(parse_config(config, "config"), Path(folder), Proxies({}), [declared]) as assistant:
            with assistant.core.task(declared.name) as task:
                permits = assistant.permits_for(task.trace, TerminalAsker([], answer))
                await assistant.toolbox.run(permits, task.token, call)
    if call.error:
        raise call.error
    return call.result
