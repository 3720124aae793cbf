"""Puts a streamed reply together, however the server splits it."""

import secrets

from pydantic import BaseModel

from voiced.tools.toolbox import Call


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _CallDelta(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class Delta(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_CallDelta] | None = None


class Reply:
    def __init__(self) -> None:
        self.text = ""
        self.thought = ""
        self.reasoning_content = ""
        self._calls: list[Call] = []
        self._by_index: dict[int | None, Call] = {}
        self._undecided = ""  # may be the first part of a <think> or </think> tag
        self._thinking = False

    def add(self, delta: Delta) -> str:
        """Returns the new text that is meant for the user."""
        self.reasoning_content += delta.reasoning_content or ""
        self.thought += delta.reasoning_content or delta.reasoning or ""
        for piece in delta.tool_calls or ():
            self._add_to_call(piece)
        return self._split_off_thought(delta.content or "")

    def calls(self) -> list[Call]:
        """The tool calls, each with an id of its own."""
        seen = {""}
        for call in self._calls:
            if call.id in seen:
                call.id = f"call_{secrets.token_hex(6)}"
            seen.add(call.id)
        return self._calls

    def _add_to_call(self, piece: _CallDelta) -> None:
        function, call = piece.function or _Function(), self._by_index.get(piece.index)
        # Some Ollama versions give every call index 0 or none; DashScope continues a call with an empty id.
        is_new = call and (piece.id != call.id if piece.id else function.name and call.arguments.endswith("}"))
        if call is None or is_new:
            call = self._by_index[piece.index] = Call(piece.id or "", "", "")
            self._calls.append(call)
        call.name = call.name or function.name or ""
        call.arguments += function.arguments or ""

    def _split_off_thought(self, content: str) -> str:
        rest, visible = self._undecided + content, ""
        while True:
            tag = "</think>" if self._thinking else "<think>"
            before, found, rest = rest.partition(tag)
            held = 0 if found else next(size for size in reversed(range(len(tag))) if before.endswith(tag[:size]))
            before, self._undecided = before[: len(before) - held], before[len(before) - held :]
            if self._thinking:
                self.thought += before
            else:
                visible += before
            if not found:
                self.text += visible
                return visible
            self._thinking = not self._thinking
