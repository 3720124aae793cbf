"""Picks the engine for each sentence: the configured one, or the system voice whenever that cannot speak."""

import logging
import math
from collections.abc import Awaitable, Callable
from contextlib import aclosing

import anyio

from voiced.audio.samples import Samples
from voiced.audit.trace import Trace
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.resident import ResidentWorker
from voiced.speech.auto import VoiceDecision, decide
from voiced.speech.engines import Engine, NeuralEngine, Post, ServerEngine, SynthesisRequest, SystemEngine
from voiced.speech.models import KOKORO_MB, install_voice, kokoro_cost
from voiced.speech.neural.process import LateError, PieceSink

# An engine that took long to fail rests, or each sentence would wait for it again.
_SLOW_FAILURE_S = 2
_REST_S = 60
_INSTALLER_IDLE_S = 10

logger = logging.getLogger(__name__)


class EngineChoice:
    def __init__(self, config: Config, post: Post | None) -> None:
        self.decision = decide(config)
        self.system = SystemEngine(self.decision.config)
        self.neural: NeuralEngine | None = None
        self.failure: VoicedError | None = None
        self.has_ever_failed = False
        self._config = config
        self._server = ServerEngine(config, post) if config.voice.engine == "server" and post else None
        self._rests_until = -math.inf

    async def start(self) -> None:
        """Takes up a neural voice that is installed. Its model is not loaded until it is needed."""
        if self.decision.engine in ("kokoro", "piper") and not self.neural and not _needs_installing(self.decision):
            self.neural = await anyio.to_thread.run_sync(NeuralEngine, self.decision.config)

    async def install(self) -> None:
        """Downloads, converts and times Kokoro if that is still to do, and then decides again."""
        if _needs_installing(self.decision):
            logger.info("Preparing the neural voice (a download of %d MB), once.", KOKORO_MB)
            try:
                async with aclosing(ResidentWorker(_INSTALLER_IDLE_S)) as installer:
                    await installer.run(install_voice, self.decision.config)
            except anyio.BrokenWorkerProcess as error:
                raise VoicedError("Preparing the neural voice crashed. Is the machine short of memory?") from error
            self.failure = None
            self.decision = decide(self._config)
            logger.info("The voice is %s: %s.", self.decision.engine, self.decision.reason)
        await self.start()

    async def fixed(self, phrase: SynthesisRequest, trace: Trace | None) -> Samples:
        """A server is asked for a fixed phrase once, and a neural model is never waited for."""
        engine = self._engine(trace)
        if isinstance(engine, ServerEngine) and await engine.recall(phrase) is None:
            await self._attempt(lambda: engine.keep(phrase, trace))
        samples = await engine.recall(phrase) if engine else None
        return await self.system.keep(phrase) if samples is None else samples

    async def fresh(self, request: SynthesisRequest, sink: PieceSink, trace: Trace | None, *, is_prompt: bool) -> None:
        """If an engine fails in the middle of a sentence, the system voice says it again."""
        engine = self._engine(trace)
        if not engine or not await self._attempt(lambda: engine.speak(request, sink, trace, is_prompt=is_prompt)):
            await self.system.speak(request, sink)

    def note_failure(self, error: VoicedError) -> None:
        if not self.failure:
            logger.warning("The %s voice failed, so the system voice stands in: %s", self.decision.engine, error)
        self.failure = error
        self.has_ever_failed = True

    def _engine(self, trace: Trace | None) -> Engine | None:
        return self.neural or (self._server if trace else None)

    async def _attempt(self, work: Callable[[], Awaitable[object]]) -> bool:
        if (began := anyio.current_time()) < self._rests_until:
            return False
        try:
            await work()
        except LateError:
            return False
        except VoicedError as error:
            self.note_failure(error)
            if anyio.current_time() - began > _SLOW_FAILURE_S:
                self._rests_until = anyio.current_time() + _REST_S
            return False
        self.failure = None
        return True


def _needs_installing(decision: VoiceDecision) -> bool:
    return decision.engine == "kokoro" and kokoro_cost(decision.config) is None
