"""What differs between model servers, against a scripted one that answers as each is documented to."""

import json
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stage import audit, scripted, typed
from tests.world import article, calls, owed_results, says
from voiced.agent.dialects import thinking_off
from voiced.agent.history import Exchange, History, Round, tokens
from voiced.config import Llm
from voiced.tools.toolbox import Call

pytestmark = pytest.mark.anyio


def llm(world, **more):
    return {"base_url": f"{world.url}/v1", "model": "scripted", **more}


def refusal(message):
    return 400, {"Content-Type": "application/json"}, json.dumps({"error": {"message": message}}).encode()


@pytest.mark.parametrize(
    ("address", "switch"),
    [
        ("https://api.openai.com/v1", {"reasoning_effort": "none"}),
        ("http://127.0.0.1:11434/v1", {"reasoning_effort": "none"}),
        ("https://api.deepseek.com", {"thinking": {"type": "disabled"}}),
        ("https://dashscope.aliyuncs.com/compatible-mode/v1", {"enable_thinking": False}),
        ("http://127.0.0.1:8080/v1", {"chat_template_kwargs": {"enable_thinking": False}}),
    ],
)
def test_each_server_has_its_own_switch_for_thinking(address, switch):
    assert thinking_off(Llm(base_url=address, model="m")) == switch
    assert thinking_off(Llm(base_url=address, model="m", thinking=True)) == {}
    assert thinking_off(Llm(base_url=address, model="m", extra_body=dict.fromkeys(switch))) == {}


async def test_a_refused_switch_is_left_out_from_then_on(world):
    world.pages["/v1/chat/completions"] = deque([refusal("Unrecognized request argument supplied: reasoning_effort")])
    async with typed(world, llm=llm(world, server="openai", extra_body={"temperature": 0})) as stage:
        assert [await stage.answer("你好"), await stage.answer("再见")] == ["好的。"] * 2
    assert [("reasoning_effort" in request.json, request.json["temperature"]) for request in world.requests] == [
        (True, 0),
        (False, 0),
        (False, 0),
    ]


@pytest.mark.parametrize(
    "thought", [{"reasoning": "先想想"}, {"reasoning_content": "先想想"}, {"content": "<think>先想想</think>"}]
)
async def test_reasoning_is_logged_never_spoken_and_goes_back_to_deepseek(world, thought):
    world.script += [[thought, *world.fetches("/guide")], [thought, *says("五个工作日。")]]
    async with scripted(world) as stage:
        stage.say("你好助手，居住证怎么办理")
        await stage.settled()
    assert (stage.voice.sentences, [entry["text"] for entry in audit("thought")]) == (
        ["正在查。", "五个工作日。"],
        ["先想想"] * 2,
    )
    assert world.chats[-1][-2].get("reasoning_content") == thought.get("reasoning_content")


async def test_malformed_arguments_go_back_once(world):
    world.script += [calls(("fetch_page", {"link": number})) for number in range(5)]
    async with typed(world) as stage:
        await stage.ask()
    assert [request.json.get("tool_choice") for request in world.requests] == [None, None, "none"]


async def test_a_request_that_the_server_finds_too_long_is_made_shorter(world):
    world.shows(
        "/long", article("条例", "".join(f"<p>第{number}条 居住证由公安机关负责办理。</p>" for number in range(200)))
    )
    world.script += [world.fetches("/long", "/long?2")]
    async with typed(world) as stage:
        await stage.ask()
        world.pages["/v1/chat/completions"] = deque([refusal("the request exceeds the available context size")])
        assert (await stage.ask("还有呢"))["status"] == "done"
    assert tokens(world.chats[-1]) < 0.8 * tokens(world.chats[-2])


@given(
    st.lists(st.lists(st.lists(st.integers(0, 9000), min_size=1, max_size=3), max_size=4), min_size=1, max_size=4),
    st.integers(900, 5000),
)
def test_history_fits_its_room_keeps_the_question_and_owes_no_result(exchanges, room):
    history = History()
    for number, rounds in enumerate(exchanges):
        made = [
            Round("", [Call(f"{at}", "f", "{}", is_done=True, result="字" * size) for at, size in enumerate(sizes)])
            for sizes in rounds
        ]
        current = Exchange(f"问题{number}", made)
        if number < len(exchanges) - 1:
            current.end("回答", whole=True)
            history.add(current)
    messages = history.messages(current, room)
    assert tokens(messages) <= room + len(messages)
    assert ({"role": "user", "content": current.question} in messages, owed_results(messages)) == (True, [])
    assert messages[-1]["role"] == ("tool" if current.rounds else "user")


@pytest.mark.parametrize("has_tools", [True, False])
async def test_llama_cpp_with_a_template_that_would_drop_the_tools(world, has_tools):
    world.software = "llama.cpp"
    world.answers("/props", {"chat_template_caps": {"supports_tools": has_tools}})
    written = json.dumps([{"name": "fetch_page", "arguments": {"url": f"{world.url}/guide"}}])
    world.script += [says("凭空的回答。"), says("<tool", f"_call>{written}</tool_call>"), says("五个工作日。")]
    async with scripted(world) as stage:
        stage.say("你好助手，居住证怎么办理")
        await stage.settled()
    assert (stage.voice.sentences, world.paths) == (["正在查。", "五个工作日。"], ["/props", "/guide"])
    system, *_, result = world.chats[-1]
    assert ("tools" in world.requests[-1].json, "fetch_page" not in system["content"]) == (has_tools, has_tools)
    assert (result["role"], "年满十六周岁" in result["content"]) == ("tool" if has_tools else "user", True)
