"""Who may use the panel: whoever has the token, from the panel's own page, under a name that is this machine's."""

import ipaddress
import secrets
import socket
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from voiced.paths import owner_only

MAX_BODY_BYTES = 65_536
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_SHORTEST_TOKEN = 32


def lasting_token(path: Path) -> str:
    """It outlasts a restart, so that an open page can reconnect."""
    with open(path, "a+", encoding="utf-8", errors="replace", opener=owner_only) as file:
        file.seek(0)
        if len(token := file.read().strip()) < _SHORTEST_TOKEN or not token.isalnum():
            file.truncate(0)
            file.write(token := secrets.token_hex(_SHORTEST_TOKEN // 2))
    return token


class Guard:
    """The token travels in a header. A cookie would also go to every other port of this host."""

    def __init__(self, app: ASGIApp, token: str, *, is_on_lan: bool) -> None:
        self._app = app
        self._expected = f"Bearer {token}".encode()
        self._is_on_lan = is_on_lan
        name = socket.gethostname().lower()
        self._names = {"localhost", *((name, f"{name.partition('.')[0]}.local") if is_on_lan else ())}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope["path"], Headers(scope=scope))
        app = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "")
        length = headers.get("content-length", "0")
        if not self._is_own_name(host):
            return 421, "That is not this machine's name."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "Another site's page may not use the panel."
        if path.startswith("/api/") and not secrets.compare_digest(
            headers.get("authorization", "").encode(), self._expected
        ):
            return 401, "The token is missing or wrong. `voiced panel` gives the address with it."
        if "transfer-encoding" in headers or int(length) > MAX_BODY_BYTES:
            return 413, f"A request needs a Content-Length of at most {MAX_BODY_BYTES}."
        return None

    def _is_own_name(self, host: str) -> bool:
        """A hostile page can point a name of its own at this machine, but cannot pose as an address."""
        name = ""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return ipaddress.ip_address(name).is_loopback or self._is_on_lan
        except ValueError:
            return name in self._names
