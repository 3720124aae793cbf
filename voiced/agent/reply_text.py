"""Sorts a reply's streamed text into the answer, reasoning and tool calls, where the server has not.

Each family of models has markers of its own. They are known by their shape, and sorted by the words in them. Only
what could still become a marker or a call is held back, so an ordinary answer passes as it comes.
"""

import re
from collections.abc import Collection
from enum import Enum, auto

from voiced.agent.written_calls import bare_calls_in, calls_in
from voiced.characters import UNPRINTABLE, well_formed
from voiced.tools.toolbox import Call

# In gpt-oss and Gemma, a word after the marker names a role or a channel, and may be followed by a call's recipient.
_HEADER = r"<\|(?:start|channel)\|?>\w*"
_TAG = r"</?(?!https?:)[|｜A-Za-z][^<>\n]{0,80}"
_MARKER = re.compile(rf"{_HEADER}(?: to=)?|{_TAG}>|\[/?[A-Z_]{{4,20}}\]|◁/?think▷", re.ASCII)
_UNFINISHED_MARKER = rf"{_HEADER}(?: (?:to?)?)?|{_TAG}|</?|\[/?[A-Z_]*|◁/?\w*"
_BEFORE_A_CALL = r"(?:`{1,3}+\w{0,64}\s*+)?(?:\[\s*+)?"
_NAME = r"(?<![\w-])(?:(?:functions|default_api)\.)?[A-Za-z_][\w-]*+"
_BARE_CALL = re.compile(rf'{_BEFORE_A_CALL}(?:\{{\s*"|(?P<name>{_NAME})\(\s*(?P<keyword>\w+\s*=)?)', re.ASCII)
_UNFINISHED_CALL = rf"{_BEFORE_A_CALL}(?:\{{\s*|(?:functions|default_api)\.|{_NAME}(?:\(\s*\w*\s*)?)?"
_UNFINISHED = re.compile(rf"(?:{_UNFINISHED_MARKER}|{_UNFINISHED_CALL})\Z", re.ASCII)
_LONGEST_UNFINISHED = 100
_CLOSING = re.compile(r"^./|(?<![a-z])end(?![a-z])", re.IGNORECASE)
_OF_THOUGHT = re.compile(r"think|thought|reasoning|analysis", re.IGNORECASE)
_OF_A_CALL = re.compile(r"tool.?(?:call|use|code|request)|function|invoke|dsml|python_| to=", re.IGNORECASE)
_OF_NO_MEANING = re.compile(r"[|｜]|</?(?:answer|s)>")
_ENDS_A_CHANNEL = re.compile(r"<\|end\|>|<channel\|>|<\|channel\|>final")

# Reasoning speaks of the user, and to itself.
_SOUNDS_LIKE_THOUGHT = re.compile(
    r"用户|^\W*(?:嗯|首先|我需要|让我)"
    r"|\bthe user\b|^\W*(?:okay|hmm|alright|first|let me|let's|thinking|(?:we|I) need)\b",
    re.IGNORECASE,
)
_OPENING = re.compile(r"\s*\S.*?[。！？.!?\n]|.{40}", re.DOTALL)


class Habit(Enum):
    """Whether a model begins with reasoning that only a closing marker shows up, its template having opened it."""

    UNKNOWN = auto()
    ANSWERS_AT_ONCE = auto()
    THINKS_FIRST = auto()


class _Part(Enum):
    ANSWER = auto()
    THOUGHT = auto()
    CALL = auto()  # lasts to the end, since what follows a call is a result that the model made up
    MAYBE_A_CALL = auto()


