"""S3 actions, with send_notification to a webhook on loopback."""

import json

import pytest

from tests.stage import User, audit, scripted, tool_result, typed
from tests.world import calls
from voiced.errors import VoicedError
from voiced.events import Talk
from voiced.gateway import actions, writes
from voiced.gateway.approvals import Answer, Decision, Scope

pytestmark = pytest.mark.anyio
SEND = calls(("send_notification", {"message": "带身份证\r\nX-Priority: 5"}))
YES = Answer(Decision.APPROVED, "command", Scope.ALWAYS)


@pytest.fixture
def webhook(world, monkeypatch):
    monkeypatch.setattr(writes, "STOP_WINDOW_S", 0.01)
    world.pages["/my-private-topic"] = (200, {}, b"{}")
    return {"notify": {"url": f"{world.url}/my-private-topic"}}


def delivered(world):
    return [request for request in world.requests if request.path == "/my-private-topic"]


@pytest.mark.parametrize(("lines", "count"), [(["n"], 0), (["y", "n"], 0), (["always", "n"], 0), (["y", "y"], 1)])
async def test_a_write_needs_two_confirmations(world, webhook, lines, count):
    await tool_result(world, SEND, user := User(*lines), **webhook)
    assert [card.confirmation for card in user.cards] == [1, 2][: len(lines)]
    assert [request.body.decode() for request in delivered(world)] == ["带身份证\r\nX-Priority: 5"] * count
    assert all(request.headers["idempotency-key"] for request in delivered(world))
    assert "my-private-topic" not in json.dumps(audit())


async def test_allow_does_not_cover_a_write(world, webhook):
    world.script.append(SEND)
    async with typed(world, **webhook) as stage:
        assert (await stage.ask(allow=["127.0.0.1"]))["status"] == "needs_approval"
    assert not delivered(world)


async def test_the_second_confirmation_can_be_required_from_another_channel(world, webhook):
    world.script.append(SEND)
    async with typed(world, approval={"second_channel": True}, **webhook) as stage:
        task = stage.begin(confirm=(user := User("y", "y")))
        await stage.until(lambda: [pending.card.confirmation for pending in stage.approvals.waiting] == [2])
        with pytest.raises(VoicedError, match="Name the action"):
            stage.approvals.answer(None, YES)
        with pytest.raises(VoicedError, match="another way"):
            stage.approvals.answer(user.cards[0].action_id, Answer(Decision.APPROVED, "terminal"))
        stage.approvals.answer(user.cards[0].action_id, YES)
        await task.done.wait()
    assert (len(user.cards), len(delivered(world))) == (1, 1)


async def test_a_stop_in_the_window_keeps_it_back_and_it_can_be_sent_later(world, webhook, monkeypatch):
    monkeypatch.setattr(writes, "STOP_WINDOW_S", 60)
    world.script.append(SEND)
    async with typed(world, **webhook) as stage:
        task = stage.begin(confirm=User("y", "y"))
        await stage.until(lambda: len(audit("approval")) == 2)
        stage.core.stop()
        await task.done.wait()
    assert not delivered(world)
    monkeypatch.setattr(writes, "STOP_WINDOW_S", 0.01)
    assert '"sent": true' in await tool_result(world, SEND, User("y", "y"), **webhook)


@pytest.mark.parametrize(
    ("status", "count", "told"), [(200, 1, "already sent"), (503, 1, "outcome unknown"), (403, 2, "HTTP 403")]
)
async def test_neither_a_retry_nor_a_restart_sends_twice(world, webhook, status, count, told):
    world.pages["/my-private-topic"] = (status, {}, b"")
    await tool_result(world, SEND, User("y", "y"), **webhook)
    assert told in await tool_result(world, SEND, User("y", "y"), **webhook)
    assert len(delivered(world)) == count


@pytest.mark.usefixtures("webhook")
async def test_a_stop_just_after_a_write_went_out(world):
    world.script.append(SEND)
    async with typed(world, notify={"url": f"{world.url}/slow"}) as stage:
        stage.begin(confirm=User("y", "y"))
        await world.until(lambda: world.paths)
        stage.core.stop()
        await world.until(lambda: world.hung_up)
        world.script.append(SEND)
        await stage.ask("继续", confirm=User("y", "y"))
    cut, again = (message["content"] for message in world.chats[-1] if message["role"] == "tool")
    assert ("after its request was sent" in cut, "not sent twice" in again, world.paths) == (True, True, ["/slow"])


async def test_a_correction_follows_a_real_notification_and_is_itself_confirmed(world, webhook):
    sent = json.loads(await tool_result(world, SEND, first := User("y", "y"), **webhook))
    assert first.cards[0].boundary.compensation == "correct_notification"

    def correct(notification_id):
        return calls(("correct_notification", {"notification_id": notification_id, "correction": "带户口簿"}))

    assert "nothing to correct" in await tool_result(world, correct("0"), User(), **webhook)
    await tool_result(world, correct(sent["notification_id"]), user := User("y", "y"), **webhook)
    assert (len(user.cards), delivered(world)[1].body.decode()) == (2, "更正：带户口簿")


@pytest.mark.parametrize("has_talk", [False, True])
async def test_by_voice_and_never_under_background_talk(world, webhook, monkeypatch, has_talk):
    monkeypatch.setattr(actions, "MAX_S3_HOLD_S", 0.2)
    world.script.append(calls(("send_notification", {"message": "带身份证"})))
    async with scripted(world, **webhook) as stage:
        stage.say("你好助手，给我发个通知")
        stage.tell(Talk(has_talk))
        for question, answer in (
            ("要向127点0点0点1发送“带身份证”，可以吗？", "可以"),
            ("发出后无法撤回，确定吗？", "确定"),
        ):
            await stage.speaker.until(lambda question=question: question in stage.voice.sentences)
            await stage.asked()
            stage.say(answer)
        await stage.settled()
    assert "三秒后发送。" in stage.voice.sentences
    assert (len(delivered(world)), "周围一直有人说话，这次没有发送。" in stage.voice.sentences) == (
        not has_talk,
        has_talk,
    )
