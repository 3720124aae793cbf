"""What the grammar makes of words. The clock stands at Tuesday, 3 March 2026, 10:20."""

from datetime import datetime, timedelta

import cn2an
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.everyday import NOW, WORDINGS, judge, open_kitchen, verdict
from voiced.agent import wording
from voiced.agent.everyday.dates import due_of
from voiced.agent.everyday.requests import understand
from voiced.language import ENGLISH, LANGUAGES
from voiced.language.everyday.parts import Act

pytestmark = pytest.mark.anyio

CASES = {
    "en": """
- | remind me on Friday at 9 am to file taxes | +03-06 09:00 file taxes
- | remind me at 9 am to file taxes on Friday | +03-06 09:00 file taxes
- | remind me of milk at 10 to 5 | +03-03 16:50 milk
- | set an alarm for 12:30 tomorrow | +03-04 12:30
- | set an alarm at noon | +03-03 12:00
- | set an alarm for half past seven | +03-03 19:30
- | set a timer for 2.5 minutes | +150s
- | set a timer called bread for 1 hour and 20 minutes | +4800s bread
- | remind me at 12 am | +03-04 00:00
- | remind me at 3 to call John about the 5 pm meeting | +03-03 15:00 call John about the 5 pm meeting
- | remind me 15 minutes before my meeting at 3 pm | +03-03 14:45 my meeting
- | remind me at 5 to leave / no, at 6 | +03-03 18:00 leave
- | turn off the lights in ten minutes | +600s turn off the lights
- | remind me to look at 3 houses tomorrow | asks
- | remind me to call Bob at 5 pm Eastern | says did not understand
- | remind me at 9 to call mom on Friday after next | says did not understand
- | remind me every day at 8 to take pills for a week | says did not understand
- | set a timer for 5 minutes and another for 10 | says did not understand
- | remind me at 9 to vote on the second Tuesday of April | says did not understand
- | remind me Friday the 14th at 9 to hide | says did not understand
- | remind me on the 31st of April at 9 to pay | says did not understand
- | set a timer for 1:30 | says did not understand
- | no alarm at 7 | nothing
one | the timer is off | nothing
- | snooze | says Nothing
one | cancel 2 hour timer | says no such timer
one | cancel the alarm | says no alarms
many | cancel all timers except pasta | nothing
many | cancel all alarms for tomorrow | -alarm
many | cancel all reminders | -named, -long, -alarm, -visit, -pills
many | cancel the reminder / the second one | -visit
many | cancel tonight's pills reminder | pills=03-04 21:00
many | move tonight's pills reminder to 10 | +03-03 22:00 take my pills, pills=03-04 21:00
many | restart the pasta timer | named=600s
many | pause all timers | long paused, named paused
rang | five more minutes | +300s turn off the oven
""",
    "zh": """
- | 提醒我下个月20号下午3点交费 | +04-20 15:00 交费
- | 明天提醒我交社保 / 上午九点 | +03-04 09:00 交社保
- | 月底提醒我交社保 / 下午三点 | +03-31 15:00 交社保
- | 下周提醒我交费 / 周三 / 九点 | +03-11 09:00 交费
- | 提醒我买菜 | says 什么时候？
- | 提醒我买菜 / 居住证怎么办理 / 五点 | passes
- | 提醒我买菜 / 算了 / 五点 | passes
- | 提醒我半个点以后关火 | +1800s 关火
- | 十分钟后提醒我三点开会 | +600s 三点开会
- | 三点提醒我跑十分钟 | +03-03 15:00 跑十分钟
- | 提醒我早一点睡，十点 | +03-03 22:00 早一点睡
- | 两天后提醒我 | +03-05 10:20
- | 今晚12点提醒我 | +03-04 00:00
- | 每周五晚上12点提醒我 | +03-07 00:00 FREQ=WEEKLY;BYDAY=SA
- | 每周一三五早上七点提醒我跑步 | +03-04 07:00 跑步 FREQ=WEEKLY;BYDAY=MO,WE,FR
- | 每月最后一天九点提醒我记账 | +03-31 09:00 记账 FREQ=MONTHLY;BYMONTHDAY=-1
- | 明天下午三点开会，提前十分钟提醒我 | +03-04 14:50 开会
- | 晚上8点提醒我看《三体》 | +03-03 20:00 看《三体》
- | 今天早上八点提醒我 | says 已经过了
- | 2028年1月1号八点提醒我 | says 一年以内
- | 三五分钟后提醒我 | nothing
- | 七点七十分提醒我 | says 没有听明白
- | 八点提醒我明天交作业 | says 没有听明白
- | 提醒我开学第一天早上八点报到 | says 没有听明白
- | 八点提醒我吃药，九点提醒我睡觉 | says 没有听明白
one | 还剩多长时间 | says 6分钟
one | 取消即时器 | -timer
one | 把继续器暂停 | timer paused
one | 关掉加湿器 | passes
- | 十分钟后提醒我关灯 / 关灯 | +600s 关灯
- | 提醒我买菜 / 今天早上八点 / 明天早上八点 | +03-04 08:00 买菜
- | 提醒我明天8点10个人开会 | +03-04 08:00 10个人开会
- | 电脑中毒了 | passes
many | 闹钟不要取消 | nothing
many | 明天不用叫我了 | -alarm
many | 取消吃要的提醒 | -pills
many | 把闹钟从七点改到八点 | alarm=03-04 08:00
many | 我明天有什么提醒 | says 吃药
rang | 十分钟后再提醒 | +600s 关火
""",
}


