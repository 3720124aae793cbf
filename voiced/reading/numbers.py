"""A document's own number, which stands apart from the text. Those that it cites are inside sentences."""

import re

from voiced.reading.words import squeezed

_CODE = r"(?:[^\W\d_]|[(（][^\W\d]{1,4}[)）]){1,16}"
_SERIAL = rf"(?P<code>{_CODE})[〔\[［【(（﹝<〈](?P<year>\d{{4}})[〕\]］】)）﹞>〉](?P<serial>第?[\d-]{{1,8}})号"
_NTH = r"第?[\d一二三四五六七八九十百〇零]{1,6}号"
_ORDER = rf"[^\W\d]{{0,30}}(?:令|公告|通告)[(（]?(?:\d{{4}}年)?{_NTH}[)）]?|\d{{4}}年{_NTH}"
_NUMBER = re.compile(rf"{_SERIAL}|{_ORDER}")
_ALONE = re.compile(rf"[(（]?(?P<number>{_SERIAL}|{_ORDER})[)）]?(?:签发人.{{0,12}})?")
_PROMULGATED = re.compile(rf"[日，]((?:(?!日)[^\W\d]){{2,30}}令(?:\d{{4}}年)?{_NTH})(?:公布|发布)")
_TITLE_END = re.compile(r"[^》](?:通知|意见|决定|批复|通告|公告|通报|办法|规定|方案|细则|函|[(（])(?=[^》]{5,45}$)")
_LONGEST_OPENING = 14


def own_number(labelled: list[str], title: str, opening: list[str]) -> str | None:
    """`labelled` holds the values of 发文字号 fields, and `opening` the lines from the heading on."""
    lines = [squeezed(line[:400]) for line in opening[:_LONGEST_OPENING]]
    title = squeezed(title)
    for value in map(squeezed, labelled):
        if found := _NUMBER.match(value.lstrip("(（")):
            return _standard(found[0])
        if re.fullmatch(r"[^，。：]{1,30}\d号", value):
            return value
    for at, line in enumerate(lines):
        if line.startswith(("(", "（")) and (order := _PROMULGATED.search(line)):
            return _standard(order[1])
        if "。" in line or (line.endswith("：") and len(line) > 20):
            break
        # An order's name and its serial are often on two lines.
        above = lines[at - 1] if at else title
        above = above if above.endswith(("令", "公告", "通告")) and "关于" not in above else ""
        if number := (line[:1] in "第(（12" and _alone(above + line)) or _alone(line) or _ending(line):
            return number
    return _alone(title) or _ending(title) or _leading(title)


def is_number(line: str) -> bool:
    return bool(_alone(squeezed(line[:100])))


def _alone(line: str) -> str | None:
    found = _ALONE.fullmatch(line)
    return _standard(found["number"]) if found and not re.search("关于|的", line) else None


def _ending(title: str) -> str | None:
    """The number at the end of a title: 关于……的通知（某政发〔2024〕1号）."""
    if not title.endswith(("号", "号)", "号）")) or "解读" in title:
        return None
    for end in reversed(list(_TITLE_END.finditer(title))):
        if number := _alone(title[end.end() :]):
            return number
    return None


def _leading(title: str) -> str | None:
    found = _NUMBER.match(title.lstrip("(（【"))
    is_own = found and not re.search("解读|关于|贯彻|落实|转发|废止", found[0]) and "解读" not in title
    return _standard(found[0]) if found and is_own else None


def _standard(number: str) -> str:
    if found := re.fullmatch(_SERIAL, number):
        return f"{found['code']}〔{found['year']}〕{found['serial']}号"
    return re.sub("[()（）]", "", number).removeprefix("中华人民共和国")
