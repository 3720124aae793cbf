"""Finds the times in a sentence, and notes what each one says. dates.py works out when that is."""

import itertools
import re
from dataclasses import dataclass, fields, replace
from typing import Any

from voiced.agent.everyday.numbers import UnclearError, number
from voiced.agent.everyday.text import PlainText
from voiced.language.everyday import Grammar
from voiced.language.everyday.parts import DAY, DEEP_NIGHT, LENGTH, MIDDAY, MINUTE, MOMENT, kept_words

_DAY_FIELDS = ("days_ahead", "weeks_ahead", "months_ahead", "years_ahead", "weekdays", "year", "month", "date")
_NUMBER_FIELDS = ("interval", "year", "date", "hour", "minute")
_CHOICE_FIELDS = ("days_ahead", "weeks_ahead", "months_ahead", "years_ahead", "month", "period", "frequency")


@dataclass(frozen=True)
class SaidTime:
    """Only what was said. All else is None."""

    seconds: float | None = None
    is_ahead: bool | None = None  # "in ten minutes", as against "for ten minutes"
    days_ahead: int | None = None
    weeks_ahead: int | None = None
    months_ahead: int | None = None
    months_later: int | None = None  # on today's date
    years_ahead: int | None = None
    weekdays: tuple[int, ...] | None = None
    year: int | None = None
    month: int | None = None
    date: int | None = None
    period: range | None = None
    hour: int | None = None
    minute: int | None = None  # below zero in "ten to five"
    is_24_hour: bool | None = None
    frequency: str | None = None
    interval: int | None = None

    @property
    def said(self) -> dict[str, Any]:
        return {field.name: value for field in fields(self) if (value := getattr(self, field.name)) is not None}

    @property
    def is_length(self) -> bool:
        return self.seconds is not None and self.said.keys() <= {"seconds", "is_ahead"}

    @property
    def is_whole_days(self) -> bool:
        """Such a length may have an hour as well: "in three days at five"."""
        return self.is_length and bool(self.seconds and self.seconds % DAY == 0)

    @property
    def has_day(self) -> bool:
        is_days = self.seconds and self.seconds % DAY == 0
        return bool(self.said.keys() & {*_DAY_FIELDS, "months_later", "frequency"} or is_days)

    @property
    def has_hour(self) -> bool:
        """Or needs none."""
        return self.hour is not None or self.is_length or self.frequency in ("MINUTELY", "HOURLY")

    def joined(self, other: "SaidTime") -> "SaidTime | None":
        """None if the two cannot be parts of one time."""
        mine = self.said
        theirs = other.said
        if any(mine[name] != theirs[name] or name in ("hour", "seconds") for name in mine.keys() & theirs.keys()):
            return None
        both = SaidTime(**mine | theirs)
        # "In three days at five" is one time, and "in ten minutes at five" is not.
        return None if both.seconds and both.seconds % DAY and not both.is_length else both

    def without_day(self) -> "SaidTime":
        return SaidTime(**{name: value for name, value in self.said.items() if name not in _DAY_FIELDS})


@dataclass(frozen=True)
class MarkedText:
    """A sentence with a mark in the place of each time."""

    plain: PlainText
    times: dict[int, SaidTime | None]  # by the place of its mark. None stands for a time that makes no sense.


@dataclass
class _Phrase:
    start: int
    end: int
    time: SaidTime | None
    unit_s: float  # the last unit, if it is a length


def mark_times(written: str, grammar: Grammar) -> MarkedText:
    plain = PlainText.of(written)
    phrases: list[_Phrase] = []
    for piece in _pieces(plain.text, grammar):
        is_next = phrases and grammar.pattern("$between_times").fullmatch(plain.text, phrases[-1].end, piece.start)
        if is_next and (both := _continued(phrases[-1], piece)):
            phrases[-1] = _Phrase(phrases[-1].start, piece.end, both, piece.unit_s)
        else:
            phrases.append(piece)
    times = {}
    removed = 0
    for phrase in phrases:
        mark = LENGTH if phrase.time and phrase.time.is_length else MOMENT
        plain = plain.replaced(phrase.start - removed, phrase.end - removed, mark)
        times[phrase.start - removed] = phrase.time
        removed += phrase.end - phrase.start - 1
    return MarkedText(plain, times)


def one_time(times: list[SaidTime | None]) -> SaidTime:
    """Raises UnclearError unless they are all parts of one."""
    whole: SaidTime | None = SaidTime()
    for time in times:
        whole = whole and time and whole.joined(time)
    if whole is None:
        raise UnclearError("These words do not make one time.")
    return whole


