import pytest
from hypothesis import given
from hypothesis import strategies as st

from voiced.audio.samples import RATE_HZ
from voiced.language import MANDARIN
from voiced.speech.sentences import Sentences, speakable
from voiced.speech.voice import Voice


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


@pytest.mark.anyio
async def test_mandarin_is_read_as_mandarin():
    # An English voice says "Chinese letter" for each character, which takes about a second.
    seconds = len(await Voice(None, MANDARIN.lines.voice).samples("灵活就业人员可以参保")) / RATE_HZ
    assert 1.5 < seconds < 4.5
