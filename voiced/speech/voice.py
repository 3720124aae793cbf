"""Turns streamed text into clips for the player, sentence by sentence."""

import contextlib
import logging
import math
from collections import deque
from collections.abc import Iterable

import anyio
from anyio import to_thread

from voiced.audio.playback import Clip, Player
from voiced.audio.samples import FRAME_S, Samples
from voiced.audio.tones import Tone, tone
from voiced.audit.trace import Trace
from voiced.brake import Token
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.speech.choice import EngineChoice
from voiced.speech.engines import Post, SynthesisRequest
from voiced.speech.numerals.aloud import language_of, read_aloud
from voiced.speech.sentences import Sentences, first_clause, speakable
from voiced.speech.sound import amplified, hastened

MAX_VOLUME = 2.5
MIN_SPEED = 0.5
MAX_SPEED = 2.0
_MAX_TONE_VOLUME = 2
_SENTENCES_AHEAD = 2
_AMPLE_AHEAD_S = 6

logger = logging.getLogger(__name__)


class Voice:
    def __init__(self, player: Player, config: Config, post: Post | None = None) -> None:
        self.player = player
        self.volume = 1.0
        self.speed = config.voice.speed
        self._config = config
        self._engines = EngineChoice(config, post)
        self._phrases: dict[str, SynthesisRequest] = {}

    async def prepare(self, sentences: Iterable[str]) -> None:
        """Keeps these ready, so that they need no worker when a stop has just killed it. It waits for no model."""
        await self._engines.start()
        await self._engines.system.warm_up()
        for sentence in filter(speakable, (part for text in sentences for part in _as_spoken(text))):
            phrase = await self._request(sentence, self._config.voice.speed)
            await self._engines.keep(phrase)
            self._phrases[sentence] = phrase

    def chime(self, name: Tone, token: Token) -> None:
        if self._config.audio.tones:
            self.player.add(tone(name) * min(self.volume, _MAX_TONE_VOLUME), token, is_prompt=True)

    async def warm_up(self) -> None:
        """Replaces a worker that a stop has killed, while the first sentence is still being written."""
        with contextlib.suppress(VoicedError):
            await self._engines.system.warm_up()

    @property
    def failure(self) -> VoicedError | None:
        """Why the system voice is standing in, if it is."""
        return self._engines.failure

    def is_slow_for(self, sentence: str) -> bool:
        return self._engines.is_neural and sentence.strip() not in self._phrases

    async def samples(self, sentence: str, *, is_prompt: bool = False, trace: Trace | None = None) -> Samples:
        """The sound of a sentence as it is written. Only an answer that has a trace may go to a server."""
        speed = round(min(max(self.speed, MIN_SPEED), MAX_SPEED), 2)
        trace = None if is_prompt else trace
        if phrase := self._phrases.get(sentence):
            samples = await self._engines.fixed(phrase, trace)
            if speed != phrase.speed:
                samples = await to_thread.run_sync(hastened, samples, speed / phrase.speed)
        else:
            samples = await self._engines.fresh(await self._request(sentence, speed), trace, is_urgent=is_prompt)
        if self.volume == 1:
            return samples
        return await to_thread.run_sync(amplified, samples, min(max(self.volume, 0), MAX_VOLUME))

    async def _request(self, sentence: str, speed: float) -> SynthesisRequest:
        language = language_of(sentence, self._config.language)
        return SynthesisRequest(await to_thread.run_sync(read_aloud, sentence, language), language, speed)


def _as_spoken(text: str) -> list[str]:
    """The text in the pieces that a `Speech` will ask for."""
    sentences = Sentences()
    return [sentence.strip() for sentence in (*sentences.add(text), *sentences.flush())]


class Speech:
    """One stretch of speech. Cancelling its token silences it and drops the rest."""

    def __init__(self, voice: Voice, token: Token, *, is_prompt: bool, trace: Trace | None = None) -> None:
        self._voice = voice
        self._token = token
        self._is_prompt = is_prompt
        self._trace = trace
        self._sentences = Sentences()
        # Unbounded, so that the model's stream never waits for the speaker; the model client limits its length.
        self._written: deque[str] = deque()
        self._has_news = anyio.Event()
        self._is_closed = False
        self._queued: list[tuple[str, Clip | None]] = []
        self._spoken = ""
        self._over = anyio.Event()

    @property
    def spoken(self) -> str:
        """The text as far as it was really played."""
        spoken = self._spoken
        for sentence, clip in self._queued:
            share = clip.frames_played / len(clip.frames) if clip else 1
            spoken += sentence[: math.ceil(len(sentence) * share)]
            if share < 1:
                break
        return spoken

    @property
    def is_over(self) -> bool:
        return self._over.is_set()

    def write(self, text: str) -> None:
        self._queue(self._sentences.add(text))

    def flush(self) -> None:
        """Speaks what is written so far, though no full stop ends it."""
        self._queue(self._sentences.flush())

    def drop_unsaid(self) -> int:
        """Drops the text that is not yet on its way to the speaker, and returns its length."""
        unsaid = "".join([*self._written, *self._sentences.flush()])
        self._written.clear()
        return len(unsaid)

    def close(self) -> None:
        self._is_closed = True
        self.flush()

    async def wait(self) -> None:
        await self._over.wait()

    async def play(self) -> None:
        """Runs until the speech is closed and played, or cancelled."""
        with self._token.scope():
            if not self._written and not self._is_closed:
                await self._voice.warm_up()
            while self._written or not self._is_closed:
                if not self._written:
                    self._has_news = anyio.Event()
                    await self._has_news.wait()
                    continue
                await self._wait_until_queued(_SENTENCES_AHEAD)
                if not self._written:
                    continue  # it was dropped meanwhile
                sentence = self._next_piece()
                self._queued.append((sentence, await self._clip(sentence)))
            await self._wait_until_queued(0)
        self._over.set()

    def _queue(self, sentences: list[str]) -> None:
        self._written += sentences
        self._has_news.set()

    def _next_piece(self) -> str:
        """With little left to play, a slow engine gets one clause, which it can begin to say sooner."""
        sentence = self._written.popleft()
        ahead_s = sum(len(clip.frames) - clip.frames_played for _, clip in self._queued if clip) * FRAME_S
        if ahead_s < _AMPLE_AHEAD_S and self._voice.is_slow_for(sentence):
            sentence, rest = first_clause(sentence)
            if rest:
                self._written.appendleft(rest)
        return sentence

    async def _clip(self, sentence: str) -> Clip | None:
        try:
            if speakable(sentence):
                samples = await self._voice.samples(sentence.strip(), is_prompt=self._is_prompt, trace=self._trace)
                return self._voice.player.add(samples, self._token, is_prompt=self._is_prompt)
        except VoicedError as error:
            logger.error("A sentence could not be spoken: %s", error)
        return None

    async def _wait_until_queued(self, count: int) -> None:
        while len(self._queued) > count:
            sentence, clip = self._queued[0]
            if clip:
                await clip.done.wait()
            self._spoken += sentence
            del self._queued[0]
