"""Takes a question apart: what it asks, what was only said around it, and what may go to a search service."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from voiced.language.asking import Asking, Kind, asking_in
from voiced.lexicon.terms import lexicon
from voiced.lexicon.words import is_chinese, words_of

# Between Chinese characters, Whisper writes a space for a comma.
_CLAUSE_BREAK = re.compile(r"[，。！？；、…!?;]+|[,.]+(?!\d)|(?<=[\u3400-\u9fff]) +(?=[\u3400-\u9fff])")
_LONGEST_QUESTION = 200  # characters; of a longer one, the end counts


@dataclass(frozen=True)
class Question:
    asked: str
    background: tuple[str, ...] = ()  # the clauses before it
    kind: Kind | None = None
    earlier: str = ""  # for a follow-up, the question that it leans on
    is_elliptical: bool = False  # a follow-up with no question word of its own: 那小学呢

    @property
    def text(self) -> str:
        return joined([*self.background, self.asked])

    def following(self, earlier: "Question") -> "Question":
        """ "那小学呢" asks for the same kind of thing as the question before."""
        subject = earlier.earlier or earlier.text
        return replace(self, kind=self.kind or earlier.kind, earlier=subject, is_elliptical=not self.kind)


def parse_question(text: str, respell: Callable[[str], str] = str) -> Question:
    text = respell(text[-_LONGEST_QUESTION:])
    asking = asking_in(text)
    clauses = [_without_request(clause, asking) for clause in clauses_of(text)]
    clauses = [part for clause in clauses if words_of(clause) for part in _apart_from_self_description(clause, asking)]
    kinds = [kind_of(clause, asking) for clause in clauses]
    # The question is the last clause that asks, with any that ask just before it. Mere keywords are all question.
    start = max((at for at, kind in enumerate(kinds) if kind), default=max(len(clauses) - 1, 0))
    while start and (kinds[start - 1] or not any(kinds)) and not asking.speaker.search(clauses[start - 1]):
        start -= 1
    return Question(joined(clauses[start:]), tuple(clauses[:start]), next(filter(None, reversed(kinds)), None))


def clauses_of(text: str) -> list[str]:
    return [clause.strip() for clause in _CLAUSE_BREAK.split(text) if clause.strip()]


def joined(clauses: list[str]) -> str:
    return (", " if "".join(clauses).isascii() else "，").join(filter(None, clauses))


def kind_of(clause: str, asking: Asking) -> Kind | None:
    return next((kind for kind, form in asking.forms.items() if form.asks.search(clause)), None)


def topic_words(text: str) -> list[str]:
    """The words that say what the text is about, each once."""
    asking = asking_in(text)
    words = dict.fromkeys(words_of(text))
    return [word for word in words if word not in asking.function_words and not asking.question_word.search(word)]


def services_in(text: str) -> list[str]:
    return [word for word in words_of(text) if word in lexicon().services]


def _without_request(clause: str, asking: Asking) -> str:
    request = asking.request.match(clause)
    return asking.portal.sub("", clause[request.end() if request else 0 :]).strip()


def _apart_from_self_description(clause: str, asking: Asking) -> list[str]:
    """A transcript may have no comma after 我们是外省来打工的. That ends at its 的, or where a service is named."""
    opening = asking.self_description.match(clause)
    if not opening or not is_chinese(clause[0]) or not kind_of(clause, asking):
        return [clause]
    ends = [clause.find(service, opening.end()) for service in services_in(clause)]
    ends.append(clause.find("的", opening.end()) + 1)
    end = min((end for end in ends if opening.end() < end < len(clause)), default=0)
    return list(filter(None, [clause[:end], clause[end:]]))
