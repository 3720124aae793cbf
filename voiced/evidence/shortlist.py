"""The passages that are worth the model's time, with all the signals that are weighed for them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from voiced.evidence.overlap import Column, topic_shares
from voiced.evidence.passages import Passage, passages_of, size
from voiced.evidence.question import Question, joined, topic_words
from voiced.evidence.signals import Candidate, Signals, signals_of
from voiced.evidence.titles import short_title
from voiced.lexicon.homophones import page_spelling, respelled
from voiced.reading.document import Document

Weights = dict[str, float]  # by the signal's name

SHORTLISTED = 24  # the model takes about 15 ms for each on 2 cores
_CONTEXT_SHOWN = 60
_TEXT_SHOWN = 140
# These bring the model's outputs to the range of the other signals. The states differ little between passages.
_SCORE_SCALE = 0.2
_STATE_SCALE = 3.5


class Scorer(Protocol):
    def read(self, question: str, passages: list[str]) -> NDArray[np.float64]: ...


@dataclass(frozen=True)
class Shortlist:
    question: Question
    candidates: list[Candidate]
    signals: Signals

    @classmethod
    def of(cls, question: Question, documents: Sequence[Document], said: Passage | None = None) -> "Shortlist":
        """Every passage of the pages. `said` is the one that answered the question before a follow-up."""
        text = "\n".join(f"{document.title}\n{document.text}" for document in documents)
        spelling = page_spelling(text)
        clauses = (respelled(clause, spelling) for clause in question.background)
        # What the user said of themselves matters only if the pages speak of it.
        background = tuple(clause for clause in clauses if topic_shares(clause, [text])[0] > 0)
        question = replace(question, asked=respelled(question.asked, spelling), background=background)
        candidates = [
            Candidate(page, document.title, passage)
            for page, document in enumerate(documents)
            for passage in passages_of(document.text)
        ]
        return cls(question, candidates, signals_of(question, candidates, said) if candidates else {})

    def scores(self, weights: Weights) -> Column:
        weighted = (weights.get(name, 0) * column for name, column in self.signals.items())
        return sum(weighted, np.zeros(len(self.candidates)))

    def best(self, scores: Column, count: int = SHORTLISTED) -> "Shortlist":
        chosen = np.argsort(-scores, kind="stable")[:count]
        signals = {name: column[chosen] for name, column in self.signals.items()}
        return Shortlist(self.question, [self.candidates[at] for at in chosen], signals)

    def read_by(self, model: Scorer) -> "Shortlist":
        """With the model's score as a further signal, and its states, from which the fit learns this field."""
        question = self.question
        shown = list(map(_as_shown, self.candidates))
        signals = dict(self.signals)
        wording = question.text
        if question.earlier:
            signals["model_on_follow_up"] = _SCORE_SCALE * model.read(wording, shown)[:, 0]
            # The words of the earlier question say what this one is about, but must not be answered again.
            subject = question.earlier if question.is_elliptical else " ".join(topic_words(question.earlier))
            wording = joined([subject, wording])
        scores, *states = model.read(wording, shown).T
        signals["model"] = _SCORE_SCALE * scores
        signals |= {f"state_{at:03}": _STATE_SCALE * state for at, state in enumerate(states)}
        return replace(self, signals=signals)


def _as_shown(candidate: Candidate) -> str:
    context = candidate.passage.context
    text = candidate.passage.text
    letters_each = round(len(text) / max(size(text), 1))
    parts = short_title(candidate.title), context[-_CONTEXT_SHOWN * letters_each :], text[: _TEXT_SHOWN * letters_each]
    return " ".join(filter(None, parts))