@pytest.mark.parametrize("language", CASES)
async def test_what_other_assistants_and_voiced_got_wrong(language):
    faults = []
    async with open_kitchen(language) as kitchen:
        for scene, said, effect in (line.split(" | ") for line in CASES[language].strip().splitlines()):
            changes, answer = await kitchen.effect_of(said, await kitchen.set_scene(scene))
            if verdict(effect, changes, answer) != "right":
                faults.append((said, changes, answer))
    assert faults == []


@pytest.mark.parametrize("language", LANGUAGES)
async def test_the_wordings_that_the_grammar_was_mended_on(language):
    results, _ = await judge(WORDINGS / f"{language}_first.tsv")
    assert [result for result in results if result[0] != "right"] == []


def in_words(number):
    small = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
        seventeen eighteen nineteen""".split()
    tens = ["twenty", "thirty", "forty", "fifty"]
    return small[number] if number < 20 else f"{tens[number // 10 - 2]}-{small[number % 10]}".removesuffix("-zero")


def english_ways(at, spell):
    ahead, hour = (at.date() - NOW.date()).days, spell(at.hour % 12 or 12)
    suffix = "th" if 10 < at.day < 20 else {1: "st", 2: "nd", 3: "rd"}.get(at.day % 10, "th")
    days = [f"on {at:%B} {at.day}", f"on the {at.day}{suffix} of {at:%B}", f"{at:%A}, {at:%b} {at.day}{suffix}"]
    days += {1: ["tomorrow"], 2: ["the day after tomorrow"]}.get(ahead, [f"in {ahead} days"])
    days += [f"on {at:%A}"] * (ahead < 7) + [f"next {at:%A}"] * (6 <= ahead < 13)
    days += [f"on the {at.day}{suffix} of next month"] * (at.month == 4)
    half = "a.m." if at.hour < 12 else "PM"
    part = "in the morning" if at.hour < 12 else "in the afternoon" if at.hour < 18 else "in the evening"
    minute = f"{'oh ' * (at.minute < 10)}{in_words(at.minute)}" if at.minute else "o'clock"
    clocks = [
        f"{at:%H:%M}",
        f"{at:%-I:%M} {half}",
        f"{at:%-I.%M}{half}",
        f"{in_words(at.hour % 12 or 12)} {minute} {part}",
    ]
    clocks += [f"{spell(at.minute)} minutes past {hour} {half}"] * bool(at.minute)
    clocks += {0: [f"{hour} {half}"], 15: [f"quarter past {hour} {part}"], 30: [f"half past {hour} {part}"]}.get(
        at.minute, []
    )
    frames = ["remind me {0} at {1} to {2}", "Remind me to {2} at {1} {0}.", "{0}, at {1}, please remind me to {2}"]
    return days, clocks, [*frames, "remind me at {1} to {2} {0}", "set a reminder for {1} {0} to {2}"], "feed the cat"


def mandarin_ways(at, spell):
    ahead, weekday = (at.date() - NOW.date()).days, "一二三四五六日"[at.weekday()]
    days = [f"{spell(at.month)}月{spell(at.day)}号", f"{at.year}年{at.month}月{at.day}日"]
    days += {1: ["明天"], 2: ["后天"], 3: ["大后天"]}.get(ahead, [f"{spell(ahead)}天后"])
    days += [f"周{weekday}", f"这个星期{weekday}"] * (ahead < 6) + [f"下礼拜{weekday}"] * (6 <= ahead < 13)
    days += [f"下个月{spell(at.day)}号"] * (at.month == 4)
    part = ["凌晨", "上午", "中午", "下午", "晚上"][sum(at.hour >= first for first in (6, 12, 13, 18))]
    hour = part + spell(at.hour % 12 or 12).replace("二", "两" if at.hour % 12 == 2 else "二")
    clocks = [f" {at:%H:%M}", f"{part}{at:%-I:%M}", f"{hour}点{spell(at.minute)}分", f"{hour}点过{spell(at.minute)}分"]
    clocks += {0: [f"{hour}点整", f"{hour}点钟"], 15: [f"{hour}点一刻"], 30: [f"{hour}点半"]}.get(at.minute, [])
    frames = [
        "{0}{1}提醒我{2}",
        "请在{0}{1}提醒我{2}。",
        "提醒我{0}{1}{2}",
        "{0}提醒我{1}{2}",
        "{0}{1}要{2}，记得提醒我",
    ]
    return days, clocks, frames, "喂猫"


@settings(max_examples=250)
@given(st.data(), st.sampled_from(list(LANGUAGES)), st.booleans())
def test_a_time_said_in_any_way_is_understood_and_so_is_its_reading_back(data, code, in_digits):
    language = LANGUAGES[code]
    ahead = data.draw(st.integers(1, 13) | st.integers(1, 300))
    minute = data.draw(st.sampled_from([0, 15, 30]) | st.integers(0, 59))
    at = datetime(2026, 3, 3, data.draw(st.integers(1, 23)), minute) + timedelta(ahead)
    ways, spell = (english_ways, in_words) if language is ENGLISH else (mandarin_ways, cn2an.an2cn)
    days, clocks, frames, label = ways(at, str if in_digits else spell)
    day, clock, frame = (data.draw(st.sampled_from(choices)) for choices in (days, clocks, frames))
    read_back = wording.moment(at, NOW.date(), language)
    for said in (
        frame.format(day, clock, label),
        f"remind me {read_back} to {label}" if language is ENGLISH else f"{read_back}提醒我{label}",
    ):
        request = understand(said)
        assert (request.act, request.label) == (Act.SET, label), said
        assert due_of(request.time, NOW).at == at, said


@given(st.integers(1, 86399), st.sampled_from(list(LANGUAGES.values())))
def test_a_length_that_is_read_back_is_understood(seconds, language):
    frame = "set a timer for {}" if language is ENGLISH else "计时{}"
    assert understand(frame.format(wording.duration(seconds, language))).time.seconds == seconds


WORDS = {
    "zh": "明天|今|晚上|十|两|零|0|3|05|99999|点|半|分钟|小时|后|:|周一|到|号|月|每|年|提醒我|取消|闹钟|计时器|改到"
    "|加|的|差|提前|是几号|，",
    "en": "remind me |at |in |a |0 |5 |2.5 |99999 |pm |half |hour |days |to |every |this |Monday |May |timer |alarm "
    "|cancel "
    "|move |add |set |for |past |noon |evening |the |31st |of |month |what day is |snooze ",
}


@pytest.mark.parametrize("language", WORDS)
@settings(max_examples=5)
@given(data=st.data())
async def test_no_jumble_of_words_breaks_anything_or_sets_a_time_that_has_passed(language, data):
    jumbles = st.lists(st.sampled_from(WORDS[language].split("|")), min_size=1, max_size=7).map("".join)
    async with open_kitchen(language) as kitchen:
        await kitchen.set_scene("many")
        for said in data.draw(st.lists(jumbles, min_size=10, max_size=20)):
            assert "Unexpected fault" not in await kitchen.say(said)
        assert all(reminder.due_at > NOW.astimezone() for reminder in await kitchen.reminders.all())
