"""Copies what the database keeps from the audit log, and has both forget what is old.

It has a thread and a connection of its own, so that a database which another program has locked holds up neither
the log nor a task. The copies then wait. The log is the record, so those that still wait at the end are dropped.
"""

import functools
import logging
import queue
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from voiced import paths
from voiced.audit.database import LockedError
from voiced.audit.log import Event, now
from voiced.audit.retention import drop_old_files
from voiced.audit.store import Store, open_store
from voiced.characters import well_formed
from voiced.errors import VoicedError

LOOK_AT_THE_DATE_S = 600
_LOCK_WAIT_S = 0.25  # for one try, and so the longest that it delays the end of the process

_Change = Callable[[], None]

logger = logging.getLogger(__name__)


@contextmanager
def open_mirror(state_folder: Path, keep_days: int | None) -> Iterator[Callable[[Event], None]]:
    """Yields what takes each event. Any thread may call it."""
    events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
    is_closing = threading.Event()
    with open_store(state_folder, _LOCK_WAIT_S) as store:
        changes = _changes(store, events, paths.audit_folder(state_folder), keep_days)
        writer = threading.Thread(target=_apply_all, args=(changes, is_closing), name="mirror")
        writer.start()
        try:
            yield events.put
        finally:
            is_closing.set()
            events.put(None)
            writer.join()


def _changes(
    store: Store, events: queue.SimpleQueue[Event | None], folder: Path, keep_days: int | None
) -> Iterator[_Change]:
    """A copy of each event, and a tidying at the start and on each new day."""

    def tidy(today: date) -> None:
        store.tidy(folder, drop_old_files(folder, keep_days, today) if keep_days else None)

    tidied_on = None
    while True:
        if (today := date.fromisoformat(now()[:10])) != tidied_on:
            tidied_on = today
            yield functools.partial(tidy, today)
        with suppress(queue.Empty):
            if (event := events.get(timeout=LOOK_AT_THE_DATE_S)) is None:
                return
            texts = {name: well_formed(value) for name, value in event.items() if isinstance(value, str)}
            yield functools.partial(store.copy, event | texts)


def _apply_all(changes: Iterator[_Change], is_closing: threading.Event) -> None:
    change = next(changes, None)
    while change:
        try:
            change()
        except LockedError as error:
            if is_closing.is_set():
                logger.warning("%s The latest tasks are only in the audit log.", error)
                return
            continue
        except (VoicedError, OSError) as error:
            logger.error("%s", error)
        change = next(changes, None)
