"""Tells the brake words that are meant for a timer, as in "pause the timer", from those that are meant for voiced."""

import functools

from voiced.hearing.sounds import HALF_WRONG, NEAR, matches, units
from voiced.language.everyday import grammar_of
from voiced.lexicon.words import words_of

_LONGEST_ORDER = 80


def with_key_words(written: str) -> str:
    """Whisper writes 计时器 as 即时器 or 继续器, and 分钟 as 分中."""
    for word in grammar_of(written).key_words:
        heard = units(written)
        size = len(units(word))
        for match in reversed(matches(word, heard, NEAR + HALF_WRONG * (size - 2))):
            start = heard[match.start].start
            end = heard[match.end - 1].end
            # 加湿器 is as close as 继续器, but it is a word, and so was probably said.
            if match.cost <= NEAR or len(words_of(written[start:end])) > 1:
                written = written[:start] + word + written[end:]
    return written


def names_a_timer(text: str) -> bool:
    """Or an alarm, or a reminder."""
    return grammar_of(text).whole_words("$thing").search(_spelled(text)) is not None


def is_order_for_a_timer(text: str) -> bool:
    """All of it, wherever the transcript has put its commas: 取消，计时器 and 计时先暂停一下."""
    return grammar_of(text).pattern("$brake_for_timer").fullmatch(_spelled(text)) is not None


@functools.lru_cache(4)
def _spelled(text: str) -> str:
    # This runs on the event loop, and an order for a timer is short.
    return grammar_of(text).space.join(unit.text for unit in units(with_key_words(text[:_LONGEST_ORDER])))
