"""A speech server and a transcript server of the user's own, on loopback."""

import pytest

from tests.stage import live, sound
from tests.world import STALL, says
from voiced.audio.samples import to_pcm16, to_wav
from voiced.brake import Stop
from voiced.events import Cleared, Heard, Onset

pytestmark = pytest.mark.anyio


def hear(stage, number, text, **facts):
    for event in (Onset(number), Heard(number, text, pcm=text.encode(), **facts), Cleared()):
        stage.core.turn.send(event)


async def test_only_a_request_is_sent_to_be_transcribed_and_the_device_stands_in(world):
    world.answers("/audio/transcriptions", {"text": "你好助手，居住证怎么续签？"})
    async with live(world, stt={"base_url": world.url}) as stage:
        for number, text in enumerate(
            ["今天晚上吃什么", "密码是一二三四，你好助手，社保卡怎么补办", "刹车", "你好助手，居住镇怎么虚签"], 1
        ):
            hear(stage, number, text)
            await stage.speaker.until(lambda: not stage.daemon.assistant.tasks.live)
        del world.pages["/audio/transcriptions"]
        hear(stage, 5, "你好助手，医保怎么报销")
        await world.until(lambda: len(world.questions) == 3)
        world.pages["/audio/transcriptions"] = STALL
        hear(stage, 6, "你好助手，护照怎么办理")
        await world.until(lambda: len(world.paths) == 3)
        stage.core.stop()
        await world.until(lambda: world.hung_up)
    assert world.questions == ["社保卡怎么补办", "居住证怎么续签？", "医保怎么报销"]
    assert all(
        part in next(request.body for request in world.requests if request.path in world.paths)
        for part in (b"RIFF", "居住镇".encode(), b"whisper-1")
    )


async def test_an_answer_is_spoken_by_the_server_a_stop_closes_it_and_the_receipt_stays_local(world, monkeypatch):
    monkeypatch.setenv("SPEECH_KEY", "secret-key")
    world.pages["/audio/speech"] = (200, {}, to_wav(to_pcm16(sound("zh_yes"))))
    world.script += [says("共3天。"), says("第二个回答。")]
    async with live(
        world, voice={"engine": "server", "base_url": world.url, "model": "m", "api_key_env": "SPEECH_KEY"}
    ) as stage:
        hear(stage, 1, "你好助手，居住证怎么办理")
        await stage.speaker.sound()
        world.pages["/audio/speech"] = STALL
        hear(stage, 2, "你好助手，医保怎么报销")
        await world.until(lambda: len(world.paths) == 2)
        stage.core.stop(Stop("voice"))
        await world.until(lambda: world.hung_up)
        await stage.speaker.sound(60)
    spoken = [request for request in world.requests if request.path in world.paths]
    assert ([request.json["input"] for request in spoken], spoken[0].headers["authorization"]) == (
        ["共三天。", "第二个回答。"],
        "Bearer secret-key",
    )
