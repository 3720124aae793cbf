"""Runs the live pipeline over a recording, as if a task ran throughout."""

from dataclasses import dataclass, field

import anyio

from voiced.audio.samples import FRAME_S, Samples, silence, to_frames
from voiced.events import Heard, HearingEvent, Spotted
from voiced.hearing.listener import Listener
from voiced.hearing.spotter import Spotter


@dataclass
class Verdicts:
    stops: list[Spotted] = field(default_factory=list)
    unsure: list[Spotted] = field(default_factory=list)

    def note(self, event: HearingEvent) -> None:
        if isinstance(event, Spotted):
            self.stops.append(event)
        elif isinstance(event, Heard) and event.unsure:
            self.unsure.append(event.unsure)


async def spot_recording(spotter: Spotter, samples: Samples) -> Verdicts:
    """Audio time stands still during each pass, so the result does not depend on the machine."""
    verdicts = Verdicts()
    quiet = silence(FRAME_S)
    async with anyio.create_task_group() as group:
        listener = Listener(group, spotter, None, verdicts.note)
        for frame in to_frames(samples):
            listener.hear(frame, quiet)
            await listener.caught_up()
        while not listener.is_idle:
            listener.hear(quiet, quiet)
            await listener.caught_up()
    return verdicts
