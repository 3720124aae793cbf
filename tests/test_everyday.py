import time
from datetime import date, datetime, timedelta
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stage import S2, scripted, typed
from tests.world import calls, says
from voiced import paths
from voiced.agent.builtin import weather_requests
from voiced.agent.everyday.numbers import UnclearError
from voiced.agent.everyday.times import find_time
from voiced.audit.store import open_store
from voiced.events import Cleared, Draft, Heard, Onset
from voiced.language import MANDARIN
from voiced.tools.reminders import Reminders

pytestmark = pytest.mark.anyio
NOW = datetime(2026, 3, 4, 10, 20)  # a Wednesday


@pytest.mark.parametrize(
    ("said", "due"),
    [
        ("十分钟后", "03-04 10:30"),
        ("半小时以后", "03-04 10:50"),
        ("一个半小时后", "03-04 11:50"),
        ("过1小时20分钟", "03-04 11:40"),
        ("两天后", "03-06 10:20"),
        ("一刻钟", "03-04 10:35"),
        ("明天早上七点半", "03-05 07:30"),
        ("下午3点15", "03-04 15:15"),
        ("八点零五分", "03-04 20:05"),
        ("三点一刻", "03-04 15:15"),
        ("11:45", "03-04 11:45"),
        ("今晚12点", "03-05 00:00"),
        ("中午一点", "03-04 13:00"),
        ("早上八点", "03-05 08:00"),
        ("明天八点", "03-05 08:00"),
        ("周一上午九点", "03-09 09:00"),
        ("下周五下午两点", "03-13 14:00"),
        ("4月1号早上6点", "04-01 06:00"),
        ("十分钟后提醒我三点开会", "03-04 10:30"),
        ("三点提醒我跑十分钟", "03-04 15:00"),
        ("提醒我早一点睡，十点", "03-04 22:00"),
        ("in half an hour", "03-04 10:50"),
        ("for twenty-five minutes", "03-04 10:45"),
        ("in an hour and a half", "03-04 11:50"),
        ("at 7:30 p.m.", "03-04 19:30"),
        ("tomorrow at 7", "03-05 07:00"),
        ("at 12 am", "03-05 00:00"),
        ("at nine tonight", "03-04 21:00"),
    ],
)
def test_times_as_people_say_them(said, due):
    assert f"{find_time(said, NOW).due_at:%m-%d %H:%M}" == due


@pytest.mark.parametrize("said", ["今天早上八点", "25点", "七点七十分", "三五分钟后", "2月30号八点"])
def test_a_time_that_is_past_or_unclear_is_not_guessed(said):
    with pytest.raises(UnclearError):
        find_time(said, NOW)


@given(
    st.lists(
        st.sampled_from("明天|今|晚上|十|两|零|3|05|点|半|分钟|小时|后|:|周一|号|at |in |a |pm|half |hour".split("|")),
        max_size=7,
    )
)
def test_a_time_that_is_found_never_lies_in_the_past(words):
    try:
        found = find_time("".join(words), NOW)
    except UnclearError:
        return
    assert found is None or found.due_at >= NOW


@pytest.mark.parametrize("model", [False, True])
async def test_everyday_requests_need_no_model_and_no_network(world, model):
    async with typed(world, model=model) as stage:
        assert (await stage.answer("现在几点了？")).startswith("现在是")
        assert f"{date.today().year}年" in await stage.answer("今天星期几")
        assert await stage.answer("十分钟后提醒我关火") == "好的，10分钟后提醒你：关火。"
        assert await stage.answer("帮我定一个明天早上七点半的闹钟") == "好的，明天上午7点30分提醒你。"
        assert await stage.answer("后天下午三点提醒我取消订单") == "好的，后天下午3点提醒你：取消订单。"
    async with typed(world, model=model) as stage:
        assert "关火、明天上午7点30分、后天下午3点：取消订单" in await stage.answer("我有哪些提醒")
        assert "哪一个" in await stage.answer("取消闹钟")
        assert await stage.answer("取消关火的提醒") == "已取消1个提醒。"
        assert await stage.answer("取消七点半的闹钟") == "已取消1个提醒。"
        assert [reminder.label for reminder in await stage.reminders.all()] == ["取消订单"]
    assert not world.requests


