"""Picks the parts of a long text that bear on a question."""

import math
import re
from collections.abc import Iterable

from voiced.tools.keywords import all_pieces, keywords

_PASSAGE = re.compile(r"[^\n]{1,240}(?:(?<=[。；！？])|(?<=[.;!?] )|$)|[^\n]{1,240}", re.MULTILINE)
_HEADING_CHARS = 30
GAP = "…"


def passages(text: str, question: str, max_chars: int, favoured: Iterable[str] = ()) -> str:
    """In their own order, with a mark at each gap. `favoured` texts, such as a guide's sections, rank high."""
    if len(text) <= max_chars:
        return text
    parts = _PASSAGE.findall(text)
    scores = _scores([part.casefold() for part in parts], question)
    openings = {part for section in favoured for part in _PASSAGE.findall(section[: max_chars // 5])}
    bonus = max(scores, default=0) / 2 + 0.1
    chosen, room = [], max_chars
    # Ties go to the start of the text.
    for at in sorted(range(len(parts)), key=lambda at: -scores[at] - bonus * (parts[at] in openings)):
        if (size := len(parts[at]) + 3) <= room:
            chosen.append(at)
            room -= size
        elif room < _HEADING_CHARS or not scores[at]:
            break
    kept = set(chosen)
    lines = [f"{GAP}\n" * (at > 0 and at - 1 not in kept) + parts[at] for at in sorted(kept)]
    return "\n".join(lines) + GAP * (len(parts) - 1 not in kept)


def _scores(parts: list[str], question: str) -> list[float]:
    """A piece of the question counts for more the rarer it is, and a heading lends its score to what follows it."""
    scores = [0.0] * len(parts)
    for piece in all_pieces(keywords(question)):
        holders = [at for at, part in enumerate(parts) if piece in part]
        for at in holders:
            scores[at] += math.log((1 + len(parts)) / len(holders))
    for at in range(1, len(parts)):
        if len(parts[at - 1]) <= _HEADING_CHARS:
            scores[at] = max(scores[at], 0.8 * scores[at - 1])
    return scores
