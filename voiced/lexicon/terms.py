"""Reads the word lists beside this file. Each begins with its format."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Lexicon:
    services: frozenset[str]  # each names a topic by itself: 公租房
    circumstances: frozenset[str]  # each tells something private about a person: 高血压
    official: dict[str, tuple[str, ...]]  # what pages write for a spoken word: 民办 for 私立
    parts: dict[str, tuple[str, ...]]  # a province's cities, and a city's districts
    places: frozenset[str]
    terms: frozenset[str]  # all that is worth spelling right, but for the places
    words: frozenset[str]  # all of the above


@functools.cache
def lexicon() -> Lexicon:
    services = _words("services_zh.txt")
    circumstances = _words("circumstances_zh.txt")
    official = {word: right for left, right in _pairs("official_zh.txt") for word in left}
    parts: dict[str, tuple[str, ...]] = {}
    for (place,), within in _pairs("places_zh.txt"):
        parts[place] = parts.get(place, ()) + within
    places = frozenset(parts).union(*parts.values())
    # A short word for a relative or an illness sounds like too many others.
    terms = services | _words("terms_zh.txt") | {word for word in circumstances if len(word) > 2}
    return Lexicon(
        services, circumstances, official, parts, places, terms, terms.union(circumstances, official, places)
    )


def _lines(name: str) -> Iterator[str]:
    lines = Path(__file__).with_name(name).read_text("utf-8").splitlines()
    return (line for line in lines if line.strip() and not line.startswith("#"))


def _words(name: str) -> frozenset[str]:
    return frozenset(word for line in _lines(name) for word in line.split())


def _pairs(name: str) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    for line in _lines(name):
        left, _, right = line.partition(":")
        yield tuple(left.split()), tuple(right.split())
