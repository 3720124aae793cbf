"""Reads tool calls that a server left in a reply's text, in the syntax that the model was trained on.

The families differ in their wrapping, and hardly in what is wrapped: JSON, a Python call, or tags for each parameter.
"""

import ast
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress

from voiced.tools.toolbox import Call

_MAX_CHARS = 8000
_WORD = re.compile(r"[A-Za-z][\w-]*", re.ASCII)
_WRAPPING = re.compile(
    r"<\|(?:start|channel|constrain)\|>\w*(?: to=)?|<[^<>]*>|\[CALL_ID\]\w*|\[[A-Z_]+\]|\b(?:functions?|json)\b"
)
_TAGGED_CALL = re.compile(r"""<(?:function=|[^<>/]*invoke name=")([\w-]+)"?>""")
_TAGGED_PARAMETER = re.compile(r"""<[^<>/]*parameter(?:=| name=")(\w+)"?([^<>]*)>(.*?)</""", re.DOTALL)
_PYTHON_CALL = re.compile(r"""(?<![\w-])([\w-]++)(\((?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^()"'])*+\))""", re.ASCII)


def calls_in(text: str, tools: Collection[str]) -> list[Call]:
    """For text that was marked as a call. One that cannot be read stays a call, so that the model is told."""
    text = text[:_MAX_CHARS]
    found = list(_tagged(text)) or list(_in_python(text, tools)) or list(_in_json(text, may_follow_its_name=True))
    return found or [Call("", next((word for word in _WORD.findall(text) if word in tools), "unreadable"), text)]


def bare_calls_in(text: str, tools: Collection[str]) -> list[Call]:
    """For text that may as well be an answer."""
    text = text[:_MAX_CHARS]
    if found := list(_in_python(text, tools)) or list(_in_json(text, may_follow_its_name=False)):
        return found
    return calls_in(text, tools) if any(f'"{name}"' in text or f"{name}(" in text for name in tools) else []


def _call(name: str, arguments: object) -> Call:
    return Call("", name, arguments if isinstance(arguments, str) else json.dumps(arguments, default=str))


def _tagged(text: str) -> Iterator[Call]:
    _, *parts = _TAGGED_CALL.split(text)
    for name, inside in zip(parts[::2], parts[1::2], strict=True):
        arguments: dict[str, object] = {}
        for key, attributes, value in _TAGGED_PARAMETER.findall(inside):
            arguments[key] = value.strip()
            if 'string="true"' not in attributes:
                with suppress(ValueError, RecursionError):
                    arguments[key] = json.loads(value)
        yield _call(name, arguments or inside.partition("</")[0].strip() or {})


def _in_python(text: str, tools: Collection[str]) -> Iterator[Call]:
    """Parentheses after the first brace are inside JSON. f(x=1) is mathematics, and get_time(zone="x") a call."""
    if "(" not in text.partition("{")[0]:
        return
    for name, parentheses in _PYTHON_CALL.findall(text):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            call = ast.parse(f"tool{parentheses}", mode="eval").body
            if isinstance(call, ast.Call) and not call.args and (name in tools or "_" in name):
                yield _call(name, {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords})


def _in_json(text: str, *, may_follow_its_name: bool) -> Iterator[Call]:
    end = 0
    while (start := text.find("{", end)) >= 0:
        before = text[end:start]
        try:
            value, end = json.JSONDecoder().raw_decode(text, start)
        except (ValueError, RecursionError):
            return
        if may_follow_its_name and (names := _WORD.findall(_WRAPPING.sub(" ", before))):
            yield _call(names[0], value)
        else:
            yield from _named(value, needs_arguments=not may_follow_its_name)


def _named(value: object, *, needs_arguments: bool) -> Iterator[Call]:
    match value:
        case {"name": str(name), "arguments": arguments} | {"name": str(name), "parameters": arguments}:
            yield _call(name, arguments)
        case {"name": str(name)} if not needs_arguments:
            yield _call(name, {})
        case {"function": inner}:
            yield from _named(inner, needs_arguments=False)
        case {"tool_calls": list(entries)}:
            for entry in entries:
                yield from _named(entry, needs_arguments=False)
