"""Copies what the database keeps from the audit log.

It has a thread and a connection of its own, so that a database which another program has locked holds up neither
the log nor a task. The copies then wait. The log is the record, so those that still wait at the end are dropped.
"""

import functools
import logging
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from voiced import paths
from voiced.audit.database import LockedError
from voiced.audit.log import Event
from voiced.audit.store import open_store
from voiced.errors import VoicedError

_LOCK_WAIT_S = 0.25  # for one try, and so the longest that it delays the end of the process

_Change = Callable[[], None]

logger = logging.getLogger(__name__)


@contextmanager
def open_mirror(state_folder: Path, keep_days: int | None) -> Iterator[Callable[[Event], None]]:
    """Yields what takes each event. Any thread may call it."""
    changes: queue.SimpleQueue[_Change | None] = queue.SimpleQueue()
    is_closing = threading.Event()
    with open_store(state_folder, _LOCK_WAIT_S) as store:
        changes.put(functools.partial(store.tidy, paths.audit_folder(state_folder), keep_days))
        writer = threading.Thread(target=_apply_all, args=(changes, is_closing), name="mirror")
        writer.start()
        try:
            yield lambda event: changes.put(functools.partial(store.copy, event))
        finally:
            is_closing.set()
            changes.put(None)
            writer.join()


def _apply_all(changes: queue.SimpleQueue[_Change | None], is_closing: threading.Event) -> None:
    change = changes.get()
    while change:
        try:
            change()
        except LockedError as error:
            if is_closing.is_set():
                logger.warning("%s The latest tasks are only in the audit log.", error)
                return
            continue
        except VoicedError as error:
            logger.error("%s", error)
        change = changes.get()
