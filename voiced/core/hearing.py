"""Runs hearing: its events go to the turn, and the turn's effects tell it what to expect."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from voiced.audio.devices import portaudio
from voiced.audio.playback import Player
from voiced.config import Config
from voiced.core.audio_input import AudioInput
from voiced.core.background import background
from voiced.core.turn_runner import TurnRunner
from voiced.events import Cleared, Expectation, Talk
from voiced.hearing.listener import Listener
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.turns.effects import Claim, Effect
from voiced.turns.inputs import MicrophoneChecked


@asynccontextmanager
async def hearing(
    config: Config, turn: TurnRunner, *, has_microphone: bool, player: Player | None, muted: bool
) -> AsyncIterator[AudioInput]:
    """Enters once the models are loaded and the devices have been tried."""
    if has_microphone or player:
        portaudio()
    spotter = await anyio.to_thread.run_sync(load_spotter, config)
    transcriber = await anyio.to_thread.run_sync(load_transcriber, config)

    def tell_listener(effect: Effect) -> None:
        if isinstance(effect, Expectation):
            listener.expect(effect)
        elif isinstance(effect, Claim):
            listener.claim(effect.utterance, is_request=effect.is_request)

    def report(works: bool) -> None:
        turn.send(MicrophoneChecked(works))

    try:
        async with background() as group:
            is_woken = turn.state.settings.router.is_woken
            listener = Listener(group, spotter, transcriber, turn.send, is_woken, turn.state.latest_utterance)
            listener.expect(turn.state.expectation)
            turn.subscribe(tell_listener)
            audio = AudioInput(
                group, listener, report, config.audio, has_microphone=has_microphone, player=player, is_muted=muted
            )
            await audio.was_checked.wait()
            yield audio
    finally:
        turn.unsubscribe(tell_listener)
        # As when the microphone is lost: what relied on it pauses, and only then does a hold end.
        report(works=False)
        turn.send(Talk(is_on=False))
        turn.send(Cleared())
