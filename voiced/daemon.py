"""Wires hearing and speech to the assistant, and runs the daemon's life cycle."""

import gc
import logging
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
import sdnotify

from voiced import paths
from voiced.assistant import Assistant, open_assistant
from voiced.audio.devices import Microphone, Speaker, keep_open, portaudio
from voiced.audio.echo import Reference
from voiced.audio.files import Recording, every_frame, read_audio, wav_writer
from voiced.audio.playback import Player
from voiced.audio.samples import FRAME_S, Samples, silence
from voiced.config import Config
from voiced.control.server import Server, listen, only_daemon
from voiced.conversation.conversation import Conversation
from voiced.conversation.typed import TypedQuestions
from voiced.gateway.proxy import Proxies
from voiced.hearing.listener import Listener
from voiced.hearing.models import fetch_models
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.speech.voice import Voice

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Daemon:
    assistant: Assistant
    conversation: Conversation
    listener: Listener

    def has_played_out(self, recording: Recording) -> bool:
        """Whether the recording is over, and all that it started has ended or is paused."""
        return recording.is_over and self.listener.is_idle and self.conversation.is_settled

    async def played_out(self, recording: Recording) -> None:
        await self.until(lambda: self.has_played_out(recording))

    async def until(self, condition: Callable[[], bool]) -> None:
        while not condition():  # noqa: ASYNC110
            await anyio.sleep(0.05)


@asynccontextmanager
async def open_daemon(
    config: Config,
    state_folder: Path,
    proxies: Proxies,
    recording: Recording | None = None,
    sink: Callable[[Samples], object] | None = None,
) -> AsyncIterator[Daemon]:
    """A `recording` stands in for the microphone, and a `sink` for the speaker."""
    if not (recording and sink):
        portaudio()
    async with open_assistant(config, state_folder, proxies) as assistant:
        group, lines = assistant.group, config.locale.lines
        voice = Voice(Player(assistant.brake), config)
        async with anyio.create_task_group() as loading:
            loading.start_soon(voice.prepare, [lines.stopped, lines.looking, lines.confirm_stop])
            spotter = await anyio.to_thread.run_sync(load_spotter, config)
            transcriber = await anyio.to_thread.run_sync(load_transcriber, config)
        group.start_soon(assistant.pages.warm_up)
        conversation = Conversation(group, config, assistant.brake, assistant.tasks, assistant.asides, voice)
        group.start_soon(conversation.ring, assistant.reminders)
        listener = Listener(group, spotter, transcriber, conversation)

        reference, quiet, tried = Reference(), silence(FRAME_S), anyio.Event()

        def is_resting() -> bool:
            return listener.is_idle and not conversation.is_busy

        microphone = None if recording else Microphone(config.audio, reference, is_resting)
        speaker = None if sink else Speaker(config.audio, reference, voice.player)

        def on_check(microphone_works: bool) -> None:
            tried.set()
            # The pause comes first, so that the gate never opens in between.
            conversation.on_microphone(works=microphone_works)
            if not microphone_works:
                listener.end_utterance()

        def tick() -> None:
            if recording:
                listener.hear(recording.pull(), quiet)
            if sink:
                sink(voice.player.pull())

        if microphone:
            group.start_soon(microphone.deliver, listener.hear)
        group.start_soon(keep_open, microphone, speaker, on_check)
        await tried.wait()
        if recording or sink:
            group.start_soon(every_frame, tick)
        yield Daemon(assistant, conversation, listener)


def run(config: Config, input_path: Path | None, output_path: Path | None) -> None:
    """Runs until SIGINT or SIGTERM, or until an input file has played out."""
    with only_daemon(), ExitStack() as stack:
        recording = None
        if input_path:
            (recording := Recording()).say(read_audio(input_path))
        fetch_models(config)
        sink = stack.enter_context(wav_writer(output_path)) if output_path else None
        anyio.run(_serve, config, recording, sink)


async def _serve(config: Config, recording: Recording | None, sink: Callable[[Samples], object] | None) -> None:
    async with (
        listen() as control,
        open_daemon(config, paths.state_folder(), Proxies.from_environment(), recording, sink) as daemon,
    ):
        questions = TypedQuestions(config, daemon.assistant.tasks, daemon.assistant.asides, daemon.conversation.stop)
        daemon.assistant.group.start_soon(
            control.serve,
            Server(daemon.conversation, daemon.assistant.tasks, questions, daemon.assistant.approvals).serve,
        )
        # A full collection over the libraries' objects would stall the brake for tens of milliseconds,
        # and the sound threads should not wait the usual 5 ms for their turn at the interpreter.
        gc.freeze()
        sys.setswitchinterval(0.001)
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
            sdnotify.SystemdNotifier().notify("READY=1")
            wake = f'Say "{config.wake_phrases[0]}" and ask' if config.wake_phrases else "Ask away"
            logger.info('Ready. %s; "%s" stops.', wake, config.stop_phrases[0])
            async with anyio.create_task_group() as life:

                async def end_with(recording: Recording) -> None:
                    await daemon.played_out(recording)
                    life.cancel_scope.cancel()

                if recording:
                    life.start_soon(end_with, recording)
                await anext(signals)
                life.cancel_scope.cancel()
