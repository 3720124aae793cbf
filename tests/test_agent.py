import json

import pytest

from tests.stage import audit, typed
from tests.world import STALL, World, calls, owed_results, says
from voiced.agent.completion import Completion, Delta
from voiced.errors import VoicedError

pytestmark = pytest.mark.anyio


async def test_search_fetch_and_answer(world):
    world.finds(("/guide", "指南"), ("http://unlisted.test/", "别处"))
    world.script += [
        calls(("search_public_info", {"query": "!bang 参保"})),
        world.fetches("/guide"),
        says("五个", "工作日。"),
    ]
    async with typed(world) as stage:
        report = await stage.ask()
    assert (report["status"], report["answer"]) == ("done", "五个工作日。")
    assert report["sources"] == [
        {"title": "灵活就业参保办理指南", "url": f"{world.url}/guide", "published_at": "2026-03-02"}
    ]
    hits, page = (json.loads(message["content"]) for message in world.chats[-1] if message["role"] == "tool")
    assert [hit["title"] for hit in hits["results"]] == ["指南"]
    assert "q=bang+" in world.requests[1].target
    assert {"title", "source_url", "published_at", "fetched_at", "abstract", "excerpt"} <= page.keys()
    assert "<" not in page["excerpt"]
    assert {entry["trace_id"] for entry in audit()} == {report["trace_id"]}


async def test_a_stop_with_one_of_two_parallel_calls_finished(world):
    world.script.append(world.fetches("/guide", "/slow"))
    async with typed(world) as stage:
        task = stage.begin()
        await world.until(lambda: len(world.paths) == 2)
        await stage.until(lambda: task.turn.sources)
        stage.core.stop()
        await world.until(lambda: world.hung_up)
        await stage.ask("然后呢")
    assert not owed_results(world.chats[-1])
    finished, cut = (message["content"] for message in world.chats[-1] if message["role"] == "tool")
    assert "discarded" in json.loads(finished)["completed"]
    assert json.loads(cut) == {"cancelled": "after its request was sent"}
    assert sorted(world.paths) == ["/guide", "/slow"]


@pytest.mark.parametrize("model", [True, False])
async def test_going_on_soon_after_a_stop_fetches_nothing_again(world, model):
    world.pages["/notice"] = (
        200,
        {},
        f"<html><title>参保</title><body><p>{'灵活就业参保的通知。' * 9}</p></body></html>".encode(),
    )
    world.finds(("/notice", "灵活就业参保"), ("/slow", "灵活就业参保"))
    world.script += [world.fetches("/notice"), world.fetches("/slow"), world.fetches("/notice", "/slow")]
    async with typed(world, model=model) as stage:
        task = stage.begin("灵活就业参保怎么办理")
        await world.until(lambda: "/slow" in world.paths)
        await stage.until(lambda: task.turn.sources)
        stage.core.stop()
        await world.until(lambda: world.hung_up)
        world.release()
        report = await stage.ask("继续")
    assert (report["status"], report["trace_id"] != task.trace.id) == ("done", True)
    assert sorted(world.paths) == ["/notice"] + ["/search"] * (not model) + ["/slow", "/slow"]
    assert not model or ("参保的通知" in world.chats[2][3]["content"] and not owed_results(world.chats[-1]))


async def test_a_stop_closes_the_model_stream_and_drops_waiting_questions(world):
    world.script.append(says("第一句。", STALL))
    async with typed(world) as stage:
        tasks = [stage.begin("甲"), stage.begin("乙")]
        await world.until(lambda: world.chats)
        stage.core.stop()
        await world.until(lambda: world.hung_up)
        await tasks[1].done.wait()
    assert ([task.status for task in tasks], world.questions) == (["stopped", "stopped"], ["甲"])


async def test_out_of_rounds_the_model_must_sum_up(world):
    world.script += [world.fetches("/guide")] * 5
    async with typed(world, budget={"max_rounds": 2}) as stage:
        report = await stage.ask()
    assert (len(world.paths), world.requests[-1].json["tool_choice"]) == (2, "none")
    assert "上限" in report["answer"]


async def test_wrong_calls_are_explained_to_the_model(world):
    broken = {"tool_calls": [{"index": 2, "id": "x", "function": {"name": "fetch_page", "arguments": '{"url'}}]}
    world.script.append([*calls(("launch", {}), ("fetch_page", {"link": "a"})), broken])
    async with typed(world) as stage:
        await stage.ask()
    *_, reply, unknown, misnamed, cut = world.chats[-1]
    assert "There is no tool" in unknown["content"]
    assert "url: Field required" in misnamed["content"]
    assert "Wrong arguments" in cut["content"]
    assert reply["tool_calls"][2]["function"]["arguments"] == "{}"


@pytest.mark.parametrize(
    ("status", "body", "remedy"),
    [(401, b"{}", "OPENAI_API_KEY"), (404, b'{"error": "no sk-secret"}', "llm.model"), (200, b"<html>", "/v1")],
)
async def test_a_failing_model_server_costs_one_turn(world, monkeypatch, status, body, remedy):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    world.pages["/v1/chat/completions"] = (status, {}, body)
    async with typed(world) as stage:
        report = await stage.ask()
        del world.pages["/v1/chat/completions"]
        assert (await stage.ask())["status"] == "done"
    assert (report["status"], remedy in report["error"], len(world.chats)) == ("failed", True, 2)
    assert "sk-secret" not in json.dumps(audit())


async def test_an_unreachable_model_is_named():
    with World() as gone:
        pass
    async with typed(gone) as stage:
        assert f"{gone.url}/v1 cannot be reached" in (await stage.ask())["error"]


async def test_a_missing_key_is_named_at_the_start(world):
    with pytest.raises(VoicedError, match="MY_KEY is not set"):
        async with typed(world, llm={"base_url": world.url, "model": "m", "api_key_env": "MY_KEY"}):
            pass


@pytest.mark.parametrize("index", [0, None])
@pytest.mark.parametrize("ids", [("a", "b"), ("", "")])
def test_calls_that_share_an_index_stay_apart(index, ids):
    reply = Completion()
    for call_id in ids:
        for piece in (
            {"id": call_id, "function": {"name": "f", "arguments": '{"a"'}},
            {"function": {"arguments": ":1}"}},
        ):
            reply.add(Delta.model_validate({"tool_calls": [{"index": index, **piece}]}))
    reply.finish("tool_calls")
    assert [call.arguments for call in reply.calls] == ['{"a":1}'] * 2
    assert len({call.id for call in reply.calls}) == 2
