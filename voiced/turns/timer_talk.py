"""Tells the brake words that are meant for a timer, as in "pause the timer", from those that are meant for voiced."""

import functools

from voiced.hearing.sounds import OTHER_TONE, SLURRED, matches, units
from voiced.language.everyday import grammar_of

_LONGEST_ORDER = 80


def with_key_words(written: str) -> str:
    """Whisper writes 计时器 as 即时器, and 分钟 as 分中."""
    for word in grammar_of(written).key_words:
        heard = units(written)
        for match in reversed(matches(word, heard, SLURRED + OTHER_TONE * (len(units(word)) - 1))):
            written = written[: heard[match.start].start] + word + written[heard[match.end - 1].end :]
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
