"""Decides how much of the past is kept, without trusting one reading of the clock.

A board with no battery may start years ahead. So the calendar is taken to be as far on as the latest days on which
voiced ran all bear out. They are known by the log's files, of which a day without events leaves an empty one.
"""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from voiced.audit.log import file_of

_DAYS_THAT_MUST_AGREE = 3


def drop_old_files(folder: Path, keep_days: int, today: date) -> date:
    """Returns the first day that is kept."""
    folder.mkdir(0o700, exist_ok=True)
    with suppress(FileExistsError):
        file_of(folder, str(today), 0).touch(0o600, exist_ok=False)
    days = _days_by_file(folder)
    latest = sorted({day for day in days.values() if day <= today}, reverse=True)[:_DAYS_THAT_MUST_AGREE]
    # Each later day of running proves that at least one day has passed.
    first_kept = min(day + timedelta(days_since) for days_since, day in enumerate(latest)) - timedelta(keep_days)
    for path, day in days.items():
        if day < first_kept:
            path.unlink(missing_ok=True)
    return first_kept


def _days_by_file(folder: Path) -> dict[Path, date]:
    days = {}
    for path in folder.glob("????-??-??.*.jsonl"):
        with suppress(ValueError):
            days[path] = date.fromisoformat(path.name[:10])
    return days
