"""Timers and reminders. They are in the database, so they outlast the process that set them."""

import time
from datetime import datetime, timedelta

import anyio
from pydantic import BaseModel

from voiced.audit.database import Database
from voiced.errors import VoicedError

MAX_REMINDERS = 100
MAX_AHEAD = timedelta(days=366)


class Reminder(BaseModel):
    id: int
    due_at: datetime
    label: str


class Reminders:
    def __init__(self, database: Database) -> None:
        self.rang_at = float("-inf")  # when one last ended its ringing
        self._database = database
        self._changed = anyio.Event()

    async def all(self) -> list[Reminder]:
        rows = await anyio.to_thread.run_sync(self._database.run, "SELECT * FROM reminders ORDER BY due_at, id")
        return [
            Reminder(id=number, due_at=datetime.fromtimestamp(due_at).astimezone(), label=label)
            for number, due_at, label in rows
        ]

    async def add(self, due_at: datetime, label: str) -> Reminder:
        if not timedelta(0) < due_at - datetime.now().astimezone() <= MAX_AHEAD:
            raise VoicedError(f"A reminder must be within the next year, and {due_at:%Y-%m-%d %H:%M} is not.")
        if len(await self.all()) >= MAX_REMINDERS:
            raise VoicedError(f"There are {MAX_REMINDERS} reminders already. Cancel some first.")

        def insert() -> int:
            with self._database.lock:
                self._database.run("INSERT INTO reminders VALUES (NULL, ?, ?)", [due_at.timestamp(), label])
                return int(self._database.run("SELECT last_insert_rowid()")[0][0])

        try:
            return Reminder(id=await anyio.to_thread.run_sync(insert), due_at=due_at, label=label)
        finally:
            self._changed.set()

    async def remove(self, number: int) -> bool:
        exists = any(reminder.id == number for reminder in await self.all())
        try:
            await anyio.to_thread.run_sync(self._database.run, "DELETE FROM reminders WHERE id = ?", [number])
        finally:
            self._changed.set()
        return exists

    async def next_due(self) -> Reminder:
        """Returns one as it falls due. It stays until it is removed, so a crash cannot lose it."""
        while True:
            changed = anyio.Event()
            self._changed = changed
            first = next(iter(await self.all()), None)
            while not changed.is_set():
                if first and (wait_s := first.due_at.timestamp() - time.time()) <= 0:
                    return first
                # The loop's clock stands still during suspend, and the wall clock may be set.
                with anyio.move_on_after(min(wait_s, 1) if first else None):
                    await changed.wait()
