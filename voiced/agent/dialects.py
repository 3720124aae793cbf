"""How each kind of server is told not to think. Thinking delays the first spoken word by seconds."""

from urllib.parse import urlsplit

from voiced.config import Llm

_TEMPLATE_SWITCH = {"chat_template_kwargs": {"enable_thinking": False}}
_THINKING_OFF: dict[str, dict[str, object]] = {
    "openai": {"reasoning_effort": "none"},
    "ollama": {"reasoning_effort": "none"},
    "llama.cpp": dict(_TEMPLATE_SWITCH),
    "vllm": dict(_TEMPLATE_SWITCH),
    "deepseek": {"thinking": {"type": "disabled"}},
    "dashscope": {"enable_thinking": False},
}
_DOMAINS = {"openai.com": "openai", "ollama.com": "ollama", "deepseek.com": "deepseek", "aliyuncs.com": "dashscope"}
OLLAMA_PORT = 11434


def thinking_off(settings: Llm) -> dict[str, object]:
    """What to add to each request. An unknown server is taken for llama.cpp or vLLM."""
    address = urlsplit(settings.base_url or "")
    by_address = _DOMAINS.get(".".join((address.hostname or "").split(".")[-2:])) or (
        "ollama" if address.port == OLLAMA_PORT else "vllm"
    )
    switches = _THINKING_OFF[by_address if settings.server == "auto" else settings.server]
    return (
        {} if settings.thinking else {key: value for key, value in switches.items() if key not in settings.extra_body}
    )
