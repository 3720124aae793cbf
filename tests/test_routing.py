import pytest
from hypothesis import given
from hypothesis import strategies as st

from voiced.config import Config
from voiced.events import Spotted
from voiced.hearing.sounds import closest, matches, starts_with, units, without_repeats
from voiced.turns.routing import Command, Intent, Router

ZH, EN = Router.of(Config()), Router.of(Config(language="en"))
STOPS = st.builds(Spotted, phrase=st.just("刹车"), stands_alone=st.booleans())
SYLLABLES = "刹车先别查了停止取消不要医保你好助手，。 a"


@pytest.mark.parametrize(
    "text", ["刹车", "剎車", "煞車！", "杀车", "先別查了", "停", "嗯，停止吧", "刹车刹车刹车", "不用继续了"]
)
def test_stop_phrases_in_any_spelling(text):
    assert ZH.route(text, is_open=False, is_busy=True) == Intent(Command.STOP)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("刹车，改查医保", Intent(Command.STOP, "改查医保")),
        ("别查了，我自己来", Intent(Command.STOP)),
        ("等一下，先别查了", Intent(Command.STOP)),
        ("查一下医保先别查了", Intent(Command.STOP)),
        ("不要继续", Intent(Command.STOP)),
        ("不要停", Intent(Command.RESUME)),
        ("别停", Intent(Command.RESUME)),
        ("好的，继续", Intent(Command.RESUME)),
        ("等一下", Intent(Command.PAUSE)),
        ("暂停", Intent(Command.PAUSE)),
        ("嗯，对", Intent(Command.YES)),
        ("不用", Intent(Command.NO)),
        ("不可以", Intent(Command.NO)),
        ("嗯", Intent()),
        ("", Intent()),
        ("停车场在哪里", Intent(request="停车场在哪里")),
        ("听一下新闻", Intent(request="听一下新闻")),
    ],
)
def test_mandarin_during_a_task(text, expected):
    assert ZH.route(text, is_open=True, is_busy=True) == expected


@pytest.mark.parametrize("text", ["医保停止缴费怎么办", "取消闹钟"])
def test_a_request_that_holds_a_stop_phrase_goes_through_whole(text):
    assert ZH.route(text, is_open=True, stop=Spotted(1, "停止", 0)).request == text


@pytest.mark.parametrize(
    ("router", "text", "stop", "expected"),
    [
        (EN, "Pause the timer.", None, Intent(None, "Pause the timer.")),
        (EN, "Pause, the timer.", None, Intent(None, "Pause, the timer.")),
        (EN, "Pause the pasta timer", None, Intent(None, "Pause the pasta timer")),
        (EN, "Cancel. The timer.", "cancel", Intent(Command.STOP, "Cancel. The timer.")),
        (EN, "Stop, set a timer for five minutes", "stop", Intent(Command.STOP, "set a timer for five minutes")),
        (ZH, "暂停记时器", None, Intent(None, "暂停记时器")),
        (ZH, "取消,即时器", "取消", Intent(Command.STOP, "取消,即时器")),
        (ZH, "计时器暂停一下", None, Intent(Command.STOP, "计时器暂停一下")),
        (ZH, "刹车，取消闹钟", "刹车", Intent(Command.STOP, "取消闹钟")),
    ],
)
def test_an_order_for_a_timer_goes_through_and_its_stop_phrase_still_stops(router, text, stop, expected):
    spotted = stop and Spotted(1, stop, 0, stands_alone=True)
    assert router.route(text, is_open=True, is_busy=True, stop=spotted) == expected


def test_pause_the_timer_from_across_the_room_still_pauses_the_task():
    assert EN.route("Pause the timer", is_open=False, is_busy=True) == Intent(Command.PAUSE)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Stop.", Intent(Command.STOP)),
        ("Nevermind", Intent(Command.STOP)),
        ("Stop, look up parking fees instead", Intent(Command.STOP, "look up parking fees instead")),
        ("Don't stop", Intent(Command.RESUME)),
        ("Hold on", Intent(Command.PAUSE)),
        ("Where is the nearest bus stop?", Intent(request="Where is the nearest bus stop?")),
    ],
)
def test_english_during_a_task(text, expected):
    assert EN.route(text, is_open=True, is_busy=True) == expected


@given(
    st.sampled_from(["可以", "都可以", "以后都可以", "就这一次", "好的", "对", "确定", "同意"]),
    st.integers(0, 4),
    st.sampled_from("不别"),
)
def test_a_yes_with_a_negation_in_it_approves_nothing(yes, at, negation):
    assert ZH.route(yes, is_open=False).command not in (Command.NO, None)
    assert ZH.route(yes[:at] + negation + yes[at:], is_open=False).command in (Command.NO, None)


