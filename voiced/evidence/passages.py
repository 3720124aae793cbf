"""Cuts a page's text into passages that can be said aloud, each with what it stands under.

A passage is a sentence, a table's row, or a whole list. Its context is the headings above it, the lead-in of its list,
the question that it answers, or the first sentence of its paragraph.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from voiced.reading.words import CELL_BREAK

# Lengths are in Chinese characters; see `size`.
_LONGEST_PASSAGE = 130
_SHORTEST_SENTENCE = 16
_LONGEST_HEADING = 30
_LONGEST_LABEL = 40

_ORDINAL = "[一二三四五六七八九十百零〇]{1,5}"
# One group for each level, outermost first.
_NUMBERING = re.compile(
    rf"(?:(第{_ORDINAL}(?:章|部分))|(第{_ORDINAL}节)|(第{_ORDINAL}条)"
    rf"|({_ORDINAL}[、.． ]|(?:问题?|Q)\d*[:：. ]|\d\d? (?=[\u4e00-\u9fff]{{2}}))"
    rf"|([（(]{_ORDINAL}[)）])|(\d\d?[、.．](?!\d{{1,2}}(?:[%.万元倍]|$)))|([（(]?\d\d?[)）])|([①-⑳•●■◆▶·-]))\s*"
)
_OUTERMOST_ITEM = 5  # （一）; the levels above it are chapters, articles and parts
_INNERMOST = 9
_HEADING_WORDS = re.compile(
    r"^[【\[]|(?:材料|条件|流程|程序|地点|时间|时限|提示|费用|收费|对象|标准|方式|事项|问题|须知)$"
)
_ANSWER_MARK = re.compile(r"^(?:答|A)[:：]\s*")
_FIGURE = re.compile(r"\d|[一二两三四五六七八九十][年次个天]")
# What only a lawyer wants to hear: a short name being coined, a document's number, and the rules that are relied on.
_CITATION = re.compile(
    r"[（(](?:以下[均统]?简称|[^（）()]{0,16}〔\d{4}〕)[^（）()]{1,30}[)）]|根据(?:《[^《》]{1,60}》[^《。，,]{0,30}){1,6}[，,]"
)
_SENTENCE_END = re.compile(r"(?<=[。！])(?![”）)])|(?<=[a-z)]{2}[.!]) (?=[A-Z])")
_CLAUSE_ENDS = (re.compile("(?<=[；;])"), re.compile(r"(?<=[，,])(?!\d{3})"), re.compile("(?<=[、 ])"))


@dataclass(frozen=True)
class Passage:
    text: str
    line: int  # where it starts in the page's text
    headings: tuple[str, ...] = ()  # all that it stands under, outermost first
    opening: str = ""  # of its paragraph or row, if it is a later part of one
    lead_in: str = ""  # the heading that it means little without
    items: tuple[str, ...] = ()  # for a whole list
    part: int = 0  # its place in its line

    @property
    def context(self) -> str:
        return " ".join(filter(None, [*self.headings, self.opening]))

    @property
    def spoken(self) -> str:
        """With its lead-in. A long list is cut short."""
        return self.text if self.items else self.lead_in + self.text

    def overlaps(self, other: "Passage") -> bool:
        """A list holds its items, and a page may say a thing twice."""
        return self.text in other.text or other.text in self.text


@dataclass
class _Heading:
    """A line that later lines stand under."""

    level: float
    label: str
    line: int
    leads_in: bool
    announcement: Passage | None = None  # the sentence that ends with a colon
    items: list[str] = field(default_factory=list)
    item_level: float | None = None

    def add_item(self, words: str, level: float | None) -> None:
        """Where there are numbered lines, they are the items, and the paragraphs around them are not."""
        if level and not self.item_level and not self.announcement:
            self.items.clear()
        if level or not self.item_level:
            self.items.append(words)
            self.item_level = level


def size(text: str) -> int:
    """In Chinese characters, each of which takes about as long to say or read as three letters."""
    return len(text.encode(errors="replace")) // 3


def passages_of(text: str) -> list[Passage]:
    """In the page's order. A list comes just before its first item."""
    lines = [_CITATION.sub("", line).strip() for line in text.splitlines()]
    outline = _Outline(lines)
    for is_table, run in groupby(range(len(lines)), key=lambda at: CELL_BREAK in lines[at]):
        if is_table:
            outline.add_table(list(run))
        else:
            for at in run:
                outline.add_line(at)
    return outline.finish()


