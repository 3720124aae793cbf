"""Puts a streamed reply together, however the server splits it."""

import re
import secrets
from collections.abc import Collection

from pydantic import BaseModel, ConfigDict

from voiced.agent.reply_text import Habit, ReplyText
from voiced.characters import well_formed
from voiced.gateway.replies import TooLargeError
from voiced.tools.toolbox import Call

MAX_CHARS = 200_000
# Besides OpenAI's two, servers say model_length, sensitive, abort, insufficient_system_resource and the like.
_CUT_SHORT = re.compile("length|max_tokens|filter|sensitive|safety|recitation|error|abort|resource", re.IGNORECASE)


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _CallDelta(BaseModel):
    model_config = ConfigDict(extra="allow")

    index: int | None = None
    id: str | None = None
    type: str | None = None
    function: _Function | None = None


class Delta(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_CallDelta] | None = None


class Completion:
    def __init__(self, habit: Habit = Habit.ANSWERS_AT_ONCE, tools: Collection[str] = ()) -> None:
        self.reasoning_content = ""
        self.calls: list[Call] = []
        self.cut_short_by: str | None = None
        self._content = ReplyText(habit, tools)
        self._reasoning = ""
        self._by_index: dict[int | None, Call] = {}
        self._chars = 0

    @property
    def text(self) -> str:
        """What is meant for the user so far. It starts afresh if that turns out to have been reasoning."""
        return self._content.answer

    @property
    def thought(self) -> str:
        return self._reasoning + self._content.thought

    @property
    def habit(self) -> Habit:
        """What the finished reply shows of its model."""
        if self._content.thought_first:
            return Habit.THINKS_FIRST
        return Habit.ANSWERS_AT_ONCE if self.text and not (self.calls or self.cut_short_by) else Habit.UNKNOWN

    def add(self, delta: Delta) -> None:
        reasoning = delta.reasoning_content or delta.reasoning or ""
        self._count(reasoning + (delta.content or ""))
        self.reasoning_content += delta.reasoning_content or ""
        self._reasoning += reasoning
        if reasoning:
            self._content.note_marked_thought()
        for piece in delta.tool_calls or ():
            self._add_to_call(piece)
        self._content.add(delta.content or "")

    def finish(self, reason: str) -> None:
        """Afterwards each call has an id of its own."""
        if found := _CUT_SHORT.search(reason):
            self.cut_short_by = reason if reason.isidentifier() else found[0]
        self._content.finish(has_calls=bool(self.calls), is_cut_short=bool(found))
        # Some servers pass on the text of a call that they have also parsed.
        self.calls = self.calls or self._content.calls
        seen = {""}
        for call in self.calls:
            call.arguments = well_formed(call.arguments)
            if call.id in seen:
                call.id = f"call_{secrets.token_hex(6)}"
            seen.add(call.id)

    def _count(self, text: str) -> None:
        self._chars += len(text)
        if self._chars > MAX_CHARS:
            raise TooLargeError(f"its reply ran past {MAX_CHARS:,} characters")

    def _add_to_call(self, piece: _CallDelta) -> None:
        function = piece.function or _Function()
        self._count((function.name or "") + (function.arguments or " "))
        call = self._by_index.get(piece.index)
        # Some Ollama versions give every call index 0 or none; DashScope continues a call with an empty id.
        is_new = call and (piece.id != call.id if piece.id else function.name and call.arguments.endswith("}"))
        if call is None or is_new:
            call = Call(piece.id or "", "", "")
            self._by_index[piece.index] = call
            self.calls.append(call)
        call.name = call.name or function.name or ""
        call.arguments += function.arguments or ""
        call.server_fields |= {name: value for name, value in (piece.model_extra or {}).items() if value is not None}
