"""Talks to a running daemon. It imports little, so that `voiced stop` is quick."""

import json
import socket
from collections.abc import Callable
from typing import Any

from voiced.control.wire import socket_path
from voiced.errors import VoicedError


class NoDaemonError(VoicedError):
    pass


def call(request: dict[str, Any], confirm: Callable[[str], bool] | None = None) -> dict[str, Any]:
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(socket_path()))
        except OSError as error:
            raise NoDaemonError("voiced is not running. Start it with `voiced run`.") from error
        try:
            connection.sendall(json.dumps(request).encode() + b"\n")
            with connection.makefile("rb") as lines:
                for message in map(json.loads, lines):
                    if "refused" in message:
                        raise VoicedError(message["refused"])
                    if "result" in message:
                        return dict(message["result"])
                    connection.sendall(b"true\n" if confirm and confirm(message["confirm"]) else b"false\n")
        except ConnectionError:
            pass
    raise VoicedError("voiced hung up before it answered. See its log.")
