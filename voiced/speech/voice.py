"""Turns streamed text into clips for the player, sentence by sentence."""

import contextlib
import logging
import math
from collections import deque
from collections.abc import Iterable

import anyio
import numpy as np
from anyio import to_thread

from voiced.audio.playback import Clip, Player
from voiced.audio.samples import FRAME_S, Samples, silence
from voiced.audio.tones import Tone, tone
from voiced.audit.trace import Trace
from voiced.brake import Token
from voiced.config import Config
from voiced.errors import VoicedError
from voiced.speech.auto import VoiceDecision
from voiced.speech.choice import EngineChoice
from voiced.speech.engines import Post, SynthesisRequest
from voiced.speech.loudness import amplified
from voiced.speech.neural.jobs import Piece
from voiced.speech.numerals.aloud import language_of, read_aloud
from voiced.speech.sentences import Sentences, first_clause, speakable
from voiced.speech.sound import hastened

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

    @property
    def decision(self) -> VoiceDecision:
        return self._engines.decision

    @property
    def engine(self) -> str:
        """The chosen one, or "system" if that has had to stand in for any of it."""
        return "system" if self._engines.has_ever_failed else self.decision.engine

    async def prepare(self, sentences: Iterable[str]) -> None:
        """Keeps these ready, so that they need no worker when a stop has just killed it. It waits for no model."""
        await self._engines.start()
        await self._engines.system.warm_up()
        for sentence in filter(speakable, (part for text in sentences for part in _as_spoken(text))):
            phrase = await self._request(sentence, self._config.voice.speed)
            await self._engines.system.keep(phrase)
            self._phrases[sentence] = phrase

    async def prepare_neural(self) -> bool:
        """Installs the neural voice if one is wanted, and has it make the prepared sentences. That is slow only once.

        Returns whether it worked. If not, `failure` says why.
        """
        try:
            await self._engines.install()
            if neural := self._engines.neural:
                for phrase in self._phrases.values():
                    await neural.keep(phrase)
        except VoicedError as error:
            self._engines.note_failure(error)
            return False
        return True

    def wake(self) -> None:
        """Speech will soon be wanted, so a neural model begins to load."""
        if neural := self._engines.neural:
            neural.wake()

    def give_way(self, is_on: bool) -> None:
        """While it is on, a neural model leaves the cores to others."""
        if neural := self._engines.neural:
            neural.freeze(is_on)

    def close(self) -> None:
        if neural := self._engines.neural:
            neural.close()

    def chime(self, name: Tone, token: Token) -> None:
        if self._config.audio.tones:
            self.player.add(tone(name) * min(self.volume, _MAX_TONE_VOLUME), token, is_prompt=True)

    async def warm_up(self) -> None:
        """Replaces a worker that a stop has killed, while the first sentence is still being written."""
        if not self.is_neural:
            with contextlib.suppress(VoicedError):
                await self._engines.system.warm_up()

    @property
    def failure(self) -> VoicedError | None:
        """Why the system voice is standing in, if it is."""
        return self._engines.failure

    @property
    def is_neural(self) -> bool:
        return self._engines.neural is not None

    def is_slow_for(self, sentence: str) -> bool:
        return self.is_neural and sentence.strip() not in self._phrases

    async def fill(self, clip: Clip, sentence: str, trace: Trace | None = None) -> None:
        """Gives the clip the sound of a sentence as it is written. Only an answer with a trace may go to a server."""

        async def extend(piece: Piece) -> None:
            samples = piece.samples
            if self.volume != 1 and len(samples):
                samples = await to_thread.run_sync(amplified, samples, min(max(self.volume, 0), MAX_VOLUME))
            clip.extend(samples, piece.share)

        speed = round(min(max(self.speed, MIN_SPEED), MAX_SPEED), 2)
        trace = None if clip.is_prompt else trace
        if phrase := self._phrases.get(sentence):
            samples = await self._engines.fixed(phrase, trace)
            if speed != phrase.speed:
                samples = await to_thread.run_sync(hastened, samples, speed / phrase.speed)
            await extend(Piece(samples, 1))
        else:
            await self._engines.fresh(await self._request(sentence, speed), extend, trace, is_prompt=clip.is_prompt)

    async def samples(self, text: str, *, is_prompt: bool = False, trace: Trace | None = None) -> Samples:
        """The whole sound of a text, for whoever does not play it."""
        sounds = [silence(0)]
        for sentence in filter(speakable, _as_spoken(text)):
            await self.fill(clip := Clip(Token(), is_prompt=is_prompt), sentence, trace)
            sounds.append(clip.frames.ravel())
        return np.concatenate(sounds)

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
        self._queued: list[tuple[str, Clip]] = []
        self._spoken = ""
        self._over = anyio.Event()

    @property
    def spoken(self) -> str:
        """The text as far as it was really played."""
        spoken = self._spoken
        for sentence, clip in self._queued:
            share = clip.share_played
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

    async def play(self, cue: anyio.Event | None = None) -> None:
        """Runs until the speech is closed and played, or cancelled. Nothing sounds or leaves before the `cue`."""
        with self._token.scope():
            self._voice.wake()
            # Only a neural voice needs a head start.
            if cue and not self._voice.is_neural:
                await cue.wait()
            if not self._written and not self._is_closed:
                await self._voice.warm_up()
            while self._written or not self._is_closed:
                if not self._written:
                    self._has_news = anyio.Event()
                    await self._has_news.wait()
                    continue
                await self._wait_until_queued(_SENTENCES_AHEAD)
                # What was written may have been dropped meanwhile.
                if self._written:
                    await self._say(self._next_piece(), cue)
            await self._wait_until_queued(0)
        self._over.set()

    def _queue(self, sentences: list[str]) -> None:
        self._written += sentences
        self._has_news.set()

    def _next_piece(self) -> str:
        """With little left to play, a slow engine gets one clause, which it can begin to say sooner."""
        sentence = self._written.popleft()
        ahead_s = sum(len(clip.frames) - clip.frames_played for _, clip in self._queued) * FRAME_S
        if ahead_s < _AMPLE_AHEAD_S and self._voice.is_slow_for(sentence):
            sentence, rest = first_clause(sentence)
            if rest:
                self._written.appendleft(rest)
        return sentence

    async def _say(self, sentence: str, cue: anyio.Event | None) -> None:
        clip = Clip(self._token, is_prompt=self._is_prompt, cue=cue)
        self._queued.append((sentence, clip))
        self._voice.player.queue(clip)
        try:
            if speakable(sentence):
                await self._voice.fill(clip, sentence.strip(), self._trace)
                return
        except VoicedError as error:
            logger.error("A sentence could not be spoken: %s", error)
        clip.extend(silence(0), 1)

    async def _wait_until_queued(self, count: int) -> None:
        while len(self._queued) > count:
            sentence, clip = self._queued[0]
            await clip.done.wait()
            self._spoken += sentence
            del self._queued[0]
