"""The ranked passages of a long page, as a model is given them."""

from voiced.evidence.passages import Passage
from voiced.evidence.weighing import Evidence

_CONTEXT_CHARS = 50


def excerpt(evidence: Evidence, max_chars: int) -> str:
    """A passage a line, after its context in brackets. The best come first, so that a cut loses the least."""
    chosen: list[Passage] = []
    lines: list[str] = []
    room = max_chars
    for passage in [*(finding.passage for finding in evidence.findings), *evidence.runners_up]:
        context = passage.context[-_CONTEXT_CHARS:]
        line = f"[{context}] {passage.text}" if context else passage.text
        if len(line) <= room and not any(passage.text in other.text for other in chosen):
            chosen.append(passage)
            lines.append(line)
            room -= len(line) + 1
    return "\n".join(lines)
