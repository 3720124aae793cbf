"""What differs between model servers, against a scripted one that answers as each is documented to."""

import gzip
import json
import sqlite3
from collections import deque
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stage import audit, scripted, settings, typed, voiced
from tests.world import STALL, article, calls, owed_results, says
from voiced import paths
from voiced.agent.dialects import thinking_off
from voiced.agent.history import Exchange, History, Round, tokens
from voiced.assistant import open_assistant
from voiced.audit.trace import Trace
from voiced.cli.setup.doctor import _Doctor
from voiced.config import Llm
from voiced.config_file import parse_config
from voiced.errors import VoicedError
from voiced.gateway.proxy import Proxies
from voiced.tools.toolbox import Call

pytestmark = pytest.mark.anyio
CHAT = "/v1/chat/completions"
NEEDS_NO_EFFORT = (
    "Function tools with reasoning_effort are not supported for scripted in /v1/chat/completions."
    " To use function tools, use /v1/responses or set reasoning_effort to 'none'."
)


def llm(world, **more):
    return {"base_url": f"{world.url}/v1", "model": "scripted", **more}


def events(*deltas, finish="stop"):
    choices = [*({"delta": delta} for delta in deltas), {"finish_reason": finish}]
    return 200, {}, "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices).encode()


async def spoken(world, questions=1, **changes):
    async with scripted(world, **changes) as stage:
        for _ in range(questions):
            stage.say("你好助手，居住证怎么办理")
            await stage.settled()
    return stage.voice.sentences


def refusal(message):
    return 400, {"Content-Type": "application/json"}, json.dumps({"error": {"message": message}}).encode()


