"""Reads a question about the weather: where, and for which day."""

from datetime import date

from voiced.agent.everyday.dates import day_of
from voiced.agent.everyday.numbers import UnclearError
from voiced.agent.everyday.requests import MAX_SENTENCE_CHARS
from voiced.agent.everyday.text import PlainText
from voiced.agent.everyday.times import SaidTime, mark_times
from voiced.evidence.phrases import keywords
from voiced.evidence.purpose import Purpose, purpose_of
from voiced.evidence.question import services_in
from voiced.language.everyday import Grammar, grammar_of
from voiced.language.everyday.parts import kept_words


def weather_request(question: str, today: date) -> tuple[str, int] | None:
    """The place, or "", and how many days ahead."""
    if len(question) > MAX_SENTENCE_CHARS:
        return None
    grammar = grammar_of(question)
    text = PlainText.of(question).text
    if not grammar.whole_words("$weather").search(text) or grammar.whole_words("$not_weather").search(text):
        return None
    return _place_and_day(question, today, grammar)


def weather_follow_up(question: str, today: date, *, city_was_asked: bool) -> tuple[str, int] | None:
    """ "明天呢", "那上海呢", "and tomorrow", or the bare name of the city that was asked for."""
    grammar = grammar_of(question)
    found = grammar.pattern("$follow_up|@place" if city_was_asked else "$follow_up").fullmatch(
        PlainText.of(question).text
    )
    if not found or services_in(question) or purpose_of(question) is Purpose.OTHER:
        return None
    return _place_and_day(kept_words(found)["place"], today, grammar)


def _place_and_day(words: str, today: date, grammar: Grammar) -> tuple[str, int] | None:
    marked = mark_times(words, grammar)
    days = [time for time in marked.times.values() if time and time.has_day]
    try:
        day = day_of(days[0] if days else SaidTime(), today)
    except UnclearError:
        return None
    plain = marked.plain
    gaps = [found.span() for found in grammar.whole_words("$weather|$weather_padding|$when").finditer(plain.text)]
    starts = [0, *(end for _, end in gaps)]
    ends = [*(start for start, _ in gaps), len(plain.text)]
    return keywords(" ".join(map(plain.as_written, starts, ends)))[:60], (day - today).days