def _pieces(text: str, grammar: Grammar) -> list[_Phrase]:
    patterns = [grammar.whole_words(piece) for piece in grammar.times]
    pieces = []
    at = 0
    while at < len(text):
        found = [match for pattern in patterns if (match := pattern.match(text, at))]
        if not (longest := max(found, key=re.Match.end, default=None)):
            at += 1
            continue
        words = kept_words(longest)
        try:
            time = _length(words, grammar) if "unit" in words else _moment(words, grammar)
        except UnclearError:
            time = None
        pieces.append(_Phrase(at, longest.end(), time, grammar.value("unit", words["unit"]) if "unit" in words else 0))
        at = longest.end()
    return pieces


def _continued(phrase: _Phrase, piece: _Phrase) -> SaidTime | None:
    if not phrase.time or not piece.time:
        return None
    if phrase.time.seconds and piece.time.seconds and piece.time.seconds < phrase.unit_s:
        seconds = phrase.time.seconds + piece.time.seconds
        return SaidTime(seconds, phrase.time.is_ahead or piece.time.is_ahead)
    # Side by side, 工作日每天 and "daily Monday to Friday" are those days.
    for daily, days in itertools.permutations([phrase.time, piece.time]):
        if daily.said == {"frequency": "DAILY"} and days.weekdays:
            return replace(days, frequency="WEEKLY")
    return phrase.time.joined(piece.time)


def _length(words: dict[str, str], grammar: Grammar) -> SaidTime:
    count = number(words["count"], grammar) if "count" in words else 0
    fraction = grammar.value("fraction", words["fraction"]) if "fraction" in words else 0
    seconds = (count + fraction) * grammar.value("unit", words["unit"])
    if "is_repeated" in words:
        return SaidTime(frequency="MINUTELY", interval=round(seconds / MINUTE))
    if "days_ahead" in words:
        return SaidTime(days_ahead=round(seconds / DAY) + grammar.value("days_ahead", words["days_ahead"]))
    return SaidTime(seconds, bool(words.keys() & {"is_ahead", "is_later"}) or None)


def _moment(words: dict[str, str], grammar: Grammar) -> SaidTime:
    if "is_unknown" in words:
        raise UnclearError("This is a time, but of a kind that voiced cannot work out.")
    said: dict[str, Any] = {name: _whole(words[name], grammar) for name in _NUMBER_FIELDS if name in words}
    said |= {name: grammar.value(name, words[name]) for name in _CHOICE_FIELDS if name in words}
    if "is_today" in words:
        said["days_ahead"] = 0
    if "months_later" in words:
        said["months_later"] = _whole(words["months_later"], grammar)
    if "month_number" in words:
        said["month"] = _whole(words["month_number"], grammar)
    if "month_edge" in words:
        said["date"] = grammar.value("month_edge", words["month_edge"])
    if "weekday_group" in words:
        said["weekdays"] = grammar.value("weekday_group", words["weekday_group"])
    if "weekdays" in words:
        said["weekdays"] = _weekdays(words, grammar)
    if "is_alternate" in words:
        said["interval"] = 2
    if words.keys() & {"is_every", "is_plural", "is_repeated"}:
        said.setdefault("frequency", "WEEKLY" if "weekdays" in said else "YEARLY" if "month" in said else "DAILY")
    return _with_clock(SaidTime(**said), words, grammar)


def _with_clock(time: SaidTime, words: dict[str, str], grammar: Grammar) -> SaidTime:
    minute = time.minute or 0
    if "minutes_past" in words:
        minute = grammar.value("minutes_past", words["minutes_past"])
    if "minutes_after" in words:
        minute = _whole(words["minutes_after"], grammar)
    if "minutes_to" in words:
        minute = -_whole(words["minutes_to"], grammar)
    if "named_hour" in words:
        is_noon = grammar.value("named_hour", words["named_hour"]) == 12
        return replace(time, hour=12, minute=minute, period=MIDDAY if is_noon else DEEP_NIGHT)
    if (hour := time.hour) is None:
        return time
    half_day = grammar.value("half_day", words["half_day"]) if "half_day" in words else None
    if hour > 24 or abs(minute) >= 60 or (hour > 12 and half_day == 0):
        raise UnclearError("There is no such time.")
    is_24_hour = half_day is not None or hour > 12 or hour == 0 or words["hour"].startswith("0")
    hour = hour if half_day is None else hour % 12 + half_day
    return replace(time, hour=hour, minute=minute, is_24_hour=is_24_hour or None)


def _weekdays(words: dict[str, str], grammar: Grammar) -> tuple[int, ...]:
    named = [grammar.value("weekday", found[0]) for found in grammar.pattern("$weekday").finditer(words["weekdays"])]
    if "is_range" not in words:
        return tuple(sorted(set(named)))
    if len(named) != 2:
        raise UnclearError("A range has two ends.")
    first, last = named
    return tuple(sorted(itertools.islice(itertools.cycle(range(7)), first, first + (last - first) % 7 + 1)))


def _whole(text: str, grammar: Grammar) -> int:
    if (value := number(text, grammar)) % 1:
        raise UnclearError("This must be a whole number.")
    return int(value)
