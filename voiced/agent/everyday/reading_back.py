"""Puts timers and reminders into words, so that the user hears what voiced understood."""

from datetime import datetime

from voiced.agent import wording
from voiced.language import Language
from voiced.language.everyday.parts import LAST_DAY, WORKDAYS
from voiced.tools.reminders import Reminder
from voiced.tools.repeats import Repeat


def when(reminder: Reminder, now: datetime, language: Language) -> str:
    """With the day as well as the hour."""
    lines = language.lines
    if reminder.length_s:
        return lines.after.format(duration=left(reminder, now, language))
    first = wording.moment(reminder.due_at, now.date(), language)
    if not reminder.repeat:
        return first
    return lines.repeating.format(repeat=_repeat(reminder.repeat, language), first=first)


def left(reminder: Reminder, now: datetime, language: Language) -> str:
    return wording.duration(max(reminder.left(now).total_seconds(), 1), language)


def name(reminder: Reminder, now: datetime, language: Language) -> str:
    """What tells it from the others."""
    lines = language.lines
    thing = lines.things[reminder.kind]
    if reminder.label:
        return lines.named.format(thing=thing, label=reminder.label)
    if reminder.length_s:
        return lines.unnamed.format(thing=thing, when=wording.duration(reminder.length_s, language))
    return lines.unnamed.format(thing=thing, when=wording.moment(reminder.due_at, now.date(), language))


def described(reminder: Reminder, now: datetime, language: Language) -> str:
    lines = language.lines
    if reminder.length_s:
        line = lines.time_left.format(name=name(reminder, now, language), left=left(reminder, now, language))
    else:
        line = when(reminder, now, language) + wording.label(reminder.label, language)
    return line + (lines.is_paused if reminder.paused_at else "")


def _repeat(repeat: Repeat, language: Language) -> str:
    lines = language.lines
    each, several = lines.frequencies[repeat.frequency]
    every = each if repeat.interval == 1 else several.format(count=repeat.interval)
    if repeat.weekdays:
        names = lines.weekday_break.join(lines.weekdays[weekday] for weekday in repeat.weekdays)
        return lines.on_weekdays.format(every=every, days=lines.workdays if repeat.weekdays == WORKDAYS else names)
    if repeat.frequency == "MONTHLY":
        line = lines.on_last_day if repeat.month_day == LAST_DAY else lines.on_month_day
        return line.format(every=every, day=repeat.month_day)
    return every
