"""Cuts streamed text into sentences, and takes out what cannot be said aloud."""

import re

MAX_CHARS = 80
# About a second of speech in either script, since a Chinese character takes three bytes.
_MIN_CLAUSE_BYTES = 15

# A full stop ends a sentence only before a space: 3.5 and gov.cn go on.
_END = re.compile(
    r"[。！？；\n]+[”’」）)]*|(?<!\bMr)(?<!\bDr)(?<!\bNo)(?<!\b[\dA-Za-z])[.!?;]+[\"')]*(?=\s)|(?<![\x00-\x7f])[!?;]+"
)
# No cut follows a digit, where it could part 10：30, March 2, 2026 or 138 1234 5678.
_BREAK = re.compile(r"[，、]|(?<!\d)：|(?<!\d)(?<!\d,) ")
_CLAUSE_END = re.compile(r"[，、]|(?<!\d)(?:：|[,:] )")
_ADDRESS_CHARS = r"[\w\-.~:/?#@!$&+,;=%]"
_ADDRESS = re.compile(
    rf"<?(?:https?://|www\.){_ADDRESS_CHARS}*[\w/=]>?"
    rf"|\b[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}+){{0,8}}\.(?:cn|com|org|net|gov|edu)\b(?:/{_ADDRESS_CHARS}*[\w/=])?",
    re.ASCII,
)
_LINK = re.compile(r"!?\[((?:[^\][]|\[\d{4}\])*+)\]\([^)]*\)?")
_MARKDOWN = [
    (re.compile(r"^\s*(?:```.*|#{1,6}\s*|>+\s*|[-*+•]\s+|\d+[.)]\s+)|</?[A-Za-z][^<>]*>"), ""),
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
        complete = []
        start = 0
        while end := self._next_end(start):
            complete.append(self._rest[start:end])
            start = end
        self._rest = self._rest[start:]
        return complete

    def flush(self) -> list[str]:
        rest = self._rest
        self._rest = ""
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


def first_clause(sentence: str) -> tuple[str, str]:
    """The sentence cut at its first comma that leaves enough to say on both sides. Without one, the rest is ""."""
    for comma in _CLAUSE_END.finditer(sentence, 0, MAX_CHARS):
        parts = sentence[: comma.end()], sentence[comma.end() :]
        if all(len(speakable(part).encode()) >= _MIN_CLAUSE_BYTES for part in parts):
            return parts
    return sentence, ""


def speakable(sentence: str) -> str:
    """The sentence without Markdown or addresses; "" if no word is left."""
    return without_markdown(without_addresses(sentence))


def without_addresses(sentence: str) -> str:
    return _ADDRESS.sub("", _LINK.sub(r"\1", sentence))


def without_markdown(sentence: str) -> str:
    for pattern, replacement in _MARKDOWN:
        sentence = pattern.sub(replacement, sentence)
    sentence = " ".join(re.sub(r"[(（]\s*[)）]", "", sentence).split())
    return sentence if any(map(str.isalnum, sentence)) else ""
