"""The doctor's checks of the devices, the level, the voice and the echo. Each raises with its remedy."""

import statistics
from contextlib import closing

import anyio
from anyio.abc import TaskGroup

from voiced.audio.devices import Microphone, Speaker, device_names, keep_open, portaudio
from voiced.audio.echo import EchoGuard, Reference
from voiced.audio.samples import Samples, level_db
from voiced.audit.trace import Trace
from voiced.brake import Token
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.hearing.segmenter import Segmenter, Utterance
from voiced.speech.voice import Voice

_LISTEN_S = 1.5
_MAX_PLAYINGS = 4
_SILENT_DB = -95
_NOISY_DB = -30


class SoundChecks:
    def __init__(self, group: TaskGroup, config: Config, voice: Voice, trace: Trace) -> None:
        self._group = group
        self._config = config
        self._voice = voice
        self._trace = trace
        reference = Reference()
        self._microphone = Microphone(config.audio, reference)
        self._speaker = Speaker(config.audio, reference, voice.player)
        self._guard = EchoGuard()
        self._segmenter = Segmenter()
        self._levels_db: list[float] = []
        self._onsets: list[Utterance] = []
        self._sentence: Samples | None = None

    async def microphone(self) -> str:
        portaudio()
        tried = anyio.Event()
        self._group.start_soon(self._microphone.deliver, self._hear)
        self._group.start_soon(keep_open, self._microphone, self._speaker, lambda works: tried.set())
        await tried.wait()
        await anyio.sleep(_LISTEN_S)
        return _device("input", self._config.audio.input, works=bool(self._levels_db))

    async def speaker(self) -> str:
        return _device("output", self._config.audio.output, works=self._speaker.works)

    async def level(self) -> str | None:
        if not self._levels_db:
            return None
        floor_db = statistics.median(self._levels_db)
        if max(self._levels_db) < _SILENT_DB:
            raise VoicedError(
                "The microphone gives pure silence. Unmute it in the system's sound settings, or choose another."
            )
        if floor_db > _NOISY_DB:
            raise VoicedError(
                f"The room is loud ({floor_db:.0f} dB). Lower the microphone's gain, or move it from the noise."
            )
        return f"The room is at {floor_db:.0f} dB. `voiced spot` shows how your voice comes through."

    async def voice(self) -> str:
        with closing(self._voice):
            await self._voice.prepare([])
            await self._voice.prepare_neural()
            self._sentence = await self._voice.samples(self._config.locale.lines.sound_check, trace=self._trace)
        decision = self._voice.decision
        if failure := self._voice.failure:
            raise VoicedError(f"The {decision.engine} voice failed: {failure} Check the voice settings.")
        return f"The {decision.engine} voice speaks: {decision.reason}."

    async def echo(self) -> str | None:
        if self._sentence is None or not (self._levels_db and self._speaker.works):
            return None
        floor_db = statistics.median(self._levels_db)
        # The first playing teaches the filter the room, and one dropout of the sound must not condemn it.
        for playing in range(_MAX_PLAYINGS):
            self._levels_db = []
            self._onsets = []
            with anyio.move_on_after(30):
                await self._voice.player.add(self._sentence, Token(), is_prompt=True).done.wait()
            if playing and not any(onset.is_speech for onset in self._onsets):
                break
        else:
            raise VoicedError(
                "voiced took its own voice for someone's. Keep quiet during this check; "
                "if you did, turn the speaker down, move it from the microphone, or use headphones."
            )
        rise_db = max(self._levels_db, default=floor_db) - floor_db
        return "Its own voice is kept out." if rise_db > 15 else "The microphone does not hear the speaker."

    def _hear(self, samples: Samples, played: Samples) -> None:
        self._levels_db.append(level_db(samples))
        if onset := self._segmenter.feed(self._guard.clean(samples, played)):
            self._onsets.append(onset)


def _device(kind: str, name: str | None, *, works: bool) -> str:
    if works:
        return name or "The system's default."
    if names := device_names(kind):
        raise VoicedError(
            f"{name or 'The default'} does not work, or is in use. Set audio.{kind} to one of: {'; '.join(names)}."
        )
    raise VoicedError("There is none. Plug one in, start the sound server, or join the audio group.")
