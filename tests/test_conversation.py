"""Turns, pauses and stops, from the events that hearing reports to what the server and the speaker get."""

import json

import pytest

from tests.stage import audit, scripted
from tests.world import STALL, says
from voiced.audio.tones import tone
from voiced.events import Cleared, Draft, Heard, Onset, Spotted
from voiced.speech import voice
from voiced.turns import moves
from voiced.turns.inputs import MicrophoneChecked

pytestmark = pytest.mark.anyio
QUESTION = "你好助手，居住证怎么办理"
LONG_ANSWER = says("灵活就业人员可以在户籍地或者就业地办理参保登记。" * 40)


async def start_download(stage, world):
    world.script += [world.fetches("/slow"), world.fetches("/guide")]
    stage.say(QUESTION)
    await world.until(lambda: world.paths)
    await stage.speaker.until(lambda: "正在查。" in stage.voice.sentences)


async def start_answer(stage, world):
    world.script.append(LONG_ANSWER)
    stage.say(QUESTION)
    await stage.speaker.sound()


async def test_a_stop_closes_the_download_and_the_receipt_says_what_left(world):
    async with scripted(world) as stage:
        await start_download(stage, world)
        number = stage.onset()
        stage.tell(stop := Spotted(number, "刹车", 1.5))
        await world.until(lambda: world.hung_up)
        assert await stage.speaker.sounding_in(100) <= 1, "the receipt waits for the user to fall silent"
        stage.tell(Heard(number, "刹车，先别查了", stop))
        stage.tell(Cleared())
        await stage.settled()
    assert stage.voice.sentences[-2:] == ["已停止。", "此前已访问网页2次，问模型1次，1次被切断。"]
    assert (world.paths, len(world.chats)) == (["/slow"], 1)
    assert [(entry["phrase"], entry["audio_s"]) for entry in audit("stop")] == [("刹车", 1.5)]


@pytest.mark.parametrize("chatter", ["嗯，对", "不要停", "我去小区拿快递", ""])
async def test_other_speech_costs_only_a_hold_and_is_neither_sent_nor_stored(world, chatter):
    async with scripted(world) as stage:
        await start_download(stage, world)
        stage.say(chatter)
        world.release()
        await stage.settled()
    assert (world.paths, world.questions) == (["/slow", "/guide"], ["居住证怎么办理"])
    assert not chatter or chatter not in json.dumps(audit(), ensure_ascii=False)


async def test_a_stop_drops_all_queued_speech_and_history_keeps_what_was_played(world):
    async with scripted(world) as stage:
        await start_answer(stage, world)
        stage.say("刹车", stop="刹车")
        await stage.settled()
        assert await stage.speaker.sounding_in(300) == 0
        stage.say(QUESTION)
        await stage.settled()
    remembered = world.chats[-1][2]["content"]
    assert remembered.startswith("灵")
    assert remembered.count("。") < 3
    assert "interrupted" in remembered


async def test_speak_and_stop_twenty_times(world):
    async with scripted(world) as stage:
        for _ in range(20):
            await start_answer(stage, world)
            stage.say("刹车", stop="刹车")
            await stage.settled()
    assert [entry["status"] for entry in audit("end") if entry["text"]] == ["stopped"] * 20


async def test_a_first_sentence_is_spoken_while_the_model_stalls(world):
    world.script.append(says("好的。", STALL))
    async with scripted(world) as stage:
        stage.say(QUESTION)
        await stage.speaker.sound(10)
        assert stage.voice.sentences == ["好的。"]


async def test_a_stop_kills_a_question_that_is_still_being_transcribed(world):
    async with scripted(world) as stage:
        question, shout = stage.onset(), stage.onset()
        stage.tell(stop := Spotted(shout, "刹车", 0))
        stage.tell(Heard(question, QUESTION))
        stage.tell(Heard(shout, "刹车", stop))
        stage.tell(Cleared())
        await stage.settled()
    assert (world.requests, stage.voice.sentences) == ([], ["已停止。"])


@pytest.mark.parametrize(
    ("text", "request_"), [("刹车，改查医保", "改查医保"), ("你好助手，医保停止缴费怎么办", "医保停止缴费怎么办")]
)
async def test_a_stop_with_a_new_request(world, text, request_):
    async with scripted(world) as stage:
        await start_download(stage, world)
        world.script.clear()
        stage.say(text, stop="刹车")
        await world.until(lambda: world.hung_up)
        await stage.settled()
    assert world.questions == ["居住证怎么办理", request_]


@pytest.mark.parametrize(
    ("answer", "status"), [("对", "stopped"), ("是", "stopped"), ("不用", "done"), ("继续", "done")]
)
async def test_unsure_asks(world, answer, status):
    async with scripted(world) as stage:
        await start_download(stage, world)
        stage.say("听", unsure="停")
        await stage.asked()
        world.release()
        assert (stage.brake.state, stage.voice.sentences[-1]) == ("paused", "要停下吗？")
        stage.say(answer)
        await stage.speaker.until(lambda: not stage.tasks.live)
    assert audit("end")[0]["status"] == status


