"""Reads a request for a table: of what, and how far back."""

import re
from dataclasses import dataclass
from datetime import date

from voiced.agent.everyday.numbers import NUMBER, number
from voiced.evidence.phrases import keywords
from voiced.gateway.addresses import WRITTEN_ADDRESS

_TABLE = re.compile(
    r"(?:整理|汇总|做|列(?=[成一个张])|导出|生成|弄|制作)[成为到出]?(?:一?[个张份])?(?:表格?|excel|csv)"
    r"|\b(?:make|create|build|put|save)\b(?=.*\b(?:table"
    r"|spreadsheet)\b)|\b(?:in(?:to)? |as )?an? (?:table|spreadsheet)\b",
    re.IGNORECASE,
)
_TAKE = re.compile(r"[取拿抓存]下来|下载|导出|保存|整理|\b(?:download|get|fetch|save)\b", re.IGNORECASE)
_NAMES = re.compile(r"名单|\b(?:name list|list of names)\b", re.IGNORECASE)
_PERIOD = re.compile(
    rf"(?:最近|近|过去|这|上|\b(?:the )?(?:last|past) )(?P<count>{NUMBER}|半|几)?个? ?"
    r"(?P<unit>天|周|星期|月|年|days?|weeks?|months?|years?)(?:['’]s?|以?来|之?内)?"
    r"|(?P<this>本月|今年|本周|\bthis (?:week|month|year))(?:以来|['’]s)?",
    re.IGNORECASE,
)
# These only say "the latest", which a table holds anyway, or that the documents are out.
_NEWEST = re.compile(
    "最[近新]|[近新][期来]|近日|刚刚?|(?:新近?)?(?:[发公颁]布|出台|印发|发出?)(?=的|政|文|通|公)|新的|所有|全部|一下|[里上]面?的"
    r"|\b(?:recent(?:ly)?|latest|new(?:est|ly)?|all|published|issued|released)\b",
    re.IGNORECASE,
)
_COUNT = re.compile(
    rf"(?:最近|最新|前|\b(?:last|latest) )的?({NUMBER})(?:[篇份条个](?!月|星期)| (?=doc|pol|not))", re.IGNORECASE
)
_DAYS = {"天": 1, "d": 1, "周": 7, "星": 7, "w": 7, "月": 31, "m": 31, "年": 366, "y": 366}


@dataclass(frozen=True)
class TableRequest:
    topic: str
    kind: str
    days: int | None
    count: int | None
    url: str | None


def table_request(question: str) -> TableRequest | None:
    address = WRITTEN_ADDRESS.search(question)
    text = WRITTEN_ADDRESS.sub(" ", question)
    is_names = bool(_NAMES.search(text))
    if not (_TABLE.search(text) or (is_names and _TAKE.search(text))):
        return None
    count = _COUNT.search(text)
    period = _PERIOD.search(text)
    rest = _TAKE.sub(" ", _TABLE.sub(" ", _PERIOD.sub(" ", _COUNT.sub(" ", text))))
    topic = keywords(_NEWEST.sub(" ", rest))[:100] or "政策文件"
    kind = "names" if is_names else "documents"
    return TableRequest(topic, kind, period and _days(period), count and int(number(count[1])), address and address[0])


def _days(period: re.Match[str]) -> int:
    """ "Last month" reaches back to the first of that month, so that it holds both things that people mean by it."""
    today = date.today()
    so_far = {7: today.weekday(), 31: today.day - 1, 366: today.timetuple().tm_yday - 1}
    if this := period["this"]:
        return max(so_far[_DAYS[this[1] if not this.isascii() else this[5].lower()]], 1)
    unit = _DAYS[period["unit"][0].lower()]
    if not period["count"] and period[0].lower().startswith(("上", "last")):
        return unit + so_far.get(unit, 0)
    count = {"半": 0.5, "几": 3}.get(period["count"]) or number(period["count"] or "1")
    return round(count * unit)
