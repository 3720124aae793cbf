"""Requests to the user's own speech servers. Like the model, they are S1: logged and gated, but not asked about."""

from typing import Any

import httpx

from voiced.audit.trace import Trace
from voiced.brake import Brake
from voiced.config import read_key
from voiced.errors import FetchError
from voiced.gateway.actions import SEE_THE_LOG, gated_action, trusted
from voiced.gateway.replies import MAX_BODY_BYTES, read_body
from voiced.gateway.transport import GatedTransport

TIMEOUT_S = 20


class OwnServer:
    def __init__(self, brake: Brake, transport: GatedTransport, kind: str, url: str, key_variable: str | None) -> None:
        self._brake = brake
        self._transport = transport
        self._kind = kind
        self._url = url
        key = read_key(key_variable) if key_variable else ""
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}

    async def post(self, trace: Trace, **content: Any) -> bytes:
        clearance = trusted(timeout_s=TIMEOUT_S, max_bytes=MAX_BODY_BYTES)
        async with gated_action(self._brake, trace, self._kind, clearance, method="POST", url=self._url) as action:
            try:
                with self._brake.timeout(TIMEOUT_S):
                    request = httpx.Request("POST", self._url, headers=self._headers, **content)
                    response = await self._transport.handle_async_request(request)
                    body, is_whole = await read_body(request, response, MAX_BODY_BYTES)
            except (httpx.HTTPError, OSError) as error:
                raise FetchError(
                    f"The {self._kind} server did not answer ({str(error) or type(error).__name__})."
                ) from error
            action.outcome["http_status"] = response.status_code
            if response.status_code != 200 or not is_whole:
                action.note_complaint(body.decode(errors="replace"))
                raise FetchError(f"The {self._kind} server answered HTTP {response.status_code}. {SEE_THE_LOG}")
            return body
