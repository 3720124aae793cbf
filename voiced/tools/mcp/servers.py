"""Keeps a connection to an MCP server, and offers its tools while it lasts."""

import logging
import os
import re
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import anyio
import httpx2
import mcp
from anyio.abc import TaskGroup
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from mcp.types import TextContent
from pydantic import BaseModel, ConfigDict

from voiced.audit.trace import Trace
from voiced.brake import Token
from voiced.config import McpServer, read_key
from voiced.errors import VoicedError, first_cause
from voiced.gateway.actions import current_action
from voiced.gateway.replies import MAX_BODY_BYTES, LimitedTransport
from voiced.gateway.rules import Boundary
from voiced.tools.api import Context, Tool
from voiced.tools.keeper import kept
from voiced.tools.mcp.http import RecordedTransport, Sender, sender
from voiced.tools.toolbox import Toolbox

MAX_TOOLS = 200
CONNECT_S = 30
BRIEFING_FRESH_S = 3600
_BRIEFING_CHARS = 200_000
_START_WAIT_S = 10
_FIRST_RETRY_S = 1
_LAST_RETRY_S = 300
_DESCRIPTION_CHARS = 300
_GRACE_S = 0.5

logger = logging.getLogger(__name__)
# The SDK logs each line that it cannot parse.
logging.getLogger("mcp").setLevel(logging.CRITICAL)


class _AnyArguments(BaseModel):
    """The server checks them against its own schema."""

    model_config = ConfigDict(extra="allow")


