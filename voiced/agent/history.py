"""What the model is told of the conversation. However a turn ends, each tool call has its one result."""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from voiced.tools.toolbox import Call

Message = dict[str, Any]

MAX_EXCHANGES = 6
# Small local models drop old messages silently, and with them the question.
PAST_CHARS = 3000
CURRENT_CHARS = 16_000
_INTERRUPTED = "[The answer was interrupted here. Do not take it up again unless asked.]"


@dataclass
class Round:
    """A reply that called tools."""

    text: str
    calls: list[Call]
    reasoning_content: str = ""  # DeepSeek refuses a history without it

    def messages(self, *, is_discarded: bool) -> list[Message]:
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.valid_arguments()}}
            for call in self.calls
        ]
        results = [
            {"role": "tool", "tool_call_id": call.id, "content": call.report(is_discarded=is_discarded)}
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

    def messages(self, max_chars: int) -> list[Message]:
        """The question, the latest rounds that fit, and the ending. An open exchange always keeps its last round."""
        kept: list[Message] = []
        for past in reversed(self.rounds):
            messages = past.messages(is_discarded=self.was_stopped)
            max_chars -= _size(messages)
            if max_chars < 0 and (kept or self.ending):
                break
            kept[:0] = messages
        return [{"role": "user", "content": self.question}, *kept, *([self.ending] if self.ending else [])]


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

    def messages(self, current: Exchange) -> list[Message]:
        messages, room = current.messages(CURRENT_CHARS), PAST_CHARS
        for exchange in reversed(self._past):
            if room > 0:
                messages[:0] = earlier = exchange.messages(room)
                room -= _size(earlier)
        return messages


def _assistant(text: str, reasoning_content: str) -> Message:
    return {
        "role": "assistant",
        "content": text,
        **({"reasoning_content": reasoning_content} if reasoning_content else {}),
    }


def _size(messages: list[Message]) -> int:
    return sum(len(message["content"]) + len(str(message.get("tool_calls", ""))) for message in messages)