class _Outline:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._open: list[_Heading] = []
        self._passages: list[Passage] = []

    def finish(self) -> list[Passage]:
        self._close(0)
        return sorted(self._passages, key=lambda passage: (passage.line, passage.part))

    def add_line(self, at: int) -> None:
        level, words = _numbered(self._lines[at])
        if not any(map(str.isalnum, words)):
            return
        next_level, next_words = _numbered(self._lines[at + 1]) if at + 1 < len(self._lines) else (None, "")
        is_heading = bool(next_words) and self._is_heading(level, words, next_level, next_words)
        announces = bool(next_words) and words.endswith(("：", ":"))
        if level is None and is_heading:
            level = self._level_of_unnumbered(next_level)
        elif level is None and announces:
            level = next_level - 0.25 if next_level else _INNERMOST
        if level:
            self._close(level)
        elif self._follows_a_list():
            self._close(self._open[-1].level)
        if self._open and not (is_heading and self._open[-1].level < _OUTERMOST_ITEM - 1):
            self._open[-1].add_item(words, level)

        sentences = _sentences(words)
        passages = self._paragraph(sentences, at, level)
        announcement = passages.pop() if announces else None
        # A heading may be a fact itself: 一年至少认证一次.
        if not is_heading or (_FIGURE.search(words) and size(words) >= _SHORTEST_SENTENCE / 2):
            self._passages += passages
        if level:
            label = _ending(sentences[-1]) if announces else _opening(sentences[0])
            self._open.append(_Heading(level, label, at, is_heading or announces, announcement))

    def add_table(self, rows: list[int]) -> None:
        """Each cell is said with its column's name. A table of two columns is taken as labels and their values."""
        header = self._lines[rows[0]].split(CELL_BREAK)
        has_header = len(rows) > 1 and (len(header) > 2 or not any(map(str.isdigit, "".join(header))))
        has_header &= all(size(cell) < _LONGEST_HEADING for cell in header)
        headings = self._headings() + (("、".join(header),) if has_header and len(header) == 2 else ())
        for at in rows[1:] if has_header else rows:
            cells = self._lines[at].split(CELL_BREAK)
            if has_header and len(header) >= len(cells) > 2:
                named = [f"{name}：{cell}" for name, cell in zip(header, cells, strict=False) if cell]
                row = "；".join(dict.fromkeys(named[1:] if cells[0].isdigit() else named))
            else:
                row = ("：" if len(cells) == 2 else "；").join(dict.fromkeys(filter(None, cells)))
            if self._open:
                self._open[-1].add_item(row, None)
            pieces = enumerate(_pieces(row))
            self._passages += [
                Passage(piece, at, headings, _opening(row) if part else "", part=part) for part, piece in pieces
            ]

    def _is_heading(self, level: float | None, words: str, next_level: float | None, next_words: str) -> bool:
        if words.endswith(("？", "?")):
            return size(words) <= 2 * _LONGEST_HEADING
        if not _is_bare(words):
            return False
        if level:
            return not next_level or next_level > level
        if next_level or _HEADING_WORDS.search(words):
            return True
        # Of bare lines in a row under a lead-in, each is an item, the last one too.
        above = self._open[-1] if self._open and self._open[-1].leads_in else None
        goes_on_a_list = above and above.items and not above.item_level and _is_bare(above.items[-1])
        return not goes_on_a_list and not (above and _is_bare(next_words))

    def _level_of_unnumbered(self, next_level: float | None) -> float:
        """Such a heading stands inside the last numbered heading, and above whatever follows it."""
        numbered = [above.level for above in self._open if above.leads_in and above.level == int(above.level)]
        level = max(_OUTERMOST_ITEM - 1, *(level for level in numbered if level < _INNERMOST), 0) + 0.5
        return min(level, next_level - 0.5) if next_level else level

    def _follows_a_list(self) -> bool:
        """A paragraph after the last item of an announced list is no part of that item."""
        if len(self._open) < 2:
            return False
        above, item = self._open[-2:]
        return bool(above.announcement) and item.level >= _OUTERMOST_ITEM and not item.leads_in

    def _paragraph(self, sentences: list[str], at: int, level: float | None) -> list[Passage]:
        first, *rest = sentences
        above = self._open[-1] if self._open else None
        is_announced_item = above and above.announcement and (level or 0) >= _OUTERMOST_ITEM
        is_fragment = above and above.leads_in and size(first) < _SHORTEST_SENTENCE
        lead_in = above.label if above and (is_announced_item or is_fragment) else ""
        headings = self._headings()
        later = [Passage(sentence, at, headings, _opening(first), part=part) for part, sentence in enumerate(rest, 1)]
        return [Passage(first, at, headings, lead_in=lead_in), *later]

    def _headings(self) -> tuple[str, ...]:
        return tuple(heading.label for heading in self._open)

    def _close(self, level: float) -> None:
        """Ends the headings of this level and below. What one announced, or several short lines, is a list."""
        while self._open and self._open[-1].level >= level:
            heading = self._open.pop()
            items = tuple(heading.items)
            announcement = heading.announcement
            is_short = sum(map(size, items)) < len(items) * _LONGEST_PASSAGE / 2
            if items and (announcement or (heading.leads_in and len(items) > 1 and is_short)):
                start = announcement or Passage(heading.label, heading.line, self._headings())
                text = _opening(" ".join([start.text, *items]), 2 * _LONGEST_PASSAGE)
                self._passages.append(replace(start, text=text, lead_in=start.text, items=items))
            elif announcement:
                self._passages.append(announcement)


