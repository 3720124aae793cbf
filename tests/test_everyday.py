from datetime import date, timedelta
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.stage import S2, User, scripted, typed
from tests.world import article, calls, says
from voiced.agent.builtin.weather_requests import weather_request
from voiced.conversation.askers import TerminalAsker
from voiced.gateway import writes
from voiced.language import MANDARIN
from voiced.tools.webhooks import Webhook

pytestmark = pytest.mark.anyio
WEDNESDAY = date(2026, 3, 4)


@pytest.mark.parametrize("model", [False, True])
async def test_the_first_things_that_people_try_need_no_model_and_no_network(world, model):
    next_wednesday = date.today() + timedelta(9 - date.today().weekday())
    async with typed(world, model=model) as stage:
        for question, words in [
            ("现在几点了？", "现在是"),
            ("今天星期几", f"{date.today().year}年"),
            ("下周三是几号", f"{next_wednesday.month}月{next_wednesday.day}日，星期三"),
            ("你能做什么", "提醒"),
            ("谢谢你", "不客气"),
            ("请问你刚才说什么", "不客气"),
            ("资料库里有什么", "空的"),
            ("我妈摔倒了起不来", "120"),
            ("厨房着火了", "119"),
            ("有人撬门", "110"),
            ("My dad is not breathing!", "120"),
            ("十分钟后提醒我关火", "好的，10分钟后提醒你：关火。"),
        ]:
            assert words in await stage.answer(question), question
    assert not world.requests


async def test_what_only_sounds_like_an_everyday_request_goes_on(world):
    questions = [
        "政务中心几点下班",
        "社保缴费提醒短信是真的吗",
        "交通违法提醒怎么取消",
        "老人摔倒了医保能报销吗",
        "还剩多长时间",
        "中秋节下午五点提醒我买月饼",
        "十分钟后关灯",
        "remind me how to apply for a permit",
    ]
    async with typed(world) as stage:
        for question in questions:
            await stage.ask(question)
        assert (world.questions, await stage.reminders.all()) == (questions, [])


async def test_thanks_are_answered_aloud_only_when_they_are_for_voiced(world):
    async with scripted(world) as stage:
        stage.say("谢谢")
        assert not stage.tasks.live
        stage.say("你好助手，谢谢")
        await stage.speaker.until(lambda: "不客气。" in stage.voice.sentences)


async def test_the_last_answer_goes_to_the_phone_with_its_papers_and_link(world, monkeypatch):
    monkeypatch.setattr(writes, "STOP_WINDOW_S", 0)
    world.finds(("/guide", "灵活就业参保办理指南"))
    world.answers("/phone", {})
    async with typed(world, model=False, notify={"url": f"{world.url}/phone"}) as stage:
        assert await stage.answer("发到我手机上") == MANDARIN.lines.nothing_said
        await stage.ask("灵活就业参保要多久")
        await stage.ask("存起来")
        assert "灵活就业参保办理指南" in await stage.answer("资料库里有什么")
        await stage.ask("灵活就业参保要多久")
        await stage.ask("谢谢")
        assert (await stage.ask("发到我手机上"))["status"] == "needs_approval"
        assert await stage.answer("发到我手机上", confirm=User("y", "n")) == MANDARIN.lines.not_sent
        assert "/phone" not in world.paths
        assert await stage.answer("发到我手机上", confirm=(user := User("y", "y"))) == MANDARIN.lines.sent
        assert (await stage.ask("发到我手机上", confirm=User("y", "y")))["status"] == "failed"
    (sent,) = (request.body.decode() for request in world.requests if request.path == "/phone")
    assert [(card.level, card.parameters) for card in user.cards] == [("S3", {"message": sent})] * 2
    assert all(part in sent for part in ("五个工作日", "身份证", "居住证", f"{world.url}/guide"))


