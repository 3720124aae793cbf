"""What the user can say while a task runs, without ending it: how far it has got, and how voiced should speak."""

from voiced.agent.wording import progress
from voiced.config import Config
from voiced.conversation.settings import Settings
from voiced.conversation.tasks import TaskQueue
from voiced.speech.voice import MAX_VOLUME, Voice
from voiced.turns.routing import Command

# What each command changes, by what factor, and within what range.
_CHANGES = {
    Command.LOUDER: ("volume", 1.4),
    Command.QUIETER: ("volume", 1 / 1.4),
    Command.FASTER: ("speed", 1.15),
    Command.SLOWER: ("speed", 1 / 1.15),
}
_RANGES = {"volume": (0.25, MAX_VOLUME), "speed": (0.6, 1.8)}


class Adjustments:
    def __init__(self, config: Config, tasks: TaskQueue, settings: Settings) -> None:
        self._config = config
        self._tasks = tasks
        self._factors = settings

    def make(self, command: Command) -> str:
        """Returns what to tell the user."""
        lines = self._config.locale.lines
        if command is Command.PROGRESS:
            return self._progress() or lines.nothing_running
        name, factor = _CHANGES[command]
        lowest, highest = _RANGES[name]
        before = self._factors[name]
        self._factors[name] = round(min(max(before * factor, lowest), highest), 3)
        return lines.at_the_limit if self._factors[name] == before else lines.very_well

    def apply_to(self, voice: Voice) -> None:
        voice.volume = self._factors["volume"]
        voice.speed = self._factors["speed"] * self._config.voice.speed

    def _progress(self) -> str | None:
        if not self._tasks.live:
            return None
        running = self._tasks.live[0]
        return progress(running.turn.steps, running.trace.departures["page"], self._config.locale)
