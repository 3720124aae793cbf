"""Loads the spotter and the transcriber that a config asks for."""

import functools

from voiced.config import Config
from voiced.hearing.models import model_folder
from voiced.hearing.phrases import StopPhrases
from voiced.hearing.spotter import Spotter
from voiced.hearing.transcriber import Transcriber
from voiced.hearing.whisper import Whisper, load_whisper
from voiced.lexicon.homophones import term_spelling


@functools.lru_cache(2)
def _whisper(model: str, language: str, device: str) -> Whisper:
    """By default the spotter and the transcriber share one model in memory."""
    return load_whisper(model_folder(model, language), language, device)


def load_spotter(config: Config) -> Spotter:
    whisper = _whisper(config.stt.spotter_model, config.language, config.stt.device)
    stops = StopPhrases(config.stop_phrases, config.locale.words, config.wake_phrases)
    return Spotter(whisper, stops, config.locale, config.stt.spot_every_s)


def load_transcriber(config: Config) -> Transcriber:
    words = config.locale.words
    terms = (*config.vocabulary, words.pause[0], words.resume[0])
    whisper = _whisper(config.stt.model, config.language, config.stt.device)
    return Transcriber(whisper, config.wake_phrases, terms, words, term_spelling(config.place, config.vocabulary))
