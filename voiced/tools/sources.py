"""Where the user's tools come from: a file, or an entry point."""

import secrets
import sys
from dataclasses import dataclass, field
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType

from voiced.errors import VoicedError
from voiced.tools.api import Tool


@dataclass(frozen=True)
class ToolFile:
    """It holds the text, so that a worker runs what voiced loaded, whatever has become of the file since."""

    path: Path
    text: bytes = field(repr=False)

    @classmethod
    def read(cls, path: Path) -> "ToolFile":
        try:
            return cls(path, path.read_bytes())
        except OSError as error:
            raise _unloadable(path, error) from error

    def __str__(self) -> str:
        return str(self.path)

    def values(self) -> list[object]:
        # Not runpy: it reads the file itself, and swaps sys.argv, which is not safe in a reload's thread.
        module = ModuleType(f"voiced_tool_file_{secrets.token_hex(4)}")
        module.__file__ = str(self.path)
        # dataclasses and pydantic look a class's module up while they define it.
        sys.modules[module.__name__] = module
        try:
            exec(compile(self.text, self.path, "exec"), vars(module))
        finally:
            del sys.modules[module.__name__]
        return list(vars(module).values())


@dataclass(frozen=True)
class InstalledTool:
    reference: str  # as in an entry point: "module:name"

    def __str__(self) -> str:
        return self.reference

    def values(self) -> list[object]:
        return [EntryPoint("", self.reference, "").load()]


ToolSource = ToolFile | InstalledTool


def declared_in(source: ToolSource) -> dict[str, Tool]:
    """Runs the source's top level. Whatever is wrong with it is a VoicedError."""
    try:
        tools = {value.name: value for value in source.values() if isinstance(value, Tool)}
        # A parameter may have a type that no schema can describe.
        for found in tools.values():
            found.for_model()
    # It is the user's code, and may raise anything, SystemExit too. Nothing here awaits, so it is no cancellation.
    except BaseException as error:
        raise _unloadable(source, error) from error
    if not tools:
        raise VoicedError(f"{source} declares no tool. Put @tool(level=..., hosts=[...]) before each function.")
    return tools


def _unloadable(source: ToolSource | Path, error: BaseException) -> VoicedError:
    return VoicedError(f"Cannot load tools from {source}: {error!r}. Mend it, or check tools.files.")
