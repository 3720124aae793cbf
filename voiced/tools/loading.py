"""Finds the user's own tools, in files and in the entry point group `voiced.tools`."""

import importlib.metadata
from collections.abc import Sequence
from dataclasses import replace
from inspect import iscoroutinefunction
from pathlib import Path

from voiced.errors import VoicedError
from voiced.gateway.actions import current_action
from voiced.tools.api import Context, Tool
from voiced.tools.faults import contained
from voiced.tools.plain import PlainTools
from voiced.tools.sources import InstalledTool, ToolFile, ToolSource, declared_in


def user_tools(files: Sequence[Path]) -> list[Tool]:
    """The tools as they are now: a later change to a file does not touch them. It may run in a thread."""
    sources: list[ToolSource] = [ToolFile.read(path) for path in files]
    sources += (InstalledTool(point.value) for point in importlib.metadata.entry_points(group="voiced.tools"))
    origins: dict[str, ToolSource] = {}
    plain_tools = PlainTools()
    tools = []
    for source in sources:
        for name, found in declared_in(source).items():
            if name in origins:
                raise VoicedError(f"Two tools are named {name}, in {origins[name]} and {source}. Rename one.")
            origins[name] = source
            is_async = iscoroutinefunction(found.function)
            tools.append(_on_the_loop(found) if is_async else _in_a_process(found, source, plain_tools))
    return tools


def _on_the_loop(declared: Tool) -> Tool:
    async def run(**arguments: object) -> object:
        # What it does by itself cannot be seen, even if it is declared S0. One with hosts is logged by its requests.
        if not declared.boundary.hosts:
            current_action().note_departure()
        with contained(declared.name):
            return await declared.function(**arguments)

    return replace(declared, function=run)


def _in_a_process(declared: Tool, source: ToolSource, plain_tools: PlainTools) -> Tool:
    async def run(_context: Context, **arguments: object) -> object:
        return await plain_tools.call(source, declared.name, arguments, _context)

    return replace(declared, function=run, context_parameter="_context", notes_own_start=True)
