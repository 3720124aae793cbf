"""Reads a question about the weather: where, and for which day."""

import re
from datetime import date

from voiced.evidence.phrases import keywords
from voiced.evidence.purpose import Purpose, purpose_of
from voiced.evidence.question import services_in
from voiced.language import ENGLISH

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
        if found and not services_in(question) and purpose_of(question) is not Purpose.OTHER
        else None
    )
