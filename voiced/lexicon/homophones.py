"""Corrects a transcript's homophones: 天和驱 is 天河区, and 工租房 is 公租房.

A stretch of the text is respelled as a known word that sounds the same, but only if the text then falls into fewer
words. A mishearing leaves loose characters behind, and rightly written text does not, so typed text stays as it is.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Callable

from pypinyin import Style, lazy_pinyin, pinyin

from voiced.language.asking import MANDARIN
from voiced.lexicon.terms import lexicon
from voiced.lexicon.words import is_chinese, words_of

_LONGEST_WORD = 8
_UNMISTAKABLE = 4  # syllables; this many hardly ever sound alike by chance
_REACH = 4  # characters on each side that could share a word with the stretch
_ENOUGH_SPELLINGS = 50
# What southern accents merge: zh and z, n and l, -ng and -n.
_SLURRED = re.compile("(?<=^[zcs])h|(?<=n)g$")

Spelling = Callable[[str], str | None]  # the known way to write what sounds like this


class _SoundCodes(dict[int, str]):
    """A table for `str.translate` that gives all the characters of one toneless syllable the same code."""

    def __init__(self) -> None:
        super().__init__()
        self._codes: dict[str, str] = {}

    def __missing__(self, number: int) -> str:
        character = chr(number)
        self[number] = self.of_syllable(lazy_pinyin(character)[0]) if is_chinese(character) else character
        return self[number]

    def of_syllable(self, syllable: str) -> str:
        blurred = re.sub("^n", "l", _SLURRED.sub("", syllable))
        return self._codes.setdefault(blurred, chr(0xE000 + len(self._codes)))


_CODES = _SoundCodes()


def sound_of(text: str) -> str:
    """A string of the same length, which is equal for texts that sound alike."""
    return text.translate(_CODES)


@functools.lru_cache(8)
def term_spelling(place: str | None = None, own_terms: tuple[str, ...] = ()) -> Spelling:
    """Knows the lexicon, the user's own terms, and their place with its districts. It takes a moment to build."""
    known = lexicon()
    home = place.removesuffix("市") if place else ""
    places = [home, f"{home}市", *(f"{part}{kind}" for part in known.parts.get(home, ()) for kind in ("", "区"))]
    spoken = [word for word in known.official if len(word) > 2]
    by_sound = {}
    # Of two that sound alike, the later wins.
    for term in filter(is_chinese, [*spoken, *sorted(known.terms), *sorted(known.services), *places, *own_terms]):
        by_sound[sound_of(term)] = term
        # A character's usual reading may not be the one that it has in a service's name: 长护险.
        if term in known.services:
            by_sound |= dict.fromkeys(map("".join, itertools.product(*map(_possible_sounds, term))), term)
    return lambda heard: heard if heard in known.words else by_sound.get(sound_of(heard))


@functools.cache
def _possible_sounds(character: str) -> set[str]:
    """Later readings than the second are mostly archaic."""
    (readings,) = pinyin(character, Style.NORMAL, heteronym=True)
    return set(map(_CODES.of_syllable, readings[:2]))


def page_spelling(text: str) -> Spelling:
    """Knows every stretch of this text, and takes the commonest of those that sound alike."""
    sounds = sound_of(text)

    def spelling(heard: str) -> str | None:
        wanted = sound_of(heard)
        found: Counter[str] = Counter()
        at = sounds.find(wanted)
        while at >= 0 and found.total() < _ENOUGH_SPELLINGS:
            found[text[at : at + len(heard)]] += 1
            at = sounds.find(wanted, at + 1)
        return None if not found else heard if heard in text else found.most_common(1)[0][0]

    return spelling