@pytest.mark.parametrize(
    ("patience", "speech"), [("UNSURE", {"text": "听", "unsure": "停"}), ("PAUSE", {"text": "暂停"})]
)
async def test_an_unanswered_pause_ends_stopped(world, monkeypatch, patience, speech):
    monkeypatch.setattr(moves, f"{patience}_PATIENCE_S", 0.05)
    async with scripted(world) as stage:
        await start_download(stage, world)
        stage.say(**speech)
        await world.until(lambda: world.hung_up)
    assert audit("stop")[0]["source"] == "timeout"


async def test_lost_hearing_pauses_a_spoken_task_until_the_user_resumes(world):
    async with scripted(world) as stage:
        await start_download(stage, world)
        stage.tell(MicrophoneChecked(works=False))
        world.release()
        stage.tell(MicrophoneChecked(works=True))
        await stage.speaker.until(lambda: "麦克风" in stage.voice.sentences[-1])
        await stage.settled()
        assert len(world.chats) == 1
        stage.say("继续")
        await stage.settled()
    assert world.paths == ["/slow", "/guide"]


async def test_the_wake_phrase_opens_a_turn_and_a_follow_up_needs_none(world):
    async with scripted(world) as stage:
        stage.say("社保卡怎么补办")
        stage.say("你好助手")
        await stage.settled()
        stage.say("居住证怎么办理")
        await stage.settled()
        stage.say("电视里的人在说话", over_talk=True, is_talk=True)
        stage.say("要多久")
        await stage.settled()
    assert world.questions == ["居住证怎么办理", "要多久"]


async def test_the_follow_up_window_closes(world):
    async with scripted(world, wake={"follow_up_s": 0}) as stage:
        for text in (QUESTION, "今天晚上吃什么"):
            stage.say(text)
            await stage.settled()
    assert world.questions == ["居住证怎么办理"]


async def test_a_new_request_replaces_an_answer_but_waits_for_a_lookup(world):
    async with scripted(world) as stage:
        await start_answer(stage, world)
        await start_download(stage, world)
        stage.say("你好助手，医保怎么报销")
        world.release()
        await stage.settled()
    assert [entry["status"] for entry in audit("end")] == ["replaced", "done", "done"]


@pytest.mark.parametrize("wake", [{}, {"phrases": []}])
@pytest.mark.parametrize("talks_on", [False, True])
async def test_an_early_request_runs_no_tool_until_the_turn_ends(world, wake, talks_on):
    text = "居住证怎么办理" if wake else QUESTION
    world.script.append(world.fetches("/guide"))
    async with scripted(world, wake=wake) as stage:
        number = stage.onset()
        stage.tell(Draft(number, text))
        await world.until(lambda: world.chats)
        assert (await stage.speaker.sounding_in(200), world.paths) == (0, [])
        if talks_on:
            stage.tell(Onset(number))
        stage.tell(Heard(number, text + "和续签" * talks_on))
        stage.tell(Cleared())
        await stage.settled()
    assert world.paths == ([] if talks_on else ["/guide"])
    assert [message["content"] for message in world.chats[-1] if message["role"] == "user"] == [
        "居住证怎么办理" + "和续签" * talks_on
    ]


async def test_a_stop_in_the_same_breath_owns_up_to_the_early_request(world):
    async with scripted(world) as stage:
        stage.tell(Draft(number := stage.onset(), QUESTION))
        stage.tell(Cleared())
        await world.until(lambda: world.chats)
        stage.tell(Onset(number))
        stage.tell(stop := Spotted(number, "刹车", 0))
        stage.tell(Heard(number, QUESTION + "，刹车", stop))
        stage.tell(Cleared())
        await stage.settled()
    assert stage.voice.sentences[0] == "已停止。"
    assert stage.voice.sentences[1].startswith("此前已问模型1次")


@pytest.mark.parametrize(("facts", "paths"), [({}, ["/slow", "/guide"]), ({"over_talk": True}, ["/slow"])])
async def test_the_user_can_take_a_stop_back_and_a_television_cannot(world, facts, paths):
    async with scripted(world) as stage:
        await start_download(stage, world)
        stage.say("刹车", stop="刹车")
        await stage.settled()
        stage.say("继续", **facts)
        await stage.settled()
    assert world.paths == paths


async def test_a_failed_turn_is_spoken_as_such(world):
    world.pages["/v1/chat/completions"] = (500, {}, b"")
    async with scripted(world) as stage:
        stage.say(QUESTION)
        await stage.settled()
    assert stage.voice.sentences == ["抱歉，模型服务没有正常回答。"]


@pytest.mark.parametrize("has_tones", [True, False])
async def test_tones_mark_wake_stop_and_error(world, monkeypatch, has_tones):
    sounded = []
    monkeypatch.setattr(voice, "tone", lambda name: sounded.append(name) or tone(name))
    async with scripted(world, audio={"tones": has_tones}) as stage:
        stage.say("你好助手")
        await stage.settled()
        await start_download(stage, world)
        stage.say("刹车", stop="刹车")
        world.pages["/v1/chat/completions"] = (500, {}, b"")
        stage.say(QUESTION)
        await stage.settled()
    assert sounded == ["wake", "stop", "error"] * has_tones


async def test_two_announcements_are_spoken_in_turn(world):
    async with scripted(world) as stage:
        stage.conversation.announce("甲一。甲二。甲三。甲四。")
        stage.conversation.announce("乙一。乙二。乙三。")
        await stage.settled()
    assert "".join(stage.voice.sentences) == "甲一。甲二。甲三。甲四。乙一。乙二。乙三。"
