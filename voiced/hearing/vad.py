"""Two opinions on whether a frame is speech: webrtcvad's is quick, Silero's is right."""

from collections import deque
from collections.abc import Iterable

import numpy as np
import webrtcvad
from faster_whisper.vad import get_vad_model

from voiced.audio.samples import RATE_HZ, Samples, to_pcm16
from voiced.tuning import turn_off_telemetry

_CHUNK = 512
_CONTEXT = 64


class QuickVad:
    """webrtcvad, for sounds that rise above the room's noise. It takes half of household noise for speech."""

    _ABOVE_FLOOR_DB = 9
    _QUIETEST_DB = -62

    def __init__(self) -> None:
        self._webrtc = webrtcvad.Vad(1)
        self._levels_db = deque([-90.0], 150)

    def judge(self, samples: Samples, level_db: float) -> tuple[bool, bool]:
        """Whether the frame is above the noise floor, and whether it also sounds like a voice."""
        self._levels_db.append(level_db)
        # It sees every frame, since it learns the noise from the quiet ones.
        is_voice = self._webrtc.is_speech(to_pcm16(samples), RATE_HZ)
        is_loud = level_db > self._QUIETEST_DB and level_db > min(self._levels_db) + self._ABOVE_FLOOR_DB
        return is_loud, is_loud and is_voice


class Silero:
    """faster-whisper's copy of the model, run as a stream. A step takes about 0.1 ms."""

    def __init__(self) -> None:
        turn_off_telemetry()
        self._session = get_vad_model().session
        self.restart([])

    def restart(self, lead_in: Iterable[Samples]) -> None:
        self.probability = 0.0
        self._buffer: Samples = np.zeros(_CONTEXT, np.float32)
        self._state = {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
        for samples in lead_in:
            self.feed(samples)

    def feed(self, samples: Samples) -> None:
        self._buffer = np.concatenate([self._buffer, samples])
        if len(self._buffer) >= _CONTEXT + _CHUNK:
            inputs = {"input": self._buffer[None, : _CONTEXT + _CHUNK], **self._state}
            output, self._state["h"], self._state["c"] = self._session.run(None, inputs)
            self.probability = float(output.item())
            self._buffer = self._buffer[_CHUNK:]