async def test_in_english(world):
    async with typed(world, model=False, language="en") as stage:
        assert await stage.answer("Set a timer for 90 seconds.") == "I will remind you in 1 minute 30 seconds."
        assert (
            await stage.answer("Remind me to call home tomorrow at 6 pm")
            == "I will remind you tomorrow 6 PM: call home."
        )
        assert await stage.answer("Cancel all timers") == "Reminders cancelled: 2."
        assert (await stage.answer("What time is it?")).startswith("It is ")


async def test_what_only_sounds_like_an_everyday_request_goes_on(world):
    questions = ["政务中心几点下班", "每天早上七点叫我", "社保缴费提醒短信是真的吗", "交通违法提醒怎么取消"]
    async with typed(world) as stage:
        for question in questions:
            await stage.ask(question)
        assert (world.questions, await stage.reminders.all()) == (questions, [])
    async with typed(world, model=False) as stage:
        assert "没有设成" in await stage.answer(questions[1])
        assert "没有提醒" not in await stage.answer(questions[3])


async def test_a_guess_at_an_unfinished_sentence_sets_nothing(world):
    async with scripted(world) as stage:
        stage.tell(Draft(number := stage.onset(), "你好助手，十分钟后提醒我"))
        stage.tell(Cleared())
        await stage.speaker.sounding_in(100)
        stage.tell(Onset(number))
        stage.tell(Heard(number, "你好助手，十分钟后提醒我关火"))
        stage.tell(Cleared())
        await stage.settled()
        assert [reminder.label for reminder in await stage.reminders.all()] == ["关火"]


async def test_reminders_ring_after_a_restart_and_a_stop_silences_only_the_one_that_rings(world):
    with open_store(paths.state_folder()) as store:
        for ahead_s, label in [(-3600, "吃药"), (-1, "关火"), (3600, "开会")]:
            store.database.run("INSERT INTO reminders VALUES (NULL, ?, ?)", [time.time() + ahead_s, label])
    async with scripted(world) as stage:
        await stage.speaker.sound()
        assert stage.voice.sentences[0].startswith("错过了")
        stage.say("刹车", stop="刹车")
        await stage.speaker.until(lambda: "时间到了：关火。" in stage.voice.sentences)
        stage.say("你好助手，取消闹钟", stop="取消")
        await stage.speaker.until(lambda: "好的。" in stage.voice.sentences)
        await stage.settled()
        assert await stage.speaker.sounding_in(200) == 0
        assert [reminder.label for reminder in await stage.reminders.all()] == ["开会"]


async def test_the_end_of_a_cancelled_reminders_ringing_cannot_remove_a_newer_one():
    with open_store(paths.state_folder()) as store:
        reminders, soon = Reminders(store.database), datetime.now().astimezone() + timedelta(hours=1)
        ringing = await reminders.add(soon, "关火")
        await reminders.remove(ringing.id)
        await reminders.add(soon, "开会")
        assert not await reminders.remove(ringing.id)
        assert [reminder.label for reminder in await reminders.all()] == ["开会"]


async def test_a_models_reminder_rings(world):
    world.script.append(calls(("set_reminder", {"label": "喝水", "in_seconds": 1})))
    async with scripted(world) as stage:
        stage.say("你好助手，过一会儿让我喝水")
        await stage.speaker.until(lambda: "时间到了：喝水。" in stage.voice.sentences)


async def test_louder_and_slower_leave_the_answer_running_and_outlast_a_restart(world):
    world.script.append(says("灵活就业人员可以在户籍地或者就业地办理参保登记。" * 40))
    async with scripted(world) as stage:
        stage.say("大声点")
        assert stage.voice.volume == 1, "nobody was talking to voiced"
        stage.say("你好助手，居住证怎么办理")
        await stage.speaker.sound()
        for words in ("大声点", "慢一点"):
            stage.say(words)
        await stage.speaker.sound()
        assert (len(stage.tasks.live), len(world.chats)) == (1, 1)
    async with scripted(world) as stage:
        assert stage.voice.volume > 1 > stage.voice.speed


