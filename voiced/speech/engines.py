"""The engines behind one interface: words in, samples out, and a VoicedError if that fails."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import anyio
from anyio import to_thread

from voiced.audio.samples import Samples, to_pcm16, to_wav
from voiced.audit.trace import Trace
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.language import LANGUAGES, LanguageCode
from voiced.speech import phrases, system_voice
from voiced.speech.auto import keeps_up
from voiced.speech.loudness import tidied
from voiced.speech.models import install_voice, voice_name
from voiced.speech.neural.jobs import Piece, Urgency
from voiced.speech.neural.process import PieceSink, Synthesiser
from voiced.speech.sound import samples_of
from voiced.workers import in_worker

Post = Callable[[Trace, dict[str, object]], Awaitable[bytes]]

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class SynthesisRequest:
    words: str
    language: LanguageCode
    speed: float


class Engine:
    """Fixed phrases are kept in memory, and on disk for the next start."""

    def __init__(self, kind: str, identity: str) -> None:
        self.kind = kind
        self._identity = identity
        self._kept: dict[SynthesisRequest, Samples] = {}

    async def speak(
        self, request: SynthesisRequest, sink: PieceSink, trace: Trace | None = None, *, is_prompt: bool = False
    ) -> None:
        await sink(Piece(await to_thread.run_sync(self._decoded, await self._sound(request, trace)), 1))

    async def keep(self, phrase: SynthesisRequest, trace: Trace | None = None) -> Samples:
        """Makes the phrase, unless it is kept already."""
        if await self.recall(phrase) is None:
            sound = await self._sound(phrase, trace)
            self._kept[phrase] = await to_thread.run_sync(self._decoded, sound)
            await to_thread.run_sync(phrases.store, self._file(phrase), sound, abandon_on_cancel=True)
        return self._kept[phrase]

    async def recall(self, phrase: SynthesisRequest) -> Samples | None:
        if phrase not in self._kept and (samples := await to_thread.run_sync(self._stored, phrase)) is not None:
            self._kept[phrase] = samples
        return self._kept.get(phrase)

    async def _sound(self, request: SynthesisRequest, trace: Trace | None) -> bytes:
        """The content of an audio file."""
        raise NotImplementedError

    def _decoded(self, sound: bytes) -> Samples:
        return tidied(samples_of(sound))

    def _file(self, phrase: SynthesisRequest) -> Path:
        return phrases.phrase_file(self.kind, self._identity, phrase.speed, phrase.words)

    def _stored(self, phrase: SynthesisRequest) -> Samples | None:
        sound = phrases.load(self._file(phrase))
        try:
            return None if sound is None else self._decoded(sound)
        except VoicedError:
            phrases.discard(self._file(phrase))
            return None


class SystemEngine(Engine):
    def __init__(self, config: Config) -> None:
        self._name = voice_name(config) if config.voice.engine == "system" else config.locale.lines.voice
        super().__init__("system", self._name)
        self._names = {code: language.lines.voice for code, language in LANGUAGES.items()}
        self._names[config.language] = self._name
        self._lane = anyio.CapacityLimiter(1)

    async def warm_up(self) -> None:
        await self._in_worker(system_voice.warm_up, self._name)

    async def _sound(self, request: SynthesisRequest, trace: Trace | None) -> bytes:
        name = self._names[request.language]
        return await self._in_worker(system_voice.synthesise, request.words, name, request.speed)

    def _decoded(self, sound: bytes) -> Samples:
        return samples_of(sound)

    async def _in_worker(self, job: Callable[..., _Result], *args: object) -> _Result:
        try:
            return await in_worker(self._lane, job, *args)
        except anyio.BrokenWorkerProcess as error:
            raise VoicedError("The speech engine crashed. Check that `espeak-ng hello` works.") from error


class ServerEngine(Engine):
    def __init__(self, config: Config, post: Post) -> None:
        self._post = post
        self._options = {"model": config.voice.model, "voice": voice_name(config), "response_format": "wav"}
        super().__init__("server", f"{config.voice.base_url} {self._options}")

    async def _sound(self, request: SynthesisRequest, trace: Trace | None) -> bytes:
        assert trace, "only a task's answer may go to the server"
        return await self._post(trace, {**self._options, "input": request.words, "speed": request.speed})


class NeuralEngine(Engine):
    """Making one may download its voice, so do that in a thread. Its process runs only while it is in use."""

    def __init__(self, config: Config) -> None:
        self._path = install_voice(config)
        super().__init__(config.voice.engine, f"{self._path} {self._path.stat().st_mtime_ns}")
        # On a slow machine, one wait before a clause is better than a stammer within it.
        self._is_streamed = self.kind == "kokoro" and keeps_up(config)
        self._process: Synthesiser | None = None
        self._is_frozen = False

    def wake(self) -> None:
        """Has the model loaded. If that fails, the next sentence says why."""
        with suppress(VoicedError):
            self._running()

    def freeze(self, is_frozen: bool) -> None:
        self._is_frozen = is_frozen
        if self._process:
            self._process.freeze(is_frozen)

    def close(self) -> None:
        if self._process:
            self._process.end()

    async def speak(
        self, request: SynthesisRequest, sink: PieceSink, trace: Trace | None = None, *, is_prompt: bool = False
    ) -> None:
        urgency = Urgency.PROMPT if is_prompt else Urgency.ANSWER
        await self._running().speak(request.words, request.speed, urgency, sink, is_streamed=self._is_streamed)

    async def _sound(self, request: SynthesisRequest, trace: Trace | None) -> bytes:
        pcm = bytearray()

        async def collect(piece: Piece) -> None:
            pcm.extend(to_pcm16(piece.samples))

        # Streamed, so that a sentence that is wanted now can go between two pieces.
        await self._running().speak(request.words, request.speed, Urgency.PHRASE, collect, is_streamed=True)
        return to_wav(bytes(pcm))

    def _running(self) -> Synthesiser:
        if not (self._process and self._process.is_alive):
            try:
                self._process = Synthesiser(self.kind, self._path)
            except OSError as error:
                raise VoicedError(f"Cannot start the {self.kind} voice: {error.strerror}. Free some memory.") from error
            self._process.freeze(self._is_frozen)
        self._process.stay_awake()
        return self._process
