"""How a tool is declared, and what it is given. docs/tools.md has an example."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model

from voiced.audit.actions import current_action
from voiced.brake import Brake, Token
from voiced.config import host_pattern
from voiced.gateway.exit import Caller, Exit
from voiced.gateway.replies import Reply
from voiced.gateway.rules import Boundary, Level, Sensitivity


class Http:
    """The gated client. A refused request raises RefusedError, and a failed one FetchError."""

    def __init__(self, exit_: Exit, caller: Caller) -> None:
        self.exit, self.caller = exit_, caller

    async def get(
        self, url: str, *, params: dict[str, Any] | None = None, headers: dict[str, str] | None = None
    ) -> Reply:
        return await self.exit.get(self.caller, url, params=params, headers=headers)

    async def post(
        self, url: str, *, json: object = None, content: bytes | None = None, headers: dict[str, str] | None = None
    ) -> Reply:
        return await self.exit.write(self.caller, None, "POST", url, json=json, content=content, headers=headers)


@dataclass(frozen=True)
class Context:
    http: Http
    token: Token  # `token.cancelled` turns true on a stop, which also cancels the tool at its next await
    _brake: Brake

    async def checkpoint(self) -> None:
        """Waits out a hold or a pause. Call it right before any effect that does not go through `http`."""
        await current_action().gate(self._brake)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    boundary: Boundary
    arguments: type[BaseModel]
    function: Callable[..., Any]
    context_parameter: str | None


def tool(
    *,
    level: Level,
    hosts: Sequence[str],
    sensitivity: Sensitivity = "personal",
    leads_on: bool = False,
    per_minute: int | None = 30,
    compensation: str | None = None,
) -> Callable[[Callable[..., Any]], Tool]:
    """Makes a tool of a typed function. The model sees its name, its docstring and its parameters."""
    if level not in ("S0", "S1", "S2", "S3") or sensitivity not in ("public", "personal"):
        raise ValueError("level must be S0, S1, S2 or S3, and sensitivity public or personal")
    if isinstance(hosts, str) or (level == "S0" and hosts):
        raise ValueError("hosts must be a list, and an empty one at S0")
    boundary = Boundary(level, tuple(map(host_pattern, hosts)), sensitivity, leads_on, per_minute, compensation)

    def declare(function: Callable[..., Any]) -> Tool:
        name, types = function.__name__, get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters
        if not function.__doc__ or not parameters.keys() <= types.keys():
            raise ValueError(f"{name} needs a docstring, and a type for each parameter")
        context = next((key for key in parameters if types[key] is Context), None)
        if (context or hosts) and not inspect.iscoroutinefunction(function):
            raise ValueError(f"{name} must be async to reach hosts or take a Context")
        fields: dict[str, Any] = {
            key: (types[key], ... if parameter.default is parameter.empty else parameter.default)
            for key, parameter in parameters.items()
            if key != context
        }
        arguments = create_model(name, __config__=ConfigDict(extra="ignore"), **fields)
        return Tool(name, inspect.cleandoc(function.__doc__), boundary, arguments, function, context)

    return declare
