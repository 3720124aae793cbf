"""The local API's socket and framing: one JSON object a line."""

import hashlib
from pathlib import Path

from voiced import paths

MAX_MESSAGE_BYTES = 1_000_000
_MAX_SOCKET_PATH = 100


def socket_path() -> Path:
    """Beside the state that the daemon owns, unless that path is too long for a socket."""
    path = paths.state_folder() / "control.sock"
    if len(bytes(path)) <= _MAX_SOCKET_PATH:
        return path
    return paths.runtime_folder() / f"{hashlib.sha256(bytes(path)).hexdigest()[:12]}.sock"


def follower_path(process_id: int) -> Path:
    """The socket of a command that works by itself."""
    return socket_path().with_suffix(f".{process_id}")


def follower_paths() -> list[Path]:
    daemon = socket_path()
    return sorted(daemon.parent.glob(f"{daemon.stem}.[0-9]*"))
