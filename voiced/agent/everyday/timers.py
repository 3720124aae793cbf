"""Sets, lists and cancels timers and reminders by plain words."""

import re
from datetime import datetime

import anyio

from voiced.agent import wording
from voiced.agent.everyday.numbers import UnclearError
from voiced.agent.everyday.times import find_time
from voiced.agent.rounds import AgentRuntime
from voiced.agent.turn import Turn
from voiced.tools.reminders import Reminder, Reminders

_JUST_RANG_S = 15
_THING = r"(?:闹钟|闹铃|定时器?|计时器?|倒计时|提醒|\b(?:timer|alarm|reminder)s?\b)"
_POLITE = r"(?:请|麻烦|你|[帮给]我|把|please|can you|could you|[\s,，])*"
_MENTION = re.compile(rf"{_THING}|叫醒?我|喊我|\b(?:remind|wake) me\b", re.IGNORECASE)
_SET = re.compile(
    rf"{_POLITE}(?:提醒我|(?:设置|设定|[设定订上开来]|set|start)?\s*(?:一?个|an?\b)?[\s的]*{_THING}(?:[\s,，]*(?:提醒我|叫我|to\b|for\b))?"
    r"|提醒我?|叫醒?我|喊我|remind me(?: to\b| about\b)?|wake me(?: up)?)(?P<label>.*)",
    re.IGNORECASE,
)
_CANCEL = re.compile(r"取消|删除|删掉|关掉|关闭|关了|\b(?:cancel|delete|turn off)\b", re.IGNORECASE)
_ALL = re.compile(r"所有|全部|都|\ball\b", re.IGNORECASE)
_LIST = re.compile(r"哪些|什么|几个|还[有剩]多|查看|看看|\b(?:what|which|list|how long|how much)\b", re.IGNORECASE)
_FILLER = re.compile(
    rf"{_POLITE}[的我吧]|\b(?:my|the|to|for|do|i|have|is|left|on|are|set|time)\b|[有设定了久少时间现在一下]|\W",
    re.IGNORECASE,
)
_HOW = re.compile(r"怎么|怎样|如何|\bhow\b", re.IGNORECASE)
_REPEATING = re.compile(r"每[天周个月晚早]|工作日|\b(?:every|daily)\b", re.IGNORECASE)


class Timers:
    def __init__(self, runtime: AgentRuntime, reminders: Reminders) -> None:
        self._runtime = runtime
        self._reminders = reminders
        self._language = runtime.config.locale
        self._lines = self._language.lines

    async def answer(self, turn: Turn) -> str | None:
        """None if the question is not plainly about one."""
        question = turn.question.strip(" .!?。！？")
        if not _MENTION.search(question):
            return None
        await turn.ended.wait()
        try:
            # Reading numerals imports a library the first time.
            when = await anyio.to_thread.run_sync(find_time, question, datetime.now())
        except UnclearError:
            return self._unclear()
        rest = when.rest if when else question
        if setting := _SET.fullmatch(rest):
            label = setting["label"].strip(" ,，").removeprefix("一下")[:100]
            if (
                when
                and not _REPEATING.search(question)
                and not (_CANCEL.match(label) and not _FILLER.sub("", _CANCEL.sub("", label)))
            ):
                return await self._set(turn, when.due_at, when.seconds, label)
        words = _FILLER.sub(
            "", _MENTION.sub(" ", _ALL.sub(" ", _LIST.sub(" ", _CANCEL.sub(" ", rest)))).removeprefix("把")
        )
        if _CANCEL.search(question) and not re.search("提醒我|remind me", question, re.IGNORECASE):
            return await self._cancel(
                turn, words, when.due_at if when and not when.seconds else None, is_all=bool(_ALL.search(question))
            )
        if _LIST.search(question) and not words:
            return self._describe(await self._reminders.all())
        return self._unclear() if setting or _REPEATING.search(question) else None

    def _unclear(self) -> str | None:
        """A model may do better."""
        return None if self._runtime.config.llm.base_url else self._lines.reminder_unclear

    async def _set(self, turn: Turn, due_at: datetime, seconds: float | None, label: str) -> str:
        when = {"in_seconds": round(seconds)} if seconds else {"at": due_at.isoformat()}
        reminder = await self._runtime.call(turn, "set_reminder", label=label, **when)
        assert isinstance(reminder, Reminder)
        said = (
            self._lines.after.format(duration=wording.duration(seconds, self._language))
            if seconds
            else self._due(reminder)
        )
        return self._lines.reminder_set.format(when=said, label=wording.label(reminder.label, self._language))

    async def _cancel(self, turn: Turn, words: str, due_at: datetime | None, *, is_all: bool) -> str | None:
        reminders = await self._reminders.all()
        # The stop phrase in these words has already silenced the one that was meant.
        if not (words or due_at or is_all) and anyio.current_time() - self._reminders.rang_at < _JUST_RANG_S:
            return self._lines.very_well
        meant = [
            reminder
            for reminder in reminders
            if words in _FILLER.sub("", reminder.label)
            and (not due_at or f"{reminder.due_at:%I%M}" == f"{due_at:%I%M}")
        ]
        # "交通违法提醒怎么取消" is not about one of these.
        if words and not meant and (self._runtime.config.llm.base_url or _HOW.search(turn.question)):
            return None
        if not meant or (len(meant) > 1 and not is_all):
            return self._describe(reminders) + (self._lines.which_reminder if reminders else "")
        for reminder in meant:
            await self._runtime.call(turn, "cancel_reminder", id=reminder.id)
        return self._lines.reminders_cancelled.format(count=len(meant))

    def _describe(self, reminders: list[Reminder]) -> str:
        if not reminders:
            return self._lines.no_reminders
        each = [
            self._due(reminder, may_count_down=True) + wording.label(reminder.label, self._language)
            for reminder in reminders
        ]
        return self._lines.reminders.format(what=wording.some_of(each, self._language))

    def _due(self, reminder: Reminder, *, may_count_down: bool = False) -> str:
        language = self._language
        left_s = (reminder.due_at - datetime.now().astimezone()).total_seconds()
        if may_count_down and left_s < 3600:
            return self._lines.after.format(duration=wording.duration(max(left_s, 1), language))
        return (
            wording.near_day(reminder.due_at.date(), language)
            + language.space
            + wording.clock(reminder.due_at, language)
        )
