"""Offers tools to an agent, and lets each call pass the gateway."""

import functools
import json
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from typing import Any

import anyio
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from voiced.audit.log import AuditError
from voiced.brake import Brake, Token
from voiced.errors import BoundaryError, RefusedError, VoicedError, first_cause
from voiced.gateway.actions import Action, gated_action
from voiced.gateway.addresses import parse_url
from voiced.gateway.approvals import Card, Impact
from voiced.gateway.approver import Approver
from voiced.gateway.exit import Caller, Exit
from voiced.gateway.permits import Permits
from voiced.gateway.rules import listed_site
from voiced.gateway.sites import SiteList
from voiced.tools.api import Context, Http, Tool

MAX_RESULT_CHARS = 8000


class ArgumentsError(VoicedError):
    pass


@dataclass(eq=False)
class Call:
    """One use of a tool. It ends done, with an error, or cancelled with neither."""

    id: str
    name: str
    arguments: str
    is_done: bool = False
    result: object = None
    error: VoicedError | None = None
    action: Action | None = None
    is_write: bool = False
    server_fields: dict[str, object] = field(default_factory=dict)  # such as Gemini's signature, which it wants back

    @functools.cached_property
    def signature(self) -> tuple[str, str]:
        return self.name, json.dumps(_parsed(self.arguments), sort_keys=True)

    def valid_arguments(self) -> str:
        """Servers refuse a history whose arguments are not a JSON object, even their own model's."""
        return self.arguments if isinstance(_parsed(self.arguments), dict) else "{}"

    def report(self, *, is_discarded: bool = False, max_chars: int = MAX_RESULT_CHARS) -> str:
        """What really happened, for the model."""
        report: dict[str, object]
        if self.is_done and is_discarded and not self.is_write:
            report = {"completed": "but the user stopped the task, and the result was discarded"}
        elif self.is_done:
            result = to_jsonable_python(self.result, exclude_none=True, fallback=str, bytes_mode="base64")
            report = result if isinstance(result, dict) else {"result": result}
            if len(text := json.dumps(report, ensure_ascii=False)) > max_chars:
                report = {"result_cut_short": text[:max_chars].replace('"', "'")}
        elif self.error:
            report = {"error": str(self.error)}
        else:
            report = {
                "cancelled": "after its request was sent"
                if self.action and self.action.sent
                else "before anything was sent"
            }
        decisions = {"approvals": self.action.decisions} if self.action and self.action.decisions else {}
        return json.dumps(report | decisions, ensure_ascii=False)