def _numbered(line: str) -> tuple[float | None, str]:
    """The level of the line's number, and its words without it."""
    line = _ANSWER_MARK.sub("", line)
    found = _NUMBERING.match(line)
    return (found.lastindex, line[found.end() :]) if found else (None, line)


def _is_bare(words: str) -> bool:
    """Short, and not a sentence."""
    return size(words) <= _LONGEST_HEADING and not re.search(r"[。；;，:：]|[.,]$", words)


def _sentences(paragraph: str) -> list[str]:
    """A very short sentence is often a run-in heading, and stays with the next."""
    sentences: list[str] = []
    for sentence in filter(None, _SENTENCE_END.split(paragraph)):
        first, *rest = _pieces(sentence)
        if sentences and size(sentences[-1]) < _SHORTEST_SENTENCE:
            first = sentences.pop() + (" " if first[0].isascii() else "") + first
        sentences += [first, *rest]
    return sentences


def _pieces(sentence: str, depth: int = 0) -> Iterator[str]:
    """A sentence that is too long to say, cut at its strongest marks into parts of about one length."""
    if size(sentence) <= _LONGEST_PASSAGE:
        yield sentence
    elif depth == len(_CLAUSE_ENDS):
        yield from (sentence[at : at + _LONGEST_PASSAGE] for at in range(0, len(sentence), _LONGEST_PASSAGE))
    else:
        even_size = size(sentence) / math.ceil(size(sentence) / _LONGEST_PASSAGE)
        piece = ""
        for clause in filter(None, _CLAUSE_ENDS[depth].split(sentence)):
            if piece and (size(piece) >= even_size or size(piece + clause) > _LONGEST_PASSAGE):
                yield from _pieces(piece, depth + 1)
                piece = ""
            piece += clause
        yield from _pieces(piece, depth + 1)


def _opening(text: str, length: int = _LONGEST_LABEL) -> str:
    return text[: length * 3 if text.isascii() else length]


def _ending(sentence: str) -> str:
    """A long lead-in keeps its last whole clauses, which say what the list is of."""
    ending = sentence[-len(_opening(sentence)) :]
    return ending if ending == sentence else re.sub(r"^[^，,；;]*[，,；;]\s*(?=.{6})", "", ending)
