"""How a tool is declared, and what it is given. docs/tools.md has an example."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, create_model
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from voiced.brake import Token
from voiced.config import Level, Site, host_pattern
from voiced.errors import RefusedError
from voiced.gateway.actions import current_action
from voiced.gateway.addresses import parse_url
from voiced.gateway.exit import Caller, Exit
from voiced.gateway.permits import Permits
from voiced.gateway.replies import Reply
from voiced.gateway.rules import Boundary, Sensitivity


class Http:
    """The gated client. A refused request raises RefusedError, and a failed one FetchError."""

    def __init__(self, exit_: Exit, caller: Caller) -> None:
        self.exit = exit_
        self.caller = caller

    async def get(
        self, url: str, *, params: dict[str, Any] | None = None, headers: dict[str, str] | None = None
    ) -> Reply:
        return await self.exit.get(self.caller, url, params=params, headers=headers)

    async def is_listed(self, url: str) -> bool:
        """Whether the user's lists let any tool read this address."""
        with suppress(RefusedError):
            return self.exit.rules.is_reachable(parse_url(url), await self.caller.permits.addresses.sites())
        return False

    async def post(
        self, url: str, *, json: object = None, content: bytes | None = None, headers: dict[str, str] | None = None
    ) -> Reply:
        return await self.exit.write(self.caller, None, "POST", url, json=json, content=content, headers=headers)


@dataclass(frozen=True)
class Context:
    http: Http
    token: Token  # `token.cancelled` turns true on a stop, which also cancels the tool at its next await
    focus: str  # what the passages of a page are ranked for; nothing, if it is empty

    @property
    def permits(self) -> Permits:
        return self.http.caller.permits

    async def checkpoint(self) -> None:
        """Waits out a hold or a pause. Call it right before any effect that does not go through `http`."""
        await current_action().gate()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    boundary: Boundary
    arguments: type[BaseModel]
    function: Callable[..., Any]
    context_parameter: str | None
    services: Sequence[Site] = ()  # those of its hosts that need no place on the site list
    schema: dict[str, Any] | None = None  # in place of that of `arguments`
    notes_own_start: bool = False  # it has a gate still to pass, and logs its departure there
    may_repeat: bool = False  # whether a later task may make the very same write, such as locking a door
    briefing: Callable[[], str] | None = None  # for the system prompt; the tools of one server share it

    def for_model(self) -> dict[str, Any]:
        parameters = self.schema or self.arguments.model_json_schema(schema_generator=_Lean)
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": parameters},
        }


class _Lean(GenerateJsonSchema):
    """Every request carries every schema, and a small model has little room."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return super().default_schema(schema) if schema.get("default") else self.generate_inner(schema["schema"])

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        # llama.cpp unrolls a length limit into its grammar, and fails on a long one.
        return {"type": "string"}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}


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
        name = function.__name__
        types = get_type_hints(function, include_extras=True)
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
