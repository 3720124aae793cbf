"""Reads a sentence by its grammar. All of it is understood, or it is marked as unclear."""

import re
from dataclasses import dataclass, field

from voiced.agent.everyday.labels import read_label
from voiced.agent.everyday.numbers import UnclearError
from voiced.agent.everyday.text import PlainText, without_courtesies
from voiced.agent.everyday.times import MarkedText, SaidTime, mark_times, one_time
from voiced.language.everyday import GRAMMARS, Grammar, grammar_of
from voiced.language.everyday.parts import CHANGES, Act, kept_spans, kept_words
from voiced.tools.reminders import ReminderKind
from voiced.turns.timer_talk import with_key_words

# A label and its time fit well within this. Patterns with several open slots are slow on much more.
MAX_SENTENCE_CHARS = 240

_ACTS_WITHOUT_TIME = {Act.EMERGENCY, Act.GREET, Act.PART}


@dataclass(frozen=True)
class Target:
    """What was said of the timer or reminder that is meant."""

    kind: ReminderKind | None = None
    name: str = ""
    time: SaidTime = field(default_factory=SaidTime)
    is_all: bool = False
    position: int | None = None  # among those that voiced has just listed
    is_latest: bool = False  # "the one I just set"

    @property
    def is_narrowed(self) -> bool:
        return bool(self.name or self.time.said or self.is_latest) or self.position is not None


@dataclass(frozen=True)
class EverydayRequest:
    act: Act
    time: SaidTime = field(default_factory=SaidTime)
    target: Target = field(default_factory=Target)
    label: str = ""
    kind: ReminderKind = "reminder"
    notice_s: float = 0
    is_waking: bool = False
    has_unknown_time: bool = False  # such as "after lunch", in the label
    danger: str = ""


def understand(sentence: str) -> EverydayRequest | None:
    if len(sentence) > MAX_SENTENCE_CHARS:
        return None
    grammar = grammar_of(sentence)
    request = _understand(sentence, grammar)
    if request and _is_whole(request):
        return request
    # A guess at the spelling counts only if it explains the whole sentence.
    if (respelled := with_key_words(sentence)) != sentence and (guess := _understand(respelled, grammar)):
        return guess if _is_whole(guess) else request
    return request


def target_in(reply: str) -> Target | None:
    """For a reply to "Which one?"."""
    if len(reply) > MAX_SENTENCE_CHARS:
        return None
    grammar = grammar_of(reply)
    marked = mark_times(without_courtesies(reply, grammar), grammar)
    try:
        return _target(marked, (0, len(marked.plain.text)), grammar)
    except UnclearError:
        return None


def warm_up_grammar(language: str) -> None:
    """Compiles the patterns, which would delay the first request. It blocks."""
    grammar = GRAMMARS[language]
    for _, pattern in grammar.sentences:
        grammar.pattern(pattern)
    for piece in grammar.times:
        grammar.whole_words(piece)
    with_key_words("".join(grammar.key_words))


def _is_whole(request: EverydayRequest) -> bool:
    if request.act is Act.SET:
        return request.time.has_hour
    return request.act is not Act.UNCLEAR and bool(request.target.kind or not request.target.name)


def _understand(sentence: str, grammar: Grammar) -> EverydayRequest | None:
    # A greeting is all courtesy, and so is tried whole as well.
    for written in dict.fromkeys([without_courtesies(sentence, grammar), sentence]):
        marked = mark_times(written, grammar)
        unmarked = PlainText.of(written).text
        for act, pattern in grammar.sentences:
            text = unmarked if act in _ACTS_WITHOUT_TIME else marked.plain.text
            found = grammar.pattern(pattern).fullmatch(text)
            if not found or _is_misread(act, found, grammar):
                continue
            try:
                return _request(act, found, marked, grammar)
            except UnclearError:
                return EverydayRequest(Act.UNCLEAR) if _is_for_reminders(act, found, grammar) else None
    return None


def _is_misread(act: Act, found: re.Match[str], grammar: Grammar) -> bool:
    """An open slot takes any words, but "when will the timer go off" and 闹钟不要取消 must change nothing."""
    target = kept_words(found).get("target", "")
    is_asked = act in CHANGES and grammar.whole_words("$question").search(found.string)
    return bool(is_asked or grammar.whole_words("$not_a_name").search(target))


def _is_for_reminders(act: Act, found: re.Match[str], grammar: Grammar) -> bool:
    return act in (Act.SET, Act.SNOOZE) or bool(grammar.whole_words("$thing").search(found.string))


def _request(act: Act, found: re.Match[str], marked: MarkedText, grammar: Grammar) -> EverydayRequest:
    words = kept_words(found)
    spans = kept_spans(found)
    if act in (*_ACTS_WITHOUT_TIME, Act.UNCLEAR):
        return EverydayRequest(act, danger=grammar.value("danger", words["danger"]) if "danger" in words else "")
    slots = [range(*spans[name]) for name in ("label", "target", "notice") if name in spans]
    time = one_time([said for at, said in marked.times.items() if not any(at in slot for slot in slots)])
    if act not in (Act.SET, Act.DO_LATER):
        return EverydayRequest(act, time, _target(marked, spans.get("target", (0, 0)), grammar))

    if act is Act.DO_LATER and not time.is_ahead:
        raise UnclearError('"Play it for ten minutes" is for now.')
    is_waking = "is_waking" in words
    kind: ReminderKind = "timer" if "is_timing" in words else "alarm" if is_waking else "reminder"
    if "thing" in words:
        kind = grammar.value("thing", words["thing"])
    read = read_label(marked, range(*spans.get("label", (0, 0))), time, grammar, is_timer=kind == "timer")
    notice_s = one_time([marked.times[spans["notice"][0]]] if "notice" in spans else []).seconds or 0
    return EverydayRequest(act, read.time, Target(), read.label, kind, notice_s, is_waking, read.has_unknown_time)


def _target(marked: MarkedText, span: tuple[int, int], grammar: Grammar) -> Target:
    start, end = span
    text = marked.plain.text[start:end]
    kinds = grammar.values_in("thing", text) or grammar.values_in("dismissal", text)
    # "Timers and alarms" are all kinds, as "reminders" are.
    kind: ReminderKind | None = kinds[0] if len(set(kinds)) == 1 else "reminder" if kinds else None
    padding = grammar.pattern(
        "( ?($target_padding|$all)(?![a-z']))*+ ?(?P<name>.*?)( ?(?<![a-z'])($target_padding|$all)(?![a-z']))*+ ?"
    )
    is_latest = bool(grammar.whole_words("$latest").search(text))
    position = grammar.values_in("position", text)
    parts = grammar.whole_words("$dismissal|$thing|$position|$latest|$when").split(text)
    names = [found["name"] for part in parts if (found := padding.fullmatch(part))]
    name = grammar.space.join(filter(None, names))
    is_all = len(grammar.whole_words("$all").findall(text)) > len(grammar.whole_words("$all").findall(name))
    time = one_time([said for at, said in marked.times.items() if start <= at < end])
    return Target(kind, name, time, is_all, position[0] if position else None, is_latest)
