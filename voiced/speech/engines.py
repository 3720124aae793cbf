"""The engines behind one interface: words in, samples out, and a VoicedError if that fails."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import anyio
from anyio import to_thread

from voiced.audio.samples import Samples
from voiced.audit.trace import Trace
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.language import LANGUAGES, LanguageCode
from voiced.speech import phrases, system_voice
from voiced.speech.models import fetch_voice, voice_file, voice_name
from voiced.speech.neural.jobs import Phrase
from voiced.speech.neural.process import Synthesiser
from voiced.speech.sound import samples_of, tidied
from voiced.workers import in_worker

Post = Callable[[Trace, dict[str, object]], Awaitable[bytes]]

_Result = TypeVar("_Result")
_HUNG_AFTER_S = 120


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

    async def speak(self, request: SynthesisRequest, trace: Trace | None = None, *, keep: bool = False) -> Samples:
        sound = await self._sound(request, trace)
        samples = await to_thread.run_sync(self._decoded, sound)
        if keep:
            self._kept[request] = samples
            await to_thread.run_sync(phrases.store, self._file(request), sound, abandon_on_cancel=True)
        return samples

    async def recall(self, phrase: SynthesisRequest) -> Samples | None:
        if phrase not in self._kept and (samples := await to_thread.run_sync(self._stored, phrase)) is not None:
            self._kept[phrase] = samples
        return self._kept.get(phrase)

    async def _sound(self, request: SynthesisRequest, trace: Trace | None) -> bytes:
        """The content of an audio file."""
        raise NotImplementedError

    def _decoded(self, sound: bytes) -> Samples:
        return tidied(sound)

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
    """Making one may download its voice, so do that in a thread."""

    def __init__(self, config: Config) -> None:
        fetched = fetch_voice(config)
        voice = voice_file(config, fetched)
        self._files = [voice, fetched["kokoro"]] if config.voice.engine == "kokoro" else [voice]
        super().__init__(config.voice.engine, f"{voice} {voice.stat().st_mtime_ns}")
        self._orders: list[Phrase] = []
        self._process = self._new_process()
        self._turn = anyio.Lock()

    @property
    def is_ready(self) -> bool:
        return self._process.is_ready

    def order(self, phrase: SynthesisRequest) -> None:
        """Has the phrase made in idle time, for a later `recall`."""
        self._orders.append(Phrase(self._file(phrase), phrase.words, phrase.speed))
        self._process.send(self._orders[-1])

    async def _sound(self, request: SynthesisRequest, trace: Trace | None) -> bytes:
        async with self._turn:
            if not self._process.is_alive:
                self._process = await to_thread.run_sync(self._new_process)
            with anyio.move_on_after(_HUNG_AFTER_S):
                return await self._process.speak(request.words, request.speed)
            self._process.kill()
            raise VoicedError(f"it made no sound in {_HUNG_AFTER_S} s")

    def _new_process(self) -> Synthesiser:
        try:
            process = Synthesiser(self.kind, *self._files)
        except OSError as error:
            raise VoicedError(f"Cannot start the {self.kind} voice: {error.strerror}. Free some memory.") from error
        for order in self._orders:
            process.send(order)
        return process
