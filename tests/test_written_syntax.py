"""Reasoning and calls that a server leaves in a model's text, in each family's own syntax."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voiced.agent.completion import Completion, Delta
from voiced.agent.reply_text import Habit

TOOLS = {"fetch_page", "search_public_info"}
ARGUMENTS = '{"url": "http://a.test/(1)"}'
NAMED = f'{{"name": "fetch_page", "arguments": {ARGUMENTS}}}'
THOUGHTS = {
    "qwen": "<think>想<一想</think>\n\n",
    "claude": "<thinking>想<一想</thinking>",
    "gemini": "<thought>想<一想</thought>",
    "seed": "<seed:think>想<一想</seed:think>",
    "magistral": "[THINK]想<一想[/THINK]",
    "kimi": "◁think▷想<一想◁/think▷",
    "gemma": "<|channel>thought想<一想<channel|>",
    "gpt-oss": "<|channel|>analysis<|message|>想<一想<|end|><|start|>assistant<|channel|>final<|message|>",
}
CALLS = {
    "hermes": f"<tool_call>\n{NAMED}\n</tool_call>\n<tool_response>编的</tool_response>",
    "mistral": f"[TOOL_CALLS][{NAMED}]",
    "mistral, newer": f"[TOOL_CALLS]fetch_page[CALL_ID]a1B2c3[ARGS]{ARGUMENTS}",
    "deepseek v3": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>fetch_page\n"
    f"```json\n{ARGUMENTS}\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "deepseek v3.1": "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>"
    f"fetch_page<｜tool▁sep｜>{ARGUMENTS}<｜tool▁call▁end｜>",
    "deepseek v4": '<｜DSML｜tool_calls><｜DSML｜invoke name="fetch_page"><｜DSML｜parameter name="url" string="true">'
    "http://a.test/(1)</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜tool_calls>",
    "qwen coder": "<tool_call>\n<function=fetch_page>\n<parameter=url>\nhttp://a.test/(1)\n</parameter>\n</function>",
    "kimi": "<|tool_calls_section_begin|><|tool_call_begin|>functions.fetch_page:0<|tool_call_argument_begin|>"
    f"{ARGUMENTS}<|tool_call_end|>",
    "gpt-oss": f"<|channel|>commentary to=functions.fetch_page <|constrain|>json<|message|>{ARGUMENTS}<|call|>",
    "gpt-oss, recipient first": "<|start|>assistant to=functions.fetch_page<|channel|>commentary json<|message|>"
    + ARGUMENTS,
    "llama": f'<|python_tag|>{{"name": "fetch_page", "parameters": {ARGUMENTS}}}',
    "llama, tagged": f"<function=fetch_page>{ARGUMENTS}</function>",
    "bare": NAMED,
    "bare, fenced": f"```json\n[\n  {NAMED}\n]\n```",
    "bare, as the API has it": json.dumps({"type": "function", "function": json.loads(NAMED)}),
    "python": 'fetch_page(url="http://a.test/(1)")',
    "python, listed": "[functions.fetch_page(url='http://a.test/(1)')]",
}
ANSWERS = [
    "乙 < 丙，[1] 见附件。",
    "If a<b then f(x=1) is {1, 2}. See [NOTE] and <b>this</b>",
    '它返回 {"name": "张三", "age": 3}。',
    "见 <https://a.test/analysis/function>，谢谢。",
    "Use search (or ask) to find it",
    "张𠮷的号码是 12345。",
]
CUTS = st.lists(st.integers(0, 200)) | st.just(range(300))


def streamed(text, cuts=range(300), habit=Habit.ANSWERS_AT_ONCE):
    """The finished reply, and the longest text that it ever gave out."""
    reply, given_out = Completion(habit, TOOLS), ""
    for start, end in itertools.pairwise(sorted({0, *cuts, 1000})):
        reply.add(Delta(content=text[start:end]))
        given_out = max(given_out, reply.text, key=len)
    reply.finish("stop")
    return reply, max(given_out, reply.text, key=len)


@pytest.mark.parametrize("family", THOUGHTS)
@settings(max_examples=25)
@given(CUTS, st.sampled_from(Habit))
def test_reasoning_is_kept_from_the_user_however_the_stream_is_cut(family, cuts, habit):
    reply, given_out = streamed(THOUGHTS[family] + "乙 < 丙。", cuts, habit)
    assert (given_out, reply.thought, reply.calls) == ("乙 < 丙。", "想<一想", [])


@pytest.mark.parametrize("family", CALLS)
@settings(max_examples=25)
@given(CUTS, st.sampled_from(["", "我查一下。"]))
def test_a_written_call_is_made_and_never_given_out(family, cuts, before):
    reply, given_out = streamed(before + CALLS[family], cuts)
    assert [(call.name, json.loads(call.arguments)) for call in reply.calls] == [("fetch_page", json.loads(ARGUMENTS))]
    assert given_out == before


@pytest.mark.parametrize(
    "text", ['{"name": "fetch_page", "arguments": {"url', 'fetch_page("a")', "<tool_call>fetch_page"]
)
def test_a_call_that_cannot_be_read_is_still_no_answer(text):
    reply, given_out = streamed(text)
    assert ([call.name for call in reply.calls], given_out) == (["fetch_page"], "")


@pytest.mark.parametrize("answer", ANSWERS)
@settings(max_examples=25)
@given(CUTS, st.sampled_from(Habit))
def test_an_answer_that_only_looks_like_syntax_comes_whole(answer, cuts, habit):
    reply, _ = streamed(answer, cuts, habit)
    assert (reply.text, reply.calls) == (answer, [])


@pytest.mark.parametrize("habit", [Habit.UNKNOWN, Habit.ANSWERS_AT_ONCE])
@pytest.mark.parametrize("sentence", ["需要三样材料。", "It takes five days. "])
def test_an_ordinary_first_sentence_is_given_out_as_it_ends(habit, sentence):
    reply = Completion(habit, TOOLS)
    for character in sentence:
        reply.add(Delta(content=character))
    assert reply.text == sentence


@given(st.lists(st.sampled_from([*THOUGHTS.values(), *CALLS.values(), "</think>", *'<>[]{}()"|\\\x9b\ud83d'])), CUTS)
def test_any_jumble_ends_in_printable_text(parts, cuts):
    reply, _ = streamed("".join(part[: len(part) // (1 + at % 2)] for at, part in enumerate(parts)), cuts)
    assert reply.text.replace("\n", "").isprintable()
