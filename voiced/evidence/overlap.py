"""Whether a text has a word: the word itself, an official word for it, a homophone, or parts of it."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from voiced.evidence.question import topic_words
from voiced.language.asking import asking_in
from voiced.lexicon.homophones import sound_of
from voiced.lexicon.terms import lexicon
from voiced.lexicon.words import is_chinese

Column = NDArray[np.float64]  # a value for each text

ON_TOPIC = 0.4  # of `topic_shares`, for lists that no search engine has sifted
STEM_LETTERS = 5
# How much each kind of match counts, if the word itself counts 1.
_OFFICIAL_WORD = 0.9
_PART_OF_WORD = 0.7
_SAME_SOUND = 0.6
_SERVICE_WEIGHT = 3


class Texts:
    def __init__(self, texts: Sequence[str]) -> None:
        # Headings and titles repeat, and each is searched once.
        distinct = {text: at for at, text in enumerate(dict.fromkeys(texts))}
        self._texts = [text.casefold() for text in distinct]
        self._sounds = list(map(sound_of, self._texts))
        self._places = np.array([distinct[text] for text in texts], dtype=int)

    def have(self, piece: str) -> Column:
        return self._spread([piece in text for text in self._texts])

    def show(self, shape: re.Pattern[str]) -> Column:
        return self._spread([bool(shape.search(text)) for text in self._texts])

    def match(self, word: str) -> Column:
        """From 0 to 1."""
        if not is_chinese(word):
            return self.have(word[:STEM_LETTERS])
        official = lexicon().official.get(word, ())
        ways = [self.have(word), *(_OFFICIAL_WORD * self.have(other.casefold()) for other in official)]
        if len(word) > 1:
            sound = sound_of(word)
            ways.append(_SAME_SOUND * self._spread([sound in sounds for sounds in self._sounds]))
        if len(word) > 2:
            ways.append(_PART_OF_WORD * np.mean([self.have(pair) for pair in pairs_in(word)], axis=0))
        return np.asarray(np.max(ways, axis=0))

    def _spread(self, values: list[bool]) -> Column:
        return np.array(values, dtype=np.float64).take(self._places)


def topic_shares(topic: str, texts: Sequence[str]) -> list[float]:
    """How much of the topic each text has, from 0 to 1. The name of a service counts most."""
    words = subject_words(topic)
    if not words or not texts:
        return [0] * len(texts)
    searched = Texts(texts)
    weights = [_SERVICE_WEIGHT if word in lexicon().services else 1 for word in words]
    return list(np.average([searched.match(word) for word in words], axis=0, weights=weights).tolist())


def subject_words(topic: str) -> list[str]:
    """Without the words that every guide's title has, unless there are no others."""
    words = [word for word in topic_words(topic) if len(word) > 1]
    return [word for word in words if word not in asking_in(topic).procedure_words] or words


def pairs_in(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(len(word) - 1)]
