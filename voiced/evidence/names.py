"""Notices when a page is about another place or institution than the one that was asked about."""

import re

from voiced.evidence.question import topic_words
from voiced.lexicon.homophones import sound_of
from voiced.lexicon.terms import lexicon
from voiced.lexicon.words import places_in, words_of
from voiced.reading.document import Document

_INSTITUTION = re.compile("幼儿园|小学|中学|学校|大学|学院|医院|卫生院|养老院|街道|小区|花园|公寓|银行|派出所")
_NAME_CHARS = 4


def is_about_another(question: str, document: Document) -> bool:
    page = f"{document.title} {document.site_name or ''} {document.text}"
    sounds = sound_of(page)
    if any(sound_of(name) not in sounds for name in _institutions(question)):
        return True
    asked_about = places_in(question)
    if any(place in page for place in asked_about):
        return False
    # A city's rule holds in each of its districts, but one district's does not hold in the next.
    own_places = places_in(f"{document.title} {document.site_name or ''}")
    return any(_are_apart(place, own) for place in asked_about for own in own_places)


def _are_apart(place: str, other: str) -> bool:
    """Two districts of one city, or two cities or provinces of which neither holds the other."""
    parts = lexicon().parts
    if any(place in within and other in within for within in parts.values()):
        return True
    return place in parts and other in parts and place not in parts[other] and other not in parts[place]


def _institutions(question: str) -> list[str]:
    """The proper names before words such as 幼儿园. 私立幼儿园 has none."""
    names = []
    for kind in _INSTITUTION.finditer(question):
        before = re.split(r"\W", question[max(kind.start() - _NAME_CHARS, 0) : kind.start()])[-1]
        name = ""
        for word in reversed(words_of(before)):
            if word in lexicon().words or not topic_words(word) or places_in(word) or (len(word) == 1 and not name):
                break
            name = word + name
        names += [name] if len(name) > 1 else []
    return names
