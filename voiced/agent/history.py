"""What the model is told of the conversation. However a turn ends, each tool call has its one result.

It is kept within the context, since Ollama drops old messages silently, and with them the question.
"""

import json
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from voiced.tools.toolbox import MAX_RESULT_CHARS, Call

Message = dict[str, Any]

MAX_EXCHANGES = 6
_MAX_ROUNDS = 12
_BRIEF_CHARS = 150
_INTERRUPTED = "[The answer was interrupted here. Do not take it up again unless asked.]"


@dataclass(frozen=True)
class Opaque:
    """Goes back to the server as it came. It is not for the model to read, and takes none of its context."""

    value: object


@dataclass
class Round:
    """A reply that called tools."""

    text: str
    calls: list[Call]
    reasoning_content: str = ""  # DeepSeek refuses a history without it

    def messages(self, *, is_discarded: bool, max_chars: int) -> list[Message]:
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.valid_arguments()}}
            | {name: Opaque(value) for name, value in call.server_fields.items()}
            for call in self.calls
        ]
        results = [
            {
                "role": "tool",
                "tool_call_id": call.id,
                "content": call.report(is_discarded=is_discarded, max_chars=max_chars),
            }
            for call in self.calls
        ]
        return [{**_assistant(self.text, self.reasoning_content), "tool_calls": calls}, *results]


@dataclass
class Exchange:
    question: str
    rounds: list[Round] = field(default_factory=list)
    ending: Message | None = None
    was_stopped: bool = False

    def end(self, delivered: str, *, whole: bool, reasoning_content: str = "") -> None:
        self.ending = _assistant(delivered if whole else f"{delivered}{_INTERRUPTED}", reasoning_content)

    def messages(self, room: int) -> list[Message]:
        """The question, the latest rounds that fit, and the ending. An open exchange always keeps its last round."""
        question = {"role": "user", "content": self.question}
        ending = [self.ending] if self.ending else []
        room -= tokens([question, *ending])
        kept: list[Message] = []
        for past in reversed(self.rounds[-_MAX_ROUNDS:]):
            max_chars = MAX_RESULT_CHARS
            while (
                size := tokens(messages := past.messages(is_discarded=self.was_stopped, max_chars=max_chars))
            ) > room and max_chars > _BRIEF_CHARS:
                # An earlier round is kept in brief, so that the model does not make its calls again.
                max_chars = (
                    _BRIEF_CHARS
                    if kept
                    else min(
                        max_chars * 9 // 10, max(len(message["content"]) for message in messages) * max(room, 0) // size
                    )
                )
                max_chars = max(max_chars, _BRIEF_CHARS)
            if size > room and (kept or self.ending):
                break
            kept[:0] = messages
            room -= size
        return [question, *kept, *ending]


class History:
    def __init__(self) -> None:
        self._past: deque[Exchange] = deque(maxlen=MAX_EXCHANGES)

    def add(self, exchange: Exchange) -> None:
        self._past.append(exchange)

    def take_back(self, question: str) -> list[Round]:
        """The rounds of the latest exchange, if it was about this question, which is now taken up again."""
        return self._past.pop().rounds if self._past and self._past[-1].question == question else []

    def clear(self) -> None:
        self._past.clear()

    def messages(self, current: Exchange, room: int) -> list[Message]:
        messages = current.messages(room)
        room -= tokens(messages)
        for exchange in reversed(self._past):
            if (room := room - tokens(earlier := exchange.messages(room))) < 0:
                break
            messages[:0] = earlier
        return messages


def _assistant(text: str, reasoning_content: str) -> Message:
    return {
        "role": "assistant",
        "content": text,
        **({"reasoning_content": reasoning_content} if reasoning_content else {}),
    }


def tokens(content: object) -> int:
    """An estimate on the safe side for most models: one for a Chinese character, or for three letters."""
    return len(json.dumps(content, ensure_ascii=False, default=lambda _: None).encode(errors="replace")) // 3