def near_terms(text: str) -> list[str]:
    """The terms that a garbled stretch would be, had one more sound been right: 表格 for 调格.

    Only the audio can tell whether they were said, so this is for the transcriber.
    """
    is_loose: list[bool] = []
    in_term: list[bool] = []
    for run in re.findall(r"[\u3400-\u9fff]+|.", text, re.DOTALL):
        for word in words_of(run) if is_chinese(run) else [""]:
            is_loose += [len(word) == 1 and word not in MANDARIN.function_words] * max(len(word), 1)
            in_term += [word in lexicon().words] * max(len(word), 1)
    sounds = sound_of(text)
    by_other_sounds = _terms_by_all_but_one_sound()
    found = []
    for odd, length in itertools.product(range(len(text)), range(_LONGEST_WORD, 1, -1)):
        for start in range(max(odd - length + 1, 0), min(odd, len(text) - length) + 1):
            stretch = slice(start, start + length)
            for term in by_other_sounds.get((sounds[start:odd], sounds[odd + 1 : stretch.stop]), ()):
                if length == 2:
                    # Half of a short word is little to go on, so that half must be right, and loose too.
                    is_garbled = all(is_loose[stretch]) and bool(set(term) & set(text[stretch]))
                else:
                    is_garbled = is_loose[odd] or (term in lexicon().services and not in_term[odd])
                if is_garbled and term not in text and _are_close(term[odd - start], text[odd], length):
                    found.append(term)
    return list(dict.fromkeys(found))


@functools.cache
def _terms_by_all_but_one_sound() -> dict[tuple[str, str], list[str]]:
    index: dict[tuple[str, str], list[str]] = {}
    for term in sorted(filter(is_chinese, lexicon().terms)):
        sounds = sound_of(term)
        for odd in range(len(term)):
            index.setdefault((sounds[:odd], sounds[odd + 1 :]), []).append(term)
    return index


def _are_close(one: str, other: str, length: int) -> bool:
    """They rhyme. In a long term, it is enough that they begin alike."""
    styles = [Style.FINALS, Style.INITIALS] if length >= _UNMISTAKABLE else [Style.FINALS]
    return any(_syllables(one, style) == _syllables(other, style) for style in styles)


def respelled(text: str, spelling: Spelling) -> str:
    """The longest stretches are tried first, and each character changes at most once."""
    is_settled = [not is_chinese(character) for character in text]
    for length in range(_LONGEST_WORD, 1, -1):
        for start in range(len(text) - length + 1):
            end = start + length
            if any(is_settled[start:end]) or not (known := spelling(text[start:end])):
                continue
            if known == text[start:end] or _reads_better(text, start, known):
                text = text[:start] + known + text[end:]
                is_settled[start:end] = [True] * length
    return text


def _reads_better(text: str, start: int, known: str) -> bool:
    end = start + len(known)
    heard = text[start:end]
    before = text[max(start - _REACH, 0) : start]
    after = text[end : end + _REACH]
    # 一保怎么 is not 台胞证么: a term does not take half of a question word.
    if after and heard[-1] != known[-1] and MANDARIN.question_word.fullmatch(heard[-1] + after[0]):
        return False
    as_heard = words_of(before + heard + after)
    as_known = words_of(before + known + after)
    changed = {old for old, new in zip(heard, known, strict=True) if old != new}
    if known not in as_known:
        # A page's own name for something: 萝岗和苑.
        is_garbled = len(changed) > 2 or _loose(as_known) < _loose(as_heard) - 1
        return len(known) >= _UNMISTAKABLE and is_garbled and not _spoils_a_term(as_heard, as_known)
    if len(known) >= _UNMISTAKABLE:
        return _loose(as_known) < _loose(as_heard) or not _spoils_a_term(as_heard, as_known)
    # Small words are loose characters too, and with a neighbour they sound like many a term: 医保吗 is not 医保码.
    is_grammar = changed <= MANDARIN.function_words and known not in lexicon().places
    is_close = len(known) > 2 or _syllables(heard, Style.NORMAL) == _syllables(known, Style.NORMAL)
    is_close &= len(changed) < len(known) or len(known) > 2 or _syllables(heard) == _syllables(known)
    return len(as_known) < len(as_heard) and is_close and not is_grammar


def _spoils_a_term(as_heard: list[str], as_known: list[str]) -> bool:
    """租房补贴 sounds like 住房补贴, and is as good a term."""
    return any(word in lexicon().words and word not in "".join(as_known) for word in as_heard)


def _loose(words: list[str]) -> int:
    return sum(len(word) == 1 for word in words)


def _syllables(text: str, style: Style = Style.TONE3) -> list[str]:
    return lazy_pinyin(text, style)
