"""The audit log: one JSON line per event, in files that rotate by day and by size. docs/audit.md gives the format."""

import asyncio
import json
import logging
import os
import queue
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import filelock

from voiced.audit.redaction import Redactor
from voiced.errors import VoicedError
from voiced.paths import owner_only

FORMAT_VERSION = 1
MAX_FILE_BYTES = 32 * 2**20
Event = dict[str, Any]

logger = logging.getLogger(__name__)


class AuditError(VoicedError):
    pass


def now() -> str:
    return datetime.now().astimezone().isoformat(timespec="milliseconds")


class AuditLog:
    """A thread does the writing, so that only `commit` ever waits for the disk."""

    def __init__(
        self,
        folder: Path,
        secret_values: Iterable[str],
        on_written: Callable[[Event], None] | None = None,
    ) -> None:
        """`on_written` is called on the writing thread, and must not block."""
        self._on_written = on_written
        self._folder = folder
        self._redact = Redactor(secret_values)
        self._pending: queue.SimpleQueue[tuple[Event, Future[None] | None] | None] = queue.SimpleQueue()
        self._run_id = secrets.token_hex(6)
        self._day = ""
        self._part = 0

    def record(self, event: Event, written: Future[None] | None = None) -> None:
        run = {"run_id": self._run_id} if event["event"] == "input" else {}
        self._pending.put(({"v": FORMAT_VERSION, "at": now(), **event, **run}, written))

    async def commit(self, event: Event) -> None:
        """Returns once the event, and all before it, would survive this process being killed."""
        written: Future[None] = Future()
        self.record(event, written)
        await asyncio.wrap_future(written)

    @contextmanager
    def writing(self) -> Iterator["AuditLog"]:
        """Everything recorded is on disk when the block ends."""
        lock = _run_lock(self._folder, self._run_id)
        try:
            self._folder.mkdir(0o700, exist_ok=True)
            lock.acquire()
        except OSError as error:
            raise AuditError(self._explain(error)) from error
        writer = threading.Thread(target=self._write_all, name="audit")
        writer.start()
        try:
            yield self
        finally:
            self._pending.put(None)
            writer.join()
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()

    def _write_all(self) -> None:
        # An intent rests on the lines before it, so those that could not be written are kept and tried again.
        unwritten: list[Event] = []
        while entry := self._pending.get():
            event, written = entry
            unwritten.append(self._redact(event))
            problem = None
            try:
                self._append(unwritten)
            except OSError as error:
                problem = AuditError(self._explain(error))
                if len(unwritten) == 1:
                    logger.error("%s", problem)
            if written and written.set_running_or_notify_cancel():
                if problem:
                    written.set_exception(problem)
                else:
                    written.set_result(None)
            while unwritten and not problem:
                event = unwritten.pop(0)
                if self._on_written:
                    self._on_written(event)

    def _append(self, events: list[Event]) -> None:
        if (day := events[-1]["at"][:10]) != self._day:
            self._day = day
            self._part = 0
        while True:
            path = file_of(self._folder, day, self._part)
            with open(path, "ab+", opener=owner_only) as file:
                if (size := file.tell()) < MAX_FILE_BYTES:
                    self._note_as_latest(path)
                    # A power cut can leave half a line, which must not swallow the next.
                    is_torn = size > 0 and os.pread(file.fileno(), 1, size - 1) != b"\n"
                    lines = "\n" if is_torn else ""
                    lines += "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
                    # A lone surrogate from a page or a model comes out as its JSON escape.
                    file.write(lines.encode(errors="backslashreplace"))
                    return
            self._part += 1

    def _note_as_latest(self, path: Path) -> None:
        if _latest_name(self._folder) != path.name:
            with open(_latest_note(self._folder), "w", encoding="ascii", opener=owner_only) as note:
                note.write(path.name)

    def _explain(self, error: OSError) -> str:
        return (
            f"Cannot write the audit log in {self._folder}: {error.strerror}. Nothing is sent without it."
            " Free some space, or set XDG_STATE_HOME to a writable folder."
        )


def file_of(folder: Path, day: str, part: int) -> Path:
    return folder / f"{day}.{part:03}.jsonl"


def files_in_order(folder: Path) -> list[Path]:
    """The one written last comes last. Any with a later date is left from a clock that was ahead, and comes first."""
    latest = _latest_name(folder)
    return sorted(folder.glob("*.jsonl"), key=lambda path: (path.name <= latest, path.name))


def _latest_name(folder: Path) -> str:
    try:
        return _latest_note(folder).read_text("ascii", "replace")
    except FileNotFoundError:
        return ""


def _latest_note(folder: Path) -> Path:
    return folder.with_suffix(".latest")


def is_running(folder: Path, run_id: str) -> bool:
    """Whether the process that logged under this id is alive. Its lock ends with it, however it ends."""
    lock = _run_lock(folder, run_id)
    try:
        with lock:
            Path(lock.lock_file).unlink(missing_ok=True)
    except filelock.Timeout:
        return True
    return False


def _run_lock(folder: Path, run_id: str) -> filelock.BaseFileLock:
    return filelock.FileLock(folder.parent / f"run-{run_id}.lock", blocking=False, mode=0o600)
