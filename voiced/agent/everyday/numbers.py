"""Numbers as a transcript spells them."""

from voiced.errors import VoicedError

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = {word: value for value, word in enumerate(_SMALL)} | {word: 20 + 10 * at for at, word in enumerate(_TENS)}

NUMBER = (
    r"(?<![\d.])\d{1,5}(?:\.\d{1,2})?|[零〇一二两三四五六七八九十百]{1,6}"
    rf"|\b(?:(?:{'|'.join(_TENS)})(?:[ -](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL)}|an?)\b"
)


class UnclearError(VoicedError):
    pass


def number(text: str) -> float:
    """The value of a match of NUMBER. It blocks for a moment the first time."""
    if text[0].isdecimal():
        return float(text)
    if text.isascii():
        return sum(_WORDS.get(word, 1) for word in text.lower().replace("-", " ").split())
    import cn2an

    try:
        return float(cn2an.cn2an(text.lstrip("零〇") or "零", "strict" if len(text) > 1 else "smart"))
    except ValueError as error:
        raise UnclearError(f"{text} is not one number.") from error
