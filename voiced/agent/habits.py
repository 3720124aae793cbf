"""Remembers, across restarts, whether a model begins its replies with unmarked reasoning."""

import re
from collections.abc import Mapping

from voiced.agent.reply_text import Habit
from voiced.audit.trace import Trace
from voiced.config import Llm

# The families whose templates open the reasoning themselves. Until a reply shows otherwise, they are taken to.
_MAY_THINK_FIRST = re.compile(
    r"qwen-?3(?!.*(?:instruct|coder))|qwq|\br1\b|think|reason|deepseek|glm|minimax|nemotron|exaone", re.IGNORECASE
)


class HabitMemory:
    def __init__(self, settings: Llm, address: str, remembered: Mapping[str, float]) -> None:
        """`remembered` are the database's settings, to which the audit log's `habit` events are copied."""
        self._name = f"{settings.model} at {address}{', thinking' if settings.thinking else ''}"
        self._is_learnt = self._name in remembered
        self.expected = Habit.THINKS_FIRST if _MAY_THINK_FIRST.search(settings.model or "") else Habit.UNKNOWN
        if self._is_learnt:
            self.expected = Habit.THINKS_FIRST if remembered[self._name] else Habit.ANSWERS_AT_ONCE

    def learn(self, shown: Habit, trace: Trace) -> None:
        """A model that has thought first once may do so again, whatever its other replies show."""
        is_news = shown is not self.expected and shown is Habit.THINKS_FIRST
        if is_news or not (self._is_learnt or shown is Habit.UNKNOWN):
            self.expected = shown
            self._is_learnt = True
            trace.record("habit", model=self._name, thinks_first=shown is Habit.THINKS_FIRST)
