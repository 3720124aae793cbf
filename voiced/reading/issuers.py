"""Who issued a document."""

import re

from voiced.reading.dates import is_date
from voiced.reading.fields import Fields
from voiced.reading.words import squeezed

_ENDING = (
    "政府|办公[室厅]|委员会|[局厅部委院办署处所会站]|中心|小组|银行|公司|大学|学校|[总支大]队|[妇残工]联|街道|海关"
)
_ORGAN = re.compile(rf"[\w（）()、 ]{{2,80}}(?:{_ENDING})")
_IN_TITLE = re.compile(rf"([^\W\d][\w、 ]{{1,80}}?(?:{_ENDING})) ?(?:关于|印发|转发|令|公告|通告)")
_ENACTED = re.compile(
    r"[(（]\d{4}年\d+月\d+日(?P<place>\w{0,12}?)第\w{1,4}届(?P<congress>\w{0,12}?人民代表大会(?:常务委员会)?)"
)
_FORMAL = re.compile("通知|公告|通告|公示|办法|规定|条例|意见|决定|方案|细则|批复|通报")
_SEAL = re.compile(r"[(（](?:盖?章|代章|印)[)）]$")


def issuer(labelled: Fields, title: str, number: str | None, body: list[str]) -> str | None:
    """A page's source may be whoever reprinted it, so it counts last, and only for an official document."""
    named = [name for name in labelled.get("issuer", []) if 1 < len(name) <= 100]
    named += filter(_ORGAN.fullmatch, labelled.get("publisher", []))
    if found := _IN_TITLE.match(title):
        named.append(found[1])
    if signed := signature(body):
        named.append(signed[0])
    if found := next(filter(None, (_ENACTED.match(squeezed(line[:100])) for line in body[:6])), None):
        named.append(found["place"] + found["congress"])
    if number and (found := _IN_TITLE.match(number)):
        named.append(found[1])
    if _FORMAL.search(title):
        named += filter(_ORGAN.fullmatch, labelled.get("source", []))
    return named[0] if named else None


def signature(body: list[str]) -> tuple[str, str] | None:
    """The first names with a date below them, and that date as written."""
    for at, line in enumerate(body):
        if len(line) > 60 or not line.endswith("日"):
            continue
        name, _, day = line.rpartition(" ")
        if is_date(day) and _ORGAN.fullmatch(name):
            return name, day
        names: list[str] = []
        for above in reversed(body[max(at - 6, 0) : at] if is_date(squeezed(line)) else []):
            if not _ORGAN.fullmatch(above := _SEAL.sub("", above[:100])):
                break
            names.insert(0, above)
        if names:
            return " ".join(names), squeezed(line)
    return None
