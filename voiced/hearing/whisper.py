"""Whisper on windows far shorter than its usual 30 s, which makes a pass 15 to 30 times cheaper."""

import functools
import itertools
import logging
import math
import operator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ctranslate2 import StorageView, get_cuda_device_count
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer
from opencc import OpenCC

from voiced.audio.samples import RATE_HZ, Samples, silence
from voiced.errors import VoicedError
from voiced.hearing.vocabulary import KEPT_IDS_FILE, Vocabulary

WORKERS = 3
_DECODER_POSITIONS = 448
_MAX_PROMPT_TOKENS = 150

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Decoding:
    text: str
    mean_log_prob: float


class Whisper:
    """Every method blocks, and several threads may call at once."""

    def __init__(self, folder: Path, language: str, device: str) -> None:
        try:
            # One thread a pass: threads that wait for each other crawl on a busy machine. Passes run side by side.
            self._model = WhisperModel(str(folder), device, compute_type="int8", cpu_threads=1, num_workers=WORKERS)
            is_multilingual = self._model.model.is_multilingual or (folder / KEPT_IDS_FILE).exists()
            tokenizer = Tokenizer(self._model.hf_tokenizer, is_multilingual, "transcribe", language)
            self._vocabulary = Vocabulary(tokenizer, folder)
            self._simplify = OpenCC("t2s").convert
            self._prompt_tokens = functools.lru_cache(16)(self._start_tokens)
            # CUDA's libraries load on first use, and the first stop must not be the one to find them missing.
            self.read(self.encode(silence(0.1), 0.5), "", 1)
        except (RuntimeError, ValueError) as error:
            raise VoicedError(
                f"Cannot run the speech model in {folder} on {device}: {error}. Check stt.model and stt.device."
            ) from error

    def encode(self, samples: Samples, window_s: float) -> StorageView:
        window = silence(window_s)
        window[: len(samples)] = samples - samples.mean()
        # Whisper knows speech at ordinary levels; a far voice is raised to one.
        window *= 0.5 / max(float(np.abs(window).max()), 0.01)
        return self._model.encode(self._model.feature_extractor(window, padding=0))

    def read(self, encoded: StorageView, prompt: str, max_tokens: int) -> Decoding:
        """The likeliest text, in simplified characters. The prompt's words and spellings are favoured."""
        start = [*self._prompt_tokens(prompt), self._vocabulary.no_timestamps]
        # CTranslate2 generates min(max_length / 2, max_length - prompt) tokens.
        max_length = min(max(2 * max_tokens, len(start) - 1 + max_tokens), _DECODER_POSITIONS)
        (result,) = self._model.model.generate(encoded, [start], beam_size=1, max_length=max_length, return_scores=True)
        return Decoding(self._simplify(self._vocabulary.decode(result.sequences_ids[0])).strip(), result.scores[0])

    def log_prob(self, encoded: StorageView, prompt: str, text: str, after: str = "") -> float:
        """How likely it is that this text comes next, if the speech begins with `after`."""
        tokens = self._vocabulary.encode(after + text)
        known = sum(itertools.takewhile(bool, map(operator.eq, self._vocabulary.encode(after.rstrip()), tokens)))
        (result,) = self._model.model.align(encoded, self._prompt_tokens(prompt), [tokens], 20)
        return sum(math.log(probability + 1e-12) for probability in result.text_token_probs[known:])

    def _start_tokens(self, prompt: str) -> list[int]:
        previous = self._vocabulary.encode(prompt)[-_MAX_PROMPT_TOKENS:]
        return [*([self._vocabulary.previous] if previous else []), *previous, *self._vocabulary.start]


def load_whisper(folder: Path, language: str, device: str) -> Whisper:
    """The device "auto" is CUDA where it works. Many machines have the card but not its libraries."""
    if device == "auto" and get_cuda_device_count():
        try:
            return Whisper(folder, language, "cuda")
        except VoicedError as error:
            logger.warning("%s Using the CPU.", error)
    return Whisper(folder, language, "cpu" if device == "auto" else device)


def token_limit(samples: Samples) -> int:
    """More tokens than fast speech of this length needs. Short windows make Whisper repeat itself up to the limit."""
    return 3 + round(len(samples) / RATE_HZ * 7)
