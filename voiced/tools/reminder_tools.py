"""The tools for timers and reminders. Plain requests use them as a model does, so the audit log has every change."""

from datetime import datetime
from typing import Annotated, Any

from pydantic import Field

from voiced.tools.api import Tool, tool
from voiced.tools.reminders import MAX_LABEL_CHARS, ReminderKind, Reminders

_local = tool(level="S0", hosts=[], per_minute=None)

Seconds = Annotated[int, Field(gt=0)]


def reminder_tools(reminders: Reminders) -> list[Tool]:
    @_local
    async def set_reminder(
        label: Annotated[str, Field(max_length=MAX_LABEL_CHARS)] = "",
        in_seconds: Seconds | None = None,
        at: datetime | None = None,
        repeat: str | None = None,
        kind: ReminderKind | None = None,
    ) -> dict[str, Any]:
        """Set a timer or reminder: in_seconds from now, or at a local date and time. repeat is an RRULE."""
        added = await reminders.add(label, at=at, in_seconds=in_seconds, repeat=repeat, kind=kind)
        return added.listed(reminders.now())

    @_local
    async def list_reminders() -> dict[str, object]:
        """The time now, the timers and reminders, and the one that rang last."""
        now = reminders.now()
        return {
            "now": now.isoformat(timespec="seconds"),
            "reminders": [reminder.listed(now) for reminder in await reminders.all()],
            "rang_last": reminders.last_ring and reminders.last_ring.reminder.listed(now),
        }

    @_local
    async def change_reminder(
        id: int,
        in_seconds: Seconds | None = None,
        at: datetime | None = None,
        repeat: str | None = None,
        add_seconds: int | None = None,
        paused: bool | None = None,
    ) -> dict[str, Any]:
        """Move, lengthen, shorten (add_seconds below 0), pause or resume a timer or reminder."""
        changed = await reminders.change(
            id, at=at, in_seconds=in_seconds, repeat=repeat, add_seconds=add_seconds, paused=paused
        )
        return changed.listed(reminders.now())

    @_local
    async def cancel_reminder(id: int | list[int], only_next: bool = False) -> str:
        """Cancel timers or reminders, or only the next ring of those that repeat."""
        await reminders.cancel([id] if isinstance(id, int) else list(set(id)), only_next=only_next)
        return "cancelled"

    return [set_reminder, list_reminders, change_reminder, cancel_reminder]