async def test_a_models_long_answer_is_cut_before_its_link_and_is_not_read_out_again(world, monkeypatch):
    monkeypatch.setattr(writes, "STOP_WINDOW_S", 0)
    world.shows("/long", article("指南", "<p>灵活就业人员可以在户籍地参保。</p>"))
    world.answers("/phone", {})
    world.script += [world.fetches("/long"), says("可以参保。" * 400), calls(("send_last_answer", {}))]
    async with scripted(world, notify={"url": f"{world.url}/phone"}) as stage:
        await stage.typed.ask("怎么参保", TerminalAsker([], None))
        stage.say("你好助手，我想在路上看")
        for _ in range(2):
            await stage.asked()
            stage.say("可以")
        await world.until(lambda: "/phone" in world.paths)
    (sent,) = (request.body for request in world.requests if request.path == "/phone")
    assert (len(sent) <= Webhook.max_bytes, sent.endswith(f"{world.url}/long".encode())) == (True, True)
    assert "可以参保" not in "".join(stage.voice.sentences)


async def test_without_a_webhook_it_says_how_to_set_one_up(world):
    async with typed(world) as stage:
        report = await stage.ask("发到我手机上")
    assert ("ntfy" in report["answer"], "notify.url" in report["advice"], world.requests) == (True, True, [])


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
        ("广州天河区3月6号下午天气", "广州天河区", 2),
        ("what's the weather like in Leeds the day after tomorrow", "Leeds", 2),
        ("weather in Leeds on Friday", "Leeds", 2),
        ("will it rain next Monday", "", 5),
    ],
)
def test_the_weekday_of_a_forecast(question, place, ahead):
    assert weather_request(question, WEDNESDAY) == (place, ahead)


async def test_weather_and_its_follow_ups(world):
    forecast(world)
    async with typed(world, model=False) as stage:
        assert await stage.answer("今天天气怎么样") == "要查哪个城市的天气？"
        assert await stage.answer("示例") == "示例市今天晴，-3到8度。现在5度。"
        assert await stage.answer("明天呢？") == "示例市明天中雨，3到9度。降水概率80%。"
        assert await stage.answer("后天示例会下雨吗") == "还没有那一天的预报。"
        assert await stage.answer("好无聊啊") == MANDARIN.lines.small_talk
    assert world.paths == ["/places"] * 2 + ["/forecast"] * 3
    assert "latitude=23.1&" in world.requests[2].target


async def test_weather_for_an_unknown_place_or_from_a_failing_service(world):
    forecast(world)
    async with typed(world, model=False, place="广州市") as stage:
        world.answers("/forecast", {"error": True, "reason": "Daily limit"}, 400)
        report = await stage.ask("本地明天天气")
        assert (report["status"], "Daily limit" in report["error"]) == ("failed", True)
        world.answers("/places", {"generationtime_ms": 0.1})
        assert "哪个城市" in await stage.answer("无名天气")
    assert places_asked(world) == ["广州市", "广州", "无名", "无名市"]


def places_asked(world):
    queries = (urlsplit(request.target).query for request in world.requests if request.path == "/places")
    return [parse_qs(query)["name"][0] for query in queries]


def place(name, latitude, *areas, population=0):
    named = {f"admin{level}": area for level, area in enumerate(areas, 1)}
    return {"name": name, "latitude": latitude, "longitude": 0, "population": population, **named}


GAZETTEER = {
    "北京": [place("北京", 30, "重庆市")],
    "北京市": [place("北京市", 39, "北京市", population=18_000_000)],
    "广州": [place("广州", 23, "广东", "广州市", population=16_000_000)],
    "天河": [place("天河", 24, "广西", "河池市", population=9000), place("天河", 22, "广东", "广州市")],
}


@pytest.mark.parametrize(
    ("said", "latitude", "named"),
    [
        ("北京", 39, "北京市"),
        ("北京市", 39, "北京市"),
        ("广州天河区", 22, "广东天河"),
        ("广东省广州市天河区", 22, "广东天河"),
        ("广州南沙区", 23, "广东广州"),
        ("北京天河区", 39, "北京市"),
    ],
)
async def test_the_largest_place_of_either_spelling_and_a_district_within_its_city(world, said, latitude, named):
    class Gazetteer(dict):
        def get(self, path, default=None):
            if path == "/places":
                world.answers(path, {"results": GAZETTEER.get(places_asked(world)[-1], [])})
            return super().get(path, default)

    world.pages = Gazetteer()
    forecast(world)
    async with typed(world, model=False) as stage:
        assert (await stage.answer(f"{said}天气怎么样")).startswith(f"{named}今天")
    assert f"latitude={latitude}.0&" in world.requests[-1].target