@pytest.mark.parametrize(
    ("address", "switch"),
    [
        ("https://api.openai.com/v1", {"reasoning_effort": "none"}),
        ("http://127.0.0.1:11434/v1", {"reasoning_effort": "none"}),
        ("https://api.deepseek.com", {"thinking": {"type": "disabled"}}),
        ("https://open.bigmodel.cn/api/paas/v4", {"thinking": {"type": "disabled"}}),
        ("https://api.z.ai/api/paas/v4", {"thinking": {"type": "disabled"}}),
        ("https://api.moonshot.cn/v1", {"thinking": {"type": "disabled"}}),
        ("http://127.0.0.1:1234/v1", {"reasoning_effort": "none"}),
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


@pytest.mark.parametrize(
    ("model", "thought"), [("qwen3:4b", "居住证的事。得查。"), ("scripted", "好的，用户问居住证。得查。")]
)
async def test_reasoning_that_only_a_closing_tag_marks_is_not_spoken(world, model, thought):
    world.script += [says(*thought, "</th", "ink>\n\n", "五个工作日。"), says("再想想。", "</think>", "身份证。")]
    assert await spoken(world, 2, llm=llm(world, model=model)) == ["五个工作日。", "身份证。"]
    assert world.chats[1][-2]["content"] == "五个工作日。"


async def test_a_habit_that_nothing_gave_away_is_learnt_from_one_reply_and_for_good(world):
    world.script += [
        says("一。二。三。四。五。六。半句", "</think>", "五个工作日。"),
        says("再想想。", "</think>", "身份证。"),
    ]
    first = await spoken(world)
    assert (first[-1], "六。" in first, audit("end")[0]["text"]) == ("五个工作日。", False, "五个工作日。")
    assert await spoken(world) == ["身份证。"]


async def test_a_model_that_was_only_suspected_answers_at_once_from_then_on(world):
    suspected = llm(world, model="qwen3:8b")
    assert await spoken(world, llm=suspected) == ["好的。"]
    world.script.append(says("用户须知如下。", STALL))
    async with typed(world, llm=suspected) as stage:
        task = stage.begin()
        await stage.until(lambda: task.output.answer == "用户须知如下。")


async def test_a_call_in_the_text_runs_and_is_not_spoken(world):
    world.script += [
        says("fetch", "_page(url", f'="{world.url}/guide")'),
        says("<thinking>够了</thinking>五个工作日。"),
    ]
    assert (await spoken(world), world.paths) == (["正在查。", "五个工作日。"], ["/guide"])


@pytest.mark.parametrize("reason", ["length", "content_filter", "sensitive"])
async def test_an_answer_that_is_cut_short_is_said_to_be(world, reason):
    world.pages[CHAT] = events({"content": "需要三样材料：身份证、"}, finish=reason)
    assert await spoken(world) == ["需要三样材料：身份证、", "抱歉，模型的回答被截断了，没有说完。"]
    (end,) = audit("end")
    assert (end["status"], f"short ({reason})" in end["error"]) == ("failed", True)


async def test_a_call_that_is_cut_short_does_not_run(world):
    world.pages[CHAT] = events(*world.fetches("/guide"), finish="length")
    async with typed(world) as stage:
        assert ((await stage.ask())["status"], world.paths) == ("failed", [])


async def test_a_calls_unknown_fields_go_back_and_take_none_of_the_context(world):
    signature = {"google": {"thought_signature": "Q" * 20_000}}
    (delta,) = world.fetches("/guide")
    delta["tool_calls"][0]["extra_content"] = signature
    world.script.append([delta])
    async with typed(world) as stage:
        await stage.ask()
    *_, asked, result = world.chats[-1]
    assert (asked["tool_calls"][0]["extra_content"], "年满十六周岁" in result["content"]) == (signature, True)


async def test_an_interrupted_answer_gets_the_reasoning_that_deepseek_demands(world):
    world.script.append([{"reasoning_content": "想"}, *says("第一句。", STALL)])
    async with typed(world, llm=llm(world, server="deepseek", thinking=True)) as stage:
        task = stage.begin()
        await stage.until(lambda: task.output.answer)
        stage.core.stop()
        await task.done.wait()
        world.pages[CHAT] = deque([refusal("The `reasoning_content` in the thinking mode must be passed back.")])
        assert (await stage.ask("然后呢"))["status"] == "done"
    assert [bool(message.get("reasoning_content")) for message in world.chats[-1]] == [False, False, True, False]


@pytest.mark.parametrize("changes", [{"server": "openai", "thinking": True}, {}])
async def test_a_model_that_takes_tools_only_without_thinking_gets_that(world, changes):
    world.pages[CHAT] = deque([refusal(NEEDS_NO_EFFORT)])
    async with typed(world, llm=llm(world, **changes)) as stage:
        assert [await stage.answer("你好"), await stage.answer("再见")] == ["好的。"] * 2
    assert [request.json.get("reasoning_effort") for request in world.requests] == [None, "none", "none"]


@pytest.mark.parametrize(
    "refusals",
    [
        ["Unsupported value: 'reasoning_effort' does not support 'none' with this model.", NEEDS_NO_EFFORT],
        ["registry.ollama.ai/library/gemma3:4b does not support tools"],
    ],
)
async def test_a_model_that_cannot_work_is_said_to_be_unusable(world, refusals):
    world.pages[CHAT] = deque(map(refusal, refusals))
    async with typed(world, llm=llm(world, server="openai")) as stage:
        error = (await stage.ask())["error"]
    assert ("scripted cannot call tools" in error, "none" in error) == (True, False)


async def test_half_a_surrogate_pair_costs_nothing_and_a_split_pair_is_joined(world):
    thought = {"reasoning_content": "\udc00"}
    world.script += [[thought, *calls(("fetch_page", {"url": "\ud83d"}))], says("甲\ud83d乙", "\ud842", "\udfb7。")]
    async with typed(world) as stage:
        assert [await stage.answer("一\udcff"), await stage.answer("二")] == ["甲乙𠮷。", "好的。"]
    with closing(sqlite3.connect(paths.state_folder() / "voiced.db")) as database:
        assert database.execute("SELECT status FROM tasks").fetchall() == [("done",)] * 2


@pytest.mark.parametrize(
    ("reply", "limit"),
    [
        (lambda: (200, {}, b"data: " + b"x" * 17_000_000), "16 MB"),
        (lambda: (500, {"Content-Encoding": "gzip"}, gzip.compress(bytes(17_000_000))), "16 MB"),
        (lambda: events(*[{"content": "啊" * 1000}] * 201), "200,000 characters"),
    ],
    ids=["line", "packed error", "text"],
)
async def test_a_reply_has_a_limit(world, reply, limit):
    world.pages[CHAT] = deque([reply()])
    async with typed(world) as stage:
        assert limit in (await stage.ask())["error"][:300]
        assert await stage.answer("你好") == "好的。"


@pytest.mark.parametrize("status", [200, 400])
async def test_what_a_server_complains_of_is_only_in_the_audit_log(world, status):
    complaint = json.dumps({"error": {"message": "bad input: 我的病历\x9b2J"}})
    world.pages[CHAT] = (status, {}, (f"data: {complaint}\n\n" if status == 200 else complaint).encode())
    async with typed(world) as stage:
        error = (await stage.ask("我的病历"))["error"]
    assert ("voiced log" in error, "病历" in error) == (True, False)
    assert "bad input: 我的病历 2J" in voiced("log").stdout
    assert "我的病历\\u009b2J" in voiced("log", "--json").stdout


@pytest.mark.parametrize(
    ("second", "found"),
    [
        (refusal("Function call is missing a thought_signature"), "HTTP 400"),
        (events({"content": "想</think>好"}), "reasons before"),
    ],
    ids=["refused", "thinks first"],
)
async def test_the_doctor_makes_a_whole_round_trip(world, second, found):
    world.pages[CHAT] = deque([events(*calls(("ping", {}))), second])
    config = parse_config(settings(world), "test")
    async with open_assistant(config, paths.state_folder(), Proxies({})) as assistant:
        doctor = _Doctor(config, assistant, assistant.permits_for(Trace(assistant.core.log), None), as_json=False)
        try:
            report = await doctor._model_server()
        except VoicedError as error:
            report = str(error)
    assert found in report
    world.script.append(says("再想想。", "</think>", "身份证。"))
    assert found == "HTTP 400" or await spoken(world) == ["身份证。"]
