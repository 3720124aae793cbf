"""How the built-in agent reads a question."""

import re
from dataclasses import dataclass
from datetime import date

from voiced.agent.everyday.numbers import NUMBER, number
from voiced.gateway.addresses import WRITTEN_ADDRESS
from voiced.language import ENGLISH
from voiced.tools.keywords import keywords

_LOOKUP = re.compile(
    "查|搜|找|办|申[请领报]|指南|政策|条件|材料|流程|手续|规定|通知|公告|补贴|报销|缴|提取|领取|登记|社保|医保|公积金|证"
    r"|标准|低保|落户|入户|入学|退休|养老|文件|https?://"
    r"|\b(?:look|find|search|check|apply|renew|register|replace|guide|policy|permit|licen[cs]e|documents|eligib\w+"
    r"|how (?:do|can|to))\b",
    re.IGNORECASE,
)
_BEYOND_LOOKUP = re.compile(
    r"翻译|写[一个首篇封]|笑话|故事|比较|对比|总结|\b(?:translate|write|joke|story|compare|summari[sz]e)\b",
    re.IGNORECASE,
)
_TABLE = re.compile(
    r"(?:整理|汇总|做|列(?=[成一个张])|导出|生成|弄|制作)[成为到出]?(?:一?[个张份])?(?:表格?|excel|csv)"
    r"|\b(?:make|create|build|put|save)\b(?=.*\b(?:table"
    r"|spreadsheet)\b)|\b(?:in(?:to)? |as )?an? (?:table|spreadsheet)\b",
    re.IGNORECASE,
)
_TAKE = re.compile(r"[取拿抓存]下来|下载|导出|保存|整理|\b(?:download|get|fetch|save)\b", re.IGNORECASE)
_NAMES = re.compile(r"名单|\b(?:name list|list of names)\b", re.IGNORECASE)
_PERIOD = re.compile(
    rf"(?:最近|近|过去|这|\b(?:the )?(?:last|past) )(?P<count>{NUMBER}"
    r"|半)?个? ?(?P<unit>天|周|星期|月|年|days?|weeks?|months?|years?)(?:'s|以?来|内)?"
    r"|(?P<this>本月|今年|本周)(?:以来)?",
    re.IGNORECASE,
)
_COUNT = re.compile(
    rf"(?:最近|最新|前|\b(?:last|latest) )的?({NUMBER})(?:[篇份条个](?!月|星期)| (?=doc|pol|not))", re.IGNORECASE
)
_DAYS = {"天": 1, "d": 1, "周": 7, "星": 7, "w": 7, "月": 31, "m": 31, "年": 366, "y": 366}
_WEATHER = re.compile(
    r"天气(?:预报)?|气温|温度|多少度|几度|(?:会不会|会|有没有|有)?下?[雨雪](?=[吗么？?]|$)|(?:要不要|要|用不用|需要)?带伞|冷不冷|热不热"
    r"|\b(?:weather|forecast|temperature|rain|snow)\b",
    re.IGNORECASE,
)
_AHEAD = {"大后天": 3, "后天": 2, "day after tomorrow": 2, "明天": 1, "tomorrow": 1}
_WEEKDAYS = dict(zip("一二三四五六日天末", [*range(7), 6, 5], strict=True))
_WEEKDAYS |= {name.lower(): index for index, name in enumerate(ENGLISH.lines.weekdays)} | {"weekend": 5}
_WEEKDAY = re.compile(
    rf"(?:(?P<next>下{{1,2}}个?|next )|这个?|本|this )?(?:周|星期|礼拜|\b(?=[a-z]))(?P<name>{'|'.join(_WEEKDAYS)})",
    re.I,
)
_WEATHER_FILLER = re.compile(
    r"今天|今晚|现在|外面|上午|下午|晚上|是|\b(?:today|now|like|will|it|be|going|on|s)\b", re.IGNORECASE
)
_SECTIONS = {
    "conditions": r"条件|资格|谁[能可]|\b(?:conditions?|eligib\w+|who)\b",
    "materials": r"材料|资料|证件|带(?:什么|哪些)|\b(?:documents?|papers?|bring)\b",
    "time_limit": r"时限|多久|多长时间|几天|\b(?:how long|time limit)\b",
    "place": r"地点|地址|哪[里儿]?办|[在去]哪[里儿]?|\b(?:where|address)\b",
}
_EMPTY_WORDS = re.compile(
    r"需要|要|办理?|申请|能|可以|好|下来|它|这个|还|才|准备|\b(?:it|take|get|that|should|go|apply|and)\b", re.IGNORECASE
)
_MORE = re.compile(
    r"\W*(?:请|再)?(?:继续|接着说|还有呢|然后呢|多说一?点|详细说?一?[点下]|更多|(?:tell me )?more|go on|continue)\W*",
    re.IGNORECASE,
)
_FRESH = re.compile(r"最新|重新|上网|\b(?:latest|online|again)\b", re.IGNORECASE)


