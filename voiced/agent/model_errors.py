"""Says why a model server failed, in voiced's own words. The server's words may quote the user."""

import json
import re

import openai

from voiced.agent.dialects import TOOLS_NEED_NO_EFFORT
from voiced.config import Llm
from voiced.errors import VoicedError
from voiced.gateway.actions import SEE_THE_LOG
from voiced.gateway.replies import BrokenReplyError, TooLargeError

_TOO_LONG = re.compile(r"context[ _](?:size|length|window)|input length|maximum model length", re.IGNORECASE)
_NO_TOOLS = re.compile(r"not support (?:tool|function)|only supported in v1/responses", re.IGNORECASE)
_COMPLAINT_CHARS = 2000


class ModelError(VoicedError):
    complaint = ""  # the server's own words


class TooLongError(ModelError):
    pass


class BadRequestError(ModelError):
    """The same request in other words may succeed."""


class CutShortError(ModelError):
    def __init__(self, reason: str) -> None:
        remedy = " Raise its context, or its limit on tokens." if re.search("length|tokens", reason) else ""
        super().__init__(f"The model server cut the answer short ({reason[:40]}).{remedy}")


def explained(error: Exception, settings: Llm, address: str, *, has_key: bool, proxy: str | None) -> ModelError:
    complaint = _complaint(error)
    kind = ModelError
    if _TOO_LONG.search(complaint):
        kind = TooLongError
    elif isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
        kind = BadRequestError
    cause = error.__cause__ or error
    match error:
        case TimeoutError():
            what = f"was silent for {settings.timeout_s:g} s. Raise llm.timeout_s if it is just slow."
        case _ if isinstance(cause, TooLargeError | BrokenReplyError):
            what = f"failed: {cause}. Check its log, and that llm.base_url ends in /v1."
        case openai.AuthenticationError() | openai.PermissionDeniedError():
            variable = settings.api_key_env or "a variable named by llm.api_key_env"
            what = f"refused {'the key' if has_key else 'a request without a key'}. Put a valid key in {variable}."
        case openai.APIStatusError():
            what = f"answered HTTP {error.status_code}. {_remedy(error.status_code, complaint, settings)} {SEE_THE_LOG}"
        case openai.APIConnectionError():
            route = f" It is called through the proxy {proxy}; NO_PROXY can exempt it." if proxy else ""
            what = f"cannot be reached ({cause}). Start it, or check llm.base_url.{route}"
        case _:
            what = f"failed in the middle of its reply. {SEE_THE_LOG}"
    failure = kind(f"The model server at {address} {what}")
    failure.complaint = complaint
    return failure


def _complaint(error: Exception) -> str:
    body = error.body if isinstance(error, openai.APIError) else None
    return (json.dumps(body, ensure_ascii=False) if body else str(error))[:_COMPLAINT_CHARS]


def _remedy(status: int, complaint: str, settings: Llm) -> str:
    if "--jinja" in complaint:
        return "Start llama-server with --jinja."
    if "enable-auto-tool-choice" in complaint:
        return "Start vLLM with --enable-auto-tool-choice and a --tool-call-parser."
    if _TOO_LONG.search(complaint):
        return "Give the server more context than llm.context_tokens."
    if refused := [name for name in settings.extra_body if name in complaint]:
        return f"It refuses llm.extra_body.{refused[0]}; take that out."
    if TOOLS_NEED_NO_EFFORT.search(complaint) or _NO_TOOLS.search(complaint):
        return f"{settings.model} cannot call tools through chat completions, so voiced cannot use it. Choose another."
    if status in (402, 429):
        return "Check the account's balance and its rate limit."
    return "Try again later, or check its log." if status >= 500 else "Check llm.base_url and llm.model."
