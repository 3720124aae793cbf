"""Offers tools to an agent, checks their arguments and records each call."""

import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from voiced.audit.actions import Action, recorded
from voiced.brake import Brake
from voiced.errors import VoicedError
from voiced.gateway.exit import RefusedError
from voiced.gateway.permits import Permits


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    run: Callable[[Permits, Any], Awaitable[BaseModel]]


@dataclass
class Call:
    """One use of a tool. It ends with a result, with an error, or cancelled with neither."""

    id: str
    name: str
    arguments: str
    result: BaseModel | None = None
    error: VoicedError | None = None
    action: Action | None = None

    def valid_arguments(self) -> str:
        """Servers refuse a history whose arguments are not a JSON object, even their own model's."""
        return self.arguments if isinstance(_parsed(self.arguments), dict) else "{}"

    def report(self) -> str:
        """What really happened, for the model."""
        if self.result:
            return self.result.model_dump_json(exclude_none=True)
        if self.error:
            return json.dumps({"error": str(self.error)}, ensure_ascii=False)
        has_left = bool(self.action and self.action.sent)
        return json.dumps({"cancelled": "after its request was sent" if has_left else "before anything was sent"})


class Toolbox:
    def __init__(self, brake: Brake, tools: Sequence[Tool]) -> None:
        self._brake = brake
        self._tools = {tool.name: tool for tool in tools}
        self.schemas = [
            {
                "type": "function",
                "function": {
                    "name": tool.name,
                    "description": tool.description,
                    "parameters": tool.arguments.model_json_schema(),
                },
            }
            for tool in tools
        ]

    async def run(self, permits: Permits, call: Call) -> None:
        try:
            with recorded(permits.trace, "tool", tool=call.name, arguments=_parsed(call.arguments)) as call.action:
                tool, arguments = self._check(call)
                await self._brake.gate()
                call.result = await tool.run(permits, arguments)
        except VoicedError as error:
            call.error = error

    def _check(self, call: Call) -> tuple[Tool, BaseModel]:
        if (tool := self._tools.get(call.name)) is None:
            raise RefusedError(f"There is no tool {call.name!r}. The tools are {', '.join(self._tools)}.")
        try:
            return tool, tool.arguments.model_validate_json(call.arguments or "{}")
        except ValidationError as invalid:
            problems = (
                f"{'.'.join(map(str, error['loc'])) or 'arguments'}: {error['msg']}" for error in invalid.errors()
            )
            raise VoicedError(f"Wrong arguments for {call.name}: {'; '.join(problems)}.") from invalid


def _parsed(arguments: str) -> object:
    try:
        return json.loads(arguments, parse_constant=str)
    except (ValueError, RecursionError):
        return arguments
