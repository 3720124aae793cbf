"""What the ranker's process does. It alone loads the reranker."""

import functools
from pathlib import Path

from voiced.errors import VoicedError
from voiced.evidence.excerpts import excerpt
from voiced.evidence.passages import Passage
from voiced.evidence.question import Question
from voiced.evidence.shortlist import Scorer
from voiced.evidence.weighing import Evidence, weigh
from voiced.reading.document import Document


class RerankerError(VoicedError):
    pass


@functools.cache
def _model(folder: Path | None) -> Scorer | None:
    if folder is None:
        return None
    from voiced.evidence.reranker import Reranker

    try:
        return Reranker(folder)
    # The tokenizer raises plain exceptions.
    except Exception as error:
        raise RerankerError(f"The reranker in {folder} does not load ({error}).") from None


def load(folder: Path | None) -> None:
    _model(folder)


def find_evidence(folder: Path | None, question: Question, documents: list[Document], said: Passage | None) -> Evidence:
    return weigh(question, documents, _model(folder), said)


def find_excerpt(folder: Path | None, question: Question, document: Document, max_chars: int) -> str:
    return excerpt(weigh(question, [document], _model(folder)), max_chars)
