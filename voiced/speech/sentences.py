"""Cuts streamed text into sentences, and takes out what cannot be said aloud."""

import re

MAX_CHARS = 80

# A full stop ends a sentence only before a space: 3.5 and gov.cn go on.
_END = re.compile(
    r"[。！？；\n]+[”’」）)]*|(?<!\bMr)(?<!\bDr)(?<!\bNo)(?<!\b[\dA-Za-z])[.!?;]+[\"')]*(?=\s)|(?<![\x00-\x7f])[!?;]+"
)
_BREAK = re.compile(r"[，、：]|[,:]? ")
_ADDRESS_CHARS = r"[\w\-.~:/?#@!$&+,;=%]"
_ADDRESS = re.compile(
    rf"<?(?:https?://|www\.){_ADDRESS_CHARS}*[\w/=]>?"
    rf"|\b[\w-]+(?:\.[\w-]+)*\.(?:cn|com|org|net|gov|edu)\b(?:/{_ADDRESS_CHARS}*[\w/=])?",
    re.ASCII,
)
_MARKDOWN = [
    (re.compile(r"!?\[([^\]]*)\]\([^)]*\)?"), r"\1"),
    (re.compile(r"^\s*(?:```.*|#{1,6}\s*|>+\s*|[-*+•]\s+|\d+[.)]\s+)|</?[A-Za-z][^>]*>"), ""),
    (re.compile(r"(?<=\d)\s*\*\s*(?=\d)"), "×"),
    (re.compile(r"\*+|`+|~~|(?<![^\W_])_+|_+(?![^\W_])|[\U0001f300-\U0001faff\u2600-\u27bf\ufe0f\ud800-\udfff]"), ""),
    # espeak reads [[...]] as phonemes, and control characters as commands.
    (re.compile(r"[|\[\]\x00-\x1f]|:?-{3,}:?"), " "),
]


class Sentences:
    def __init__(self) -> None:
        self._rest = ""

    def add(self, text: str) -> list[str]:
        """The sentences that this text completes, as written."""
        self._rest += text
        complete, start = [], 0
        while end := self._next_end(start):
            complete.append(self._rest[start:end])
            start = end
        self._rest = self._rest[start:]
        return complete

    def flush(self) -> list[str]:
        rest, self._rest = self._rest, ""
        return [rest] if rest else []

    def _next_end(self, start: int) -> int | None:
        text = self._rest
        if end := _END.search(text, start, start + MAX_CHARS):
            return end.end()
        if len(text) - start < MAX_CHARS:
            return None
        # A long sentence is cut at a comma or space. Without one it may hold an address, which must stay whole.
        breaks = [found.end() for found in _BREAK.finditer(text, start, start + MAX_CHARS)]
        if breaks:
            return breaks[-1]
        limit = start + 20 * MAX_CHARS
        gap = re.compile(r"[^!-~]").search(text, start + MAX_CHARS, limit)
        return gap.end() if gap else limit if len(text) >= limit else None


def speakable(sentence: str) -> str:
    """The sentence without Markdown or addresses; "" if no word is left."""
    (link, label), *marks = _MARKDOWN
    sentence = _ADDRESS.sub("", link.sub(label, sentence))
    for pattern, replacement in marks:
        sentence = pattern.sub(replacement, sentence)
    sentence = " ".join(re.sub(r"[(（]\s*[)）]", "", sentence).split())
    return sentence if any(map(str.isalnum, sentence)) else ""
