"""What the user has set by voice or command. It holds at once, and across restarts."""

import anyio
from anyio.abc import TaskGroup

from voiced.audit.store import Store

_DEFAULTS = {"volume": 1.0, "speed": 1.0, "muted": 0.0}


class Settings:
    def __init__(self, group: TaskGroup, store: Store) -> None:
        self._group = group
        self._store = store
        self._values = _DEFAULTS | store.settings()
        self._saving = anyio.Lock()

    def __getitem__(self, name: str) -> float:
        return self._values[name]

    def __setitem__(self, name: str, value: float) -> None:
        self._values[name] = value
        self._group.start_soon(self._save, name)

    async def _save(self, name: str) -> None:
        with anyio.CancelScope(shield=True):
            async with self._saving:
                await anyio.to_thread.run_sync(self._store.keep, name, self._values[name])
