"""Finds phrases in a transcript by how they sound. Whisper writes 刹车 as 杀车, 沙车 or 煞車."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jellyfish import levenshtein_distance, metaphone
from pypinyin import Style, pinyin
from pypinyin.contrib.tone_convert import to_finals, to_initials

# Costs of hearing one syllable or word for another. An unrelated, missing or extra one costs 1.
OTHER_TONE = 0.1
SLURRED = 0.2
NEAR = 0.3
HALF_WRONG = 0.5

_UNIT = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+(?:['’][a-z]+)?", re.IGNORECASE)
_CLAUSE_MARK = re.compile(r"[,.!?;:，。！？；：、…—]")
# Pairs that southern accents merge, or that differ only in the tongue's place.
_SLURS = "z/zh c/ch s/sh j/zh q/ch x/sh n/l f/h an/ang en/eng in/ing ian/iang uan/uang o/uo"
# Finals that an unstressed syllable blurs.
_NEIGHBOURS = "e/u e/ou e/uo e/en e/eng e/o a/ua a/ao a/ang a/an i/v ie/ve ian/in"
_PAIR_COSTS = {
    frozenset(pair.split("/")): cost
    for pairs, cost in ((_SLURS, SLURRED), (_NEIGHBOURS, NEAR))
    for pair in pairs.split()
}


@dataclass(frozen=True)
class Unit:
    """A Chinese character or an English word, with its place in the text."""

    text: str
    start: int
    end: int
    opens_clause: bool


@dataclass(frozen=True)
class Match:
    """The units from `start` up to `end` sound like `phrase`, at this cost."""

    phrase: str
    start: int
    end: int
    cost: float

    def overlaps(self, other: "Match") -> bool:
        return self.start < other.end and other.start < self.end


@functools.lru_cache(1024)
def units(text: str) -> tuple[Unit, ...]:
    found: list[Unit] = []
    for unit in _UNIT.finditer(text):
        gap = text[found[-1].end : unit.start()] if found else "."
        # Between Chinese characters Whisper writes a space for a comma.
        opens = bool(_CLAUSE_MARK.search(gap)) or (bool(gap) and _is_hanzi(unit[0]) and _is_hanzi(found[-1].text))
        spelling = unicodedata.normalize("NFKC", unit[0]).casefold().replace("’", "'")
        found.append(Unit(spelling, unit.start(), unit.end(), opens))
    return tuple(found)


def without_repeats(text: str) -> str:
    """Short windows make Whisper start over, again and again."""
    spelled = [unit.text for unit in units(text)]
    # One word at the end is no new start: 停，快停.
    for size in range(1, max(len(spelled) - 1, min(len(spelled), 2))):
        # The token limit may cut the last word short.
        if spelled[size:-1] == spelled[: -size - 1] and spelled[-size - 1].startswith(spelled[-1]):
            return text[: units(text)[size].start].rstrip()
    return text


def matches(phrase: str, heard: Sequence[Unit], max_cost: float) -> list[Match]:
    """Every place where the phrase sounds at no more than `max_cost`, in order and without overlap."""
    wanted = [unit.text for unit in units(phrase)]
    found = [Match(phrase, *span) for span in _spans(wanted, heard)]
    # "never mind" is also written as one word.
    found += [Match(phrase, at, at + 1, 0) for at, unit in enumerate(heard) if unit.text == "".join(wanted)]
    chosen: list[Match] = []
    for match in sorted(found, key=lambda match: (match.cost, abs(match.end - match.start - len(wanted)), match.start)):
        is_free = not any(map(match.overlaps, chosen))
        if match.cost <= max_cost + 1e-9 and match.start < match.end and is_free:
            chosen.append(match)
    return sorted(chosen, key=lambda match: match.start)


def least_costs(phrases: Sequence[str], heard: Sequence[Unit]) -> dict[str, float]:
    """No match of a phrase can cost less. It spares a search for most of a hundred phrases."""
    spelled = {unit.text for unit in heard}
    best = functools.cache(lambda expected: min((sound_cost(expected, text) for text in spelled), default=1))
    wanted = {phrase: [unit.text for unit in units(phrase)] for phrase in phrases}
    return {phrase: 0 if "".join(parts) in spelled else sum(map(best, parts)) for phrase, parts in wanted.items()}


def closest(phrase: str, heard: Sequence[Unit]) -> Match | None:
    return min(matches(phrase, heard, len(units(phrase))), key=lambda match: match.cost, default=None)


def starts_with(heard: Sequence[Unit], phrase: str, max_cost: float = 0) -> bool:
    """Unit for unit. Routing tries hundreds of phrases on the event loop, so a miss ends at its first unit."""
    wanted = units(phrase)
    if not 0 < len(wanted) <= len(heard):
        return False
    costs = (sound_cost(expected.text, unit.text) for expected, unit in zip(wanted, heard, strict=False))
    return all(round(cost, 2) <= max_cost + 1e-9 for cost in itertools.accumulate(costs))


def sound_parts(word: str) -> tuple[str, str]:
    """A syllable's initial and final, or an English word's first consonant and its others."""
    if _is_hanzi(word) and (readings := _readings(word)):
        return readings[0][:2]
    consonants = metaphone(word) or word
    return consonants[:1], consonants[1:]


def _spans(wanted: list[str], heard: Sequence[Unit]) -> Iterator[tuple[int, int, float]]:
    """For each end in `heard`, the cheapest span that ends there: an edit distance with a free start."""
    row = [(0.0, start) for start in range(len(heard) + 1)]
    for expected in wanted:
        above = row
        row = [(row[0][0] + 1, 0)]
        for at, unit in enumerate(heard):
            swapped = (above[at][0] + sound_cost(expected, unit.text), above[at][1])
            missing = (above[at + 1][0] + 1, above[at + 1][1])
            extra = (row[at][0] + 1, row[at][1])
            row.append(min(swapped, missing, extra))
    for end, (cost, start) in enumerate(row):
        yield start, end, round(cost, 2)


@functools.lru_cache(2**16)
def sound_cost(expected: str, heard: str) -> float:
    if expected == heard:
        return 0
    if _is_hanzi(expected) and _is_hanzi(heard):
        return min((_syllable_cost(a, b) for a in _readings(expected) for b in _readings(heard)), default=1)
    if expected.isascii() and heard.isascii() and (consonants := metaphone(expected)):
        return min(HALF_WRONG * (1 + levenshtein_distance(consonants, metaphone(heard)) / len(consonants)), 1)
    return 1


def _syllable_cost(a: tuple[str, str, str], b: tuple[str, str, str]) -> float:
    parts = sum(
        _PAIR_COSTS.get(frozenset(pair), HALF_WRONG) for pair in zip(a[:2], b[:2], strict=True) if pair[0] != pair[1]
    )
    return parts or (OTHER_TONE if a[2] != b[2] else 0)


@functools.cache
def _readings(character: str) -> list[tuple[str, str, str]]:
    """Initial, final and tone of the two commonest readings. Later ones are mostly archaic."""
    found = pinyin(character, Style.TONE3, heteronym=True, neutral_tone_with_five=True, errors="ignore")
    return [(to_initials(sound), to_finals(sound), sound[-1]) for sound in (found[0][:2] if found else [])]


def _is_hanzi(text: str) -> bool:
    return "\u3400" <= text[0] <= "\u9fff"
