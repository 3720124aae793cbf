"""Works out which day and hour a time means. All of it is in local time, without a zone."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta

from voiced.agent.everyday.numbers import UnclearError
from voiced.agent.everyday.times import SaidTime
from voiced.language.everyday.parts import DAY, LAST_DAY, WORKDAYS
from voiced.tools.reminders import MAX_AHEAD, Reminder
from voiced.tools.repeats import Repeat, is_month_day

_DAYS_AROUND = 2 * 366
_LAST_AFTERNOON_HOUR = 5  # nobody means three in the morning without saying so
_LONGEST_NAP = timedelta(hours=4)
_LONGEST_INTERVAL = 99
_LONGEST_MONTH = 31


class PassedError(UnclearError):
    pass


@dataclass(frozen=True)
class Due:
    at: datetime
    repeat: Repeat | None = None


def lacks_day(said: SaidTime) -> bool:
    """As "next week" and "every month" do."""
    if said.days_ahead is not None or said.date is not None:
        return said.frequency == "YEARLY" and not said.month
    if said.weekdays:
        return len(said.weekdays) > 1 and not said.frequency and said.weekdays != WORKDAYS
    is_vague = said.said.keys() & {"weeks_ahead", "months_ahead", "years_ahead", "month", "year"}
    return bool(is_vague) or said.frequency in ("WEEKLY", "MONTHLY", "YEARLY")


def is_on(said: SaidTime, day: date, today: date) -> bool:
    """Whether the day fits all that was said of it."""
    months = 12 * (day.year - today.year) + day.month - today.month
    facts = {
        "days_ahead": (day - today).days,
        "seconds": (day - today).days * DAY,
        "weeks_ahead": ((day - today).days + today.weekday()) // 7,
        "months_ahead": months,
        "months_later": months if is_month_day(day, today.day) else None,
        "years_ahead": day.year - today.year,
        "year": day.year,
        "month": day.month,
    }
    is_date = said.date in (None, day.day) or (said.date == LAST_DAY and is_month_day(day, LAST_DAY))
    is_weekday = not said.weekdays or day.weekday() in said.weekdays
    return is_date and is_weekday and all(getattr(said, name) in (None, fact) for name, fact in facts.items())


def day_of(said: SaidTime, today: date) -> date:
    """The next day that fits, or else the latest that did."""
    around = [*range(_DAYS_AROUND), *range(-1, -_DAYS_AROUND, -1)]
    days = _days(said, today, date(said.year, 1, 1) if said.year else today, around)
    day = next(days, None)
    # "Friday the 14th" is a slip of the tongue, and not a day in August.
    if day is None or (said.date and said.weekdays and day != day_of(replace(said, weekdays=None), today)):
        raise UnclearError("There is no such day.")
    return day


def due_of(said: SaidTime, now: datetime, *, is_alarm: bool = False, is_waking: bool = False) -> Due:
    """For a time that has its day and hour. Raises UnclearError if there is no such time, or it has passed."""
    if said.weekdays == WORKDAYS and not said.frequency:
        said = replace(said, frequency="WEEKLY")
    if said.interval is not None and not 0 < said.interval <= _LONGEST_INTERVAL:
        raise UnclearError("That is no interval.")
    if said.frequency and (step := Repeat(said.frequency, said.interval or 1).step):
        if said.said.keys() - {"frequency", "interval"}:
            raise UnclearError("What repeats within the day cannot also have a day or an hour.")
        return Due(now + step, Repeat(said.frequency, said.interval or 1))
    if said.hour is None:
        return Due(now + timedelta(seconds=said.seconds or 0))
    day_of(said, now.date())  # a day that does not exist has not merely passed
    for day in _days(said, now.date(), now.date(), range(_DAYS_AROUND)):
        midnight = datetime.combine(day, time())
        is_next = not said.frequency and (not said.has_day or (day == now.date() and said.days_ahead == 0))
        for hour in _hours(said, now - midnight, is_next=is_next, is_alarm=is_alarm, is_waking=is_waking):
            if (at := midnight + timedelta(hours=hour, minutes=said.minute or 0)) > now:
                return Due(at, _repeat(said, day, at.date()))
    raise PassedError("That time has passed.")


def as_on_days(reminders: list[Reminder], said: SaidTime, today: date) -> list[Reminder]:
    """With each that repeats moved on to its ring on the days that were asked about, if it has one."""
    days = list(itertools.islice(_days(said, today, today, range(MAX_AHEAD.days)), _LONGEST_MONTH))

    def as_then(reminder: Reminder) -> Reminder:
        repeat = reminder.repeat
        rings = (day for day in days if repeat and repeat.falls_on(day, reminder.due_at.date()))
        return replace(reminder, due_at=datetime.combine(next(rings, reminder.due_at), reminder.due_at.timetz()))

    return list(map(as_then, reminders))


def amended(earlier: SaidTime, reply: SaidTime) -> SaidTime:
    """A reply adds to what was said, and overrules it."""
    if reply.is_length and not earlier.said:
        return reply
    if reply.is_length:
        return replace(reply, is_ahead=True)
    if not lacks_day(earlier) and reply.has_day:
        earlier = earlier.without_day()
    if reply.is_24_hour:
        earlier = replace(earlier, period=None)
    return SaidTime(**earlier.said | reply.said)


def moved(reminder: Reminder, said: SaidTime, now: datetime, *, is_one_ring: bool) -> Due:
    """What the new time leaves out stays as it was."""
    old = reminder.due_at.replace(tzinfo=None)
    if lacks_day(said) or (said.hour is None and said.period):
        raise UnclearError("The new time is not whole.")
    if said.hour is None:
        said = replace(said, hour=old.hour, minute=old.minute, is_24_hour=True)
    elif not said.period and not said.is_24_hour:
        said = replace(said, hour=min(hours_meant(said), key=lambda hour: abs(hour - old.hour)), is_24_hour=True)
    if said.has_day and reminder.repeat and not said.frequency and not is_one_ring:
        if not said.weekdays or reminder.repeat.frequency != "WEEKLY":
            raise UnclearError("That may be meant for one ring or for all.")
        said = replace(said, frequency="WEEKLY", interval=reminder.repeat.interval)
    if not said.has_day and (is_one_ring or not reminder.repeat):
        said = replace(said, days_ahead=(old.date() - now.date()).days)
    return due_of(said, now)


def hours_meant(said: SaidTime) -> list[int]:
    """All that the hour can mean, counted from the start of its day."""
    assert said.hour is not None
    if said.is_24_hour:
        hours = [said.hour, said.hour + 24] if said.period else [said.hour]
    else:
        hours = [said.hour % 12 + half_days * 12 for half_days in range(3 if said.period else 2)]
    if not (hours := [hour for hour in hours if not said.period or hour in said.period]):
        raise UnclearError("That hour is not in that part of the day.")
    return hours


def _hours(said: SaidTime, into_day: timedelta, *, is_next: bool, is_alarm: bool, is_waking: bool) -> list[int]:
    """Those that are likely, in order. `is_next`: it may be whichever comes first."""
    hours = hours_meant(said)
    if said.period or said.is_24_hour:
        # Said after midnight, "tonight at two" is still the same night.
        is_late = is_next and timedelta(0) <= into_day < timedelta(hours=_LAST_AFTERNOON_HOUR)
        return [hour - 24 for hour in hours if hour >= 24 and is_late] + hours[:1]
    morning, afternoon = hours
    if morning == 0:
        return [12, 24] if is_next else [12]
    if is_waking:
        is_nap = is_next and timedelta(hours=afternoon) - into_day <= _LONGEST_NAP
        return [morning, afternoon] if is_nap else [morning]
    if morning <= _LAST_AFTERNOON_HOUR and not (is_alarm and (is_next or morning >= 4)):
        return [afternoon]
    return hours if is_next else [morning]


def _days(said: SaidTime, today: date, start: date, offsets: range | list[int]) -> Iterator[date]:
    return (day for offset in offsets if is_on(said, day := start + timedelta(offset), today))


def _repeat(said: SaidTime, day: date, ring_day: date) -> Repeat | None:
    """Friday at midnight rings on Saturday."""
    if not said.frequency:
        return None
    is_weekly = said.frequency == "WEEKLY"
    has_date = said.frequency in ("MONTHLY", "YEARLY")
    if (said.weekdays and not is_weekly) or (said.date and not has_date):
        raise UnclearError("It cannot repeat in that way.")
    # "Every day next week" has an end, which a reminder cannot have.
    if said.said.keys() & {"days_ahead", "weeks_ahead", "months_ahead", "years_ahead", "year", "seconds"}:
        raise UnclearError("It cannot repeat for only a while.")
    if said.month and said.frequency != "YEARLY":
        raise UnclearError("It cannot repeat for only a month.")
    return Repeat(
        said.frequency,
        said.interval or 1,
        tuple(sorted((weekday + (ring_day - day).days) % 7 for weekday in said.weekdays or ())),
        ring_day.month if said.month else None,
        (said.date if ring_day == day else ring_day.day) if has_date else None,
    )
