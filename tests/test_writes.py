"""S3 actions, with send_notification to a webhook on loopback."""

import base64
import hmac
import json
import time

import httpx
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


def signature(key, message):
    return base64.b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


ROBOTS = {
    "dingtalk": ("/robot/send", {"errcode": 310000, "errmsg": "keywords not in content"}, {"errcode": 0}),
    "wecom": ("/cgi-bin/webhook/send", {"errcode": 93000, "errmsg": "invalid webhook url"}, {"errcode": 0}),
    "feishu": ("/open-apis/bot/v2/hook/abc", {"code": 19024, "msg": "Key Words Not Found"}, {"code": 0, "data": {}}),
    "other": ("/push", {"code": 903, "msg": "invalid token"}, {"code": 200}),
}


@pytest.mark.parametrize("robot", ROBOTS)
async def test_a_refusal_under_http_200_is_a_failure_and_may_be_tried_again(world, webhook, robot):
    path, refusal, success = ROBOTS[robot]
    told = []
    for reply in (refusal, success, success):
        world.answers(path, reply)
        told.append(json.loads(await tool_result(world, SEND, User("y", "y"), notify={"url": world.url + path})))
    assert ("refused it, with code" in told[0].get("error", ""), told[1].get("sent")) == (True, True)
    assert ("already sent" in told[2]["error"], world.paths) == (True, [path] * 2)


@pytest.mark.parametrize("robot", ["dingtalk", "wecom", "feishu"])
async def test_each_robot_gets_its_own_format_and_signature_once(world, webhook, monkeypatch, robot):
    monkeypatch.setenv("ROBOT_SECRET", secret := "SEC0123456789")
    path, _, success = ROBOTS[robot]
    world.answers(path, success)
    notify = {"url": f"{world.url}{path}?access_token=abc", "token_env": "ROBOT_SECRET"}
    for _ in range(2):
        await tool_result(
            world, calls(("send_notification", {"message": "<at>带身份证"})), User("y", "y"), notify=notify
        )
    (request,) = (request for request in world.requests if request.path == path)
    body, query = request.json, dict(httpx.URL(request.target).params)
    if robot == "feishu":
        timestamp = body.pop("timestamp")
        assert (body.pop("sign"), abs(int(timestamp) - time.time()) < 600) == (
            signature(f"{timestamp}\n{secret}", ""),
            True,
        )
    if robot == "dingtalk":
        timestamp = query.pop("timestamp")
        assert query.pop("sign") == signature(secret, f"{timestamp}\n{secret}")
        assert abs(int(timestamp) / 1000 - time.time()) < 600
    assert (
        body
        == {
            "dingtalk": {"msgtype": "text", "text": {"content": "<at>带身份证"}},
            "wecom": {"msgtype": "text", "text": {"content": "＜at>带身份证"}},
            "feishu": {"msg_type": "text", "content": {"text": "＜at>带身份证"}},
        }[robot]
    )
    assert (query, request.headers["content-type"]) == ({"access_token": "abc"}, "application/json")
    assert "authorization" not in request.headers
