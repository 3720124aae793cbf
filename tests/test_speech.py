import re

import cn2an
import pytest
from hypothesis import given
from hypothesis import strategies as st

from voiced.speech.numerals.aloud import language_of, read_aloud
from voiced.speech.sentences import Sentences, first_clause, speakable


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("## **办理条件**", "办理条件"),
        ("- 见[指南](https://www.gov.cn/a?b=1)。", "见指南。"),
        ("详见 https://www.gov.cn/a_b.html，或 rsj.beijing.gov.cn。", "详见 ，或 。"),
        ("原文（https://www.gov.cn/）", "原文"),
        ("| 甲 | 乙 |", "甲 乙"),
        ("|---|:---:|", ""),
        ("3*4 is `12`.", "3×4 is 12."),
        ("[[h@l'oU]]", "h@l'oU"),
    ],
)
def test_no_markdown_and_no_addresses_are_spoken(written, spoken):
    assert speakable(written) == spoken


def test_a_sentence_is_given_up_as_soon_as_it_ends():
    sentences = Sentences()
    assert sentences.add("好的。费率是3.5") == ["好的。"]
    assert sentences.add("%. See Dr. Li. A") == ["费率是3.5%.", " See Dr. Li."]


@given(st.lists(st.text("好。，. a1\n", max_size=60)))
def test_no_text_is_lost_or_reordered(pieces):
    sentences = Sentences()
    assert "".join([*(whole for piece in pieces for whole in sentences.add(piece)), *sentences.flush()]) == "".join(
        pieces
    )


@given(st.integers(1, 9))
def test_an_address_is_never_split_between_sentences(size):
    text, sentences = "字" * 70 + "见https://www.gov.cn/a;b.html?c=" + "d" * 90 + "，完。", Sentences()
    parts = [whole for at in range(0, len(text), size) for whole in sentences.add(text[at : at + size])]
    assert not any(map(str.isascii, "".join(map(speakable, parts + sentences.flush())).replace(" ", "")))


def test_a_long_sentence_is_not_cut_inside_a_number():
    first, *_ = Sentences().add("word " * 14 + "138 1234 5678 is the number")
    assert first == "word " * 14


