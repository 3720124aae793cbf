"""Finds when a reminder is due: "十分钟后", "明天早上七点半", "in half an hour", "at 7:30 pm"."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from voiced.agent.everyday.numbers import NUMBER, UnclearError, number

_UNITS = {"小": 3600, "钟": 3600, "h": 3600, "刻": 900, "分": 60, "m": 60, "秒": 1, "s": 1, "天": 86400, "d": 86400}
_PART = re.compile(
    rf"(?:(?P<count>{NUMBER})(?P<and_half>个?半| and a half)?|半|half an?)[ 个-]*"
    r"(?P<unit>小时|钟头|刻钟|分钟?|秒钟?|天(?=[以之]?后)|(?:hour|minute"
    r"|second|day)s?\b)(?P<half_after>半| and a half)?",
    re.IGNORECASE,
)
_ANY_PART = re.sub(r"\?P<\w+>", "?:", _PART.pattern)
_DURATION = re.compile(
    rf"(?:再?过|\b(?:in|for) )?{_ANY_PART}(?:(?:零| | and )?{_ANY_PART}){{0,2}}(?:[以之]?后)?", re.IGNORECASE
)
_A_BIT = re.compile("(?<![今明])[早晚快慢多少有]一点$")
_AHEAD = {"今": 0, "明": 1, "后": 2, "大": 3, "tod": 0, "ton": 0, "tom": 1}
_ZH_CLOCK = re.compile(
    rf"在?(?:(?P<day>[今明][天日]?|大?后天)|(?P<next>下个?)?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天])"
    rf"|(?:(?P<month>{NUMBER})月)?(?P<date>{NUMBER})[号日])?的?(?P<period>凌晨|早[上晨]?|上午|中午|下午|傍晚|晚上?|夜里)?"
    rf"(?P<hour>{NUMBER})(?:[:：点]|时)(?:(?P<half>半)|(?P<quarters>[一三13])刻|(?P<minute>{NUMBER})分?|[钟整])?(?:的时候)?"
)
_EN_CLOCK = re.compile(
    r"(?:(?P<day>tomorrow|today|tonight) (?P<part>morning |afternoon |evening )?)?\b(?:at"
    rf"|for) (?P<hour>\d\d?|{NUMBER})"
    rf"(?:[:. ](?P<minute>\d\d|{NUMBER}))?(?: o'clock)? ?(?P<period>[ap]\.?m\b\.?)?(?: ?(?P<day_after>tomorrow"
    r"|today|tonight))?(?![\w-]| (?:\w+ )?(?:hour|min|sec|day))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class When:
    due_at: datetime
    seconds: float | None  # for a timer
    rest: str  # the text without it


def find_time(text: str, now: datetime) -> When | None:
    """`now` is local, without a zone. Raises UnclearError for a time that does not exist or has passed."""
    # "早一点睡" names no hour.
    found = next((clock for clock in _ZH_CLOCK.finditer(text) if not _A_BIT.search(text[: clock.end()])), None)
    found = found or _EN_CLOCK.search(text)
    # In "十分钟后提醒我三点开会", the first time is the reminder's.
    if found and not _DURATION.search(text[: found.start()]):
        return When(_clock(found.groupdict(), now), None, _without(found))
    if timer := _DURATION.search(text):
        seconds = sum(map(_seconds, _PART.finditer(timer[0])))
        return When(now + timedelta(seconds=seconds), seconds, _without(timer))
    return None


def _without(found: re.Match[str]) -> str:
    return " ".join(f"{found.string[: found.start()]} {found.string[found.end() :]}".split())


def _seconds(part: re.Match[str]) -> float:
    count = number(part["count"]) + (0.5 if part["and_half"] or part["half_after"] else 0) if part["count"] else 0.5
    return count * _UNITS[part["unit"][0].lower()]


def _clock(said: dict[str, str | None], now: datetime) -> datetime:
    hour = number(said["hour"] or "")
    minute = 30 if said.get("half") else 15 * number(said.get("quarters") or "0") + number(said["minute"] or "0")
    if hour > 24 or minute >= 60 or hour % 1:
        raise UnclearError("There is no such time.")
    day = (said["day"] or said.get("day_after") or "").lower()
    period = (said["period"] or said.get("part") or ("night" if day == "tonight" else "")).lower()
    days = _days(said, day, now.date())
    for candidate_day in days:
        for hours in _hours(
            int(hour),
            period,
            is_today=candidate_day == now.date() or not (day or said.get("weekday") or said.get("date")),
        ):
            if (due_at := datetime.combine(candidate_day, time()) + timedelta(hours=hours, minutes=minute)) > now:
                return due_at
    raise UnclearError("That time has passed.")


def _hours(hour: int, period: str, *, is_today: bool) -> list[int]:
    """What the hour may mean, counted from the day's start."""
    if hour > 12 or hour == 0:
        return [hour or (24 if is_today or period[:1] in ("晚", "夜") else 0)]
    if period[:1] in ("晚", "夜", "n"):
        return [hour % 12 + (24 if hour % 12 < 5 else 12)]
    if period[:1] in ("下", "傍", "p", "e") or period.startswith("af") or (period == "中午" and hour % 12 < 6):
        return [hour % 12 + 12]
    if period:
        return [hour if period == "上午" else hour % 12]
    # Nobody means three in the morning without saying so.
    return [hour, hour + 12] if is_today and hour > 5 else [hour + (12 if hour <= 5 else 0)]


def _days(said: dict[str, str | None], day: str, today: date) -> list[date]:
    if day:
        return [today + timedelta(_AHEAD[day[:3] if day.isascii() else day[0]])]
    if weekday := said.get("weekday"):
        first = today + timedelta("一二三四五六日".index(weekday.replace("天", "日")) - today.weekday())
        return [first + timedelta(7)] if said["next"] else [first, first + timedelta(7)]
    if not said.get("date"):
        return [today, today + timedelta(1)]
    wanted_day = number(said["date"] or "")
    wanted_month = said["month"] and number(said["month"])
    coming = (today + timedelta(ahead) for ahead in range(367))
    return [found for found in coming if found.day == wanted_day and wanted_month in (None, found.month)]