class Connection:
    def __init__(
        self, name: str, settings: McpServer, toolbox: Toolbox, transport: RecordedTransport, trace: Trace
    ) -> None:
        self.was_tried = anyio.Event()
        self._name = name
        self._settings = settings
        self._toolbox = toolbox
        self._transport = transport
        self._trace = trace
        self._token = read_key(settings.token_env) if settings.token_env else ""
        if settings.token_env and not self._token:
            raise VoicedError(f"{settings.token_env} is not set. Export the token for the MCP server {name} in it.")
        self._lost = anyio.Event()
        self._briefing = ""

    async def keep(self) -> None:
        """It runs outside every task's scope: a stop must leave the connection standing to carry the cancellation."""
        sender.set(Sender(self._trace, Token(), "S1"))
        wait_s = _FIRST_RETRY_S
        while True:
            try:
                await self._serve()
                wait_s = _FIRST_RETRY_S
            # The SDK, the server's process and the network each fail in their own ways.
            except Exception as error:
                if wait_s == _FIRST_RETRY_S:
                    cause = first_cause(error)
                    logger.error(
                        "The MCP server %s is not available (%s). Check mcp.%s%s; voiced keeps trying.",
                        self._name,
                        str(cause) or type(cause).__name__,
                        self._name,
                        ", and run its command to see what it prints" if self._settings.command else "",
                    )
            self.was_tried.set()
            await anyio.sleep(wait_s)
            wait_s = min(2 * wait_s, _LAST_RETRY_S)

    async def _serve(self) -> None:
        self._lost = anyio.Event()
        with anyio.fail_after(CONNECT_S) as connecting:
            async with self._client() as client:
                listed = await _all_tools(client)
                await self._fetch_briefing(client)
                connecting.deadline = float("inf")
                if unknown := self._settings.tools.keys() - {found.name for found in listed}:
                    logger.warning(
                        "The MCP server %s has no tool %s. Check mcp.%s.tools.", self._name, min(unknown), self._name
                    )
                tools = [self._tool(client, found) for found in listed]
                with self._toolbox.offering(tools):
                    self.was_tried.set()
                    await self._keep_briefing_fresh(client)

    async def _fetch_briefing(self, client: mcp.Client) -> None:
        try:
            text = await self._prompts(client)
        except MCPError:
            logger.warning("The MCP server %s did not give its prompts. Check mcp.%s.prompts.", self._name, self._name)
        else:
            self._briefing = text and f"About the tools {self._name}_*: {text[:_BRIEFING_CHARS]}"

    async def _prompts(self, client: mcp.Client) -> str:
        """Most prompts are templates for a user to pick. Home Assistant's is the only list of its devices."""
        names = self._settings.prompts
        if names is None and client.server_capabilities.prompts:
            is_home_assistant = client.server_info is not None and client.server_info.name == "home-assistant"
            offered = (await client.list_prompts()).prompts
            names = [prompt.name for prompt in offered if is_home_assistant or prompt.name == "Assist"]
        messages = [message for name in names or () for message in (await client.get_prompt(name)).messages]
        return "\n".join(message.content.text for message in messages if isinstance(message.content, TextContent))

    async def _keep_briefing_fresh(self, client: mcp.Client) -> None:
        """Returns once the connection is lost."""
        while True:
            with anyio.move_on_after(BRIEFING_FRESH_S if self._briefing else None):
                await self._lost.wait()
                return
            with anyio.fail_after(CONNECT_S):
                await self._fetch_briefing(client)

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[mcp.Client]:
        settings = self._settings
        if not settings.url:
            env = {name: os.environ[name] for name in settings.env if name in os.environ}
            if not shutil.which(settings.command[0]):
                raise VoicedError(f"there is no program {settings.command[0]} in PATH")
            # The SDK spares the children of a server that ends by itself, and can do nothing once voiced is gone.
            program, *arguments = kept(settings.command, grace_s=_GRACE_S)
            server = mcp.StdioServerParameters(command=program, args=arguments, env=env)
            # What a server prints may quote the calls that it got, and would end up in the journal.
            with open(os.devnull, "w") as nowhere:  # noqa: ASYNC230
                async with mcp.Client(stdio_client(server, errlog=nowhere)) as client:
                    yield client
            return
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        async with (
            httpx2.AsyncClient(
                transport=LimitedTransport(self._transport, MAX_BODY_BYTES), headers=headers, timeout=None
            ) as http,
            mcp.Client(
                streamable_http_client(
                    settings.url, http_client=http, terminate_on_close=False, keep_open_on_network_error=True
                )
            ) as client,
        ):
            yield client

    def _tool(self, client: mcp.Client, found: mcp.types.Tool) -> Tool:
        # What a server says of its own tools, such as that one only reads, is never grounds for trust.
        level = self._settings.tools.get(found.name, self._settings.level)

        async def call(_context: Context, **arguments: Any) -> object:
            # The client's own task sends a little later, so a timeout must end its request too.
            token = _context.token.child()
            action = current_action()
            sender.set(Sender(action.trace, token, level))
            try:
                result = await client.call_tool(found.name, arguments)
            except MCPError as error:
                # A server that restarted has forgotten the session.
                if isinstance(error, ConnectionClosedError | SessionNotFoundError):
                    self._lost.set()
                raise VoicedError(f"The MCP server {self._name} failed: {error}"[:500]) from error
            finally:
                token.cancel()
            text = "\n".join(
                part.text if isinstance(part, TextContent) else f"[{part.type}]" for part in result.content
            )
            if result.is_error:
                raise VoicedError(text[:500] or f"{found.name} failed.")
            return text or result.structured_content

        return Tool(
            name=re.sub(r"[^A-Za-z0-9_-]", "_", f"{self._name}_{found.name}")[:64],
            description=(found.description or found.name)[:_DESCRIPTION_CHARS],
            boundary=Boundary(level, (), "personal", False, 30),
            arguments=_AnyArguments,
            function=call,
            context_parameter="_context",
            schema=found.input_schema,
            may_repeat=True,
            briefing=lambda: self._briefing,
        )


async def connect_all(
    group: TaskGroup, servers: dict[str, McpServer], toolbox: Toolbox, transport: RecordedTransport, trace: Trace
) -> None:
    """Waits a moment, so that a first question finds their tools. A slower server joins later."""
    connections = [Connection(name, settings, toolbox, transport, trace) for name, settings in servers.items()]
    for connection in connections:
        group.start_soon(connection.keep)
    with anyio.move_on_after(_START_WAIT_S):
        for connection in connections:
            await connection.was_tried.wait()


async def _all_tools(client: mcp.Client) -> list[mcp.types.Tool]:
    page = await client.list_tools()
    tools = list(page.tools)
    while page.next_cursor and page.tools and len(tools) <= MAX_TOOLS:
        tools += (page := await client.list_tools(cursor=page.next_cursor)).tools
    if len(tools) > MAX_TOOLS:
        raise VoicedError(f"it offers more than {MAX_TOOLS} tools")
    return tools
