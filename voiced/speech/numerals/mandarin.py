"""Numbers as Mandarin speakers say them. Early rules rewrite a form into a plainer one, and the last reads numbers."""

import re

from cn2an import an2cn

from voiced.speech.numerals.rules import (
    DASH,
    DATE,
    DAY,
    DOCUMENT_YEAR,
    MASKED,
    MOBILE,
    MONTH,
    NUMBER,
    STANDARD,
    TIME,
    YEAR,
    RuleMatch,
    rules,
    spelled,
)

_MAX_CARDINAL_DIGITS = 16
_DIGITS = str.maketrans("0123456789", "零一二三四五六七八九")
_CURRENCIES = {"¥": "元", "$": "美元", "€": "欧元", "£": "英镑"}
_UNITS = {"km/h": "公里每小时", "km²": "平方公里", "m²": "平方米", "m³": "立方米", "km": "公里", "cm": "厘米"}
_UNITS |= {"mm": "毫米", "m": "米", "kg": "公斤", "mg": "毫克", "g": "克", "ml": "毫升", "mL": "毫升", "kWh": "千瓦时"}
_SIGNS = {"×": "乘", "÷": "除以", "+": "加", "=": "等于", ":": "比", "≥": "大于等于", "≤": "小于等于"}
_SIGNS |= {">": "大于", "<": "小于", "±": "正负", "≈": "约"}
# Before these a number counts something, so 2 is 两.
_MEASURE = (
    "(?:[个位名人次天周岁秒份张件条项种类本套家户台辆间只笔页篇倍成遍趟场门所座款批轮封箱瓶杯袋片颗口"
    "元块角毛米斤吨克升寸亩度点百千万亿]|年(?!级)|日[内后前]|小时|分钟|星期|公[里斤顷]|[厘毫]米|毫[克升]|平方|立方|[美欧港]元|英镑)"
)
_QUANTITY = rf"(?:\.\d|,\d{{3}}|[%‰°]|[多余]?{_MEASURE})"
_NO_QUANTITY = rf"(?!\d|(?:{DASH}\d{{1,16}})?{_QUANTITY})"
_COUNTS = re.compile(rf"(?:[到至或]\d{{1,3}})?{_MEASURE}")
_CALL = "电话|热线|手机|号码|拨打?|致电|传真|分机|客服|[一-鿿]转"
_LABEL = "邮编|编码|编号|代码|尾号|验证码|密码|[账卡单证工文引案]号"


def _digits(text: str) -> str:
    return text.translate(_DIGITS)


def _dialled(text: str) -> str:
    """Digit by digit, with a pause between groups. 幺 cannot be misheard as 七."""
    return "，".join(_digits(group.replace("1", "幺")) for group in re.findall(r"[\dX]+", text))


def _masked(found: RuleMatch) -> str:
    if found["only_tail"]:
        return "尾号" + _dialled(found["only_tail"])
    return _dialled(found["head"] or found["only_head"]) + "星星星星" + _dialled(found["tail"] or "")


def _mobile(found: RuleMatch) -> str:
    return ("加" if found["country"] else "") + _dialled(" ".join(filter(None, found.groups())))


def _standard(found: RuleMatch) -> str:
    numbers = "，".join(filter(None, found.group("serial", "part", "year")))
    return _digits(f"{spelled(found['body'])} {numbers.replace('.', '点')}")


def _month_and_day(found: RuleMatch) -> str:
    return f"{_cardinal(found[1])}月{_cardinal(found[2]) if found[2] else ''}"


def _time(found: RuleMatch) -> str:
    minute = int(found["minute"])
    second = int(found["second"] or 0)
    minutes = f"{('零' if 0 < minute < 10 else '')}{_cardinal(str(minute))}分" if minute or second else ""
    return f"{int(found['hour'])}点{minutes}" + (f"{second}秒" if second else "")


def _price(found: RuleMatch) -> str:
    yuan, jiao, fen = found.groups()
    if jiao == fen == "0":
        return f"{yuan}元"
    whole = "" if yuan == "0" else f"{yuan}元" + ("零" if jiao == "0" else "")
    return whole + (f"{jiao}角" if jiao != "0" else "") + (f"{_digits(fen)}分" if fen != "0" else "")


def _share(found: RuleMatch) -> str:
    base = "百分之" if found["mark"] == "%" else "千分之"
    ends = filter(None, (found["low"], found["high"]))
    return ("负" if found["minus"] else "") + "到".join(base + _cardinal(end) for end in ends)


def _temperature(found: RuleMatch) -> str:
    return found["degrees"].replace("-", "零下") + ("华氏度" if found["scale"] == "F" else "度")


def _cardinal(number: str) -> str:
    whole, _, decimals = number.replace(",", "").partition(".")
    words = _digits(whole) if len(whole) > _MAX_CARDINAL_DIGITS else str(an2cn(whole))
    return f"{words}点{_digits(decimals)}" if decimals else words


def _number(found: RuleMatch) -> str:
    words = _cardinal(found["number"])
    if found["ordinal"]:
        return "第" + words
    if words == "二" and _COUNTS.match(found.string, found.end()):
        return "两"
    return re.sub("^二(?=[百万亿])|二(?=千)", "两", words)


BEFORE_MARKDOWN = rules(
    (MASKED, _masked),
    (rf"{DOCUMENT_YEAR}(第?) ?(\d{{1,6}}) ?号", lambda m: f"{_digits(m['year'])}年{m[2]}{_cardinal(m[3])}号"),
)

