"""What the user can say while a task runs, without ending it: how far it has got, and how voiced should speak."""

from voiced.agent.wording import progress
from voiced.config import Config
from voiced.conversation.routing import Command
from voiced.conversation.settings import Settings
from voiced.conversation.tasks import Tasks
from voiced.speech.voice import MAX_VOLUME, Voice

# What each command changes, by what factor, and within what range.
_CHANGES = {
    Command.LOUDER: ("volume", 1.4),
    Command.QUIETER: ("volume", 1 / 1.4),
    Command.FASTER: ("speed", 1.15),
    Command.SLOWER: ("speed", 1 / 1.15),
}
_RANGES = {"volume": (0.25, MAX_VOLUME), "speed": (0.6, 1.8)}
ASIDES = {*_CHANGES, Command.PROGRESS}


class Asides:
    def __init__(self, config: Config, tasks: Tasks, settings: Settings) -> None:
        self._config = config
        self._tasks = tasks
        self._factors = settings
        self._voice: Voice | None = None

    def govern(self, voice: Voice) -> None:
        self._voice = voice
        voice.volume = self._factors["volume"]
        voice.speed = self._factors["speed"] * self._config.voice.speed

    def answer(self, command: Command) -> str:
        lines = self._config.locale.lines
        if command is Command.PROGRESS:
            running = (
                progress(task.turn.steps, task.trace.departures["page"], self._config.locale)
                for task in self._tasks.live
            )
            return next(running, lines.nothing_running)
        name, factor = _CHANGES[command]
        lowest, highest = _RANGES[name]
        before = self._factors[name]
        self._factors[name] = round(min(max(self._factors[name] * factor, lowest), highest), 3)
        if self._voice:
            self.govern(self._voice)
        return lines.at_the_limit if before == self._factors[name] else lines.very_well
