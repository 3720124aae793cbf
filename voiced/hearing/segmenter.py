"""Cuts the microphone's frames into utterances. All times here are counts of 10 ms frames."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from voiced.audio.echo import Frame
from voiced.audio.samples import Samples, level_db
from voiced.hearing.background import Background
from voiced.hearing.vad import QuickVad, Silero

ONSET = 2
PRE_ROLL = 30  # keeps a soft first syllable
PAUSE = 10  # long enough to judge what was said; a stop consonant's gap is shorter
CLAUSE_GAP = 35
END = 75  # outlasts a 0.6 s hesitation
MAX_LENGTH = 1500
_PROOF = 35  # a sound that Silero has not called speech by then is noise
_SHORTEST_SPEECH = 10
_WARY = 300
_OVERLAP = 150  # talk that is cut at MAX_LENGTH goes on with this much repeated, so that no phrase is split
_LOUDER_DB = 3
_LOOK_BACK = 100  # over talk, the wake phrase may begin well before a syllable stands out
_LONG = 800  # from here on, only the loudest voice keeps an utterance going


@dataclass(eq=False)
class Utterance:
    number: int
    origin: int  # where frames[0] lies in the whole stream
    frames: list[Samples]
    clause_starts: list[int]
    over_talk: bool  # it began while there was background talk
    is_talk: bool  # it is that talk itself
    onset: int
    voiced_to: int
    pauses: list[int] = field(default_factory=list)
    levels_db: list[float] = field(default_factory=list)  # of its audible frames, unless it is talk
    voiced_frames: int = 0
    peak_db: float = -100
    is_speech: bool = False
    is_sounding: bool = True
    has_ended: bool = False
    is_cut: bool = False  # it reached MAX_LENGTH

    @property
    def quiet_frames(self) -> int:
        return len(self.frames) - self.voiced_to

    @property
    def is_paused(self) -> bool:
        return bool(self.pauses) and self.pauses[-1] >= self.voiced_to

    def samples(self, start: int, end: int) -> Samples:
        return np.concatenate(self.frames[max(start, 0) : end])


class Segmenter:
    def __init__(self) -> None:
        self.background = Background()
        self.current: Utterance | None = None
        self._quick = QuickVad()
        self._silero = Silero()
        self._recent: deque[Frame] = deque(maxlen=_OVERLAP)
        self._position = 0
        self._utterances = 0
        self._voice_run = 0
        self._louder_run = 0
        self._silero_agreed = False
        # After noise, webrtcvad alone no longer opens an utterance, unless the sound is clearly louder.
        self._wary_until = 0
        self._noise_db = 0.0

    def feed(self, frame: Frame) -> Utterance | None:
        """Returns an utterance that begins with this frame. It then grows in place until it has ended."""
        self._recent.append(frame)
        self._position += 1
        utterance = self.current
        background = self.background
        level = level_db(frame.samples)
        is_loud, is_voice = (opinion and not frame.is_echo for opinion in self._quick.judge(frame.samples, level))
        is_wary = self._position < self._wary_until or background.is_on
        is_foreground = utterance is not None and not utterance.is_talk
        samples = frame.samples if is_foreground else frame.suppressed
        if utterance or is_wary:
            self._silero.feed(samples)
        bar_db = (
            background.peak_db + _LOUDER_DB if background.is_on else self._noise_db + _LOUDER_DB if is_wary else -100
        )
        self._voice_run = self._voice_run + 1 if is_voice else 0
        self._louder_run = self._louder_run + 1 if is_voice and level > bar_db else 0

        if not is_foreground and self._louder_run >= ONSET:
            if not is_wary:
                self._silero.restart(frame.samples for frame in list(self._recent)[-10:])
            lead = PRE_ROLL if is_wary or self._echo_before() else 8
            return self._begin(lead, is_talk=False, pre_roll=_LOOK_BACK if background.is_on else PRE_ROLL)
        if utterance:
            utterance.frames.append(samples)
            return self._follow(utterance, level, is_loud, is_echo=frame.is_echo)
        if is_wary and is_loud and self._silero.probability > 0.5:
            return self._begin(lead=PRE_ROLL, is_talk=background.is_on)
        if is_wary and self._voice_run >= ONSET and not background.is_on:
            self._wary_until = self._position + _WARY
        if not frame.is_echo:
            background.note_silence()
        return None

    def end(self) -> None:
        if utterance := self.current:
            if not utterance.is_paused:
                utterance.pauses.append(len(utterance.frames))
            utterance.has_ended = True
            self.current = None

    def _echo_before(self) -> bool:
        return len(self._recent) > ONSET and self._recent[-ONSET - 1].is_echo

    def _begin(self, lead: int, *, is_talk: bool, pre_roll: int = PRE_ROLL) -> Utterance:
        self.end()
        frames = [frame.suppressed if is_talk else frame.samples for frame in list(self._recent)[-pre_roll:]]
        self._utterances += 1
        self._silero_agreed = False
        self.current = Utterance(
            number=self._utterances,
            origin=self._position - len(frames),
            frames=frames,
            clause_starts=[max(len(frames) - lead, 0)],
            over_talk=self.background.is_on,
            is_talk=is_talk,
            onset=len(frames),
            voiced_to=len(frames),
        )
        return self.current

    def _follow(self, utterance: Utterance, level: float, is_loud: bool, *, is_echo: bool) -> Utterance | None:
        length = len(utterance.frames)
        probability = self._silero.probability
        is_audible = is_loud and (probability > 0.2 or not self._silero_agreed)
        stands_over_talk = utterance.over_talk and not utterance.is_talk
        # Over talk, a question ends with its speaker. Elsewhere the bar only leaves out the room's ring.
        bar_db = utterance.peak_db - (12 if stands_over_talk or (length > _LONG and not utterance.is_talk) else 30)
        bar_db = max(bar_db, self.background.peak_db + 0.5) if stands_over_talk else bar_db
        utterance.is_sounding = is_loud and level > bar_db
        if is_audible and utterance.is_sounding:
            if utterance.quiet_frames > CLAUSE_GAP and not stands_over_talk:
                utterance.clause_starts.append(length - 15)
            utterance.voiced_to = length
            utterance.peak_db = max(utterance.peak_db, level)
            utterance.voiced_frames += 1
        self._silero_agreed |= probability > 0.4
        utterance.is_speech = self._silero_agreed and utterance.voiced_frames >= _SHORTEST_SPEECH // (
            1 + stands_over_talk
        )

        if not utterance.is_speech:
            if utterance.quiet_frames > 15 or (length > utterance.onset + _PROOF and not self._silero_agreed):
                self._wary_until = self._position + _WARY
                self._noise_db = utterance.peak_db
                self.end()
            return None
        self.background.note_talk(is_audible=is_audible)
        if is_audible and utterance.is_talk:
            self.background.learn([level])
        elif is_audible:
            utterance.levels_db.append(level)
        if not is_audible and not is_echo:
            self.background.note_silence()
        if utterance.quiet_frames >= PAUSE * (1 + stands_over_talk) and not utterance.is_paused:
            utterance.pauses.append(length)
        # Silero takes a moment to recognise renewed speech, so a fresh sound puts off the end.
        if utterance.quiet_frames >= END + 20 * (utterance.is_sounding or stands_over_talk):
            self.end()
        elif length >= MAX_LENGTH:
            utterance.is_cut = True
            self.background.learn(utterance.levels_db)
            self.background.begin()
            return self._begin(lead=_OVERLAP, is_talk=True, pre_roll=_OVERLAP)
        return None
