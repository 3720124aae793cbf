"""How far the spotter and the transcriber have got with one utterance, and what each should do next."""

from dataclasses import dataclass, field

from voiced.audio.samples import FRAME_S, to_pcm16
from voiced.events import Heard, Spotted
from voiced.hearing.segmenter import Utterance
from voiced.hearing.spotter import Judgement, Verdict, Window

_LEAD = 35  # the first pass comes one hop after this much of a clause
_CANDIDATE_HOP = 15
_LATER_HOP = 25  # a stop mostly opens its clause, and longer windows cost more
_EARLY = 130
_MAX_HOP = 60
_TAIL = 30


@dataclass(eq=False)
class Recognition:
    utterance: Utterance
    hop: int  # the frames between two passes
    spotted_to: int = 0
    passes: list[int] = field(default_factory=list)  # the ends of the windows being judged now
    candidate: str | None = None
    stop: Spotted | None = None
    unsure: Spotted | None = None
    partial: str = ""
    text: str = ""
    transcribed_to: int = 0
    offered_to: int = 0
    is_drafted: bool = False

    @property
    def max_hop(self) -> int:
        """Passes run on the latest audio, but never skip more: a slow machine falls behind and misses nothing."""
        return max(self.hop, _MAX_HOP)

    @property
    def holds(self) -> bool:
        return bool(self.candidate) if self.utterance.is_talk else not self.is_drafted

    @property
    def is_spotted(self) -> bool:
        is_covered = self.utterance.is_paused and self.spotted_to >= self.utterance.pauses[-1]
        return bool(self.stop) or (is_covered and not self.passes)

    @property
    def is_transcribed(self) -> bool:
        return self.transcribed_to >= self.utterance.voiced_to

    def next_window_end(self, *, is_urgent: bool) -> int | None:
        """With nothing to stop, it is enough to listen where the speaker pauses."""
        utterance = self.utterance
        length = len(self.utterance.frames)
        begun = max([self.spotted_to, *self.passes])
        pause = next((end for end in utterance.pauses if end > begun), None)
        if not utterance.is_speech or self.stop or (utterance.is_paused and not pause):
            return None
        if not is_urgent:
            if utterance.is_talk:
                self.spotted_to = length
                self.candidate = None
                return None
            pause = pause and self._last_pause_near(pause)
            self.spotted_to = max(self.spotted_to, (pause or length) - self.max_hop)
            return pause
        start = self._clause_start(pause or length)
        done = max(begun, start + _LEAD)
        if pause and pause <= done + self.max_hop:
            return pause
        # A pass begun as the voice fades would only delay the one at the pause.
        is_due = pause or (length >= done + self._next_hop(done - start) and utterance.quiet_frames < 3)
        return min(length, done + self.max_hop) if is_due else None

    def window(self, end: int, size: int) -> Window:
        start = self._clause_start(end)
        return Window(
            self.utterance.samples(max(start, end - size), end),
            starts_mid_speech=start < end - size,
            ends_in_pause=end in self.utterance.pauses,
            candidate=self.candidate,
        )

    def note(self, finding: Judgement, end: int) -> None:
        self.passes.remove(end)
        self.partial = finding.partial
        if end > self.spotted_to:
            self.spotted_to = end
            self.candidate = finding.phrase if finding.verdict is Verdict.CANDIDATE else None
        if finding.phrase and finding.verdict >= Verdict.UNSURE and not self.stop:
            at_s = round((self.utterance.origin + end) * FRAME_S, 2)
            spotted = Spotted(self.utterance.number, finding.phrase, at_s, finding.stands_alone)
            self.stop, self.unsure = (spotted, None) if finding.verdict is Verdict.STOP else (None, spotted)

    def speech_end(self) -> int:
        return min(self.utterance.voiced_to + _TAIL * (1 + self.utterance.over_talk), len(self.utterance.frames))

    def heard(self) -> Heard:
        utterance = self.utterance
        return Heard(
            utterance.number,
            self.text,
            self.stop,
            self.unsure,
            utterance.over_talk,
            utterance.is_talk,
            utterance.is_cut,
            b"" if utterance.is_talk else to_pcm16(utterance.samples(0, self.speech_end())),
        )

    def _next_hop(self, into_clause: int) -> int:
        if self.candidate:
            return _CANDIDATE_HOP
        if self.utterance.is_talk:
            return self.max_hop
        return self.hop if into_clause < _EARLY else max(self.hop, _LATER_HOP)

    def _last_pause_near(self, pause: int) -> int:
        """A machine that has fallen behind needs only one pass for pauses that one window holds."""
        start = self._clause_start(pause)
        near = (end for end in self.utterance.pauses if pause <= end <= pause + self.max_hop)
        return max(end for end in near if self._clause_start(end) == start)

    def _clause_start(self, end: int) -> int:
        starts = self.utterance.clause_starts
        return max((start for start in starts if start < end - 15), default=starts[0])
