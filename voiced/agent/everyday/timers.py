"""Does what the user asks of timers and reminders, and asks for what they left out."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, cast

from voiced.agent import wording
from voiced.agent.everyday import reading_back
from voiced.agent.everyday.dates import Due, PassedError, amended, as_on_days, due_of, lacks_day, moved
from voiced.agent.everyday.matching import matching
from voiced.agent.everyday.numbers import UnclearError
from voiced.agent.everyday.requests import EverydayRequest, Target, target_in
from voiced.agent.everyday.times import SaidTime
from voiced.agent.rounds import AgentRuntime
from voiced.agent.turn import Turn
from voiced.brake import Token
from voiced.language.everyday.parts import Act
from voiced.tools.reminders import MAX_AHEAD, OutOfRangeError, Reminder, Reminders, Ring, TooManyError

SNOOZE_S = 540
_JUST_RANG = timedelta(seconds=15)
_SNOOZE_WITHIN = timedelta(minutes=10)
_REPLY_WITHIN = timedelta(minutes=2)
_LISTED_AT_MOST = 6
_FOR_TIMERS = {Act.TELL_LEFT, Act.EXTEND, Act.SHORTEN, Act.PAUSE, Act.RESUME, Act.RESTART}


@dataclass(frozen=True)
class _LastTurn:
    """What the next sentence may lean on."""

    at: datetime
    token: Token  # a stop drops it
    unfinished: EverydayRequest | None = None  # voiced asked when, or which
    reminders: tuple[int, ...] = ()  # those that it offered, or the one that it set


class Timers:
    def __init__(self, runtime: AgentRuntime, reminders: Reminders) -> None:
        self._runtime = runtime
        self._reminders = reminders
        self._language = runtime.config.locale
        self._lines = self._language.lines
        self._has_model = bool(runtime.config.llm.base_url)
        self._last: _LastTurn | None = None

    def forget(self) -> None:
        self._last = None

    @property
    def awaits_reply(self) -> bool:
        return bool(self._last and self._last.unfinished)

    async def answer(self, turn: Turn, request: EverydayRequest | None) -> str | None:
        """None if the sentence is for another agent after all."""
        last = self._last
        self._last = None
        if last and (last.token.cancelled or self._reminders.now() - last.at > _REPLY_WITHIN):
            last = None
        try:
            if last and (answer := await self._follow_up(turn, request, last)):
                return answer
            return await self._answer(turn, request) if request else None
        except PassedError:
            return self._lines.time_has_passed
        except UnclearError:
            # A model has not heard the question that a bare time replies to.
            return None if self._has_model and not self.awaits_reply else self._lines.reminder_unclear
        except OutOfRangeError:
            return self._lines.reminder_out_of_range
        except TooManyError:
            return self._lines.too_many_reminders

    async def _answer(self, turn: Turn, request: EverydayRequest) -> str | None:
        match request.act:
            case Act.GIVE_TIME:
                # "Five more minutes."
                is_snooze = request.time.is_length and self._ring_within(_JUST_RANG)
                return await self._snooze(turn, request) if is_snooze else None
            case Act.UNCLEAR:
                raise UnclearError("No sentence of the grammar covers this one.")
            case Act.SET:
                return await self._set(turn, request)
            case Act.DO_LATER:
                # A model may have a tool for it.
                return None if self._has_model else self._lines.can_only_remind + await self._set(turn, request)
            case Act.SNOOZE:
                return await self._snooze(turn, request)
            case Act.LIST | Act.TELL_LEFT:
                return await self._tell(request)
        return await self._find_and_change(turn, request)

    async def _follow_up(self, turn: Turn, request: EverydayRequest | None, last: _LastTurn) -> str | None:
        offered = [reminder for reminder in await self._reminders.all() if reminder.id in last.reminders]
        unfinished = last.unfinished
        if unfinished is None:
            # 改成八点, or "no, at eight", right after it was set.
            is_correction = request and (
                request.act is Act.MOVE or (request.time.has_hour and request.act is Act.GIVE_TIME)
            )
            if request and is_correction and request.target == Target() and offered:
                return await self._change(turn, replace(request, act=Act.MOVE), offered)
            return None
        if unfinished.act is Act.SET:
            if request and request.act is Act.GIVE_TIME:
                # If this time will not do, another may follow.
                self._last = last
                time = amended(unfinished.time, request.time)
                return await self._set(turn, replace(unfinished, time=time, has_unknown_time=False))
            return None
        if request and request.act not in (Act.GIVE_TIME, Act.LIST, Act.SET, unfinished.act):
            return None
        target = request.target if request and request.act is unfinished.act else target_in(turn.question)
        if not target or target == Target() or not (meant := matching(target, offered, self._reminders.now())):
            return None
        return await self._change(
            turn, replace(unfinished, target=replace(unfinished.target, is_all=target.is_all)), meant
        )

    def _remember(self, reminders: list[Reminder], unfinished: EverydayRequest | None = None) -> None:
        numbers = tuple(reminder.id for reminder in reminders)
        self._last = _LastTurn(self._reminders.now(), self._runtime.brake.token(), unfinished, numbers)

    async def _set(self, turn: Turn, request: EverydayRequest) -> str:
        time = request.time
        if request.has_unknown_time and self._has_model:
            raise UnclearError("A model may know when that is.")
        if request.kind == "timer" and time.hour is not None and not (time.period or time.is_24_hour or time.has_day):
            raise UnclearError("A timer for 1:30 may be of 90 seconds or 90 minutes, or for half past one.")
        if lacks_day(time) or not time.has_hour:
            self._remember([], request)
            if not time.said:
                return self._lines.ask_length if request.kind == "timer" else self._lines.ask_when
            return self._lines.ask_day if lacks_day(time) else self._lines.ask_hour
        if time.is_length and time.seconds is not None and (not time.is_whole_days or request.kind == "timer"):
            return await self._add(turn, request, in_seconds=_whole_seconds(time.seconds - request.notice_s))
        due = due_of(_in_range(time), self._local_now(), is_alarm=request.kind == "alarm", is_waking=request.is_waking)
        if request.notice_s and due.repeat:
            raise UnclearError("The notice may fall on another day than the rule's.")
        return await self._add(
            turn, request, **_arguments(Due(due.at - timedelta(seconds=request.notice_s), due.repeat))
        )

    async def _add(self, turn: Turn, request: EverydayRequest, **when: object) -> str:
        added = await self._call(turn, "set_reminder", label=request.label, kind=request.kind, **when)
        self._remember([added])
        said = reading_back.when(added, self._reminders.now(), self._language)
        return self._lines.reminder_set.format(when=said, label=wording.label(added.label, self._language))

    async def _snooze(self, turn: Turn, request: EverydayRequest) -> str:
        ring = self._ring_within(_SNOOZE_WITHIN)
        if ring is None and not request.time.said:
            return self._lines.nothing_rang
        if ring is None:
            # With nothing to take up again, 十分钟后再提醒我 is a reminder like any other.
            return await self._set(turn, replace(request, act=Act.SET))
        ring.token.cancel()
        self._reminders.last_ring = None
        again = EverydayRequest(Act.SET, label=ring.reminder.label, kind=ring.reminder.kind)
        return await self._add(turn, again, in_seconds=_whole_seconds(request.time.seconds or SNOOZE_S))

    async def _tell(self, request: EverydayRequest) -> str | None:
        now = self._reminders.now()
        reminders = await self._reminders.all()
        target = replace(request.target, time=request.time if request.time.said else request.target.time)
        then = as_on_days(reminders, target.time, now.date()) if target.time.has_day else reminders
        every = _meant(request.act, replace(target, is_all=True), then, now)
        if found := every or _meant(request.act, target, then, now):
            return self._lines.reminders.format(what=self._listed(found))
        # "What is a smoke alarm?" and 还要多久 are about something else.
        if not target.kind or (target.name and request.act is Act.LIST):
            return None
        return self._none_such(target, reminders)

    async def _find_and_change(self, turn: Turn, request: EverydayRequest) -> str | None:
        said = request.target
        reminders = await self._reminders.all()
        ring = self._ring_within(_JUST_RANG)
        if ring and not (said.is_narrowed or said.is_all):
            if request.act in (Act.CANCEL, Act.PAUSE) and said.kind:
                ring.token.cancel()
                return self._lines.very_well
            if request.act is Act.EXTEND:
                return await self._snooze(turn, request)
        if meant := _meant(request.act, said, reminders, self._reminders.now()):
            return await self._change(turn, request, meant)
        # The model may know a smoke alarm, or another word for the label.
        if not said.kind or (said.name and said.kind != "timer" and self._has_model):
            return None
        return self._none_such(said, reminders)

    async def _change(self, turn: Turn, request: EverydayRequest, meant: list[Reminder]) -> str:
        if request.act in (Act.PAUSE, Act.RESUME):
            meant = [one for one in meant if bool(one.paused_at) == (request.act is Act.RESUME)] or meant
        if len(meant) > 1 and not request.target.is_all:
            self._remember(meant, request)
            return self._lines.ask_which.format(what=self._listed(meant))
        if request.act is Act.CANCEL:
            return await self._cancel(turn, request.target, meant)
        changes = [self._changes(request, reminder) for reminder in meant]
        changed = []
        for reminder, change in zip(meant, changes, strict=True):
            if request.act is Act.MOVE and _is_one_ring(request.target, reminder):
                once = {"label": reminder.label, "kind": reminder.kind, **change, "repeat": None}
                changed.append(await self._call(turn, "set_reminder", **once))
                await self._runtime.call(turn, "cancel_reminder", id=reminder.id, only_next=True)
            else:
                changed.append(await self._call(turn, "change_reminder", id=reminder.id, **change))
        self._remember(changed[:1])
        return self._lines.reminder_changed.format(what=self._listed(changed))

    def _changes(self, request: EverydayRequest, reminder: Reminder) -> dict[str, Any]:
        time = request.time
        match request.act:
            case Act.PAUSE | Act.RESUME:
                return {"paused": request.act is Act.PAUSE}
            case Act.RESTART if reminder.length_s:
                return {"in_seconds": round(reminder.length_s)}
            case Act.EXTEND | Act.SHORTEN if time.seconds and not _is_one_ring(request.target, reminder):
                return {"add_seconds": _whole_seconds(time.seconds) * (1 if request.act is Act.EXTEND else -1)}
            case Act.MOVE if time.seconds and time.is_length and not reminder.repeat:
                return {"in_seconds": _whole_seconds(time.seconds)}
            case Act.MOVE if not time.is_length:
                return _arguments(
                    moved(reminder, time, self._local_now(), is_one_ring=_is_one_ring(request.target, reminder))
                )
        raise UnclearError("That change does not fit this reminder.")

    async def _cancel(self, turn: Turn, target: Target, meant: list[Reminder]) -> str:
        now = self._reminders.now()
        goes_on = any(_is_one_ring(target, reminder) for reminder in meant)
        await self._runtime.call(turn, "cancel_reminder", id=[reminder.id for reminder in meant], only_next=goes_on)
        each = [reading_back.name(reminder, now, self._language) for reminder in meant]
        names = wording.some_of(each, self._language)
        return self._lines.reminders_cancelled.format(what=names) + (self._lines.repeats_go_on if goes_on else "")

    async def _call(self, turn: Turn, tool: str, **arguments: object) -> Reminder:
        listed = cast(dict[str, Any], await self._runtime.call(turn, tool, **arguments))
        return await self._reminders.get(listed["id"])

    def _none_such(self, target: Target, reminders: list[Reminder]) -> str:
        lines = self._lines
        line = lines.no_such if target.is_narrowed else lines.no_reminders
        others = self._language.space + lines.others.format(what=self._listed(reminders)) if reminders else ""
        return line.format(thing=lines.things[target.kind or "reminder"]) + others

    def _listed(self, reminders: list[Reminder]) -> str:
        now = self._reminders.now()
        each = [reading_back.described(reminder, now, self._language) for reminder in reminders]
        return wording.some_of(each, self._language, _LISTED_AT_MOST, self._lines.item_break)

    def _ring_within(self, span: timedelta) -> Ring | None:
        ring = self._reminders.last_ring
        return ring if ring and (ring.ended_at is None or self._reminders.now() - ring.ended_at < span) else None

    def _local_now(self) -> datetime:
        return self._reminders.now().replace(tzinfo=None)


def _meant(act: Act, target: Target, reminders: list[Reminder], now: datetime) -> list[Reminder]:
    """With no word such as "timer", little is taken to mean one: 关灯 must not cancel the reminder to 关灯."""
    if target.kind:
        return matching(target, reminders, now)
    named = matching(target, reminders, now, is_exact=True) if target.name else []
    return named or (matching(replace(target, kind="timer"), reminders, now) if act in _FOR_TIMERS else [])


def _is_one_ring(target: Target, reminder: Reminder) -> bool:
    """ "Tomorrow's alarm" is not the whole of a daily one."""
    return bool(reminder.repeat and target.time.has_day and not target.time.frequency)


def _arguments(due: Due) -> dict[str, Any]:
    return {"at": due.at.isoformat(), "repeat": due.repeat and str(due.repeat)}


def _in_range(time: SaidTime) -> SaidTime:
    if (time.seconds or 0) > MAX_AHEAD.total_seconds():
        raise OutOfRangeError("That is too far ahead.")
    return time


def _whole_seconds(seconds: float) -> int:
    if seconds < 1:
        raise OutOfRangeError("That is no time at all.")
    return round(seconds)
