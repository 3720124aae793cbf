"""voiced spot on the microphone, for trying one's own phrases and room."""

import math

import anyio
from anyio.abc import TaskGroup
from rich.console import Console
from rich.live import Live
from rich.text import Text

from voiced.audio.devices import Microphone, keep_open, portaudio
from voiced.audio.echo import Reference
from voiced.audio.samples import Samples, level_db
from voiced.cli.hearing import place
from voiced.cli.printing import print_json
from voiced.config import Config
from voiced.events import Cleared, Heard, HearingEvent, Onset, Spotted
from voiced.hearing.listener import Listener
from voiced.hearing.recognisers import load_spotter
from voiced.hearing.spotter import Spotter

_METER_CELLS = 20
_METER_RANGE_DB = 70


class _Display:
    def __init__(self, group: TaskGroup, spotter: Spotter, console: Console, *, as_json: bool) -> None:
        self.has_stopped = False
        self.listener = Listener(group, spotter, None, self._on_event)
        self._console = console
        self._as_json = as_json
        self._level_db = -100.0
        self._is_held = False

    def hear(self, samples: Samples, played: Samples) -> None:
        self._level_db = max(level_db(samples), self._level_db - 0.5)
        self.listener.hear(samples, played)

    def on_check(self, microphone_works: bool) -> None:
        if not microphone_works:
            self.listener.end_utterance()

    def _on_event(self, event: HearingEvent) -> None:
        match event:
            case Onset() | Cleared():
                self._is_held = isinstance(event, Onset)
            case Spotted():
                self.has_stopped = True
                self._show("stop", "bold red", event)
            case Heard(stop=None, unsure=None):
                self._show("clear", "green", None)
            case Heard(stop=None):
                self._show("unsure", "yellow", event.unsure)

    def meter(self) -> Text:
        cells = max(0, min(_METER_CELLS, round((1 + self._level_db / _METER_RANGE_DB) * _METER_CELLS)))
        bar = "█" * cells + "·" * (_METER_CELLS - cells)
        gate = f"held  {self.listener.partial}" if self._is_held else "open"
        return Text(f"{bar} {self._level_db:4.0f} dB  {gate}")

    def _show(self, verdict: str, style: str, spotted: Spotted | None) -> None:
        if self._as_json:
            print_json({"verdict": verdict, "partial": self.listener.partial, **(place(spotted) if spotted else {})})
        else:
            self._console.print(
                Text.assemble(
                    (f"{verdict:<7}", style), f"{spotted.phrase}  " if spotted else "", (self.listener.partial, "dim")
                )
            )


def spot_live(config: Config, *, as_json: bool, within_s: float | None = None) -> bool:
    """With `within_s`, it ends then or at the first stop, and returns whether there was one."""
    portaudio()
    return anyio.run(_listen, config, load_spotter(config), as_json, within_s)


async def _listen(config: Config, spotter: Spotter, as_json: bool, within_s: float | None) -> bool:
    console = Console(stderr=as_json)
    async with anyio.create_task_group() as group:
        display = _Display(group, spotter, console, as_json=as_json)

        def hear(samples: Samples, played: Samples) -> None:
            display.hear(samples, played)
            if within_s and display.has_stopped:
                group.cancel_scope.cancel()

        group.cancel_scope.deadline = anyio.current_time() + (within_s or math.inf)
        console.print(f"Listening for {', '.join(config.stop_phrases)}. Ctrl-C ends.", markup=False, highlight=False)
        with Live(
            console=console, get_renderable=display.meter, refresh_per_second=10, transient=True, redirect_stdout=False
        ):
            microphone = Microphone(config.audio, Reference())
            group.start_soon(microphone.deliver, hear)
            await keep_open(microphone, None, display.on_check)
    return display.has_stopped
