"""Puts a streamed reply together, however the server splits it."""

import json
import re
import secrets

from pydantic import BaseModel, TypeAdapter, ValidationError

from voiced.tools.toolbox import Call

_HIDDEN = ("think", "tool_call")


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _CallDelta(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _WrittenCall(BaseModel):
    name: str
    arguments: object = {}


class Delta(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_CallDelta] | None = None


class Completion:
    def __init__(self) -> None:
        self.text = ""
        self.thought = ""
        self.reasoning_content = ""
        self._calls: list[Call] = []
        self._by_index: dict[int | None, Call] = {}
        self._undecided = ""  # may be the first part of a tag
        self._inside: str | None = None
        self._written_calls: list[str] = []  # those that the server left in the text

    def add(self, delta: Delta) -> str:
        """Returns the new text that is meant for the user."""
        self.reasoning_content += delta.reasoning_content or ""
        self.thought += delta.reasoning_content or delta.reasoning or ""
        for piece in delta.tool_calls or ():
            self._add_to_call(piece)
        return self._split_off_tagged(delta.content or "")

    def calls(self) -> list[Call]:
        """The tool calls, each with an id of its own."""
        while self._written_calls:
            self._calls += _parsed_calls(self._written_calls.pop(0))
        seen = {""}
        for call in self._calls:
            if call.id in seen:
                call.id = f"call_{secrets.token_hex(6)}"
            seen.add(call.id)
        return self._calls

    def _add_to_call(self, piece: _CallDelta) -> None:
        function = piece.function or _Function()
        call = self._by_index.get(piece.index)
        # Some Ollama versions give every call index 0 or none; DashScope continues a call with an empty id.
        is_new = call and (piece.id != call.id if piece.id else function.name and call.arguments.endswith("}"))
        if call is None or is_new:
            call = Call(piece.id or "", "", "")
            self._by_index[piece.index] = call
            self._calls.append(call)
        call.name = call.name or function.name or ""
        call.arguments += function.arguments or ""

    def _split_off_tagged(self, content: str) -> str:
        rest = self._undecided + content
        visible = ""
        while True:
            tags = [f"</{self._inside}>"] if self._inside else [f"<{name}>" for name in _HIDDEN]
            before, found, rest = min((rest.partition(tag) for tag in tags), key=lambda parts: len(parts[0]))
            held = 0 if found else max(size for tag in tags for size in range(len(tag)) if before.endswith(tag[:size]))
            self._undecided = before[len(before) - held :]
            before = before[: len(before) - held]
            if self._inside == "think":
                self.thought += before
            elif self._inside:
                self._written_calls[-1] += before
            else:
                visible += before
            if not found:
                self.text += visible
                return visible
            self._inside = None if self._inside else found.strip("<>")
            if self._inside == "tool_call":
                self._written_calls.append("")


def _parsed_calls(text: str) -> list[Call]:
    """One that cannot be read stays a call, so that the model is told."""
    try:
        written = TypeAdapter(list[_WrittenCall]).validate_json(text if text.lstrip().startswith("[") else f"[{text}]")
    except ValidationError:
        name = re.search(r'"name"\s*:\s*"([\w-]+)"', text)
        return [Call("", name[1] if name else "unreadable", text)]
    return [
        Call("", call.name, call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments))
        for call in written
    ]
