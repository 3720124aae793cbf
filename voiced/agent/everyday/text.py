"""A sentence in the form that a grammar's patterns see, with the way back to the words as they were written."""

import unicodedata
from dataclasses import dataclass

from voiced.language.everyday import Grammar
from voiced.language.everyday.parts import LENGTH, MOMENT


@dataclass(frozen=True)
class PlainText:
    text: str
    written: str
    spans: tuple[tuple[int, int], ...]  # in `written`, for each character of `text`

    @classmethod
    def of(cls, written: str) -> "PlainText":
        """Punctuation goes, but not from within a number. A gap stays only between two Latin words or numbers."""
        folded = "".join(unicodedata.normalize("NFKC", character).lower()[:1] for character in written)
        folded = folded.replace("’", "'").replace(LENGTH, " ").replace(MOMENT, " ")
        text = ""
        spans: list[tuple[int, int]] = []
        for at, character in enumerate(folded):
            around = folded[max(at - 1, 0) : at] + folded[at + 1 : at + 2]
            joins = (character in ".:/" and around.isdecimal()) or (character == "'" and around.isalnum())
            if not character.isalnum() and not (joins and len(around) == 2):
                continue
            if spans and spans[-1][1] < at and _is_latin(text[-1]) and _is_latin(character):
                text += " "
                spans.append((spans[-1][1], at))
            text += character
            spans.append((at, at + 1))
        return cls(text, written, tuple(spans))

    def as_written(self, start: int, end: int) -> str:
        if start >= end:
            return ""
        first = self.spans[start][0]
        last = self.spans[end - 1][1]
        # A title keeps its brackets.
        first -= self.written[first - 1 : first] in tuple("《“(（")
        last += self.written[last : last + 1] in tuple("》”)）")
        return self.written[first:last]

    def replaced(self, start: int, end: int, mark: str) -> "PlainText":
        """With one character in the place of several."""
        spans = (*self.spans[:start], (self.spans[start][0], self.spans[end - 1][1]), *self.spans[end:])
        return PlainText(self.text[:start] + mark + self.text[end:], self.written, spans)


def without_courtesies(written: str, grammar: Grammar) -> str:
    before = None
    while written != before:
        before = written
        for courtesy in grammar.courtesies:
            written = grammar.pattern(courtesy).sub(lambda found: found.groupdict().get("rest", ""), written)
    return written


def _is_latin(character: str) -> bool:
    return character < "\u2e80"
