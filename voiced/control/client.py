"""Talks to a running daemon. It imports little, so that `voiced stop` is quick."""

import json
import select
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from voiced.control.wire import socket_path
from voiced.errors import NoDaemonError, VoicedError


def call(request: dict[str, Any], show_card: Callable[[dict[str, Any]], bool] | None = None) -> dict[str, Any]:
    """`show_card` returns whether a line typed on the terminal may answer the card."""
    with socket.socket(socket.AF_UNIX) as connection:
        try:
            connection.connect(str(socket_path()))
        except OSError as error:
            raise NoDaemonError(
                "voiced is not running. Start it with `voiced run`, or `systemctl --user start voiced`."
            ) from error
        # For cards it is unbuffered, so that select() sees every message that is still unread.
        with suppress(ConnectionError), connection.makefile("rb", buffering=0 if show_card else None) as lines:
            connection.sendall(json.dumps(request).encode() + b"\n")
            for message in map(json.loads, lines):
                if "refused" in message:
                    raise VoicedError(message["refused"])
                if "result" in message:
                    return dict(message["result"])
                if "progress" in message:
                    print(message["progress"], file=sys.stderr, flush=True)
                    continue
                card = message["confirm"]
                # The card may be answered another way first.
                if (
                    show_card
                    and show_card(card)
                    and connection not in select.select([connection, sys.stdin], [], [])[0]
                ):
                    typed = {
                        "action_id": card["action_id"],
                        "confirmation": card["confirmation"],
                        "text": sys.stdin.readline(),
                    }
                    connection.sendall(json.dumps(typed).encode() + b"\n")
    raise VoicedError("voiced hung up before it answered. See its log.")
