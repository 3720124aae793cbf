"""Streams chat completions from any OpenAI-compatible server, through the gate."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx2
import openai
from pydantic import BaseModel

from voiced.agent.completion import Completion, Delta
from voiced.agent.dialects import Dialect
from voiced.agent.habits import HabitMemory
from voiced.agent.history import Message
from voiced.agent.model_errors import BadRequestError, CutShortError, ModelError, explained
from voiced.agent.turn import Output
from voiced.audit.trace import Trace
from voiced.brake import Brake
from voiced.characters import well_formed
from voiced.config import Llm, read_key
from voiced.gateway.actions import gated_action, trusted
from voiced.gateway.clients import openai_client
from voiced.gateway.replies import BrokenReplyError, LimitedTransport
from voiced.gateway.transport import GatedTransport2
from voiced.networks import is_local

# A server wraps each token in some 300 bytes.
MAX_REPLY_BYTES = 16_000_000


class _UncheckedLlamaError(Exception):
    """The server has turned out to be llama.cpp, whose template may know no tools."""


class _Choice(BaseModel):
    delta: Delta | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None


class Model:
    def __init__(self, brake: Brake, transport: GatedTransport2, settings: Llm, habits: Mapping[str, float]) -> None:
        self._brake = brake
        self._settings = settings
        base_url = httpx2.URL(settings.base_url or "")
        self._address = str(base_url.copy_with(userinfo=b""))
        self.fill = 1.0  # the share of the estimated room that this model's own tokens leave
        self.habit = HabitMemory(settings, self._address, habits)
        self._dialect = Dialect(settings)
        key = _api_key(settings, base_url.host)
        self._has_key = bool(key)
        # The brake keeps the time, in `_stream`.
        self._client = openai_client(
            LimitedTransport(transport, MAX_REPLY_BYTES), base_url=base_url, api_key=key or "none", timeout=None
        )

    def fill_less(self) -> bool:
        """Returns False once that cannot be what was wrong."""
        self.fill *= 0.6
        if self.fill < 0.15:
            self.fill = 1
            return False
        return True

    async def ask(
        self, trace: Trace, request: dict[str, Any], messages: list[Message], output: Output | None = None
    ) -> Completion:
        """Writes the answer to `output` as it comes."""
        wanted = {
            **self._settings.extra_body,
            "model": self._settings.model,
            "messages": messages,
            "stream": True,
            **request,
        }
        tools = {tool["function"]["name"] for tool in request.get("tools", ())}
        while True:
            body = self._dialect.worded(wanted)
            reply = Completion(self.habit.expected, tools)
            try:
                await self._post(trace, body, reply, output or Output())
                break
            except _UncheckedLlamaError:
                self._dialect.has_native_tools = await self._template_has_tools(trace)
            except BadRequestError as error:
                # Another sub-task may have learnt from the same refusal meanwhile.
                if self._dialect.worded(wanted) == body:
                    self._dialect.learn_from(error.complaint)
                if self._dialect.worded(wanted) == body:
                    raise
        self.habit.learn(reply.habit, trace)
        if reply.cut_short_by:
            raise CutShortError(reply.cut_short_by)
        return reply

    async def _template_has_tools(self, trace: Trace) -> bool:
        """Builds that do not say have a fallback of their own."""
        address = self._address.removesuffix("/v1") + "/props"
        async with gated_action(self._brake, trace, "model", trusted(), method="GET", url=address):
            with (
                suppress(openai.APIError, TimeoutError, KeyError, TypeError),
                self._brake.timeout(self._settings.timeout_s),
            ):
                properties: Any = await self._client.get(address, cast_to=object)
                return bool(properties["chat_template_caps"]["supports_tools"])
        return True

    async def _post(self, trace: Trace, body: dict[str, Any], reply: Completion, output: Output) -> None:
        address = f"{self._address}/chat/completions"
        clearance = trusted(timeout_s=self._settings.timeout_s, max_bytes=MAX_REPLY_BYTES)
        async with gated_action(self._brake, trace, "model", clearance, method="POST", url=address) as action:
            try:
                await self._stream(body, reply, output)
            except (openai.APIError, httpx2.HTTPError, OSError, ValueError) as error:
                failure = explained(error, self._settings, self._address, has_key=self._has_key, proxy=action.proxy)
                action.note_complaint(failure.complaint)
                raise failure from error

    async def _stream(self, body: dict[str, Any], reply: Completion, output: Output) -> None:
        timeout_s = self._settings.timeout_s
        content = well_formed(json.dumps(body, ensure_ascii=False, default=lambda opaque: opaque.value)).encode()
        relay = _Relay(reply, output)
        has_begun = False
        finish_reason = None
        with self._brake.timeout(timeout_s) as countdown:
            # chat.completions.create() walks every message on the event loop, and its types take long to import.
            stream = await self._client.post(
                "/chat/completions", content=content, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with stream:
                if self._dialect.has_native_tools is None and stream.response.headers.get("server") == "llama.cpp":
                    raise _UncheckedLlamaError("Begun again, once the server has said whether its template has tools.")
                async for chunk in stream:
                    countdown.restart(timeout_s)
                    has_begun = True
                    for choice in (_Chunk.model_validate(chunk).choices or ())[:1]:
                        finish_reason = finish_reason or choice.finish_reason
                        reply.add(choice.delta or Delta())
                        relay.catch_up()
        if not finish_reason:
            raise BrokenReplyError("its reply broke off" if has_begun else "it sent no event stream")
        reply.finish(finish_reason)
        relay.catch_up()


class _Relay:
    """Keeps an output in step with a reply's text."""

    def __init__(self, reply: Completion, output: Output) -> None:
        self._reply = reply
        self._output = output
        self._written = ""

    def catch_up(self) -> None:
        text = self._reply.text
        if not text.startswith(self._written):
            self._output.retract()
            self._written = ""
        if new := text[len(self._written) :]:
            self._output.write(new)
        self._written = text


def _api_key(settings: Llm, host: str) -> str:
    if not settings.api_key_env:
        return ""
    key = read_key(settings.api_key_env)
    if not key and (settings.api_key_env != Llm().api_key_env or not is_local(host)):
        raise ModelError(
            f"{settings.api_key_env} is not set. Export the key for {host} in it,"
            " or set llm.api_key_env to null if none is needed."
        )
    return key
