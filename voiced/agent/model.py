"""Streams chat completions from any OpenAI-compatible server, through the gate."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx2
import openai
from pydantic import BaseModel

from voiced.agent.completion import Completion, Delta
from voiced.agent.dialects import thinking_off
from voiced.agent.history import Message
from voiced.agent.prompted_tools import in_plain_messages
from voiced.audit.trace import Trace
from voiced.brake import Brake
from voiced.config import Llm, read_key
from voiced.errors import VoicedError
from voiced.gateway.actions import gated_action, trusted
from voiced.gateway.addresses import is_local
from voiced.gateway.clients import openai_client
from voiced.gateway.transport import GatedTransport2

MAX_CHUNKS = 50_000
_TOO_LONG = re.compile(r"context[ _](?:size|length|window)|input length|maximum model length", re.IGNORECASE)

OnText = Callable[[str], object]


class ModelError(VoicedError):
    pass


class TooLongError(ModelError):
    pass


class _UncheckedLlamaError(Exception):
    """The server has turned out to be llama.cpp, whose template may know no tools."""


class _Choice(BaseModel):
    delta: Delta | None = None
    finish_reason: str | None = None


class _Chunk(BaseModel):
    choices: list[_Choice] | None = None


class Model:
    def __init__(self, brake: Brake, transport: GatedTransport2, settings: Llm) -> None:
        self._brake = brake
        self._settings = settings
        base_url = httpx2.URL(settings.base_url or "")
        self._address = str(base_url.copy_with(userinfo=b""))
        self._is_proxied = transport.proxy_for(base_url) is not None
        self.fill = 1.0  # the share of the estimated room that this model's own tokens leave
        self._switches = thinking_off(settings)
        self._has_native_tools: bool | None = None
        self._key = _api_key(settings, base_url.host)
        # The brake keeps the time, in `_stream`.
        self._client = openai_client(transport, base_url=base_url, api_key=self._key or "none", timeout=None)

    def fill_less(self) -> bool:
        """Returns False once that cannot be what was wrong."""
        self.fill *= 0.6
        if self.fill < 0.15:
            self.fill = 1
            return False
        return True

    async def ask(
        self, trace: Trace, request: dict[str, Any], messages: list[Message], on_text: OnText | None = None
    ) -> Completion:
        body = {
            **self._settings.extra_body,
            "model": self._settings.model,
            "messages": messages,
            "stream": True,
            **request,
        }
        switches = self._switches
        body = in_plain_messages(body) if self._has_native_tools is False else body
        try:
            return await self._post(trace, switches | body, on_text)
        except _UncheckedLlamaError:
            self._has_native_tools = await self._template_has_tools(trace)
            return await self.ask(trace, request, messages, on_text)
        except ModelError as error:
            # A model that cannot think, or cannot stop, may refuse the switch. It is then left out for good.
            cause = error.__cause__
            is_refusal = isinstance(cause, openai.BadRequestError | openai.UnprocessableEntityError)
            if not (switches and is_refusal and re.search("|".join([*switches, "think"]), str(cause))):
                raise
        self._switches = {}
        return await self.ask(trace, request, messages, on_text)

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

    async def _post(self, trace: Trace, body: dict[str, Any], on_text: OnText | None) -> Completion:
        address = f"{self._address}/chat/completions"
        clearance = trusted(timeout_s=self._settings.timeout_s, max_chunks=MAX_CHUNKS)
        async with gated_action(self._brake, trace, "model", clearance, method="POST", url=address):
            try:
                return await self._stream(body, on_text)
            except (openai.APIError, httpx2.HTTPError, TimeoutError, ValueError) as error:
                message = " ".join(self._explain(error).split())
                kind = (
                    TooLongError if isinstance(error, openai.APIError) and _TOO_LONG.search(str(error)) else ModelError
                )
                raise kind(message.replace(self._key, "…") if self._key else message) from error

    async def _stream(self, body: dict[str, Any], on_text: OnText | None) -> Completion:
        reply = Completion()
        timeout_s = self._settings.timeout_s
        chunks = 0
        is_whole = False
        with self._brake.timeout(timeout_s) as countdown:
            # chat.completions.create() walks every message on the event loop, and its types take long to import.
            stream = await self._client.post(
                "/chat/completions", body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with stream:
                if self._has_native_tools is None and stream.response.headers.get("server") == "llama.cpp":
                    raise _UncheckedLlamaError("Begun again, once the server has said whether its template has tools.")
                async for chunk in stream:
                    countdown.restart(timeout_s)
                    if (chunks := chunks + 1) > MAX_CHUNKS:
                        raise ValueError(f"its reply ran past {MAX_CHUNKS} pieces")
                    for choice in (_Chunk.model_validate(chunk).choices or ())[:1]:
                        is_whole = is_whole or bool(choice.finish_reason)
                        if choice.delta and (text := reply.add(choice.delta)) and on_text:
                            on_text(text)
        if not is_whole:
            raise ValueError("its reply broke off" if chunks else "it sent no event stream")
        return reply

    def _explain(self, error: Exception) -> str:
        server = f"The model server at {self._address}"
        match error:
            case TimeoutError():
                return (
                    f"{server} was silent for {self._settings.timeout_s:g} s. Raise llm.timeout_s if it is just slow."
                )
            case openai.AuthenticationError() | openai.PermissionDeniedError():
                variable = self._settings.api_key_env or "a variable named by llm.api_key_env"
                refused = "the key" if self._key else "a request without a key"
                return f"{server} refused {refused}. Put a valid key in {variable}."
            case openai.APIStatusError():
                detail = json.dumps(error.body, ensure_ascii=False)[:300]
                return f"{server} answered HTTP {error.status_code}: {detail}. {_remedy(detail)}"
            case openai.APIConnectionError():
                proxy = " It is called through your proxy; NO_PROXY can exempt it." if self._is_proxied else ""
                return f"{server} cannot be reached ({error.__cause__}). Start it, or check llm.base_url.{proxy}"
        return f"{server} failed: {str(error)[:300]}. Check its log, and that llm.base_url ends in /v1."


def _remedy(detail: str) -> str:
    if "--jinja" in detail:
        return "Start llama-server with --jinja."
    if "enable-auto-tool-choice" in detail:
        return "Start vLLM with --enable-auto-tool-choice and a --tool-call-parser."
    return (
        "Give the server more context than llm.context_tokens."
        if _TOO_LONG.search(detail)
        else "Check llm.base_url and llm.model."
    )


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
