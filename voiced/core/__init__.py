"""The brake as a library, for any Python agent. docs/core.md describes it."""

from voiced.brake import Stop
from voiced.core.core import Core, open_core
from voiced.core.receipt import Receipt
from voiced.core.task import Task
from voiced.errors import StoppedError

__all__ = ["Core", "Receipt", "Stop", "StoppedError", "Task", "open_core"]
