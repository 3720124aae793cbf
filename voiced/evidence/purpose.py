"""Tells a question to look up from small talk and commands, and a follow-up from a new topic."""

from enum import Enum, auto

from voiced.evidence.overlap import STEM_LETTERS
from voiced.evidence.passages import size
from voiced.evidence.question import Question, clauses_of, kind_of, services_in, topic_words
from voiced.language.asking import asking_in
from voiced.lexicon.terms import lexicon
from voiced.lexicon.words import is_chinese, is_noun, places_in, words_of
from voiced.reading.document import Document

_LONGEST_REMARK = 15
_LONGEST_FOLLOW_UP = 10  # in Chinese characters, unless it is marked as one


class Purpose(Enum):
    LOOKUP = auto()
    SMALL_TALK = auto()
    OTHER = auto()  # a command, a sum, or something to write


def purpose_of(text: str) -> Purpose:
    """Any question is a lookup unless it is plainly something else. A statement is one only if it shows a need."""
    asking = asking_in(text)
    clauses = clauses_of(text)
    kinds = {kind for clause in clauses if (kind := kind_of(clause, asking))}
    names_service = bool(services_in(text))
    if asking.reminder.search(text) or (asking.arithmetic.search(text) and not names_service):
        return Purpose.OTHER
    if asking.chore.search(text) and not (kinds and names_service):
        return Purpose.OTHER
    if any(map(asking.request.match, clauses)):
        return Purpose.LOOKUP
    # 能不能把灯打开 only sounds like a question. 把社保转走要多久 is one.
    is_real_question = bool(asking.question_word.search(text)) or bool(kinds and names_service)
    if any(map(asking.command.match, clauses)) and not is_real_question:
        return Purpose.OTHER
    if names_service and kinds:
        return Purpose.LOOKUP
    rest = [clause for clause in clauses if not (asking.social.search(clause) or asking.about_voiced.search(clause))]
    if len(rest) < len(clauses) and not any(kind_of(clause, asking) and topic_words(clause) for clause in rest):
        return Purpose.SMALL_TALK
    if kinds or names_service or asking.ellipsis.search(text) or _is_bare_topic(text):
        return Purpose.LOOKUP
    shows_need = any(asking.wish.match(clause) or asking.mishap.search(clause) for clause in clauses)
    # A transcript may have garbled the question word, and kept the question mark or the terms.
    is_garbled = text.endswith(("?", "？")) or (size(text) > _LONGEST_REMARK and lexicon().terms & set(words_of(text)))
    return Purpose.LOOKUP if (shows_need or is_garbled) and topic_words(text) else Purpose.SMALL_TALK


def _is_bare_topic(text: str) -> bool:
    """Such as 二手房过户税费: what one would type into a search box."""
    asking = asking_in(text)
    words = topic_words(text)
    if len(words) < 2 or asking.speaker.search(text) or asking.sentence_mark.search(text):
        return False
    is_known = any(word in lexicon().terms or word in asking.procedure_words for word in words)
    return is_known or (is_noun(words[-1]) and all(len(word) > 1 for word in words_of(text) if is_chinese(word)))


def has_own_topic(question: Question) -> bool:
    """False for 要带什么材料, which can only be about something said before."""
    return bool(_own_words(question))


def leans_on(question: Question, document: Document) -> bool:
    """Whether the question may be a follow-up on this page, like 多少钱 and 那小学呢."""
    text = question.text
    is_marked = _is_marked(question)
    if size(text) > (2 * _LONGEST_FOLLOW_UP if is_marked else _LONGEST_FOLLOW_UP) and has_own_topic(question):
        return False
    page = f"{document.title} {document.text}".casefold()
    if named := [*services_in(text), *places_in(text)]:
        return is_marked and all(_is_in(word, page) for word in named)
    nouns = list(filter(is_noun, _own_words(question)))
    return is_marked or 2 * sum(_is_in(noun, page) for noun in nouns) >= len(nouns)


def can_stand_alone(question: Question) -> bool:
    """Whether a follow-up that its page does not answer is worth a search of its own."""
    return not _is_marked(question) and any(map(is_noun, _own_words(question)))


def _is_marked(question: Question) -> bool:
    return bool(asking_in(question.text).ellipsis.search(question.text))


def _own_words(question: Question) -> list[str]:
    procedure_words = asking_in(question.text).procedure_words
    return [word for word in topic_words(question.text) if len(word) > 1 and word not in procedure_words]


def _is_in(word: str, page: str) -> bool:
    ways = (word, *lexicon().official.get(word, ())) if is_chinese(word) else (word[:STEM_LETTERS],)
    return any(way in page for way in ways)
