"""The parts of finding evidence that need no model: questions, phrases, passages and homophones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.world import article
from voiced.evidence.excerpts import excerpt
from voiced.evidence.passages import passages_of, size
from voiced.evidence.phrases import phrases, place_for, topic_of
from voiced.evidence.purpose import Purpose, leans_on, purpose_of
from voiced.evidence.question import parse_question
from voiced.evidence.titles import short_title
from voiced.evidence.weighing import weigh
from voiced.lexicon import homophones
from voiced.lexicon.homophones import near_terms, page_spelling, respelled, sound_of, term_spelling
from voiced.lexicon.terms import lexicon
from voiced.reading.document import Document
from voiced.reading.read import read

ANY_QUESTION = st.lists(
    st.sampled_from([*"我是的，？ 吗呢那a1", "社保卡", "怎么办理", "多少钱", "查一下", "本地", "how much", "\ud800"])
).map("".join)
ANY_PAGE = st.lists(
    st.sampled_from(
        [*"甲乙。；，：？\n\n\n a1", " | ", "一、", "（一）", "1.", "第一条", "答：", "丙" * 70, "Word. Next "]
    )
).map("".join)


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("有事该打哪个电话", "phone"),
        ("一个人申请得多大岁数", "age"),
        ("一套有多大", "count"),
        ("得提前多久去申请", "duration"),
        ("报志愿最晚到哪天", "date"),
        ("一个月能补多少", "money"),
        ("窗口办要带啥", "papers"),
        ("还得有什么", "thing"),
        ("能不能寄快递", "yes_or_no"),
        ("Where do I renew it?", "place"),
        ("居住证续签", None),
    ],
)
def test_what_a_question_asks_for(question, kind):
    assert parse_question(question).kind == kind


@pytest.mark.parametrize(
    ("question", "topic"),
    [
        ("我们是外省来打工的，天河积分入学报志愿最晚到哪天", "天河积分入学报志愿最晚"),
        ("我们是外省来打工的天河积分入学报志愿最晚到哪天", "天河积分入学报志愿最晚"),
        ("我叫某甲，手机号13800138000，居住证怎么续签", "居住证 续签"),
        ("我奶奶八十八了，瘫痪在床，高龄津贴去哪儿领", "高龄津贴"),
        ("我住着公租房，家里多了人要多久之内去报", "公租房 人 之内 报"),
        ("护照过期了，换新的要多久", "护照过期 换新的"),
        ("帮我查一下本地政务公开平台里灵活就业参保的办理指南", "灵活就业参保 办理指南"),
        ("残疾人 护理补贴 标准", "残疾人 护理补贴 标准"),
    ],
)
def test_only_the_topic_goes_to_a_search(question, topic):
    assert topic_of(parse_question(question)) == topic


def test_a_search_has_the_official_words_too():
    assert {"民办", "就医", "门诊特定病种"} <= set(phrases("私立 看病 门特")[0].split())


@given(ANY_QUESTION)
def test_any_text_has_a_purpose_and_one_to_three_phrases(text):
    assert purpose_of(text) in Purpose
    assert 1 <= len(phrases(topic_of(parse_question(text)))) <= 3


@pytest.mark.parametrize(
    ("question", "place"),
    [
        ("本地居住证怎么办理", "广州"),
        ("居住证怎么办理", "广州"),
        ("天河区居住证怎么办理", "广州"),
        ("深圳居住证怎么办理", None),
        ("柘城县低保标准", None),
        ("城市低保怎么申请", "广州"),
        ("广州落户条件", None),
    ],
)
def test_the_users_city_applies_unless_the_question_names_another_place(question, place):
    assert place_for(question, "广州") == place


@pytest.mark.parametrize(
    ("purpose", "texts"),
    [
        (
            "LOOKUP",
            "把社保转到广州要多久|我身份证丢了|二手房过户税费|珠穆朗玛峰有多高|"
            "谢谢，再问下居住证多久能拿到|Are banks open on Sundays",
        ),
        ("SMALL_TALK", "早上好|你叫什么名字|今天好累啊|那个那个|好的，知道了|Who made you|What a long day"),
        (
            "OTHER",
            "能不能把灯打开|月底提醒我交社保|给我妈打个电话|九的平方是几|Set an alarm for seven|Sing happy birthday|"
            "提醒我下午查一下幼儿园什么时候报名|下周三要交房租，到时候跟我说一声",
        ),
    ],
)
def test_any_question_is_looked_up_unless_it_is_plainly_something_else(purpose, texts):
    assert [text for text in texts.split("|") if purpose_of(text) is not Purpose[purpose]] == []


@pytest.mark.parametrize(
    ("text", "is_follow_up"),
    [
        ("多少钱", True),
        ("那小学呢", True),
        ("批下来多久能到手", True),
        ("那护照呢", False),
        ("居住证多少钱", False),
        ("月亮有多远", False),
    ],
)
def test_a_follow_up_is_told_from_a_new_topic(text, is_follow_up):
    page = Document(title="积分入学指引", text="持居住证的，小学每年补贴5000元。")
    assert leans_on(parse_question(text), page) == is_follow_up


def test_a_passage_keeps_its_heading_lead_in_table_header_and_question():
    text = (
        "一、补贴标准\n类别 | 每月 | 期限\n一类 | 400元 | 3年\n"
        "二、申请\n应当提交下列材料：\n（一）身份证；\n（二）户口簿。\n"
        "材料不齐的，一次性告知需要补正的全部内容。逾期不补的，视为放弃本次申请。\n问：可以代办吗？\n答：可以，须有委托书。"
    )
    row, papers, first, _, sentence, later, reply = passages_of(text)
    assert (row.text, row.context) == ("类别：一类；每月：400元；期限：3年", "补贴标准")
    assert (papers.lead_in, papers.items) == ("应当提交下列材料：", ("身份证；", "户口簿。"))
    assert first.spoken == "应当提交下列材料：身份证；"
    assert later.opening == sentence.text
    assert (reply.text, reply.context) == ("可以，须有委托书。", "可以代办吗？")


@given(ANY_PAGE)
def test_passages_are_short_and_add_no_words(text):
    for passage in passages_of(text):
        assert passage.items or size(passage.text) <= 150
        assert {letter for letter in passage.text if letter.isalnum()} <= set(text)


@given(ANY_PAGE, ANY_QUESTION, st.integers(10, 300))
def test_any_page_can_be_weighed_and_its_excerpt_stays_within_its_limit(text, question, limit):
    evidence = weigh(parse_question(question), [Document(text=text)], None)
    assert not evidence.findings or sum(finding.belief for finding in evidence.findings) == pytest.approx(1)
    assert len(excerpt(evidence, limit)) <= limit


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("天和驱的工租房", "天河区的公租房"),
        ("申请劳动众彩", "申请劳动仲裁"),
        ("常护险怎么申请", "长护险怎么申请"),
        ("能直接刷医保吗", None),
        ("租房补贴给多少", None),
        ("给孩子讲个睡前故事", None),
    ],
)
def test_homophones_of_terms_are_mended_and_good_words_stay(heard, meant):
    assert respelled(heard, term_spelling("广州市")) == (meant or heard)


def test_a_pages_own_names_are_found_by_sound():
    assert respelled("罗港合院的房子", page_spelling("房源点为萝岗和苑，共554套")) == "萝岗和苑的房子"


def test_a_garbled_stretch_suggests_the_terms_that_rhyme_with_it():
    assert ("公租房" in near_terms("住公苏房"), near_terms("今天的天气很好")) == (True, [])


@given(st.lists(st.sampled_from([*"工租房的吗天和，a1", "医保", "劳动众彩"])).map("".join))
def test_respelling_never_changes_how_a_text_sounds(text):
    assert sound_of(respelled(text, term_spelling("广州"))) == sound_of(text)


def test_every_service_is_spelled_as_it_stands():
    spelling = term_spelling()
    assert [term for term in lexicon().services if respelled(term, spelling) != term] == []


@pytest.mark.parametrize(
    ("title", "short"),
    [
        ("某市人民政府办公厅关于印发某市临时救助实施细则的通知", "某市临时救助实施细则"),
        ("某区教育局关于印发《某区幼儿园招生工作方案》的通知", "某区幼儿园招生工作方案"),
        ("【关注】人才引进申报指南", "人才引进申报指南"),
    ],
)
def test_a_title_in_a_few_words(title, short):
    assert short_title(title) == short


@pytest.mark.parametrize(
    ("title", "facts", "is_lapsed"),
    [
        ("某办法", "文件状态：失效", True),
        ("某办法", "失效日期：2020年01月31日", True),
        ("【已废止】某办法", "文件状态：", True),
        ("某办法", "失效日期：2099年01月31日 文件状态：有效", False),
        ("关于宣布一批文件失效的决定", "有效性：有效", False),
    ],
)
def test_a_page_that_is_marked_as_lapsed(title, facts, is_lapsed):
    page = article(
        title, f"<h1>{title}</h1><p>发文字号：示府〔2015〕1号 {facts}</p><p>{'各单位应当遵照执行。' * 20}</p>"
    )
    assert read(page.encode(), "text/html", "").is_lapsed == is_lapsed


def test_an_article_beside_a_box_that_is_built_like_it_is_not_a_list():
    text = "".join(f"<p>第{number}条 参保人员按规定享受长期护理保险待遇。</p>" for number in range(60))
    link = '<p><a href="/{}.html">关于长期护理保险试行办法的解读材料之{}</a> 2024-01-05</p>'
    boxes = [link.format(0, 0) + f'<div class="content_article">{text}</div>', link.format(1, 1), link.format(2, 2)]
    body = "".join(f"<div>{box}</div>" for box in boxes)
    document = read(
        f"<html><head><title>办法</title></head><body>{body}</body></html>".encode(), "text/html", "http://a/"
    )
    assert (document.items, "第59条" in document.text) == ([], True)


def test_a_term_does_not_take_half_of_a_question_word():
    assert homophones.respelled("改查一保怎么报销", homophones.term_spelling(None, ())) == "改查医保怎么报销"
