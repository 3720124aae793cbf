"""What can be told of each passage without a model: which of the question's words it has, where, and its shape."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from voiced.evidence.overlap import Column, Texts, pairs_in
from voiced.evidence.passages import Passage, size
from voiced.evidence.question import Question, topic_words
from voiced.language.asking import Kind, asking_in
from voiced.lexicon.terms import lexicon
from voiced.lexicon.words import is_chinese, is_noun

Signals = dict[str, Column]

_LONE_CHARACTER = 0.5  # of a word's weight
_FIGURES = {Kind.PHONE, Kind.AGE, Kind.DURATION, Kind.DATE, Kind.RATIO, Kind.MONEY, Kind.COUNT}
_LISTS = {Kind.PAPERS, Kind.CONDITIONS, Kind.STEPS, Kind.THING}
_RULING = re.compile(r"不[得予再能需]|可以?|应当?|须|无需|免|视[为作]|\b(?:may|must|can|not)\b")


@dataclass(frozen=True)
class Candidate:
    page: int  # its place among the pages, which come in the search's order
    title: str
    passage: Passage


def signals_of(question: Question, candidates: Sequence[Candidate], said: Passage | None = None) -> Signals:
    passages = [candidate.passage for candidate in candidates]
    pages = np.array([candidate.page for candidate in candidates])
    text = Texts([passage.text for passage in passages])
    context = Texts([passage.context for passage in passages])
    title = Texts([candidate.title for candidate in candidates])
    asked = topic_words(question.asked)
    around = [word for word in topic_words(" ".join([*question.background, question.earlier])) if word not in asked]
    signals = {
        "search_rank": 1 / (1 + pages),
        "length": np.log([1 + min(size(passage.text), 150) for passage in passages]) / 5,
        "goes_on": np.array([bool(passage.opening) for passage in passages], dtype=float),
        "is_sentence": text.show(re.compile("[。；;.]$")),
    }
    for name, words in (("asked", asked), ("background", around)):
        found = _word_signals(words, text, context, title, pages)
        signals |= {f"{name}_{place}": column for place, column in found.items()}
        characters = sorted({character for word in words if is_chinese(word) for character in word})
        signals[f"{name}_characters"] = _share([text.have(character) for character in characters], len(passages))
    pairs = sorted({pair for run in re.findall(r"\w+", question.text) if is_chinese(run) for pair in pairs_in(run)})
    signals["pairs"] = _share([text.have(pair) for pair in pairs], len(passages))
    if said:
        signals |= _nearness(passages, said)
        signals["follow_up_words"] = signals["asked_in_text"]
        signals["earlier_words"] = (
            signals["background_in_context"] if question.is_elliptical else np.zeros(len(passages))
        )
    return signals | _shape_signals(question, passages, text)


def _nearness(passages: list[Passage], said: Passage) -> Signals:
    """A follow-up's answer tends to stand near the answer before, under the same headings."""
    shared = [len(set(passage.headings) & set(said.headings)) for passage in passages]
    return {
        "was_said": np.array([passage == said for passage in passages], dtype=float),
        "near_said": 1 / np.sqrt([1 + abs(passage.line - said.line) for passage in passages]),
        "same_headings": np.array(shared) / max(len(said.headings), 1),
    }


def _word_signals(words: list[str], text: Texts, context: Texts, title: Texts, pages: NDArray[np.int_]) -> Signals:
    """The share of the words that stands in each place. A word counts for more the fewer passages have it."""
    in_text, in_context, in_title = (
        np.array([field.match(word) for word in words] or [np.zeros(len(pages))]) for field in (text, context, title)
    )
    weights = _rarity(in_text) * [_LONE_CHARACTER if len(word) == 1 else 1 for word in words or [""]]
    weights /= weights.sum()
    in_context = np.maximum(in_text, in_context)
    in_page = np.zeros_like(in_text)
    for page in set(pages):
        in_page[:, pages == page] = np.maximum(in_context, in_title)[:, pages == page].max(axis=1, keepdims=True)
    # The words of a page's title are all over it, so it is the others that tell its passages apart.
    own_weights = weights[:, None] * (1 - in_title)
    is_service = [word in lexicon().services for word in words or [""]]
    is_name = [len(word) > 1 and is_noun(word) for word in words or [""]]
    return {
        "in_text": weights @ in_text,
        "in_context": weights @ in_context,
        "in_title": in_title.mean(axis=0),
        "in_page": weights @ in_page,
        "beyond_title": (own_weights * in_context).sum(axis=0) / (own_weights.sum(axis=0) + 0.1),
        "best_word": (weights[:, None] * in_text).max(axis=0) / weights.max(),
        "service_missing": (1 - np.maximum(in_context, in_title)[is_service]).max(axis=0, initial=0),
        "nouns_off_page": (1 - in_page[is_name]).sum(axis=0),
    }


def _shape_signals(question: Question, passages: list[Passage], text: Texts) -> Signals:
    """A question about an age is answered by a passage with an age in it."""
    kind = question.kind
    is_list = np.array([bool(passage.items) for passage in passages], dtype=float)
    signals = {"list_wanted" if kind in _LISTS else "list_unwanted": is_list}
    if kind is Kind.YES_OR_NO:
        signals["ruling"] = text.show(_RULING)
    if kind and (shape := asking_in(question.asked).forms[kind].answers):
        signals["figure" if kind in _FIGURES else "wording"] = text.show(shape)
        signals["heading_fits"] = Texts(
            [passage.lead_in or "".join(passage.headings[-1:]) for passage in passages]
        ).show(shape)
        if kind is Kind.PHONE:
            signals["phone_number"] = signals["figure"]
    return signals


def _share(matches: list[Column], count: int) -> Column:
    if not matches:
        return np.zeros(count)
    weights = _rarity(table := np.array(matches))
    return np.asarray(weights @ table / weights.sum())


def _rarity(matches: NDArray[np.float64]) -> Column:
    """For each row. What no passage has is as rare as what one has, and so counts against all of them."""
    return np.asarray(math.log(matches.shape[1] + 2) - np.log(np.maximum(matches.sum(axis=1), 1) + 0.5))
