"""Makes the published Kokoro model ready for one voice, and times it on this machine."""

import shutil
import time
from pathlib import Path

import numpy as np

from voiced.audio.samples import RATE_HZ
from voiced.language import LanguageCode
from voiced.speech.neural.jobs import SPEECH_RMS
from voiced.speech.neural.kokoro.generator import Array, MeasuringGenerator, StreamingGenerator
from voiced.speech.neural.kokoro.model import FRAME_SAMPLES, Frames, Front, load_kokoro
from voiced.speech.neural.kokoro.published import Published
from voiced.speech.neural.session import Session

# The voice's statistics come from these, so they have the usual length and many different sounds.
_SENTENCES = {
    "zh": ("今天下午可能有雨，出门记得带伞。", "这些材料需要重新提交审核，", "请问您最近是否去过其他城市？"),
    "en": (
        "It may rain this afternoon, so take a coat.",
        "These papers should be checked again,",
        "Would you join us by the garden?",
    ),
}


def convert(model: Path, tokenizer: Path, voice: Path, language: LanguageCode, folder: Path) -> None:
    published = Published(model)
    shutil.copyfile(tokenizer, folder / "tokenizer.json")
    shutil.copyfile(voice, folder / f"{voice.stem}.bin")
    (folder / "front.onnx").write_bytes(published.front())
    front = Front(Session(folder / "front.onnx"), folder)
    passages = [passage for sentence in _SENTENCES[language] for passage in front.passages(sentence)]
    timbre, _ = np.split(front.style(passages[0]).ravel(), 2)
    measured, level = _measure(
        MeasuringGenerator(published, timbre), [front.frames(passage, 1) for passage in passages]
    )
    (folder / "generator.onnx").write_bytes(StreamingGenerator(published, timbre, measured).graph(SPEECH_RMS / level))


def _measure(generator: MeasuringGenerator, passages: list[Frames]) -> tuple[dict[str, Array], float]:
    """Each statistic, with a row for each passage, and the level of the speech."""
    session = Session(generator.graph(), has_arena=True)
    rows = []
    speech = []
    for frames in passages:
        # With its silence, as in training.
        *statistics, sound = session.run(None, frames.generator_inputs(0, len(frames.loudness)))
        rows.append(statistics)
        speech.append(sound.reshape(-1, FRAME_SAMPLES)[frames.spoken])
    columns = map(np.stack, zip(*rows, strict=True))
    return dict(zip(generator.outputs, columns, strict=False)), float(np.concatenate(speech).std())


def measure_cost(folder: Path, language: LanguageCode) -> float:
    """The seconds of one core that a second of speech takes. Whatever else runs only adds to it, so the best counts."""
    # On one thread, so that this thread's time is the whole cost, however busy the machine is.
    kokoro = load_kokoro(folder)
    costs = []
    for sentence in _SENTENCES[language]:
        began = time.thread_time()
        length = sum(len(piece.samples) for piece in kokoro.speak(sentence, speed=1))
        costs.append((time.thread_time() - began) * RATE_HZ / length)
    return min(costs)
