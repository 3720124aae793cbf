"""Synthesis with a Piper voice. piper-tts is under the GPL, and only the synthesiser's process imports it."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import soxr
from piper import PhonemeType, PiperConfig, PiperVoice, SynthesisConfig

from voiced.audio.samples import RATE_HZ, Samples
from voiced.speech.loudness import tidied
from voiced.speech.neural.jobs import Piece
from voiced.speech.neural.session import Session
from voiced.speech.polyphones import unambiguous


class Piper:
    def __init__(self, session: Session, settings: Path) -> None:
        self._config = PiperConfig.from_dict(json.loads(settings.read_bytes()))
        self._voice = PiperVoice(session, self._config)

    def speak(self, words: str, speed: float) -> Iterator[Piece]:
        samples = np.concatenate(list(self._sounds(words, speed)))
        yield Piece(tidied(soxr.resample(samples, self._config.sample_rate, RATE_HZ)), 1)

    def _sounds(self, words: str, speed: float) -> Iterator[Samples]:
        pace = SynthesisConfig(length_scale=self._config.length_scale / speed)
        if self._config.phoneme_type == PhonemeType.PINYIN:
            # Piper's own front end for these voices needs transformers, and downloads a second model by itself.
            ids = pinyin_ids(words, self._config.phoneme_id_map)
            yield np.asarray(self._voice.phoneme_ids_to_audio(ids, pace))
        else:
            for sentence in self._voice.synthesize(unambiguous(words), pace):
                yield sentence.audio_float_array


def pinyin_ids(words: str, ids: Mapping[str, Sequence[int]]) -> list[int]:
    """Initial, final and tone of each syllable. Padding follows each syllable or mark."""
    from voiced.speech.neural.pinyin import HANZI, words_in_pinyin

    groups: list[Sequence[str]] = []
    for hanzi, mark in re.findall(rf"([{HANZI}]+)|([^\w\s])", words):
        for syllable in (syllable for word in words_in_pinyin(hanzi) for syllable in word):
            initial, final = re.findall("^([zcs]h|[b-df-hj-np-tw-z]?)(.*)", syllable[:-1])[0]
            groups.append((initial or "Ø", final, syllable[-1]))
        groups.append(mark)
    known = [(*group, "_") for group in groups if group and all(symbol in ids for symbol in group)]
    return [number for group in ("^", *known, "$") for symbol in group for number in ids[symbol]]
