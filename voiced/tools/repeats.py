"""How a reminder repeats. It is written as a recurrence rule of iCalendar (RFC 5545), which models know well."""

import calendar
import itertools
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from voiced.errors import VoicedError
from voiced.language.everyday.parts import LAST_DAY

_DAY_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_STEPS = {"MINUTELY": timedelta(minutes=1), "HOURLY": timedelta(hours=1)}
_PARTS = {
    "FREQ": "MINUTELY|HOURLY|DAILY|WEEKLY|MONTHLY|YEARLY",
    "INTERVAL": r"[1-9]\d?",
    "BYDAY": "({0})(,({0}))*".format("|".join(_DAY_CODES)),
    "BYMONTH": "[1-9]|1[012]",
    "BYMONTHDAY": r"-1|[1-9]|[12]\d|3[01]",
}


@dataclass(frozen=True)
class Repeat:
    frequency: str
    interval: int = 1
    weekdays: tuple[int, ...] = ()
    month: int | None = None
    month_day: int | None = None  # in a month that is too short for it, the last day

    @classmethod
    def parse(cls, rule: str, first: date) -> "Repeat":
        """What the rule leaves open is taken from the first day."""
        said = dict(part.partition("=")[::2] for part in rule.upper().removeprefix("RRULE:").split(";") if part)
        frequency = "WEEKLY" if said.get("FREQ") == "DAILY" and "BYDAY" in said else said.get("FREQ", "")
        fitting = {"WEEKLY": ["BYDAY"], "MONTHLY": ["BYMONTHDAY"], "YEARLY": ["BYMONTH", "BYMONTHDAY"]}
        allowed = ["FREQ", "INTERVAL", *fitting.get(frequency, [])]
        if not frequency or not all(name in allowed and re.fullmatch(_PARTS[name], said[name]) for name in said):
            raise VoicedError(
                f"A reminder cannot repeat by {rule[:80]!r}. Give FREQ, and optionally INTERVAL up to 99, BYDAY for"
                " weeks, BYMONTHDAY for months and years, and BYMONTH for years."
            )
        weekdays = {_DAY_CODES.index(code) for code in said.get("BYDAY", _DAY_CODES[first.weekday()]).split(",")}
        return cls(
            frequency,
            int(said.get("INTERVAL", 1)),
            tuple(sorted(weekdays)) if "BYDAY" in allowed else (),
            int(said.get("BYMONTH", first.month)) if "BYMONTH" in allowed else None,
            int(said.get("BYMONTHDAY", first.day)) if "BYMONTHDAY" in allowed else None,
        )

    def __str__(self) -> str:
        parts = {
            "FREQ": self.frequency,
            "INTERVAL": self.interval > 1 and self.interval,
            "BYDAY": ",".join(_DAY_CODES[weekday] for weekday in self.weekdays),
            "BYMONTH": self.month,
            "BYMONTHDAY": self.month_day,
        }
        return ";".join(f"{name}={value}" for name, value in parts.items() if value)

    @property
    def step(self) -> timedelta | None:
        """For one that goes by the time that passes, and not by the calendar."""
        return _STEPS[self.frequency] * self.interval if self.frequency in _STEPS else None

    def falls_on(self, day: date, first: date) -> bool:
        months = 12 * (day.year - first.year) + day.month - first.month
        passed = {
            "DAILY": (day - first).days,
            "WEEKLY": ((day - first).days + first.weekday()) // 7,
            "MONTHLY": months,
            "YEARLY": day.year - first.year,
        }
        return (
            day >= first
            and passed.get(self.frequency, 0) % self.interval == 0
            and (not self.weekdays or day.weekday() in self.weekdays)
            and self.month in (None, day.month)
            and (self.month_day is None or is_month_day(day, self.month_day))
        )

    def next_after(self, moment: datetime, last: datetime, wall_clock: time) -> datetime:
        """`last` is an earlier ring. It may not have been at `wall_clock`, if daylight saving skipped that time."""
        if self.step:
            return (last + self.step * ((moment - last) // self.step + 1)).astimezone()
        start = max(moment, last).date()
        days = (start + timedelta(ahead) for ahead in itertools.count())
        rings = (in_local_zone(datetime.combine(day, wall_clock)) for day in days if self.falls_on(day, last.date()))
        return next(ring for ring in rings if ring > moment)


def is_month_day(day: date, month_day: int) -> bool:
    last = calendar.monthrange(day.year, day.month)[1]
    return day.day == (last if month_day == LAST_DAY else min(month_day, last))


def in_local_zone(moment: datetime) -> datetime:
    """A time that daylight saving skips comes an hour later. By itself, astimezone() may make it an hour earlier."""
    return datetime.fromtimestamp(moment.timestamp()).astimezone()