class Toolbox:
    def __init__(self, brake: Brake, exit_: Exit, approver: Approver, tools: Sequence[Tool]) -> None:
        self._approver = approver
        self._brake = brake
        self._exit = exit_
        self._tools: dict[str, Tool] = {}
        self._schemas: dict[str, dict[str, Any]] = {}
        self._recent_calls: dict[str, deque[float]] = defaultdict(deque)
        self.add(tools)

    @property
    def names(self) -> set[str]:
        return set(self._tools)

    @property
    def offered(self) -> dict[str, Tool]:
        return {name: self._tools[name] for name in self._schemas}

    @contextmanager
    def offering(self, tools: Sequence[Tool]) -> Iterator[None]:
        self.add(tools)
        try:
            yield
        finally:
            for tool in tools:
                del self._tools[tool.name]
                self._schemas.pop(tool.name, None)

    def add(self, tools: Sequence[Tool]) -> None:
        if twice := [
            name for name, count in Counter([*self._tools, *(tool.name for tool in tools)]).items() if count > 1
        ]:
            raise VoicedError(f"Two tools are named {twice[0]}. Rename yours.")
        self._tools |= {tool.name: tool for tool in tools}
        self._schemas |= {tool.name: tool.for_model() for tool in tools if self._exit.rules.allows_tool(tool.name)}

    def briefings(self, permits: Permits) -> list[str]:
        """What the model must know to use the tools that it is offered."""
        usable = (tool for name, tool in self.offered.items() if permits.allowance.allows_tool(name))
        return list(dict.fromkeys(text for tool in usable if tool.briefing and (text := tool.briefing())))

    def is_instant(self, name: str) -> bool:
        tool = self._tools.get(name)
        return tool is not None and tool.boundary.level == "S0" and not tool.boundary.leads_on

    def schemas(self, permits: Permits) -> list[dict[str, Any]]:
        return [schema for name, schema in self._schemas.items() if permits.allowance.allows_tool(name)]

    def impact(self, name: str, hosts: Sequence[str], sites: SiteList) -> Iterator[Impact]:
        """What a plan would touch through this tool. `hosts` are those that the plan names, if the tool reads any."""
        tool = self.offered[name]
        if not tool.boundary.hosts or tool.boundary.level == "S3":
            yield Impact(tool.boundary.level, name, name.replace("_", " "))
            return
        services = SiteList(tool.services)
        for pattern in hosts if "*" in tool.boundary.hosts else tool.boundary.hosts:
            # Any one host stands for a wildcard.
            url = parse_url(f"http://{'any.example' if pattern == '*' else pattern.replace('*', 'any')}")
            if site := services.find(url) or sites.listing(url):
                yield self._exit.impact(pattern, site)
            elif "*" in tool.boundary.hosts:
                listed_site(url, sites)

    async def run(self, permits: Permits, token: Token, call: Call, focus: str = "", depth: int = 0) -> None:
        """`focus` and `depth` are the turn's."""
        tool: Tool
        arguments: BaseModel
        caller: Caller

        @asynccontextmanager
        async def cleared(action: Action) -> AsyncIterator[None]:
            nonlocal tool, arguments, caller
            call.action = action
            tool, arguments = self._check(permits, call)
            caller = Caller(permits, tool.name, tool.boundary, arguments.model_dump(mode="json"), depth)
            call.is_write = tool.boundary.level == "S3"
            card = self._card(action, caller)
            action.level = card.level
            action.limits = {"per_minute": tool.boundary.per_minute}
            content = repr(call.signature) + (permits.trace.id if tool.may_repeat else "")
            async with self._approver.approved(permits, action, card, content.encode()):
                yield

        details = {"tool": call.name, "arguments": _parsed(call.arguments)}
        try:
            async with gated_action(self._brake, permits.trace, "tool", cleared, **details) as action:
                if action.level != "S0" and not tool.notes_own_start:
                    action.note_departure()
                call.result = await _invoke(tool, arguments, Context(Http(self._exit, caller), token, focus))
                call.is_done = True
        except AuditError:
            raise
        except VoicedError as error:
            call.error = error

    def _check(self, permits: Permits, call: Call) -> tuple[Tool, BaseModel]:
        if (tool := self._tools.get(call.name)) is None:
            raise BoundaryError(f"There is no tool {call.name!r}. The tools are {', '.join(self._schemas)}.")
        if not self._exit.rules.allows_tool(tool.name):
            raise BoundaryError(f"The user's config forbids the tool {tool.name}.")
        permits.allowance.check_tool(tool.name)
        try:
            arguments = tool.arguments.model_validate_json(call.arguments or "{}")
        except ValidationError as invalid:
            problems = (
                f"{'.'.join(map(str, error['loc'])) or 'arguments'}: {error['msg']}" for error in invalid.errors()
            )
            raise ArgumentsError(f"Wrong arguments for {call.name}: {'; '.join(problems)}.") from invalid
        if tool.boundary.per_minute is not None:
            recent = self._recent_calls[tool.name]
            now = anyio.current_time()
            while recent and recent[0] < now - 60:
                recent.popleft()
            if len(recent) >= tool.boundary.per_minute:
                raise RefusedError(f"{tool.name} may run only {tool.boundary.per_minute} times a minute.")
            recent.append(now)
        return tool, arguments

    def _card(self, action: Action, caller: Caller) -> Card:
        """A tool with hosts is judged by each request. One that does its own I/O is judged as it starts."""
        boundary = caller.boundary
        level = "S0" if boundary.hosts else boundary.level
        if level != "S0":
            self._exit.rules.check_kind("write" if level == "S3" else "read")
        return Card(
            action_id=action.id,
            level=level,
            kind="tool",
            method="CALL",
            url=f"tool:{caller.tool}",
            host=caller.tool,
            name=caller.tool.replace("_", " "),
            parameters=caller.arguments,
            tool=caller.tool,
            boundary=boundary,
            depth=caller.depth,
            may_hold_personal_data=boundary.sensitivity == "personal",
        )


async def _invoke(tool: Tool, arguments: BaseModel, context: Context) -> object:
    values: dict[str, Any] = dict(arguments) | ({tool.context_parameter: context} if tool.context_parameter else {})
    try:
        return await tool.function(**values)
    # A fault in one tool costs only its call.
    except Exception as caught:
        if isinstance(error := first_cause(caught), VoicedError):
            raise error from None
        raise VoicedError(f"{tool.name} failed: {error!r}"[:500]) from error


def _parsed(arguments: str) -> object:
    """Text that is not JSON, or is nested beyond all use, stays text."""
    try:
        return (
            json.loads(arguments, parse_constant=str)
            if arguments.count("[") + arguments.count("{") < 200
            else arguments
        )
    except ValueError:
        return arguments
