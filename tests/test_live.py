"""Speech in, requests and speech out, in real time and with the real recogniser."""

import pytest

from tests.stage import audit, live, sound
from tests.world import says
from voiced.audio.samples import silence

pytestmark = pytest.mark.anyio


async def test_chatter_pause_resume_and_stop(world):
    world.script += [world.fetches("/slow"), world.fetches("/guide")]
    async with live(world) as stage:
        await stage.say("zh_estate")
        assert not world.requests
        await stage.say("zh_question")
        await world.until(lambda: world.paths)
        for name, state in [("zh_listen_to_news", "running"), ("zh_wait", "paused"), ("zh_resume", "running")]:
            await stage.say(name)
            assert (stage.state, world.hung_up) == (state, [])
        await stage.say("zh_brake_long")
        await world.until(lambda: world.hung_up)
        await stage.daemon.played_out(stage.microphone)
    assert world.paths == ["/slow"]
    assert "灵活就业参保" in world.questions[-1]
    assert "助手" not in world.questions[-1]
    assert all(question.startswith("帮我") for question in world.questions)


@pytest.mark.parametrize(("gap_s", "stop"), [(0, "zh_dont_look"), (0.5, "zh_brake")])
async def test_a_stop_right_after_the_question_leaves_it_dead(world, gap_s, stop):
    world.script += [world.fetches("/guide")] * 3
    async with live(world) as stage:
        stage.microphone.say(sound("zh_question"))
        stage.microphone.say(silence(gap_s))
        await stage.say(stop)
        await stage.daemon.played_out(stage.microphone)
    assert world.paths == []
    assert {entry["status"] for entry in audit("end")} <= {"stopped", "abandoned"}


async def test_english_answer_and_stop(world):
    world.script += [says("Bring your passport and a photograph. " * 30)] * 3
    async with live(world, language="en") as stage:
        await stage.say("en_question")
        await stage.ears.sound()
        await stage.say("en_other")
        await stage.ears.sound()
        await stage.say("en_stop")
        await stage.daemon.played_out(stage.microphone)
        assert await stage.ears.sounding_in(50) == 0
    assert "residence permit" in world.questions[-1]
    assert audit("end")[-1]["status"] == "stopped"
