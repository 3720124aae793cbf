"""The parts of a service guide: conditions, materials, time limit and place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from voiced.reading.words import CELL_BREAK

_SECTION_NAMES = {
    "conditions": "(?:办理|申请|受理|申办|申领|申报|参保|报名|补贴|许可)(?:条件|对象|范围)|适用对象|服务对象"
    "|eligibility|who can apply|conditions|requirements",
    "materials": "(?:办理|申请|申报|申办|申领|报名|提交|所需|[需应]提交的?|[需应]提供的?)(?:材料|资料)(?:清单|目录)?"
    "|材料(?:清单|目录)|required documents|documents(?: required| needed)?|what you need",
    "time_limit": "(?:法定|承诺)?(?:办理|办结|审批|审核)(?:时限|期限|时长)|(?:法定|承诺)(?:时限|期限)|时限"
    "|processing time|time limit|how long it takes",
    "place": "(?:办理|受理|申请|申办|办事|办公|报名|窗口)(?:时间[和及与、])?(?:地点|地址|窗口|场所)(?:[和及与、]时间)?"
    "|地点|where to (?:apply|go)|location|address",
}
_OTHER_SECTION = (
    r"(?:办理|办公|受理|申请|收费|咨询|监督|投诉|设定|政策|注意|联系|温馨|常见)\w{2,3}|fees?|contact|how to apply"
)
_ORDINAL = "[一二三四五六七八九十]{1,3}"
# One group for each level, outermost first.
_NUMBERING = re.compile(
    rf"(第{_ORDINAL}[章节])|({_ORDINAL}[、.．]|0\d )|([（(]{_ORDINAL}[)）])|(\d\d?[、.．](?!\d))|([（(]\d\d?[)）])"
)
_HEADING = re.compile(
    rf"[ 【\[■●◆▶]*(?:{'|'.join(f'(?P<{name}>{words})' for name, words in _SECTION_NAMES.items())}|{_OTHER_SECTION})"
    r"(?: ?[】\]:：|。]+ ?(?P<rest>.*)|[?？]?)",
    re.IGNORECASE,
)
# For guides that word their headings freely: "一、分梯度申报条件".
_LOOSE_HEADING = re.compile(
    "(?P<conditions>条件|人群范围|(?:参保|申[请报]|报名)要求)|(?P<materials>材料|资料)|(?P<time_limit>时限|需要多久)"
    "|(?P<place>地点|[在去到]哪[里儿]?(?:办|申))"
)
_LONGEST_HEADING = 24
_PART = 2
_UNNUMBERED = 9


@dataclass
class _Section:
    level: int
    lines: list[str] = field(default_factory=list)
    own_points: int | None = None

    def ends_at(self, level: int, by_heading: bool) -> bool:
        if by_heading:
            return level <= self.level or level == _UNNUMBERED
        if not self.lines:
            self.own_points = level
        return level != self.own_points and level <= (_PART if self.level == _UNNUMBERED else self.level)


def sections(lines: Iterable[str]) -> dict[str, str]:
    """Each from its first heading to the next of the same level. A line that its format marks as one starts with #."""
    standard: dict[str, list[str]] = {}
    loose: dict[str, list[str]] = {}
    unfinished: list[_Section] = []
    for marked in _one_field_a_line(lines):
        line = marked.lstrip("# ")
        numbering = _NUMBERING.match(line)
        level = (numbering and numbering.lastindex) or _UNNUMBERED
        heading = _HEADING.fullmatch(line, numbering.end() if numbering else 0)
        is_title = bool(heading) or marked != line
        if numbering or is_title:
            unfinished = [section for section in unfinished if not section.ends_at(level, is_title)]
        for section in unfinished:
            section.lines.append(line)
        if heading:
            found = standard
            name = next((name for name in _SECTION_NAMES if heading[name]), None)
        elif len(line) <= _LONGEST_HEADING and (is_title or level <= _PART or line.endswith(("？", "?"))):
            words = _LOOSE_HEADING.search(line)
            found = loose
            name = words and words.lastgroup
        else:
            continue
        if name and not found.get(name):
            unfinished = [section for section in unfinished if section.lines]
            unfinished.append(_Section(level, [heading["rest"]] if heading and heading["rest"] else []))
            found[name] = unfinished[-1].lines
    return {name: "\n".join(kept) for name in _SECTION_NAMES if (kept := standard.get(name) or loose.get(name))}


def _one_field_a_line(lines: Iterable[str]) -> Iterator[str]:
    """A guide's table often has two labels in a row, each followed by its value, or its labels as the header."""
    header: list[str] = []
    for line in (line.strip().strip("| ") for line in lines):
        cells = line.split(CELL_BREAK)
        pairs: Iterable[tuple[str, str]] = ()
        if len(cells) == len(header):
            pairs = zip(header, cells, strict=True)
            header = []
        elif len(cells) > 2 and any(is_heading(left) and is_heading(right) for left, right in pairwise(cells)):
            header = cells
        elif len(cells) % 2 == 0 and any(map(is_heading, cells[::2])):
            pairs = zip(cells[::2], cells[1::2], strict=True)
        elif any(map(str.isalnum, line)):
            header = []
            yield line
        yield from (f"# {label}{CELL_BREAK}{value}" for label, value in pairs)


def is_heading(line: str) -> bool:
    return bool(_HEADING.fullmatch(line))