def test_a_request_needs_the_wake_phrase():
    assert ZH.route("居住证怎么办理", is_open=False) == Intent()
    assert ZH.route("你好住手，居住证怎么办理", is_open=False) == Intent(None, "居住证怎么办理", is_woken=True)
    assert ZH.route("你好，小王", is_open=False) == Intent()


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("刷出", None),
        ("刷出改查医保", "改查医保"),
        ("你好助手，居住证怎么办理刹车", None),
        ("你好助手，居住证怎么办理刷出", None),
        ("你好助手，居住证怎么办理", None),
    ],
)
def test_a_stop_that_the_transcript_garbles_or_runs_together_still_ends_what_came_before(text, asked):
    intent = ZH.route(text, is_open=True, stop=Spotted(1, "刹车", 0, stands_alone=True))
    assert (intent.command, intent.request) == (Command.STOP, asked)


@given(st.text(SYLLABLES, max_size=14) | st.text(max_size=14), st.booleans(), st.booleans(), st.none() | STOPS)
def test_any_transcript_routes_and_a_request_is_its_own_words(text, is_open, is_busy, stop):
    for router in (ZH, EN):
        request = router.route(text, is_open=is_open, is_busy=is_busy, stop=stop).request
        assert request is None or text.endswith(request)


@given(st.text("医保卡怎么办理", max_size=6), st.text("医保卡怎么办理", max_size=6))
def test_a_phrase_is_found_wherever_it_stands(before, after):
    (match,) = matches("先别查了", units(f"{before}先別茶了{after}"), 0.3)
    assert (match.start, match.end) == (len(before), len(before) + 4)


def test_costs_rise_with_the_distance_in_sound():
    costs = [closest("刹车", units(heard)).cost for heard in ("沙车", "沙撤", "撒车", "沙出", "卡车", "沙发")]
    assert costs == sorted(set(costs))


@given(st.sampled_from(["刹车", "不要停止", "never mind "]), st.integers(2, 5), st.integers(0, 3))
def test_whisper_starting_over_is_cut(said, times, rest):
    assert without_repeats(said * times + said[:rest]).strip() == said.strip()


def test_a_last_word_that_is_also_the_first_is_kept():
    assert without_repeats("停快停") == "停快停"


@given(st.text(SYLLABLES, max_size=5), st.text("刹杀沙车撤停听先", min_size=1, max_size=3), st.floats(0, 0.9))
def test_a_phrase_at_the_start_is_a_match_there(text, phrase, slack):
    for heard in (units(text), units(phrase[::-1] + text), units(phrase.replace("刹", "沙") + text)):
        spans = [(match.start, match.end) for match in matches(phrase, heard[: len(phrase)], slack)]
        assert starts_with(heard, phrase, slack) == ((0, len(phrase)) in spans)


@pytest.mark.parametrize(
    ("command", "texts"),
    [
        (Command.STOP, "别别别查了|别别查了|别别别，停一下|别别别停一下|停停停|赶紧停|快停下来|不不不停|不要不要取消"),
        (Command.STOP, "别说了|别念了|别找了|不查了|不要再查了|够了|闭嘴|你给我闭嘴|打住|住手|算了|算了吧，我自己来"),
        (Command.STOP, "Shut up!|That's enough.|Be quiet, please.|Oh, forget it.|don't don't stop it"),
        (Command.MAYBE_STOP, "不不不|别别别|不停|听一下|No, no, no!"),
        (Command.RESUME, "不要停|别停|不要停止|不，不要停|Don't stop, don't stop."),
        (None, "千万别停止|雨停了|时间不够了|我算了一下|你好助手|你好，助手|助手在哪里|不用算了|这里很安静"),
        (None, "Is that enough milk?|Don't forget it.|It is quiet in here."),
    ],
)
def test_the_ways_in_which_people_stop_and_do_not(command, texts):
    def routed(text):
        return (EN if text.isascii() else ZH).route(text, is_open=False, is_busy=True).command

    assert [text for text in texts.split("|") if routed(text) is not command] == []


@given(
    st.sampled_from(["别", "不", "不要"]),
    st.integers(2, 4),
    st.sampled_from(["", "，"]),
    st.sampled_from(["停", "停一下", "停止", "取消", "刹车", "别查了", "停下来"]),
)
def test_a_stuttered_negation_before_a_stop_never_resumes(negation, times, comma, stop):
    command = ZH.route(negation * times + comma + stop, is_open=False, is_busy=True).command
    assert command in (Command.STOP, Command.MAYBE_STOP)


@pytest.mark.parametrize("text", ["你好，住所在哪里", "你好，出售二手车吗"])
def test_a_near_miss_is_not_the_wake_phrase(text):
    assert ZH.route(text, is_open=False) == Intent()


def test_every_stop_of_three_syllables_or_more_ends_a_question_that_it_runs_into():
    words = Config().locale.words
    for phrase in (phrase for phrase in words.stop + words.stop_forms if len(phrase) > 2):
        intent = ZH.route(f"你好助手，居住证怎么办理{phrase}", is_open=False, stop=Spotted(1, phrase, 0))
        assert intent == Intent(Command.STOP, is_woken=True), phrase
