"""The labelled values of a byline or a metadata table: 发文机关, 发文字号, 发布日期 and the like."""

import re
from collections.abc import Iterator
from itertools import pairwise

from voiced.reading.words import CELL_BREAK, is_sentence, squeezed

_LABELS = {
    "published": "发布日期 发布时间 发表时间 发表日期 公开日期 公开时间 发稿时间 上网日期 发布于 发表于"
    " 發布日期 發佈日期 published posted",
    "dated": "日期 时间 信息时间 添加时间 录入时间 上传时间 创建时间 date",
    "revised": "更新时间 更新日期 公布日期 发文日期 发文时间 生成日期 updated",
    "number": "发文字号 发文文号 文件文号 文件字号 文件编号 发文编号 发布文号 公文字号 文件号 发文号 文号",
    "issuer": "发文机关 发文机构 发文单位 制发机关 制定机关 颁布单位 颁布机关 印发单位 实施主体 实施机关",
    "publisher": "发布机构 发布机关 发布单位 发布部门 公开单位 所属机构",
    "source": "来源 信息来源 文章来源 稿件来源 内容来源 source",
    "title": "标题 名称 信息名称 信息标题 文件名称 文件标题 公文名称 公文标题 事项名称",
    "status": "有效性 是否有效 文件状态 效力状态 效力状况 时效 时效性",
    "expires": "失效日期 废止日期",
    "other": "索引号 信息索引号 索取号 主题分类 主题词 关键词 关键字 成文日期 成文时间 实施日期 施行日期 生效日期"
    " 印发日期 有效期 统一编号 登记号 体裁 体裁分类"
    " 组配分类 公文种类 公开方式 公开范围 公开时限 信息分类 所属主题 内容概述 作者 编辑 责任编辑 字号 字体 字体大小"
    " 浏览字号 浏览次数 浏览量 访问量 点击数 点击量 点击 阅读 阅读次数 分享 分享到",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}
_ANY = "|".join(" ?".join(label) for label in sorted(_KINDS, key=len, reverse=True))
_RUN_ON = "|".join(
    label for label in sorted(_KINDS, key=len, reverse=True) if len(label) > 3 or label in ("来源", "文号")
)
# Short labels must start a word, or 报名时间 would be read as 时间. Labels are often padded with spaces to align.
_LABEL = re.compile(
    rf"(?<![^\W\d])(?P<word>{_ANY})(?: on)? ?(?:[:：︰\]】]|\||$|(?<= )(?=\d{{4}}))|(?P<run_on>{_RUN_ON}) ?[:：]"
    r"|^(?P<first>索引号|发文字号|发布日期|发布时间|成文日期|发文机关|发布机构)(?=[^，]{1,40}$)",
    re.IGNORECASE,
)
_ONLY_METADATA = re.compile("索[引取]号|[发成]文|文号|发布(?:日期|时间|机构)|来源：")
_LONGEST_LINE = 400
Fields = dict[str, list[str]]


def is_labelled(line: str) -> bool:
    found = _LABEL.search(line[:60])
    return bool(found and len(line) <= _LONGEST_LINE and "。" not in line and not is_sentence(line[: found.start()]))


def awaits_value(line: str) -> bool:
    return is_labelled(line) and any(found.end() == len(line) for found in _LABEL.finditer(line))


def is_metadata_table(rows: list[str]) -> bool:
    """A table of data may have a column called 文号 too, but it starts with a serial number or runs on for longer."""
    starts_with_label = any(_LABEL.match(row) for row in rows[:3])
    return len(rows) < 16 and starts_with_label and any(_ONLY_METADATA.search(squeezed(row)) for row in rows)


def fields(lines: list[str]) -> Fields:
    """Each kind of label's values, in order. A value may be in the next cell, on the next line, or in the row below."""
    found: Fields = {}
    for line, following in pairwise([*lines, ""]):
        for label, value in _pairs(line, following) if is_labelled(line) else ():
            if value := value.strip(" |:：[]【】"):
                found.setdefault(_KINDS.get(squeezed(label).lower(), "other"), []).append(value)
    return found


def _pairs(line: str, following: str) -> Iterator[tuple[str, str]]:
    cells = line.split(CELL_BREAK)
    below = following.split(CELL_BREAK)
    if len(cells) == len(below) > 2 and all(squeezed(cell) in _KINDS for cell in cells[:3]):
        yield from zip(cells, below, strict=True)
        return
    for label, after in pairwise([*_LABEL.finditer(line), None]):
        if label:
            value = line[label.end() : after and after.start()].lstrip(" |").partition(CELL_BREAK)[0]
            stands_alone = not value and not after and not is_labelled(following)
            yield label[label.lastgroup or 0], following if stands_alone else value