@pytest.mark.parametrize(
    ("sentence", "clause"),
    [
        ("好，可以在网上办理，也可以去窗口。", "好，可以在网上办理，"),
        ("可以在网上办理，好。", "可以在网上办理，好。"),
        ("It opens on March 2, 2026 in every district.", "It opens on March 2, 2026 in every district."),
    ],
)
def test_a_clause_is_worth_saying_alone(sentence, clause):
    assert first_clause(sentence) == (clause, sentence.removeprefix(clause))


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("2026-03-02", "二零二六年三月二日"),
        ("2026年3月2日", "二零二六年三月二日"),
        ("2026 年 02 月 02 日前", "二零二六年二月二日前"),
        ("2026.3.2-2026.3.15", "二零二六年三月二日到二零二六年三月十五日"),
        ("２０２６/１２/３１", "二零二六年十二月三十一日"),
        ("2026-03起", "二零二六年三月起"),
        ("**2026**年", "二零二六年"),
        ("2024—2026年", "二零二四到二零二六年"),
        ("缴满15年", "缴满十五年"),
        ("3月2日-5日", "三月二日到五日"),
        ("周一-周五9:00-17:30", "周一到周五九点到十七点三十分"),
        ("下午2：05", "下午两点零五分"),
        ("2026-03-02 08:00:09", "二零二六年三月二日 八点零分九秒"),
        ("比例为1:10", "比例为一比十"),
        ("3-5个工作日", "三到五个工作日"),
        ("2~3天", "两到三天"),
        ("2000-2050元", "两千到两千零五十元"),
        ("1,309.50元", "一千三百零九元五角"),
        ("¥3.05", "三元零五分"),
        ("￥1,200.00", "一千二百元"),
        ("0.5元/次", "零点五元每次"),
        ("¥2万", "两万元"),
        ("$100-200", "一百到两百美元"),
        ("1.25万元", "一点二五万元"),
        ("12345元", "一万两千三百四十五元"),
        ("1,234,567", "一百二十三万四千五百六十七"),
        ("费率8%，上浮0.5-2%", "费率百分之八，上浮百分之零点五到百分之二"),
        ("增长-1.5％", "增长负百分之一点五"),
        ("5‰", "千分之五"),
        ("2/3", "三分之二"),
        ("12345热线", "幺二三四五热线"),
        ("12345政务服务便民热线", "幺二三四五政务服务便民热线"),
        ("咨询12333。", "咨询幺二三三三。"),
        ("020-12333", "零二零，幺二三三三"),
        ("（010）65551234", "零幺零，六五五五幺二三四"),
        ("+86 138 1234 5678", "加八六，幺三八，幺二三四，五六七八"),
        ("手机13812345678", "手机幺三八，幺二三四，五六七八"),
        ("400-810-9999", "四零零，八幺零，九九九九"),
        ("拨打110或120", "拨打幺幺零或幺二零"),
        ("拨打120次", "拨打一百二十次"),
        ("邮编：100000", "邮编：幺零零零零零"),
        ("11010519491231002X", "幺幺零幺零五幺九四九幺二三幺零零二X"),
        ("138****5678", "幺三八星星星星五六七八"),
        ("**138\\*\\*\\*\\*5678**", "幺三八星星星星五六七八"),
        ("卡号****1234", "卡号尾号幺二三四"),
        ("国办发〔2024〕10号", "国办发二零二四年十号"),
        ("[京政发[2023]2号](https://www.gov.cn/1)", "京政发二零二三年二号"),
        ("GB/T 35273-2020", "G B T 三五二七三，二零二零"),
        ("依据GB/T35273—2020和GB 18030", "依据G B T 三五二七三，二零二零和G B 一八零三零"),
        ("DB44/T 2150.1-2018", "D B 四四 T 二一五零点一，二零一八"),
        ("ISO 639-1:2002认证", "I S O 六三九，一，二零零二认证"),
        ("16GB 2000元，每GB 1.5元", "十六GB 两千元，每GB 一点五元"),
        ("文号：440100-2024-0012", "文号：四四零幺零零，二零二四，零零幺二"),
        ("-3°C", "零下三度"),
        ("-5~-2℃", "零下五到零下两度"),
        ("-3℃~8℃", "零下三度到八度"),
        ("2个月，2月，第2次，2楼，12个，2年级", "两个月，二月，第二次，二楼，十二个，二年级"),
        ("22000人，120000人", "两万两千人，十二万人"),
        ("90㎡，2km，7*24小时", "九十平方米，两公里，七乘二十四小时"),
        ("≥60周岁", "大于等于六十周岁"),
        ("302室，G1234次", "三零二室，G幺二三四次"),
        ("用APP下载A4的PDF，版本1.2.10", "用APP下载A四的PDF，版本一点二点十"),
        ("COVID-19", "COVID-十九"),
        ("1. 带2张照片", "带两张照片"),
    ],
)
def test_numbers_are_read_as_in_mandarin(written, spoken):
    assert read_aloud(written, "zh") == spoken


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("2026-03-02", "March 2nd, 20 26"),
        ("2026.3.2-2026.3.11", "March 2nd, 20 26 to March 11th, 20 26"),
        ("2026年3月2日", "March 2nd, 20 26"),
        ("Sept 21, 2005", "September 21st, two thousand 5"),
        ("March 2-5", "March 2nd to 5th"),
        ("on 3 May 1905", "on the 3rd of May 19 oh 5"),
        ("in 2026, 2026 people", "in 20 26, 2026 people"),
        ("2024-2026", "20 24 to 20 26"),
        ("9:00-17:30", "9 o'clock to 5 30 PM"),
        ("at 8:05 a.m. or 12:00", "at 8 oh 5 AM or 12 o'clock"),
        ("3-5 days", "3 to 5 days"),
        ("$1,309.50", "1,309 dollars and 50 cents"),
        ("£0.01 or $1", "1 penny or 1 dollar"),
        ("¥2.5 million, $3k/month", "2.5 million yuan, 3 thousand dollars per month"),
        ("$10-20", "10 to 20 dollars"),
        ("3-5%", "3 to 5 percent"),
        ("-3°C to 1℃", "minus 3 degrees Celsius to 1 degree Celsius"),
        ("Call 911.", "Call nine one one."),
        ("the 12345 hotline", "the one two three four five hotline"),
        ("020-12333", "zero two zero, one two three three three"),
        ("(415) 555-0100", "four one five, five five five, zero one zero zero"),
        ("138****5678", "one three eight, hidden digits, five six seven eight"),
        ("Guobanfa [2024] No. 10", "Guobanfa number 10 of 20 24"),
        ("DB44/T 35.1-2020", "D B four four T three five point one, two zero two zero"),
        ("1/2 of 5 km", "one half of 5 kilometres"),
    ],
)
def test_numbers_are_read_as_in_english(written, spoken):
    assert read_aloud(written, "en") == spoken


@given(st.integers(0, 10**12), st.sampled_from(["{}元", "{:,}元", "¥{:,}"]))
def test_an_amount_keeps_its_value(amount, form):
    assert cn2an.cn2an(read_aloud(form.format(amount), "zh").removesuffix("元").replace("两", "二")) == amount


@given(st.dates(), st.sampled_from("-/."))
def test_a_date_is_read_the_same_however_it_is_written(day, mark):
    year = 1900 + day.year % 200
    written = f"{year}{mark}{day.month:02}{mark}{day.day:02}"
    assert read_aloud(written, "zh") == read_aloud(f"{year}年{day.month}月{day.day}日", "zh")


PIECES = [
    *"0129-~.,:/%¥$*+ 年月日元万第号〔〕[]X",
    "2026",
    "138",
    "000",
    "****",
    "°C",
    "电话",
    "May ",
    "call ",
    "GB/T ",
    "\ud800",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_can_be_read_and_mandarin_leaves_no_digit(text):
    assert not re.search("[0-9]", read_aloud(text, "zh"))
    assert "*" not in read_aloud(text, "en")


@pytest.mark.parametrize("language", ["zh", "en"])
def test_a_number_too_long_for_an_integer_is_read(language):
    assert len(read_aloud("¥" + "7" * 5000 + "." + "7" * 5000, language)) > 10_000


@pytest.mark.parametrize(
    ("sentence", "usual", "language"),
    [
        ("OK, 12345", "zh", "zh"),
        ("请打开 Google Play Store", "zh", "zh"),
        ("It takes 3 working days.", "zh", "en"),
        ("Ask for a 居住证 there.", "en", "en"),
        ("居住证需要3天。", "en", "zh"),
    ],
)
def test_a_sentence_in_the_other_language_is_read_in_that_language(sentence, usual, language):
    assert language_of(sentence, usual) == language