AFTER_MARKDOWN = rules(
    (STANDARD, _standard),
    (r"(?<=\d) (?=[一-鿿%‰°])|(?<=[一-鿿¥$€£]) (?=\d)", ""),
    (DATE, r"\g<year>年\g<month>月\g<day>日"),
    (rf"({YEAR})[-/](0[1-9]|1[0-2]){_NO_QUANTITY}", r"\1年\2月"),
    # Numbers to dial or to quote
    (MOBILE + _NO_QUANTITY, _mobile),
    (r"(?<![\d.])(?:[(（]0\d{2,3}[)）] ?|0\d{2,3}[- ])\d{3,8}(?:-\d{1,5})?(?!\d)", lambda m: _dialled(m[0])),
    (rf"(?<![\d.])[48]00[- ]\d{{3,4}}[- ]\d{{3,4}}{_NO_QUANTITY}", lambda m: _dialled(m[0])),
    (
        rf"((?:{_CALL}|{_LABEL})[是为]?[:：]? ?)"
        rf"(\d{{3,20}}(?:[-、/或和]\d{{3,20}}){{0,4}})(?!\d|{_QUANTITY}|年)",
        lambda m: m[1] + re.sub(r"\d+", lambda group: _dialled(group[0]), re.sub("[-/]", "，", m[2])),
    ),
    (r"(?<![\d.,])\d{3,6}(?=[”\"]?[一-鿿]{0,6}热线|电话|报警|急救|火警)" + _NO_QUANTITY, lambda m: _dialled(m[0])),
    (rf"(?<![\d.,¥$])(?:123\d\d|9[56]\d{{3}}|10086|10010)(?<!00){_NO_QUANTITY}", lambda m: _dialled(m[0])),
    (rf"(?<![\d.,¥$])\d{{7,}}+(?<!000)X?{_NO_QUANTITY}", lambda m: _dialled(m[0])),
    (r"(?<![\d.])\d{3,4}(?=室|房间|号房)", lambda m: _dialled(m[0])),
    (rf"(?<=[A-Z])\d{{3,}}+(?!{_QUANTITY})|(?<=[A-Z])\d{{3,4}}(?=次)", lambda m: _dialled(m[0])),
    (r"(?<![\d.])\d{1,4}(?:\.\d{1,4}){2,}+", lambda m: "点".join(map(_cardinal, m[0].split(".")))),
    (r"(?<![\d:-])\d{1,4}(?:-\d{1,4}){2,}+(?![\d:])", lambda m: _digits(m[0]).replace("-", "杠")),
    # Times, years and ranges
    (r"((?:比例|比分)[是为]?\d{1,3})[:：](?=\d)", r"\1比"),
    (TIME, _time),
    (rf"({YEAR}){DASH}({YEAR})(?=年|(?!{_QUANTITY}))", lambda m: f"{_digits(m[1])}到{_digits(m[2])}"),
    (rf"(?:(?<=[\d%‰年月日号点分秒时元万岁度])|(?<=°[CF])){DASH}(?=-?[¥$€£]?\d)", "到"),
    (rf"(?<=周[一二三四五六日]){DASH}(?=周)|(?<=[一-鿿])~(?=[一-鿿])", "到"),
    (rf"(?<![.,]){YEAR}(?=[年届版级]|[学财]年|[到至]{YEAR}年)", lambda m: _digits(m[0])),
    (rf"(?<![\d.])({MONTH})月(?:({DAY})(?=[日号]))?", _month_and_day),
    (r"(?<![\d.])0(\d)(?=[日号点时分秒])", r"\1"),
    # Amounts
    (
        rf"([¥$€£])({NUMBER}(?:[万亿]?到{NUMBER})?(?:万亿|[万亿])?)(?:美?元)?",
        lambda m: m[2] + _CURRENCIES[m[1]],
    ),
    (r"(?<![\d.,])(\d[\d,]{0,19}+)\.(\d)(\d)元", _price),
    (rf"(?P<minus>(?<!\w)-)?(?:(?P<low>{NUMBER})[到至])?(?P<high>{NUMBER})(?P<mark>[%‰])", _share),
    (rf"(?P<degrees>-?{NUMBER}(?:[到至]-?{NUMBER})?)(?:° ?(?P<scale>[CF])?|(?:摄氏)?度(?![一-鿿]))", _temperature),
    (rf"(?<=\d) ?({'|'.join(_UNITS)})(?![A-Za-z])", lambda m: _UNITS[m[1]]),
    (r"(?<=[元次个米斤里克度])/(?=[人年月日天次件户吨度]|小时|平方|公[里斤])", "每"),
    (r"(?<![\d/.])(\d{1,3})/(\d{1,4})(?![\d/.])", lambda m: f"{_cardinal(m[2])}分之{_cardinal(m[1])}"),
    (r"(?<=\d) ?([×÷+=:]) ?(?=\d)|([≥≤<>±≈]) ?(?=[\d百千])", lambda m: _SIGNS[m[1] or m[2]]),
    (r"(?<![\w-])-(?=\d)", "负"),
    (r"(?<![\d.,])0\d++(?!\.\d)", lambda m: _digits(m[0])),
    (rf"(?P<ordinal>第)?(?P<number>{NUMBER})", _number),
)
