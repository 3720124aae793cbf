"""Scores Mandarin speech by the syllables that Whisper small mishears, and picks sentences for it from saved pages."""

import hashlib
import re

from jellyfish import levenshtein_distance
from pypinyin import lazy_pinyin

from benchmarks.saved_pages import SavedPages
from voiced.audio.samples import RATE_HZ
from voiced.hearing.models import model_folder
from voiced.hearing.whisper import load_whisper, token_limit
from voiced.speech.numerals.aloud import read_aloud

_SENTENCE = re.compile(r"(?<![^。；\s])[一-鿿][^。；\s]{11,39}。")
_LEAST_WINDOW_S = 15


def sentences_of(folders):
    """In the order of their hashes, so that nobody chooses them."""
    texts = (document.text for folder in folders for document in SavedPages(folder).documents.values())
    found = {sentence for text in texts for sentence in _SENTENCE.findall(text)}
    return sorted(found, key=lambda sentence: hashlib.sha256(sentence.encode()).digest())


def syllables(text):
    """Without tones. Numbers are spelled out, since a transcript may write them either way."""
    words = read_aloud(text, "zh").replace("幺", "一").replace("两", "二")
    return lazy_pinyin("".join(filter(str.isalnum, words)).lower())


def misheard(said, heard):
    letters = {syllable: chr(0x4E00 + number) for number, syllable in enumerate({*said, *heard})}
    spelled = ("".join(map(letters.get, side)) for side in (said, heard))
    # Whisper may repeat itself without end on speech that it cannot follow.
    return min(len(said), levenshtein_distance(*spelled))


def score(sentences, clips):
    """The plain model listens, with no prompt and none of voiced's corrections."""
    whisper = load_whisper(model_folder("small", "zh"), "zh", "cpu")
    errors = total = 0
    for sentence, clip in zip(sentences, clips, strict=True):
        encoded = whisper.encode(clip, max(_LEAST_WINDOW_S, len(clip) // RATE_HZ + 3))
        heard = whisper.read(encoded, "", 2 * token_limit(clip)).text
        if wrong := misheard(said := syllables(sentence), syllables(heard)):
            print(f"  {wrong}: {sentence} -> {heard}")
        errors += wrong
        total += len(said)
    return f"{errors} of {total} syllables, {errors / total:.1%}"
