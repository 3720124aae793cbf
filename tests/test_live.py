"""Speech in, requests and speech out, in real time and with the real recogniser."""

from collections import deque

import pytest

from tests.stage import REAL_TIME, ROOT, audit, expect_heard, live, sound
from tests.world import calls, says
from voiced.audio.files import read_audio
from voiced.audio.samples import silence
from voiced.brake import Stop
from voiced.demo.pages import GUIDE_PATH, SLOW_PATH
from voiced.demo.site import serve

pytestmark = [pytest.mark.anyio, REAL_TIME]


async def test_chatter_pause_resume_and_stop(world):
    world.script += [world.fetches("/slow"), world.fetches("/guide")]
    async with live(world) as stage:
        await stage.say("zh_estate")
        assert not world.requests
        await stage.say("zh_question", "你好助手")
        await world.until(lambda: world.paths)
        for name, words, state in [
            ("zh_listen_to_news", "", "running"),
            ("zh_wait", "等一下", "paused"),
            ("zh_resume", "继续", "running"),
        ]:
            await stage.say(name, words)
            assert (stage.state, world.hung_up) == (state, [])
        await stage.say("zh_brake_long", is_stop=True)
        await world.until(lambda: world.hung_up)
        await stage.daemon.played_out(stage.microphone)
    assert world.paths == ["/slow"]
    expect_heard("灵活就业参保" in world.questions[-1], world.questions)
    assert "助手" not in world.questions[-1]
    assert all(question.startswith("帮我") for question in world.questions)


@pytest.mark.parametrize(("gap_s", "stop"), [(0, "zh_dont_look"), (0.5, "zh_brake")])
async def test_a_stop_right_after_the_question_leaves_it_dead(world, gap_s, stop):
    world.script += [world.fetches("/guide")] * 3
    async with live(world) as stage:
        stage.microphone.say(sound("zh_question"))
        stage.microphone.say(silence(gap_s))
        await stage.say(stop, "你好助手", is_stop=True)
        await stage.daemon.played_out(stage.microphone)
    assert world.paths == []
    assert {entry["status"] for entry in audit("end")} <= {"stopped", "abandoned"}
    assert stage.daemon.voice.player.spans, "a receipt was given"


async def test_english_answer_and_stop(world):
    world.script += [says("Bring your passport and a photograph. " * 30)] * 3
    async with live(world, language="en") as stage:
        await stage.say("en_question", "residence permit")
        await stage.speaker.sound()
        await stage.say("en_other")
        await stage.speaker.sound()
        await stage.say("en_stop", is_stop=True)
        await stage.daemon.played_out(stage.microphone)
        assert await stage.speaker.sounding_in(50) == 0
    assert "residence permit" in world.questions[-1]
    assert audit("end")[-1]["status"] == "stopped"


KEY_WORDS = {"question": "灵活就业", "table": "表格", "names": "名单"}


def rounds_so_far(messages):
    return [message["role"] for message in reversed(messages)].index("user") // 2


@pytest.mark.parametrize("model", [False, True])
async def test_the_guide_the_policy_table_and_the_name_list_by_voice_on_the_demos_site(world, model):
    async def ask(recording, *script):
        stage.microphone.say(read_audio(ROOT / "voiced" / "demo" / "recordings" / f"{recording}.flac"))
        # An early request that is abandoned would use up a reply.
        world.script_for = lambda messages: deque(script[rounds_so_far(messages) :])
        await stage.speaker.until(
            lambda: stage.microphone.is_over and any(task.output.delivered for task in tasks.live)
        )
        (task,) = tasks.live
        expect_heard(KEY_WORDS[recording] in task.turn.question, task.turn.question)
        stage.core.stop(Stop("shutdown"))
        return task.output.answer + str(world.chats[-1:]), [
            len(path.read_text("utf-8").splitlines()) for path in task.turn.files
        ]

    with serve() as site:
        site.pages.pop(SLOW_PATH)
        async with live(
            world, model=model, search={"provider": "searxng", "base_url": site.url, "sources": [site.url]}
        ) as stage:
            tasks, search = stage.daemon.assistant.tasks, calls(("search_public_info", {"query": "灵活就业参保"}))
            assert (
                "每月25日前"
                in (await ask("question", search, calls(("fetch_page", {"url": site.url + GUIDE_PATH}))))[0]
            )
            assert (await ask("table", calls(("make_table", {"topic": "政策文件", "days": 31}))))[1] == [8, 9]
            assert (await ask("names", calls(("make_table", {"topic": "公示名单", "kind": "names"}))))[1] == [6, 7]
