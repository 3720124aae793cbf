"""The audit log: one JSON line per event, one file per day. docs/audit.md gives the format."""

import json
import logging
import os
import queue
import secrets
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from voiced.errors import VoicedError

FORMAT_VERSION = 1
Event = dict[str, Any]

logger = logging.getLogger(__name__)


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


class AuditLog:
    """Recording never waits for the disk: a thread does the writing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pending: queue.SimpleQueue[Event | None] = queue.SimpleQueue()

    def record(self, event: Event) -> None:
        self._pending.put({"v": FORMAT_VERSION, "at": now(), **event})

    @contextmanager
    def writing(self) -> Iterator["AuditLog"]:
        """Everything recorded is on disk when the block ends."""
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise VoicedError(
                f"Cannot create the audit log in {self._folder}: {error.strerror}."
                " Set XDG_STATE_HOME to a writable folder."
            ) from error
        writer = threading.Thread(target=self._write, name="audit")
        writer.start()
        try:
            yield self
        finally:
            self._pending.put(None)
            writer.join()

    def _write(self) -> None:
        while (event := self._pending.get()) is not None:
            # A lone surrogate from a page or a model comes out as its JSON escape.
            line = json.dumps(event, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"
            path = self._folder / f"{event['at'][:10]}.jsonl"
            try:
                with open(path, "ab+", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                    # A power cut can leave half a line, which must not swallow this one.
                    is_torn = file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n"
                    file.write(b"\n" + line if is_torn else line)
            except OSError as error:
                logger.error("Cannot write the audit log %s: %s.", path, error.strerror)


class Trace:
    """The events of one task."""

    def __init__(self, log: AuditLog) -> None:
        self.id = secrets.token_hex(6)
        self.departures: Counter[str] = Counter()  # requests that really left, by kind
        self._log = log
        self._actions = 0

    def record(self, event: str, **fields: object) -> None:
        self._log.record({"trace_id": self.id, "event": event, **fields})

    def next_action_id(self) -> str:
        self._actions += 1
        return f"a{self._actions}"
