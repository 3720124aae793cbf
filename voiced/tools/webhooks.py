"""What each kind of webhook wants to be sent, and how it says no."""

import base64
import hmac
import json
import time
from contextlib import suppress
from typing import Any

import httpx

from voiced.gateway.addresses import parse_url
from voiced.gateway.replies import Reply


class Webhook:
    """One that takes plain text and a bearer token, such as an ntfy topic."""

    max_bytes = 4000  # ntfy turns a longer message into an attachment

    def __init__(self, url: str, secret: str) -> None:
        self.url = url
        self._secret = secret

    def content(self, text: str) -> dict[str, Any]:
        """As httpx takes it."""
        token = {"Authorization": f"Bearer {self._secret}"} if self._secret else {}
        return {"content": text.encode(), "headers": {"Content-Type": "text/plain; charset=utf-8", **token}}

    def signed(self, request: httpx.Request) -> httpx.Request:
        return request

    def refusal(self, reply: Reply) -> str | None:
        """Many services answer HTTP 200 whatever happens, with a code of their own that is 0 or 200 for success."""
        with suppress(ValueError, RecursionError):
            match json.loads(reply.body) if reply.status < 300 else None:
                case {"errcode": int(code)} | {"code": int(code)} if code not in (0, 200):
                    return f"The webhook refused it, with code {code}. Check its keyword, secret and list of addresses."
        return None


class _WeCom(Webhook):
    max_bytes = 2000  # it cuts a message at 2,048

    def content(self, text: str) -> dict[str, Any]:
        return {"json": {"msgtype": "text", "text": {"content": _without_tags(text)}}}


class _DingTalk(Webhook):
    def content(self, text: str) -> dict[str, Any]:
        return {"json": {"msgtype": "text", "text": {"content": text}}}

    def signed(self, request: httpx.Request) -> httpx.Request:
        if not self._secret:
            return request
        timestamp = round(time.time() * 1000)
        signature = _signature(key=self._secret, message=f"{timestamp}\n{self._secret}")
        url = request.url.copy_merge_params({"timestamp": timestamp, "sign": signature})
        return httpx.Request("POST", url, headers=request.headers, content=request.content)


class _Feishu(Webhook):
    def content(self, text: str) -> dict[str, Any]:
        return {"json": {"msg_type": "text", "content": {"text": _without_tags(text)}}}

    def signed(self, request: httpx.Request) -> httpx.Request:
        if not self._secret:
            return request
        timestamp = str(round(time.time()))
        proof = {"timestamp": timestamp, "sign": _signature(key=f"{timestamp}\n{self._secret}", message="")}
        headers = {name: value for name, value in request.headers.items() if name != "content-length"}
        return httpx.Request("POST", request.url, headers=headers, json=json.loads(request.content) | proof)


# By path, since each also runs on its customers' own hosts, and Feishu abroad as Lark.
_BY_PATH = {"/cgi-bin/webhook/send": _WeCom, "/robot/send": _DingTalk, "/open-apis/bot/v2/hook/": _Feishu}


def webhook_at(url: str, secret: str) -> Webhook:
    path = parse_url(url).path
    return next((kind for start, kind in _BY_PATH.items() if path.startswith(start)), Webhook)(url, secret)


def _without_tags(text: str) -> str:
    """A tag in plain text would become a link, or a call to everyone in the group."""
    return text.replace("<", "＜")


def _signature(*, key: str, message: str) -> str:
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()
