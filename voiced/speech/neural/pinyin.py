"""Mandarin text to pinyin, a word at a time, so that 银行 and 行政 each get their own reading."""

import rjieba
from pypinyin.contrib.tone_convert import to_tone3

# Read directly, because the daemon's environment tells pypinyin to leave its phrases out.
from pypinyin.phrases_dict import phrases_dict
from pypinyin.pinyin_dict import pinyin_dict

from voiced.speech.polyphones import SURNAMES, unambiguous

HANZI = "㐀-鿿〇"
_LONGEST_PHRASE = 8
_FULL_NAME_CHARS = 3  # shorter and longer words that the tagger calls names are often none


def words_in_pinyin(hanzi: str) -> list[list[str]]:
    """Each word's syllables, such as hang2. The neutral tone is 5, and ü is v."""
    stand_ins = iter(unambiguous(hanzi))
    words = []
    for word, kind in rjieba.tag(hanzi):
        readings = [
            reading if stand_in == character else _usual_reading(stand_in)
            for character, reading, stand_in in zip(word, _readings(word), stand_ins, strict=False)
        ]
        if kind.startswith("nr") and len(word) == _FULL_NAME_CHARS and word[0] in SURNAMES:
            readings[0] = _usual_reading(SURNAMES[word[0]])
        words.append([to_tone3(reading, neutral_tone_with_five=True) for reading in readings if reading])
    return words


def _readings(word: str) -> list[str]:
    """One for each character: by the longest known phrase, or else its usual one."""
    readings: list[str] = []
    while (start := len(readings)) < len(word):
        pieces = (word[start : start + length] for length in range(_LONGEST_PHRASE, 1, -1))
        phrase = next(filter(None, map(phrases_dict.get, pieces)), [[_usual_reading(word[start])]])
        readings += [choices[0] for choices in phrase]
    return readings


def _usual_reading(character: str) -> str:
    # pypinyin puts zhǎng first, though the words that have it are few and listed.
    return "cháng" if character == "长" else pinyin_dict.get(ord(character), "").partition(",")[0]
