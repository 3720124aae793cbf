"""Turns streamed text into clips for the player, sentence by sentence."""

import io
import logging
import math
from collections import deque
from collections.abc import Iterable

import anyio

from voiced.audio.files import decode
from voiced.audio.playback import Clip, Player
from voiced.audio.samples import Samples
from voiced.brake import Token
from voiced.errors import VoicedError
from voiced.speech.sentences import Sentences, speakable
from voiced.speech.system_voice import synthesise
from voiced.workers import in_worker

_SENTENCES_AHEAD = 2

logger = logging.getLogger(__name__)


class Voice:
    def __init__(self, player: Player, name: str) -> None:
        self.player = player
        self._name = name
        self._lane = anyio.CapacityLimiter(1)
        self._prepared: dict[str, Samples] = {}

    async def prepare(self, sentences: Iterable[str]) -> None:
        """Keeps these ready, so that they need no worker when a stop has just killed it."""
        for sentence in map(speakable, sentences):
            self._prepared[sentence] = await self.samples(sentence)

    async def samples(self, sentence: str) -> Samples:
        if sentence in self._prepared:
            return self._prepared[sentence]
        try:
            sound = await in_worker(self._lane, synthesise, sentence, self._name)
        except anyio.BrokenWorkerProcess as error:
            raise VoicedError("The speech engine crashed. Check that `espeak-ng hello` works.") from error
        return await anyio.to_thread.run_sync(decode, io.BytesIO(sound))


class Speech:
    """One stretch of speech. Cancelling its token silences it and drops the rest."""

    def __init__(self, voice: Voice, token: Token, *, is_prompt: bool) -> None:
        self._voice, self._token, self._is_prompt = voice, token, is_prompt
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

    def close(self) -> None:
        self._is_closed = True
        self.flush()

    async def wait(self) -> None:
        await self._over.wait()

    async def play(self) -> None:
        """Runs until the speech is closed and played, or cancelled."""
        with self._token.scope():
            while self._written or not self._is_closed:
                if not self._written:
                    self._has_news = anyio.Event()
                    await self._has_news.wait()
                    continue
                await self._wait_until_queued(_SENTENCES_AHEAD)
                sentence = self._written.popleft()
                self._queued.append((sentence, await self._clip(speakable(sentence))))
            await self._wait_until_queued(0)
        self._over.set()

    def _queue(self, sentences: list[str]) -> None:
        self._written += sentences
        self._has_news.set()

    async def _clip(self, words: str) -> Clip | None:
        try:
            if words:
                return self._voice.player.add(await self._voice.samples(words), self._token, is_prompt=self._is_prompt)
        except (VoicedError, ValueError) as error:
            logger.error("A sentence could not be spoken: %s", error)
        return None

    async def _wait_until_queued(self, count: int) -> None:
        while len(self._queued) > count:
            sentence, clip = self._queued[0]
            if clip:
                await clip.done.wait()
            self._spoken += sentence
            del self._queued[0]