@dataclass(frozen=True)
class TableRequest:
    topic: str
    kind: str
    days: int | None
    count: int | None
    url: str | None


def is_lookup(question: str) -> bool:
    return bool(_LOOKUP.search(question)) and not _BEYOND_LOOKUP.search(question)


def wants_fresh(question: str) -> bool:
    return bool(_FRESH.search(question))


def wants_more(question: str) -> bool:
    return bool(_MORE.fullmatch(question))


def address_in(question: str) -> str | None:
    return found[0] if (found := WRITTEN_ADDRESS.search(question)) else None


def sections_asked(question: str) -> list[str]:
    return [name for name, pattern in _SECTIONS.items() if re.search(pattern, question, re.IGNORECASE)]


def has_own_topic(question: str) -> bool:
    """False for "要带什么材料", which is about what went before."""
    return (
        len(
            keywords(
                _EMPTY_WORDS.sub(" ", re.sub("|".join(_SECTIONS.values()), " ", question, flags=re.IGNORECASE))
            ).replace(" ", "")
        )
        > 1
    )


def table_request(question: str) -> TableRequest | None:
    url, text = address_in(question), WRITTEN_ADDRESS.sub(" ", question)
    is_names = bool(_NAMES.search(text))
    if not (_TABLE.search(text) or (is_names and _TAKE.search(text))):
        return None
    count, period = _COUNT.search(text), _PERIOD.search(text)
    rest = _TAKE.sub(" ", _TABLE.sub(" ", _PERIOD.sub(" ", _COUNT.sub(" ", text))))
    topic = keywords(re.sub("最近|最新|发布|所有|全部|一下|[里上]面?的", " ", rest))[:100] or "政策文件"
    return TableRequest(
        topic, "names" if is_names else "documents", period and _days(period), count and int(number(count[1])), url
    )


def weather_request(question: str) -> tuple[str, int] | None:
    """The place, or "", and how many days ahead."""
    if not _WEATHER.search(question) or re.search("补贴|津贴|政策|通知|标准|规定|要求|办理|申请", question):
        return None
    ahead = next((days for word, days in _AHEAD.items() if word in question.casefold()), 0)
    if weekday := _WEEKDAY.search(question):
        ahead = _WEEKDAYS[weekday["name"].lower()] - date.today().weekday()
        ahead = ahead + 7 * max(weekday["next"].count("下"), 1) if weekday["next"] else ahead % 7
    rest = re.sub("|".join([*_AHEAD, _WEEKDAY.pattern]), " ", _WEATHER.sub(" ", question), flags=re.IGNORECASE)
    return keywords(_WEATHER_FILLER.sub(" ", rest))[:60], ahead


def weather_follow_up(question: str, *, city_was_asked: bool) -> tuple[str, int] | None:
    """ "明天呢", "那上海呢", "and tomorrow", or the bare name of the city that was asked for."""
    if not city_was_asked and not re.search(r"呢\W*$|^(?:and|(?:what|how) about) ", question, re.IGNORECASE):
        return None
    found = re.fullmatch(
        r"(?:那么?|and |what about |how about )?(\w{2,6}?|[a-z ]{3,24})呢?\W*", question, re.IGNORECASE
    )
    return (
        weather_request(f"{found[1]} 天气")
        if found and not is_lookup(question) and not _BEYOND_LOOKUP.search(question)
        else None
    )


def _days(period: re.Match[str]) -> int:
    today = date.today()
    if period["this"]:
        return max(
            {"本月": today.day - 1, "本周": today.weekday(), "今年": today.timetuple().tm_yday - 1}[period["this"]], 1
        )
    count = 0.5 if period["count"] == "半" else number(period["count"] or "1")
    return round(count * _DAYS[period["unit"][0].lower()])
