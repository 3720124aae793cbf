import pytest
from pypinyin.contrib.tone_convert import to_tone3
from pypinyin.pinyin_dict import pinyin_dict

from voiced.speech.neural.kokoro.phonemes import phonemes, syllable
from voiced.speech.neural.pinyin import words_in_pinyin
from voiced.speech.neural.piper import pinyin_ids


@pytest.mark.parametrize(
    ("hanzi", "pinyin"),
    [
        ("银行行政", "yin2 hang2 xing2 zheng4"),
        ("银行行长执行", "yin2 hang2 hang2 zhang3 zhi2 xing2"),
        ("本行政区域", "ben3 xing2 zheng4 qu1 yu4"),
        ("试行业务", "shi4 xing2 ye4 wu4"),
        ("重新还款", "chong2 xin1 huan2 kuan3"),
        ("重度还需重签", "zhong4 du4 hai2 xu1 chong2 qian1"),
        ("体重申报", "ti3 zhong4 shen1 bao4"),
        ("还有未还", "hai2 you3 wei4 huan2"),
        ("全市长护险", "quan2 shi4 chang2 hu4 xian3"),
        ("长者长寿金", "zhang3 zhe3 chang2 shou4 jin1"),
        ("理事长最长", "li3 shi4 zhang3 zui4 chang2"),
        ("单亲家庭", "dan1 qin1 jia1 ting2"),
        ("单位的单先生", "dan1 wei4 de5 shan4 xian1 sheng1"),
        ("联系人区女士", "lian2 xi4 ren2 ou1 nv3 shi4"),
        ("天河区某小区", "tian1 he2 qu1 mou3 xiao3 qu1"),
        ("区丽娟和单明华", "ou1 li4 juan1 he2 shan4 ming2 hua2"),
        ("我的绿卡", "wo3 de5 lv4 ka3"),
    ],
)
def test_a_character_is_read_as_its_word_wants(hanzi, pinyin):
    assert [syllable for word in words_in_pinyin(hanzi) for syllable in word] == pinyin.split()


@pytest.mark.parametrize(
    ("text", "accent", "symbols"),
    [
        ("银行，是《PDF》吗？", "en-us", "i↗nxa↗ŋ, ʂɨ↘ “pˌidˌiˈɛf” ma?"),
        ("Go, change!", "en-us", "ɡˈO, ʧˈAnʤ!"),
        ("Go", "en-gb", "ɡˈQ"),
    ],
)
def test_text_becomes_kokoros_symbols(text, accent, symbols):
    assert phonemes(text, accent) == symbols


def test_every_mandarin_syllable_has_its_sounds_and_one_tone():
    readings = {reading for listed in pinyin_dict.values() for reading in listed.split(",")}
    for pinyin in (to_tone3(reading, neutral_tone_with_five=True) for reading in readings):
        tones = sum(map(syllable(pinyin).count, "→↗↓↘"))
        assert len(syllable(pinyin)) > tones == (pinyin[-1] != "5")


def test_a_piper_voice_trained_on_pinyin_gets_initials_finals_and_tones():
    symbols = "^ $ _ Ø y h l in ang v er 2 4 ，".split()
    ids = pinyin_ids("银行，绿二！", {symbol: [number] for number, symbol in enumerate(symbols)})
    assert " ".join(symbols[number] for number in ids) == "^ y in 2 _ h ang 2 _ ， _ l v 4 _ Ø er 4 _ $"