async def test_say_that_again_repeats_a_question_or_an_answer(world):
    world.script += [world.fetches("/guide"), says("五个工作日。")]
    async with scripted(world, sites=S2) as stage:
        stage.say("你好助手，居住证怎么办理")
        await stage.asked()
        stage.say("再说一遍")
        await stage.speaker.until(lambda: stage.voice.sentences.count("要访问市人社局网站，可以吗？") == 2)
        await stage.asked()
        for words in ("可以", "再说一遍"):
            stage.say(words)
            await stage.settled()
    assert (stage.voice.sentences[-2:], len(world.chats)) == (["五个工作日。"] * 2, 2)


async def test_what_was_visited_comes_from_the_log_even_after_a_restart(world):
    world.finds(("/guide", "灵活就业参保办理指南"))
    async with typed(world, model=False, sites=S2) as stage:
        assert "没有访问过" in await stage.answer("你刚才访问了什么")
        await stage.ask("灵活就业参保怎么办理", allow=["127.0.0.1"])
    async with typed(world, sites=S2) as stage:
        assert (
            await stage.answer("你刚才访问了什么？")
            == "上一次对外的请求是：市人社局网站，查询1次，市人社局网站，访问2次。"
        )


def forecast(world):
    days = [str(date.today() + timedelta(ahead)) for ahead in range(3)]
    daily = {
        "time": days,
        "weather_code": [0, 63, None],
        "temperature_2m_min": [-2.6, 3, None],
        "temperature_2m_max": [8.4, 9, None],
    }
    world.answers(
        "/forecast",
        {"current": {"temperature_2m": 5.2}, "daily": {**daily, "precipitation_probability_max": [0, 80, None]}},
    )
    towns = [
        {"name": "示例", "latitude": 1, "longitude": 2, "admin1": "某省"},
        {"name": "示例市", "latitude": 23.1, "longitude": 113.2, "population": 9},
    ]
    world.answers("/places", {"results": towns})


@pytest.mark.parametrize(
    ("question", "place", "ahead"),
    [
        ("周三天气", "", 0),
        ("这个周末上海天气怎么样", "上海", 3),
        ("星期一会下雨吗", "", 5),
        ("下周一天气", "", 5),
        ("北京下个星期四天气", "北京", 8),
        ("下下周一天气", "", 12),
        ("weather in Leeds on Friday", "Leeds", 2),
        ("will it rain next Monday", "", 5),
    ],
)
def test_the_weekday_of_a_forecast(monkeypatch, question, place, ahead):
    monkeypatch.setattr(weather_requests, "date", SimpleNamespace(today=NOW.date))
    assert weather_requests.weather_request(question) == (place, ahead)


async def test_weather_and_its_follow_ups(world):
    forecast(world)
    async with typed(world, model=False) as stage:
        assert await stage.answer("今天天气怎么样") == "要查哪个城市的天气？"
        assert await stage.answer("示例") == "示例市今天晴，-3到8度。现在5度。"
        assert await stage.answer("明天呢？") == "示例市明天中雨，3到9度。降水概率80%。"
        assert await stage.answer("后天示例会下雨吗") == "还没有那一天的预报。"
        assert await stage.answer("你是谁") == MANDARIN.lines.small_talk
    assert world.paths == ["/places", "/forecast", "/forecast", "/forecast"]
    assert "latitude=23.1&" in world.requests[1].target


async def test_weather_for_an_unknown_place_or_from_a_failing_service(world):
    forecast(world)
    async with typed(world, model=False, place="广州市") as stage:
        world.answers("/forecast", {"error": True, "reason": "Daily limit"}, 400)
        report = await stage.ask("本地明天天气")
        assert (report["status"], "Daily limit" in report["error"]) == ("failed", True)
        world.answers("/places", {"generationtime_ms": 0.1})
        assert "哪个城市" in await stage.answer("无名天气")
    asked = [unquote(request.target).split("&")[0] for request in world.requests if request.path == "/places"]
    assert asked == [f"/places?name={name}" for name in ("广州市", "无名", "无名市")]