class ReplyText:
    def __init__(self, habit: Habit, tools: Collection[str]) -> None:
        self.answer = ""  # as far as it is released
        self.thought = ""
        self.calls: list[Call] = []
        self.thought_first = False
        self._habit = habit
        self._tools = tools
        self._part = _Part.ANSWER
        self._unsorted = ""
        self._unreleased = ""
        self._call_text = ""

    def add(self, content: str) -> None:
        self._unsorted += content
        # The other half of a surrogate pair may come with the next piece.
        if not "\ud800" <= self._unsorted[-1:] <= "\udbff":
            self._sort(is_last=False)
            self._release()

    def note_marked_thought(self) -> None:
        """Reasoning that has come apart from the text will not come again within it."""
        self._habit = Habit.ANSWERS_AT_ONCE

    def finish(self, *, has_calls: bool, is_cut_short: bool) -> None:
        self._sort(is_last=True)
        if self._part is _Part.CALL:
            self.calls = calls_in(self._call_text, self._tools)
        elif self._call_text:
            self.calls = bare_calls_in(self._call_text, self._tools)
            self._unreleased += "" if self.calls else self._call_text
        if self._habit is Habit.THINKS_FIRST and (has_calls or self.calls or is_cut_short):
            self.thought += self._unreleased
            self._unreleased = ""
        self._habit = Habit.ANSWERS_AT_ONCE
        self._release()

    def _release(self) -> None:
        if self._habit is Habit.UNKNOWN and (opening := _OPENING.match(self._unreleased + self._unsorted)):
            self._habit = Habit.THINKS_FIRST if _SOUNDS_LIKE_THOUGHT.search(opening[0]) else Habit.ANSWERS_AT_ONCE
        if self._habit is Habit.ANSWERS_AT_ONCE:
            self.answer += self._unreleased if self.answer else self._unreleased.lstrip()
            self._unreleased = ""

    def _sort(self, *, is_last: bool) -> None:
        text = UNPRINTABLE.sub("", well_formed(self._unsorted))
        unfinished = None if is_last else _UNFINISHED.search(text, max(len(text) - _LONGEST_UNFINISHED, 0))
        end = unfinished.start() if unfinished else len(text)
        start = 0
        for marker in _MARKER.finditer(text, 0, end):
            self._take(text[start : marker.start()])
            self._follow(marker[0])
            start = marker.end()
        self._take(text[start:end])
        self._unsorted = text[end:]

    def _take(self, text: str) -> None:
        if self._part is _Part.THOUGHT:
            self.thought += text
        elif self._part is not _Part.ANSWER:
            self._call_text += text
        elif call := next(filter(self._could_be_a_call, _BARE_CALL.finditer(text)), None):
            self._unreleased += text[: call.start()]
            self._call_text = text[call.start() :]
            self._part = _Part.MAYBE_A_CALL
        else:
            self._unreleased += text

    def _could_be_a_call(self, start: re.Match[str]) -> bool:
        name = start["name"]
        return bool(self._tools) and (not name or bool(start["keyword"]) or name.rpartition(".")[2] in self._tools)

    def _follow(self, marker: str) -> None:
        is_closing = bool(_CLOSING.search(marker))
        ends_thought = is_closing and _OF_THOUGHT.search(marker)
        if self._part is _Part.THOUGHT:
            if ends_thought or _ENDS_A_CHANNEL.match(marker):
                self._part = _Part.ANSWER
        elif ends_thought:
            self._take_all_for_thought()
        elif self._part is _Part.CALL:
            self._call_text += marker
        elif _OF_A_CALL.search(marker) and not is_closing:
            self._part = _Part.CALL
            self._call_text += marker
        elif _OF_THOUGHT.search(marker):
            self._part = _Part.THOUGHT
            self.note_marked_thought()
        elif not (_OF_NO_MEANING.search(marker) or _OF_A_CALL.search(marker)):
            self._take(marker)

    def _take_all_for_thought(self) -> None:
        """A closing marker that nothing opened."""
        earlier = self.answer + self._unreleased + self._call_text
        self.thought += earlier
        self.thought_first = self.thought_first or bool(earlier.strip())
        self.answer = ""
        self._unreleased = ""
        self._call_text = ""
        self._part = _Part.ANSWER
        self.note_marked_thought()
