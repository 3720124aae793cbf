"""Parts what a reminder is about from when it is due. No word of time may slip into the label unnoticed."""

from dataclasses import dataclass

from voiced.agent.everyday.numbers import UnclearError
from voiced.agent.everyday.times import MarkedText, SaidTime, one_time
from voiced.hearing.sounds import units
from voiced.language.everyday import Grammar
from voiced.language.everyday.parts import LENGTH, kept_spans
from voiced.tools.reminders import MAX_LABEL_CHARS


@dataclass(frozen=True)
class Labelled:
    label: str
    time: SaidTime
    has_unknown_time: bool  # such as "after lunch"


def read_label(marked: MarkedText, slot: range, own: SaidTime, grammar: Grammar, *, is_timer: bool) -> Labelled:
    """`slot` is the label's place in the sentence, and `own` the time outside it. Raises UnclearError."""
    words = marked.plain.text[slot.start : slot.stop]
    taken = _times_to_take(marked, slot, own, grammar, is_timer=is_timer)
    time = one_time([own, *(marked.times[at] for at in taken)])
    has_unknown_time = _has_unknown_time(words, own, grammar)
    if grammar.whole_words("$limit").search(words) or (has_unknown_time and time.has_hour):
        raise UnclearError("A word of time is left over.")
    if any(_may_limit(marked, at, slot, time, grammar) for at in marked.times if at in slot and at not in taken):
        raise UnclearError("A time in the label may be a limit or an exception.")
    label = _label(marked, slot.start, slot.stop, taken, grammar)
    if len(label) > MAX_LABEL_CHARS:
        raise UnclearError("The label is too long.")
    return Labelled(label, time, has_unknown_time)


def _times_to_take(marked: MarkedText, label: range, own: SaidTime, grammar: Grammar, *, is_timer: bool) -> list[int]:
    """Of the times within a label, those that say when to ring. The others say what about."""
    text = marked.plain.text[: label.stop]
    topics = _topics(marked, label, grammar)
    label_end = grammar.pattern("$label_end").search(text, label.start)
    taken = []
    for at in (at for at in marked.times if at in label):
        time = marked.times[at]
        if is_timer:
            taken.append(at)
        elif (at in topics and not (time and time.is_ahead)) or (time and time.is_length and not time.is_ahead):
            continue
        elif time and time.frequency:
            taken.append(at)
        elif not own.has_hour or own.is_whole_days:
            # In 明天提醒我后天开会, the first day is the reminder's.
            if not (time and time.has_day and own.has_day and not own.joined(time)):
                taken.append(at)
        elif time and not own.is_length and ((time.has_day and not own.has_day) or _adds_period(own, time)):
            # 八点提醒我明天交作业 may be tonight or tomorrow.
            if not label_end or at < label_end.start():
                raise UnclearError("This day may or may not be the reminder's.")
            taken.append(at)
    # The words beside a time may change it, as in "on Friday after next" and 开学第一天早上八点.
    free = {at for found in grammar.pattern("$free_time").finditer(text[label.start :]) for at in range(*found.span())}
    if not all(at - label.start in free for at in taken):
        raise UnclearError("This time may be part of a longer one.")
    return taken


def _may_limit(marked: MarkedText, at: int, label: range, time: SaidTime, grammar: Grammar) -> bool:
    """As in "every day for a week", and in a clause of its own: 提醒我打卡，周三不用."""
    has_own_clause = any(unit.opens_clause for unit in units(marked.plain.as_written(label.start, at + 1))[1:])
    is_topic = at in _topics(marked, label, grammar) and marked.plain.text[at] != LENGTH
    return marked.times[at] is None or has_own_clause or bool(time.frequency and not is_topic)


def _topics(marked: MarkedText, label: range, grammar: Grammar) -> set[int]:
    found = grammar.pattern("$topic").finditer(marked.plain.text, label.start, label.stop)
    return {kept_spans(topic)["when"][0] for topic in found}


def _adds_period(own: SaidTime, time: SaidTime) -> bool:
    return time.said.keys() == {"period"} and not own.period and not own.is_24_hour


def _has_unknown_time(label: str, own: SaidTime, grammar: Grammar) -> bool:
    """Words of time that voiced cannot work out do no harm once the day and the hour are settled."""
    lacks_day = not own.has_day and not own.is_length
    has_unknown_day = lacks_day and grammar.whole_words("$unknown_day").search(label)
    return bool(has_unknown_day or (not own.has_hour and grammar.whole_words("$unknown_hour").search(label)))


def _label(marked: MarkedText, start: int, end: int, taken: list[int], grammar: Grammar) -> str:
    parts: list[str] = []
    for part_start, part_end in zip([start, *(at + 1 for at in taken)], [*taken, end], strict=True):
        # Small words lead up to a label. Within it, they belong to it.
        padding = grammar.pattern("( ?$label_padding(?![a-z']))* ?" if not parts else " ?")
        first = padding.match(marked.plain.text, part_start, part_end)
        assert first
        last = grammar.pattern("$before_time ?$").search(marked.plain.text, first.end(), part_end)
        part_end = last.start() if last and part_end in taken else part_end
        if written := marked.plain.as_written(first.end(), part_end).strip(" ,，"):
            parts.append(written)
    return grammar.space.join(parts)
