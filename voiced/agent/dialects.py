"""How each kind of server is told not to think, and what is changed in a request that a server has refused.

Thinking delays the first spoken word by seconds.
"""

import re
from typing import Any
from urllib.parse import urlsplit

from voiced.agent.prompted_tools import in_plain_messages
from voiced.config import Llm

OLLAMA_PORT = 11434
TOOLS_NEED_NO_EFFORT = re.compile(r"tools with reasoning.effort", re.IGNORECASE)
_NO_EFFORT: dict[str, object] = {"reasoning_effort": "none"}
_TEMPLATE_SWITCH: dict[str, object] = {"chat_template_kwargs": {"enable_thinking": False}}
_DISABLED: dict[str, object] = {"thinking": {"type": "disabled"}}
_THINKING_OFF: dict[str, dict[str, object]] = {
    "openai": _NO_EFFORT,
    "ollama": _NO_EFFORT,
    "lmstudio": _NO_EFFORT,
    "llama.cpp": _TEMPLATE_SWITCH,
    "vllm": _TEMPLATE_SWITCH,
    "deepseek": _DISABLED,
    "glm": _DISABLED,
    "kimi": _DISABLED,
    "dashscope": {"enable_thinking": False},
}
_DOMAINS = {
    "openai.com": "openai",
    "ollama.com": "ollama",
    "deepseek.com": "deepseek",
    "bigmodel.cn": "glm",
    "z.ai": "glm",
    "moonshot.cn": "kimi",
    "moonshot.ai": "kimi",
    "aliyuncs.com": "dashscope",
}
_PORTS: dict[int | None, str] = {OLLAMA_PORT: "ollama", 1234: "lmstudio"}


def thinking_off(settings: Llm) -> dict[str, object]:
    """What to add to each request. An unknown server is taken for llama.cpp or vLLM."""
    address = urlsplit(settings.base_url or "")
    by_address = _DOMAINS.get(".".join((address.hostname or "").split(".")[-2:])) or _PORTS.get(address.port, "vllm")
    switches = _THINKING_OFF[by_address if settings.server == "auto" else settings.server]
    return (
        {} if settings.thinking else {key: value for key, value in switches.items() if key not in settings.extra_body}
    )


class Dialect:
    """What is known of one server. It learns from refusals, and never goes back to what was refused."""

    def __init__(self, settings: Llm) -> None:
        self.has_native_tools: bool | None = None
        self._switches = thinking_off(settings)
        self._may_try_no_effort = self._switches != _NO_EFFORT and "reasoning_effort" not in settings.extra_body
        self._demands_reasoning = False

    def worded(self, body: dict[str, Any]) -> dict[str, Any]:
        body = {**self._switches, **(in_plain_messages(body) if self.has_native_tools is False else body)}
        if self._demands_reasoning:
            # An answer that was interrupted has none, and an empty one does not count.
            body["messages"] = [
                {"reasoning_content": " ", **message} if message["role"] == "assistant" else message
                for message in body["messages"]
            ]
        return body

    def learn_from(self, refusal: str) -> None:
        if "reasoning_content" in refusal:
            self._demands_reasoning = True
        elif TOOLS_NEED_NO_EFFORT.search(refusal) and self._may_try_no_effort:
            self._may_try_no_effort = False
            self._switches = _NO_EFFORT
        elif re.search("|".join([*self._switches, "think"]), refusal, re.IGNORECASE):
            # The model cannot think, or cannot stop.
            self._switches = {}
