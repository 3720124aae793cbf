"""Pauses wait for the user, but not for ever."""

from collections.abc import Callable

import anyio
from anyio.abc import TaskGroup

from voiced.brake import Brake, Reason, Stop
from voiced.conversation.prompts import Prompts
from voiced.conversation.routing import Command
from voiced.language import Lines

UNSURE_PATIENCE_S = 60
PAUSE_PATIENCE_S = 600


class Pauses:
    def __init__(
        self, group: TaskGroup, brake: Brake, prompts: Prompts, lines: Lines, stop: Callable[[Stop], object]
    ) -> None:
        self._group = group
        self._brake = brake
        self._prompts = prompts
        self._lines = lines
        self._stop = stop
        self._waits: dict[Reason, anyio.CancelScope] = {}
        brake.watch(self._drop_lifted)

    def pause(self, reason: Reason) -> None:
        if reason not in self._brake.reasons:
            self._brake.shut(reason)
            if reason is Reason.DEAF:
                self._prompts.chime("error")
            if reason is not Reason.UNSURE:
                self._prompts.say(self._lines.hearing_lost if reason is Reason.DEAF else self._lines.paused)
            self._waits[reason] = anyio.CancelScope()
            self._group.start_soon(self._wait, reason, self._waits[reason])

    def resume(self) -> bool:
        was_paused = bool(self._waits)
        self._brake.clear(*self._waits)
        return was_paused

    async def _wait(self, reason: Reason, scope: anyio.CancelScope) -> None:
        with scope:
            await anyio.lowlevel.checkpoint()
            if reason is Reason.UNSURE:
                answer = await self._prompts.ask(self._lines.confirm_stop, UNSURE_PATIENCE_S)
                if answer in (Command.NO, Command.LATER):
                    self._brake.clear(reason)
                else:
                    self._stop(Stop("voice" if answer else "timeout"))
            else:
                await anyio.sleep(PAUSE_PATIENCE_S)
                self._stop(Stop("timeout"))

    def _drop_lifted(self) -> None:
        for reason in self._waits.keys() - self._brake.reasons:
            self._waits.pop(reason).cancel()
