"""What of a question goes to a search: its topic, in spoken and official words, and nothing about the person."""

import re

from voiced.evidence.overlap import subject_words
from voiced.evidence.question import Question, clauses_of, parse_question, services_in, topic_words
from voiced.language.asking import asking_in
from voiced.lexicon.terms import lexicon
from voiced.lexicon.words import is_chinese, is_noun, places_in, words_of

_LONGEST_PHRASE = 200
_CORE_WORDS = 3
_PERSONAL_NUMBER = re.compile(r"\d[\d -]{9,}[\dXx]")  # as long as a mobile number, or longer
_NUMERAL = re.compile(r"\d|[一二两三四五六七八九十百]{2}")
_NATIONAL = re.compile("全国|国家|国务院|中央")
_NAMED_PLACE = re.compile(r"^\w{2,3}(?:县|(?<![城上超本小社地园学景])[省市区](?![场民]))")


def topic_of(question: Question) -> str:
    """The question's own words for its topic. A personal preamble gives only what the question is lost without."""
    asking = asking_in(question.text)
    known = lexicon()
    personal = _personal(question.background)
    runs = [run for clause in question.background if clause not in personal for run in _runs(clause)]
    runs += _runs(question.asked)
    if not services_in(" ".join(runs)):
        words = [word for clause in personal for word in words_of(clause)]
        needed = [word for word in words if word in known.services]
        if not needed:
            # 我的车违章了 holds the topic, though it names no service.
            happenings = " ".join(clause for clause in personal if not asking.self_description.match(clause))
            needed = [word for word in topic_words(happenings) if _is_searchable(word) and not _NUMERAL.search(word)]
            needed = [word for word in needed if not asking.speaker.fullmatch(word)]
        runs[:0] = needed
    return " ".join(dict.fromkeys(runs))[-_LONGEST_PHRASE:]


def keywords(text: str) -> str:
    """Without the small words, and without 帮我查一下."""
    return " ".join(_runs(parse_question(text).text))


def phrases(topic: str) -> list[str]:
    """One to three ways to search. The first is for an engine that ranks; a site's own search needs every word."""
    known = lexicon()
    words = topic_words(topic)
    official = [other for word in words for other in known.official.get(word, ())[:2]]
    core = services_in(topic) or subject_words(topic)[:_CORE_WORDS] or [topic]
    formal = [known.official.get(word, (word,))[0] for word in core]
    ways = ([topic, *(word for word in official if word not in topic)], core, formal)
    return list(dict.fromkeys(" ".join(dict.fromkeys(way)) for way in ways))


def place_for(question: str, home: str | None) -> str | None:
    """The user's own city, unless the question names a place itself."""
    if not home or asking_in(question).here.search(question):
        return home
    city = home.removesuffix("市")
    named = set(places_in(question))
    if city in question or _NATIONAL.search(question) or named - set(lexicon().parts.get(city, ())):
        return None
    return home if named or not _NAMED_PLACE.search(question) else None


def _runs(clause: str) -> list[str]:
    """What is left between the small words. Words that stood together stay together, as a search engine likes them."""
    asking = asking_in(clause)
    parts = clauses_of(_PERSONAL_NUMBER.sub(" ", asking.here.sub(" ", clause)))
    words = [word for part in parts for word in (*words_of(part), "")]
    wanted = topic_words(" ".join(words))
    as_written = {word.casefold(): word for word in re.findall("[A-Za-z]+", clause)}
    spaced = (word if is_chinese(word) else f" {as_written.get(word, word)} " for word in words)
    runs = "".join(text if word in wanted else " " for word, text in zip(words, spaced, strict=True)).split()
    return [run for run in runs if _is_searchable(run)]


def _is_searchable(word: str) -> bool:
    """A lone character is mostly a small verb, but 狗 is a topic."""
    return len(word) > 1 or word.isdigit() or (is_chinese(word) and is_noun(word))


def _personal(clauses: tuple[str, ...]) -> list[str]:
    """Those about the speaker or their family, and those that go on about them. A wish is the request itself."""
    found: list[str] = []
    for clause in clauses:
        asking = asking_in(clause)
        goes_on = bool(found) and any(map(_is_private, words_of(clause)))
        if (asking.speaker.search(clause) or goes_on) and not asking.wish.match(clause):
            found.append(clause)
    return found


def _is_private(word: str) -> bool:
    return word in lexicon().circumstances or bool(_NUMERAL.search(word))
