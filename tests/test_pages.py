import pytest

from tests.world import GUIDE
from voiced.tools.extract import extract, sections


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (GUIDE.replace("utf-8", "gb2312").encode("gbk"), "text/html"),
        (GUIDE.replace('<meta charset="utf-8">', "").encode("gbk"), "text/html; charset=gbk"),
        (GUIDE.replace('<meta charset="utf-8">', "").encode("gbk"), "text/html"),
        (GUIDE.replace("\n", "\r\n").encode("utf-8-sig"), "text/html"),
        (GUIDE.encode("utf-16"), "text/html"),
    ],
    ids=["meta", "header", "undeclared", "bom", "utf-16"],
)
def test_a_page_reads_the_same_however_it_is_encoded(body, content_type):
    assert extract(body, content_type) == extract(GUIDE.encode(), "text/html")


@pytest.mark.parametrize(
    "text",
    [
        "一、申请条件\n甲\n二、申请材料\n乙\n三、办理流程\n丁\n四、办结时限\n丙",
        "一、分梯度申报条件：找准定位\n甲\n二、要带哪些材料？\n乙\n三、申报渠道\n丁\n四、审批的时限\n丙",
        "【受理条件】甲\n【所需材料】乙\n【承诺时限】丙\n【咨询电话】丁",
        "| 办理条件 | 甲 |\n|---|---|\n| 办理材料 | 乙 |\n| 法定办结时限 | 丙 |\n| 收费标准 | 丁 |",
        "## Who can apply?\n甲\n## What you need\n乙\n## Processing time\n丙\n## Other\n丁",
    ],
)
def test_sections_under_the_headings_that_guides_use(text):
    assert sections(text) == {"conditions": "甲", "materials": "乙", "time_limit": "丙"}
