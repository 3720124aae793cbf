import io
import random

import av
import numpy as np
import pytest

from voiced.audio.files import read_audio
from voiced.audio.samples import RATE_HZ
from voiced.errors import VoicedError


def mp3(rate_hz=44100, layout="stereo", cover_bytes=0):
    """A second of a tone. Noise in its tag stands for a picture."""
    with av.open(file := io.BytesIO(), "w", format="mp3") as container:
        container.metadata["title"] = "x" * (cover_bytes + 100)
        stream = container.add_stream("libmp3lame", rate=rate_hz, layout=layout)
        tone = (9000 * np.sin(np.arange(rate_hz) / 9)).astype(np.int16).repeat(av.AudioLayout(layout).nb_channels)
        frame = av.AudioFrame.from_ndarray(tone[None], format="s16", layout=layout)
        frame.sample_rate = rate_hz
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()[:50] + random.Random(0).randbytes(cover_bytes) + file.getvalue()[50 + cover_bytes :]


@pytest.mark.parametrize("ending", [b"", b"TAG".ljust(128)], ids=["plain", "tagged"])
@pytest.mark.parametrize("second", [{}, {"rate_hz": 24000, "layout": "mono"}, {"cover_bytes": 100_000}], ids=str)
def test_mp3_files_that_were_joined_are_read_to_the_end(tmp_path, second, ending):
    (path := tmp_path / "joined.mp3").write_bytes(ending.join([mp3(), mp3(**second), mp3(), b""]))
    assert len(read_audio(path)) / RATE_HZ == pytest.approx(3.1, abs=0.1)


def test_damage_between_the_frames_is_not_passed_over(tmp_path):
    sound = mp3()
    (path := tmp_path / "spoilt.mp3").write_bytes(sound[:4000] + random.Random(0).randbytes(4000) + sound[8000:])
    with pytest.raises(VoicedError, match="Cannot read audio"):
        read_audio(path)
