"""Gives the turn its events, one at a time, and its clock."""

from collections import deque
from collections.abc import Callable

import anyio

from voiced.brake import loop_time
from voiced.turns.effects import Effect
from voiced.turns.inputs import Tick, TurnEvent
from voiced.turns.machine import step
from voiced.turns.state import TurnSettings, TurnState


class TurnRunner:
    def __init__(self, settings: TurnSettings) -> None:
        self.state = TurnState(settings, loop_time())
        self._handlers: list[Callable[[Effect], None]] = []
        self._events: deque[TurnEvent] = deque()
        self._is_stepping = False
        self._alarm = anyio.CancelScope()

    def subscribe(self, handler: Callable[[Effect], None]) -> None:
        """Each handler gets every effect, and does those that are its own. It must not wait."""
        self._handlers.append(handler)

    def unsubscribe(self, handler: Callable[[Effect], None]) -> None:
        self._handlers.remove(handler)

    def send(self, event: TurnEvent) -> None:
        """Returns with the effects done. An event that a handler sends comes after the rest of this one's effects."""
        self._events.append(event)
        if self._is_stepping:
            return
        self._is_stepping = True
        try:
            while self._events:
                for effect in step(self.state, self._events.popleft(), loop_time()):
                    for handler in self._handlers:
                        handler(effect)
        finally:
            self._is_stepping = False
            self._alarm.deadline = self.state.deadline

    async def keep_time(self) -> None:
        while True:
            self._alarm = anyio.CancelScope(deadline=self.state.deadline)
            with self._alarm:
                await anyio.sleep_forever()
            self.send(Tick())
