"""Tool calls for a model whose chat template has none. llama.cpp then drops tools and their results without a word."""

import json
from typing import Any

from voiced.agent.history import Message

_HOW = """
To use tools, reply with nothing but: <tool_call>[{"name": "tool_name", "arguments": {"key": "value"}}]</tool_call>
You know nothing about public services until a tool has told you. These are the tools:
"""
# Given a result in tags, a small model answers with one of its own making. Given a choice, it repeats its call.
_AFTER_SEARCH = "Now call fetch_page on the best address."
_AFTER_OTHERS = "Now answer me from that, in plain sentences."


def in_plain_messages(body: dict[str, Any]) -> dict[str, Any]:
    """The same request, with the tools in the system prompt, and calls and results as ordinary turns."""
    system, *rest = body["messages"]
    if body.get("tools") and body.get("tool_choice") != "none":
        listed = json.dumps([tool["function"] for tool in body["tools"]], ensure_ascii=False, separators=(",", ":"))
        system = {**system, "content": f"{system['content']}{_HOW}<tools>{listed}</tools>"}
    messages: list[Message] = [system]
    next_move = _AFTER_OTHERS
    for message in rest:
        role = message["role"]
        content = message["content"]
        if calls := message.get("tool_calls"):
            wanted = [{**call["function"], "arguments": json.loads(call["function"]["arguments"])} for call in calls]
            content += f"<tool_call>{json.dumps(wanted, ensure_ascii=False)}</tool_call>"
            next_move = _AFTER_SEARCH if wanted[-1]["name"] == "search_public_info" else _AFTER_OTHERS
        if role == "tool":
            role = "user"
            content = f"The tool returned: {content}\n{next_move}"
        # Some templates demand that the roles alternate.
        messages.append(
            {
                "role": role,
                "content": f"{messages.pop()['content']}\n{content}" if messages[-1]["role"] == role else content,
            }
        )
    return {name: value for name, value in body.items() if name not in ("tools", "tool_choice")} | {
        "messages": messages
    }
