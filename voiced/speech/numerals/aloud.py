"""Turns a written sentence into the words that a person would say."""

import re

from voiced.language import LanguageCode
from voiced.speech.numerals.rules import apply
from voiced.speech.sentences import speakable, without_addresses, without_markdown

_PLAIN_FORMS = str.maketrans(
    dict(zip("０１２３４５６７８９％＋－−／～〜￥＄＊．", "0123456789%+--/~~¥$*.", strict=True))
    | {"℃": "°C", "℉": "°F", "㎡": "m²"}
    | {circled: f"{number}、" for number, circled in enumerate("①②③④⑤⑥⑦⑧⑨⑩", 1)}
)
_MIN_ENGLISH_WORDS = 3


def language_of(sentence: str, usual: LanguageCode) -> LanguageCode:
    """The usual language, unless the sentence is clearly in the other."""
    words = speakable(sentence)
    characters = len(re.findall("[一-鿿]", words))
    english_words = len(re.findall("[A-Za-z]{2,}", words))
    if usual == "zh":
        return "en" if not characters and english_words >= _MIN_ENGLISH_WORDS else "zh"
    return "zh" if characters > 3 * english_words else "en"


def read_aloud(sentence: str, language: LanguageCode) -> str:
    """The first call imports the language's rules, which takes too long for the event loop."""
    if language == "zh":
        from voiced.speech.numerals.mandarin import AFTER_MARKDOWN, BEFORE_MARKDOWN
    else:
        from voiced.speech.numerals.english import AFTER_MARKDOWN, BEFORE_MARKDOWN
    text = apply(BEFORE_MARKDOWN, without_addresses(sentence).translate(_PLAIN_FORMS))
    return " ".join(apply(AFTER_MARKDOWN, without_markdown(text)).split())
