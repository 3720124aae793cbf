"""Timers and reminders. They are in the database, so they outlast the process that set them."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import Any, Literal, TypeVar

import anyio

from voiced.audit.database import Database
from voiced.brake import Token
from voiced.errors import VoicedError
from voiced.tools.repeats import Repeat, in_local_zone

MAX_REMINDERS = 100
MAX_AHEAD = timedelta(days=366)
MAX_LABEL_CHARS = 100

ReminderKind = Literal["timer", "alarm", "reminder"]
_Result = TypeVar("_Result")


class OutOfRangeError(VoicedError):
    pass


class TooManyError(VoicedError):
    pass


@dataclass(frozen=True)
class Reminder:
    id: int
    label: str
    due_at: datetime
    kind: ReminderKind = "reminder"  # what the user called it
    length_s: float | None = None  # what it was set for, if it counts down
    paused_at: datetime | None = None
    repeat: Repeat | None = None
    wall_clock: time | None = None  # at which it repeats

    def left(self, now: datetime) -> timedelta:
        return self.due_at - (self.paused_at if self.paused_at and self.length_s else now)

    def listed(self, now: datetime) -> dict[str, Any]:
        """For scripts, the model and the panel. A paused timer is due when it would be if it went on now."""
        return {
            "id": self.id,
            "label": self.label,
            "due_at": (now + self.left(now)).astimezone().isoformat(timespec="seconds"),
            "paused": self.paused_at is not None,
            "repeat": self.repeat and str(self.repeat),
            "kind": self.kind,
        }

    def following(self, now: datetime) -> "Reminder | None":
        """As it stands after its next ring, and any others that it has missed."""
        if self.repeat is None or self.wall_clock is None:
            return None
        return replace(self, due_at=self.repeat.next_after(max(now, self.due_at), self.due_at, self.wall_clock))


@dataclass
class Ring:
    reminder: Reminder
    token: Token  # cancelling it silences the ring
    ended_at: datetime | None = None


class Reminders:
    def __init__(self, database: Database) -> None:
        self.last_ring: Ring | None = None
        self._database = database
        self._changed = anyio.Event()

    def now(self) -> datetime:
        return datetime.now().astimezone()

    async def all(self) -> list[Reminder]:
        return await anyio.to_thread.run_sync(self._read)

    async def get(self, number: int) -> Reminder:
        return await anyio.to_thread.run_sync(self._find, number)

    async def add(
        self,
        label: str = "",
        *,
        at: datetime | None = None,
        in_seconds: float | None = None,
        repeat: str | None = None,
        kind: ReminderKind | None = None,
    ) -> Reminder:
        if at is None and in_seconds is None:
            raise VoicedError("Give either in_seconds or at.")
        kind = kind or ("timer" if in_seconds and not repeat else "reminder")
        new = self._checked(self._moved(Reminder(0, label, self.now(), kind), at, in_seconds, repeat))

        def insert() -> Reminder:
            if len(self._read()) >= MAX_REMINDERS:
                raise TooManyError(f"There are {MAX_REMINDERS} reminders already. Cancel some first.")
            return self._write(new)

        return await self._transaction(insert)

    async def change(
        self,
        number: int,
        *,
        at: datetime | None = None,
        in_seconds: float | None = None,
        repeat: str | None = None,
        add_seconds: float | None = None,
        paused: bool | None = None,
    ) -> Reminder:
        """An empty `repeat` ends the repeating."""

        def update() -> Reminder:
            reminder = self._find(number)
            if add_seconds:
                reminder = self._checked(self._shifted(reminder, _span(add_seconds)))
            if at or in_seconds or repeat is not None:
                reminder = self._checked(self._moved(reminder, at, in_seconds, repeat))
            if paused is not None:
                reminder = self._paused(reminder) if paused else self._resumed(reminder)
            return self._write(reminder)

        return await self._transaction(update)

    async def cancel(self, numbers: list[int], *, only_next: bool = False) -> None:
        """All or none of them. With `only_next`, one that repeats skips a ring."""

        def delete() -> None:
            for reminder in [self._find(number) for number in numbers]:
                self._end(reminder, may_repeat=only_next)

        await self._transaction(delete)
        if self.last_ring and self.last_ring.reminder.id in numbers:
            self.last_ring.token.cancel()

    async def next_due(self) -> Reminder:
        """Returns one as it falls due. It stays until it has rung, so a crash cannot lose it."""
        while True:
            self._changed = anyio.Event()
            changed = self._changed
            first = next((reminder for reminder in await self.all() if not reminder.paused_at), None)
            if first and first.due_at <= self.now():
                return first
            # It is then read again, since another process may have cancelled it.
            while not changed.is_set() and not (first and first.due_at <= self.now()):
                # The loop's clock stands still during suspend, and the wall clock may be set.
                with anyio.move_on_after(min(first.left(self.now()).total_seconds(), 1) if first else None):
                    await changed.wait()

    @asynccontextmanager
    async def ringing(self, reminder: Reminder, token: Token) -> AsyncIterator[None]:
        """After the block it is over or goes on to its next time, unless it was changed while it rang."""
        ring = Ring(reminder, token)
        self.last_ring = ring
        yield
        ring.ended_at = self.now()

        def finish() -> None:
            if reminder in self._read():
                self._end(reminder, may_repeat=True)

        await self._transaction(finish)

    def _moved(self, reminder: Reminder, at: datetime | None, in_seconds: float | None, rule: str | None) -> Reminder:
        if at and in_seconds:
            raise VoicedError("Give either in_seconds or at.")
        now = self.now()
        if at and abs(at.year - now.year) > 1:
            raise OutOfRangeError(f"A reminder must be within the next year, and {at.year} is not.")
        due_at = in_local_zone(at or (now + _span(in_seconds) if in_seconds else reminder.due_at))
        repeat = reminder.repeat if rule is None else Repeat.parse(rule, due_at.date()) if rule else None
        # A time without a zone is the user's own word, even if daylight saving skips it on the first day.
        wall_clock = (at if at and not at.tzinfo else due_at).time().replace(microsecond=0)
        if repeat and not repeat.falls_on(due_at.date(), due_at.date()):
            due_at = repeat.next_after(due_at, due_at, wall_clock)
        length_s = None if at or repeat else in_seconds or reminder.length_s
        paused_at = reminder.paused_at if not (at or in_seconds) else None
        return replace(
            reminder, due_at=due_at, length_s=length_s, paused_at=paused_at, repeat=repeat, wall_clock=wall_clock
        )

    def _shifted(self, reminder: Reminder, by: timedelta) -> Reminder:
        if reminder.length_s:
            return replace(reminder, due_at=(reminder.due_at + by).astimezone())
        return self._moved(reminder, reminder.due_at.replace(tzinfo=None) + by, None, None)

    def _paused(self, reminder: Reminder) -> Reminder:
        return replace(reminder, paused_at=reminder.paused_at or self.now())

    def _resumed(self, reminder: Reminder) -> Reminder:
        now = self.now()
        resumed = replace(reminder, due_at=(now + reminder.left(now)).astimezone(), paused_at=None)
        return (resumed.due_at <= now and resumed.following(now)) or resumed

    def _checked(self, reminder: Reminder) -> Reminder:
        if not timedelta(0) < reminder.left(self.now()) <= MAX_AHEAD:
            raise OutOfRangeError(
                f"A reminder must be within the next year, and {reminder.due_at:%Y-%m-%d %H:%M} is not."
            )
        return reminder

    async def _transaction(self, work: Callable[[], _Result]) -> _Result:
        def run() -> _Result:
            with self._database.transaction():
                return work()

        try:
            return await anyio.to_thread.run_sync(run)
        finally:
            self._changed.set()

    # The rest block.

    def _read(self, number: int | None = None) -> list[Reminder]:
        rows = self._database.run(
            "SELECT id, label, due_at, kind, length_s, paused_at, repeat, wall_clock FROM reminders"
            " WHERE ?1 IS NULL OR id = ?1 ORDER BY due_at, id",
            [number],
        )
        return [_from_row(*row) for row in rows]

    def _find(self, number: int) -> Reminder:
        if not (0 < number < 2**63 and (found := self._read(number))):
            raise VoicedError(f"There is no reminder {number}. `voiced reminders` lists them.")
        return found[0]

    def _write(self, reminder: Reminder) -> Reminder:
        row = [
            reminder.id or None,
            reminder.due_at.timestamp(),
            reminder.label,
            reminder.kind,
            reminder.length_s,
            reminder.paused_at and reminder.paused_at.timestamp(),
            reminder.repeat and str(reminder.repeat),
            reminder.wall_clock and reminder.wall_clock.isoformat(),
        ]
        self._database.run("INSERT OR REPLACE INTO reminders VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        return replace(reminder, id=self._database.run("SELECT last_insert_rowid()")[0][0])

    def _end(self, reminder: Reminder, *, may_repeat: bool) -> None:
        if may_repeat and (following := reminder.following(self.now())):
            self._write(following)
        else:
            self._database.run("DELETE FROM reminders WHERE id = ?", [reminder.id])


def _span(seconds: float) -> timedelta:
    if abs(seconds) > MAX_AHEAD.total_seconds():
        raise OutOfRangeError(f"A reminder must be within the next year, and {seconds} seconds is more.")
    return timedelta(seconds=seconds)


def _from_row(
    number: int,
    label: str,
    due_at: float,
    kind: ReminderKind,
    length_s: float | None,
    paused_at: float | None,
    rule: str | None,
    wall_clock: str | None,
) -> Reminder:
    due = datetime.fromtimestamp(due_at).astimezone()
    return Reminder(
        number,
        label,
        due,
        kind,
        length_s,
        datetime.fromtimestamp(paused_at).astimezone() if paused_at else None,
        Repeat.parse(rule, due.date()) if rule else None,
        time.fromisoformat(wall_clock) if wall_clock else None,
    )
