"""Wires hearing, speech, the commands and the panel to the assistant."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio

from voiced.assistant import Assistant, open_assistant
from voiced.audio.devices import Microphone, Speaker, keep_open, portaudio
from voiced.audio.echo import Reference
from voiced.audio.files import Recording, every_frame
from voiced.audio.playback import Player
from voiced.audio.samples import FRAME_S, Samples, silence
from voiced.audit.store import open_store
from voiced.config import Config
from voiced.control.controls import Controls
from voiced.control.panel.api import Api
from voiced.control.panel.serving import serve_panel
from voiced.control.server import Server, listen
from voiced.conversation.conversation import Conversation
from voiced.conversation.ears import Ears
from voiced.conversation.rehearing import Rehearing
from voiced.conversation.typed import PanelQuestions, TypedQuestions
from voiced.gateway.own_servers import OwnServer
from voiced.gateway.proxy import Proxies
from voiced.hearing.listener import Listener
from voiced.hearing.recognisers import load_spotter, load_transcriber
from voiced.speech.voice import Voice

Sink = Callable[[Samples], object]


@dataclass(frozen=True)
class Daemon:
    assistant: Assistant
    conversation: Conversation
    listener: Listener
    ears: Ears
    voice: Voice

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
    config: Config, state_folder: Path, proxies: Proxies, recording: Recording | None = None, sink: Sink | None = None
) -> AsyncIterator[Daemon]:
    """A `recording` stands in for the microphone, and a `sink` for the speaker."""
    if not (recording and sink):
        portaudio()
    async with open_assistant(config, state_folder, proxies) as assistant:
        group = assistant.group
        voice = voice_for(config, assistant)
        async with anyio.create_task_group() as loading:
            loading.start_soon(voice.prepare, config.locale.lines.fixed)
            spotter = await anyio.to_thread.run_sync(load_spotter, config)
            transcriber = await anyio.to_thread.run_sync(load_transcriber, config)
        group.start_soon(assistant.pages.warm_up)
        group.start_soon(assistant.ranker.fetch_model)
        conversation = Conversation(group, config, assistant.brake, assistant.tasks, assistant.asides, voice)
        conversation.rehearing = rehearing_for(config, assistant)
        group.start_soon(conversation.ring, assistant.reminders)
        listener = Listener(group, spotter, transcriber, conversation)

        reference = Reference()
        quiet = silence(FRAME_S)
        microphone = (
            None
            if recording
            else Microphone(config.audio, reference, lambda: listener.is_idle and not conversation.is_busy)
        )
        speaker = None if sink else Speaker(config.audio, reference, voice.player)
        ears = Ears(listener, conversation, microphone, assistant.settings)

        def tick() -> None:
            if recording:
                ears.hear(recording.pull(), quiet)
            if sink:
                sink(voice.player.pull())

        if microphone:
            group.start_soon(microphone.deliver, ears.hear)
        group.start_soon(keep_open, microphone, speaker, ears.report)
        await ears.was_tried.wait()
        if recording or sink:
            group.start_soon(every_frame, tick)
        yield Daemon(assistant, conversation, listener, ears, voice)


@asynccontextmanager
async def open_controls(daemon: Daemon, config: Config, state_folder: Path) -> AsyncIterator[Controls]:
    assistant = daemon.assistant
    conversation = daemon.conversation
    controls = Controls(conversation, assistant.tasks, assistant.approvals, daemon.ears)
    questions = TypedQuestions(config, assistant.tasks, assistant.asides, conversation.stop)
    # With a connection of its own, no search of the history makes the log wait.
    with open_store(state_folder) as store:
        api = Api(controls, PanelQuestions(questions), store, state_folder, config.language)
        async with (
            serve_panel(api, config.panel, state_folder) as controls.panel_addresses,
            listen() as socket,
            anyio.create_task_group() as group,
        ):
            group.start_soon(socket.serve, Server(controls, questions).serve)
            yield controls
            group.cancel_scope.cancel()


def voice_for(config: Config, assistant: Assistant) -> Voice:
    settings = config.voice
    server = OwnServer(
        assistant.brake, assistant.transport, "speech", f"{settings.base_url}/audio/speech", settings.api_key_env
    )
    return Voice(Player(assistant.brake), config, lambda trace, body: server.post(trace, json=body))


def rehearing_for(config: Config, assistant: Assistant) -> Rehearing | None:
    if not config.stt.base_url:
        return None
    url = f"{config.stt.base_url}/audio/transcriptions"
    return Rehearing(config, OwnServer(assistant.brake, assistant.transport, "transcript", url, config.stt.api_key_env))
