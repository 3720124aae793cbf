"""Picks the engine for each sentence: the configured one, or the system voice whenever that cannot speak."""

import logging
import math

import anyio

from voiced.audio.samples import Samples
from voiced.audit.trace import Trace
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.speech.engines import Engine, NeuralEngine, Post, ServerEngine, SynthesisRequest, SystemEngine

_URGENT_PATIENCE_S = 2.5
# An engine that took long to fail rests, or each sentence would wait for it again.
_SLOW_FAILURE_S = 2
_REST_S = 60

logger = logging.getLogger(__name__)


class EngineChoice:
    def __init__(self, config: Config, post: Post | None) -> None:
        self.system = SystemEngine(config)
        self.is_neural = config.voice.engine in ("kokoro", "piper")
        self._config = config
        self._server = ServerEngine(config, post) if config.voice.engine == "server" and post else None
        self._neural: NeuralEngine | None = None
        self._starting = anyio.Lock()
        self.failure: VoicedError | None = None
        self._rests_until = -math.inf

    async def start(self) -> None:
        """A neural model begins to load, and nothing waits for it."""
        if self.is_neural and not self._neural:
            async with self._starting:
                self._neural = self._neural or await anyio.to_thread.run_sync(NeuralEngine, self._config)

    async def keep(self, phrase: SynthesisRequest) -> None:
        if await self.system.recall(phrase) is None:
            await self.system.speak(phrase, keep=True)
        if self._neural and await self._neural.recall(phrase) is None:
            self._neural.order(phrase)

    async def fixed(self, phrase: SynthesisRequest, trace: Trace | None) -> Samples:
        """A phrase given to `keep`. A server is asked for it once, and a neural model is never waited for."""
        engine = self._engine(trace)
        samples = await engine.recall(phrase) if engine else None
        if samples is None and isinstance(engine, ServerEngine):
            samples = await self._attempt(engine, phrase, trace, keep=True)
        if samples is None:
            samples = await self.system.recall(phrase)
        return await self.system.speak(phrase) if samples is None else samples

    async def fresh(self, request: SynthesisRequest, trace: Trace | None, *, is_urgent: bool) -> Samples:
        """What is urgent waits for no model to load, and only briefly for one to speak."""
        await self.start()
        engine = self._engine(trace)
        if engine and not (is_urgent and self._neural and not self._neural.is_ready):
            with anyio.move_on_after(_URGENT_PATIENCE_S if is_urgent else None):
                if (samples := await self._attempt(engine, request, trace)) is not None:
                    return samples
        return await self.system.speak(request)

    def _engine(self, trace: Trace | None) -> Engine | None:
        return self._neural or (self._server if trace else None)

    async def _attempt(
        self, engine: Engine, request: SynthesisRequest, trace: Trace | None, *, keep: bool = False
    ) -> Samples | None:
        if (began := anyio.current_time()) < self._rests_until:
            return None
        try:
            samples = await engine.speak(request, trace, keep=keep)
        except VoicedError as error:
            if not self.failure:
                logger.warning("The %s voice failed, so the system voice stands in: %s", engine.kind, error)
            self.failure = error
            if anyio.current_time() - began > _SLOW_FAILURE_S:
                self._rests_until = anyio.current_time() + _REST_S
            return None
        self.failure = None
        return samples
