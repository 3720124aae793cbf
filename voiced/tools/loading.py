"""Finds the user's own tools, in files and in the entry point group `voiced.tools`.

A config keeps the tools that it first loaded. So when a reload fails, the old config comes back with the old tools,
although it names the same files. A config is known by its own `tools.files`: by that very list, not by an equal one.
"""

import importlib.metadata
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from inspect import iscoroutinefunction
from pathlib import Path

from voiced.audit.actions import current_action
from voiced.errors import VoicedError
from voiced.tools.api import Context, Tool
from voiced.tools.faults import contained
from voiced.tools.plain import PlainTools
from voiced.tools.sources import InstalledTool, Source, ToolFile, declared_in


@dataclass(frozen=True)
class _Loaded:
    files: Sequence[Path]
    tools: list[tuple[Source, Tool]]


_checked: deque[_Loaded] = deque(maxlen=1)  # a reload's, until it comes up
_used: deque[_Loaded] = deque(maxlen=2)  # the latest, and the one to fall back on


def check_user_tools(files: Sequence[Path]) -> None:
    """Raises VoicedError unless all load as they are now. It touches no running tool, and may run in a thread.

    `user_tools` then gives just what was checked, and runs no file a second time.
    """
    _checked.append(_load(files))


def user_tools(files: Sequence[Path]) -> list[Tool]:
    loaded = next((known for known in (*_used, *_checked) if known.files is files), None) or _load(files)
    _used.append(loaded)
    plain_tools = PlainTools()
    return [
        _on_the_loop(found) if iscoroutinefunction(found.function) else _in_a_process(found, source, plain_tools)
        for source, found in loaded.tools
    ]


def _load(files: Sequence[Path]) -> _Loaded:
    sources: list[Source] = [ToolFile.read(path) for path in files]
    sources += (InstalledTool(point.value) for point in importlib.metadata.entry_points(group="voiced.tools"))
    tools: dict[str, tuple[Source, Tool]] = {}
    for source in sources:
        for name, found in declared_in(source).items():
            if name in tools:
                raise VoicedError(f"Two tools are named {name}, in {tools[name][0]} and {source}. Rename one.")
            tools[name] = source, found
    return _Loaded(files, list(tools.values()))


def _on_the_loop(declared: Tool) -> Tool:
    async def run(**arguments: object) -> object:
        # What it does by itself cannot be seen, even if it is declared S0. One with hosts is logged by its requests.
        if not declared.boundary.hosts:
            current_action().note_departure()
        with contained(declared.name):
            return await declared.function(**arguments)

    return replace(declared, function=run)


def _in_a_process(declared: Tool, source: Source, plain_tools: PlainTools) -> Tool:
    async def run(_context: Context, **arguments: object) -> object:
        return await plain_tools.call(source, declared.name, arguments, _context)

    return replace(declared, function=run, context_parameter="_context")
