"""Finds the user's own tools, in files and in the entry point group `voiced.tools`."""

import functools
import importlib.metadata
import runpy
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

import anyio

from voiced.errors import VoicedError
from voiced.tools.api import Tool
from voiced.workers import in_worker_once

ToolSource = Path | importlib.metadata.EntryPoint


def user_tools(files: Sequence[Path]) -> Iterator[Tool]:
    lane = anyio.CapacityLimiter(1)
    for source in (*files, *importlib.metadata.entry_points(group="voiced.tools")):
        for found in _declared_in(source).values():
            yield (
                found
                if iscoroutinefunction(found.function)
                else replace(found, function=_killable(lane, source, found.name))
            )


def _declared_in(source: ToolSource) -> dict[str, Tool]:
    try:
        values = runpy.run_path(str(source)).values() if isinstance(source, Path) else [source.load()]
    # It is the user's code, and may raise anything.
    except Exception as error:
        raise VoicedError(f"Cannot load tools from {source}: {error!r}. Mend it, or check tools.files.") from error
    if not (tools := {value.name: value for value in values if isinstance(value, Tool)}):
        raise VoicedError(f"{source} declares no tool. Put @tool(level=..., hosts=[...]) before each function.")
    return tools


def _killable(lane: anyio.CapacityLimiter, source: ToolSource, name: str) -> Callable[..., Any]:
    """A thread could not be stopped, so a synchronous tool runs in a process."""
    address = source if isinstance(source, Path) else (source.name, source.value, source.group)

    async def run(**arguments: object) -> object:
        return await in_worker_once(lane, _call, address, name, arguments)

    return run


@functools.cache
def _loaded(address: Path | tuple[str, str, str]) -> dict[str, Tool]:
    return _declared_in(address if isinstance(address, Path) else importlib.metadata.EntryPoint(*address))


def _call(address: Path | tuple[str, str, str], name: str, arguments: dict[str, object]) -> object:
    return _loaded(address)[name].function(**arguments)
