"""The built-in agent's answers, from question to words, with the real reranker."""

import json
import ssl
from datetime import date

import anyio
import psutil
import pytest

from tests.stage import S2, User, audit, scripted, tool_result, typed
from tests.test_lookups import QUESTION, TITLE, queries
from tests.world import STALL, World, article, calls
from voiced.demo.guide import guide
from voiced.evidence import ranker
from voiced.evidence.models import reranker_folder
from voiced.language import MANDARIN

pytestmark = pytest.mark.anyio
LINES = MANDARIN.lines
DEADLINE = "灵活就业的社保每个月最晚几号交"
SOURCE = "出自示例市人社局2026年3月2日发布的《灵活就业人员社保参保指南》。"
YEAR = date.today().year


@pytest.fixture
def site(world):
    world.shows("/long", article("灵活就业人员社保参保指南", guide()))
    world.shows("/news", article("社保宣传进社区", "<p>近日，市人社局走进社区宣传社保政策，受到居民欢迎。</p>"))
    world.finds(("/news", "社保宣传进社区"), ("/long", "灵活就业人员社保参保指南"))
    return world


def rankers():
    return [child for child in psutil.Process().children() if "voiced.resident" in " ".join(_command(child))]


def _command(process):
    try:
        return process.cmdline()
    except psutil.NoSuchProcess:
        return []


async def ask_about(world, question, *pages, **settings):
    for at, page in enumerate(pages):
        world.shows(f"/{at}", page)
    world.finds(*((f"/{at}", "") for at in range(len(pages))))
    async with typed(world, model=False, **settings) as stage:
        return await stage.ask(question)


async def test_the_fact_comes_first_and_the_preamble_stays_at_home(site):
    async with typed(site, model=False, place="示例市") as stage:
        report = await stage.ask(f"我们是外省来打工的，我爸有高血压，{DEADLINE}")
    assert (report["match"], [source["url"] for source in report["sources"]]) == ("answer", [f"{site.url}/long"])
    assert "每月25日前" in report["answer"].partition("。")[0]
    assert report["answer"].endswith(SOURCE)
    (query,) = queries(site)
    assert query.startswith("示例市 灵活就业 社保")
    assert [word for word in ("外省", "打工", "爸", "高血压") if word in query] == []


async def test_follow_ups_need_no_request_and_a_new_topic_drops_the_page_even_if_it_fails(site):
    async with typed(site, model=False) as stage:
        await stage.ask(DEADLINE)
        seen = len(site.requests)
        assert "0000-12333" in await stage.answer("电话呢")
        assert "政务服务中心二楼" in await stage.answer("在哪里办")
        assert "本人身份证；户口簿或居住证；本人名下的银行卡" in await stage.answer("要带什么材料")
        assert await stage.answer("你好") == LINES.greeting
        assert "缴费基数由本人" in await stage.answer("好")
        assert len(site.requests) == seen
        del site.pages["/search"]
        assert (await stage.ask("护照过期了怎么换"))["status"] == "failed"
        assert await stage.answer("电话呢") == LINES.which_topic


async def test_a_wide_question_gets_the_guides_sections(world):
    world.finds(("/other", "停车收费标准"), ("/guide", TITLE))
    async with typed(world, model=False) as stage:
        assert await stage.answer(QUESTION) == (
            "办理条件：年满十六周岁。所需材料：身份证。居住证。办理时限：五个工作日。"
            "出自示例市人社局2026年3月2日发布的《灵活就业参保办理指南》。还要听更多吗？"
        )
        assert await stage.answer("好的") == "办理地点：政务服务中心。"
        assert "就这些" in await stage.answer("还有呢")
        assert (await stage.answer("要带什么材料？")).startswith("所需材料：身份证；居住证。")
        assert (await stage.answer("那需要多久")).startswith("办理时限：五个工作日。")
        assert [await stage.answer(reply) for reply in ("嗯，不用了，谢谢", "谢谢")] == ["好的。", "不客气。"]
        assert "五个工作日" in await stage.answer("灵活就业人员怎么参加社保")


async def test_an_english_answer(world):
    body = (
        "<h2>What you need</h2><ul><li>Your passport</li><li>One photo</li></ul>"
        "<h2>Fees</h2><p>A renewal costs 400 yuan for one year. Pay at the counter.</p>"
    )
    page = article("Renew a residence permit", body)
    report = await ask_about(world, "I'm from Kenya, how much is it to renew a residence permit?", page, language="en")
    assert "400 yuan" in report["answer"].partition(". ")[0]
    assert report["answer"].endswith("dated March 2, 2026.")
    assert queries(world) == ["renew residence permit"]


@pytest.mark.parametrize("text", ["你好", "今天好累啊", "把客厅的灯打开", "明天提醒我交社保", "三十七加五十八等于几"])
async def test_small_talk_and_commands_never_become_a_search(site, text):
    async with typed(site, model=False) as stage:
        report = await stage.ask(text)
    assert (site.requests, "match" in report) == ([], False)


async def test_doubt_is_said(site):
    async with typed(site, model=False) as stage:
        near, far = [await stage.ask(text) for text in ("灵活就业参保的窗口能不能停车", "护照过期了换新的要带什么")]
    assert near["match"] != "answer"
    assert near["answer"].startswith((LINES.closest, LINES.nothing_found))
    assert (far["match"], far["answer"], far["sources"]) == ("none", LINES.nothing_found, [])


@pytest.mark.parametrize(
    ("question", "is_sure"),
    [
        ("天河区育才幼儿园什么时候报名", True),
        ("天河区阳光幼儿园什么时候报名", False),
        ("越秀区的幼儿园什么时候报名", False),
    ],
)
async def test_another_kindergartens_dates_are_never_given_as_sure(world, question, is_sure):
    page = article("天河区育才幼儿园招生简章", "<p>一、报名时间</p><p>幼儿园网上报名时间为5月6日至5月10日。</p>")
    assert ((await ask_about(world, question, page))["match"] == "answer") == is_sure


@pytest.mark.parametrize(("when", "amount"), [("", "1300元"), ("去年", "1200元"), (f"{YEAR - 1}年", "1200元")])
@pytest.mark.parametrize("pages", ["one", "two"])
async def test_this_years_amount_comes_before_last_years(world, pages, when, amount):
    old, new = (f"<p>{YEAR - ago}年本市最低生活保障标准为每人每月{1300 - 100 * ago}元。</p>" for ago in (1, 0))
    bodies = [old + new] if pages == "one" else [old, new]
    report = await ask_about(world, f"{when}低保一个月多少钱", *(article("最低生活保障标准", body) for body in bodies))
    assert amount in report["answer"].partition("。")[0]


async def test_a_page_in_force_comes_before_a_lapsed_one_which_is_called_that(world):
    lapsed = article("（已失效）高龄津贴发放办法", "<p>高龄津贴标准为每人每月100元。</p>")
    in_force = article("高龄津贴发放办法", "<p>年满八十周岁的，高龄津贴按每人每月200元发放。</p>")
    assert "100元" not in (await ask_about(world, "高龄津贴一个月多少钱", lapsed, in_force))["answer"]
    report = await ask_about(world, "高龄津贴一个月多少钱", lapsed)
    assert (report["match"], LINES.lapsed in report["answer"]) == ("closest", True)


async def test_a_tables_row_is_read_with_its_header(site):
    async with typed(site, model=False) as stage:
        answer = await stage.answer("灵活就业交医保的比例是多少")
    assert "险种：职工基本医疗保险；缴费比例：8%" in answer.partition("。")[0]


async def test_homophones_are_mended_for_the_search_and_matched_in_the_page(site):
    async with typed(site, model=False, place="广州") as stage:
        assert "每月25日前" in await stage.answer("天和驱零活就业的设保每个月最晚几号交")
    assert queries(site)[0].startswith("广州 天河区灵活就业 社保")


async def test_the_best_hits_are_read_side_by_side_after_one_question_and_later_ones_only_in_doubt(site):
    site.pages["/news"] = STALL
    site.finds(("/news", ""), ("/long", ""), ("/gone", ""), ("/later", ""))
    async with typed(site, model=False, sites=S2) as stage:
        task = stage.begin(DEADLINE, confirm=(user := User("y")))
        await site.until(lambda: {"/news", "/long", "/gone"} <= set(site.paths))
        site.release()
        await task.done.wait()
    assert (task.turn.match, len(user.cards), "/later" in site.paths) == ("answer", 1, False)
    site.finds(*((f"/gone{at}", "") for at in range(3)), ("/long", ""))
    async with typed(site, model=False) as stage:
        assert "每月25日前" in await stage.answer(DEADLINE)


async def test_a_question_beside_an_address_is_answered_from_that_page(site):
    async with typed(site, model=False) as stage:
        assert "0000-12333" in await stage.answer(f"{site.url}/long 咨询电话是多少")
    assert site.paths == ["/long"]


async def test_a_model_is_given_the_same_passages_best_first(site):
    site.script.append(site.fetches("/long"))
    async with typed(site, llm={"base_url": f"{site.url}/v1", "model": "m", "context_tokens": 3000}) as stage:
        await stage.ask(DEADLINE)
    told = site.chats[-1][-1]["content"]
    assert "[缴费方式和时间] 未签订协议" in told[: told.index("25日前")][-100:]
    assert "税务部门" not in told[: told.index("25日前")]


async def test_the_library_hands_over_ranked_passages_too(site):
    site.shows("/long", article("灵活就业人员社保参保指南", guide() + "<p>另有一事，与此无关。</p>" * 40))
    async with typed(site, model=False) as stage:
        await stage.ask(DEADLINE)
        await stage.ask("存起来")
    told = json.loads(await tool_result(site, calls(("search_library", {"query": "灵活就业社保"}))))
    assert told["pages"][0]["excerpt"].startswith("[")


async def test_a_stop_during_the_ranking_ends_its_process_and_nothing_more_is_fetched_or_said(site):
    site.finds(("/news", ""), ("/gone", ""), ("/gone2", ""), ("/long", ""))
    async with scripted(site, model=False) as stage:
        stage.say(f"你好助手，{DEADLINE}")
        await stage.speaker.until(rankers)
        # Frozen, the ranking is sure to be under way when the stop comes.
        (process,) = rankers()
        process.suspend()
        await site.until(lambda: len(site.paths) == 4)
        await stage.speaker.until(lambda: not stage.tasks.live[0].trace.open_actions)
        stage.say("刹车", stop="刹车")
        await stage.settled()
        await stage.speaker.until(lambda: not rankers())
    assert ("/long" in site.paths, audit("end")[0]["status"]) == (False, "stopped")
    assert [text for text in stage.voice.sentences if "社保" in text or "没有找到" in text] == []


async def test_an_idle_ranker_gives_its_memory_back_and_comes_again(site, monkeypatch):
    monkeypatch.setattr(ranker, "IDLE_S", 0.2)
    async with typed(site, model=False) as stage:
        await stage.ask(DEADLINE)
        await stage.until(lambda: not rankers())
        assert "0000-12333" in await stage.answer("电话呢")


@pytest.mark.parametrize("lack", ["missing", "broken", "small_board"])
async def test_without_the_reranker_it_still_answers_and_says_so_once(site, monkeypatch, tmp_path, lack):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    if lack == "broken":
        reranker_folder().mkdir(parents=True)
    async with typed(site, model=False, profile="pi" if lack == "small_board" else "laptop") as stage:
        first, second = [await stage.ask(DEADLINE) for _ in range(2)]
    assert all("每月25日前" in report["answer"] for report in (first, second))
    assert (first["answer"].endswith(LINES.ranked_plainly), first["advice"]) == (True, LINES.no_reranker[lack])
    assert (LINES.ranked_plainly in second["answer"], "advice" in second) == (False, False)


async def test_a_download_that_hangs_holds_up_no_question(site, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with World().running() as hub:
        hub.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)  # it waits for leave to shake hands
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        async with typed(site, model=False) as stage, anyio.create_task_group() as group:
            group.start_soon(stage.ranker.fetch_model)
            await hub.until(lambda: hub.connections)
            report = await stage.ask(DEADLINE)
            group.cancel_scope.cancel()
    assert ("每月25日前" in report["answer"], report["advice"]) == (True, LINES.no_reranker["downloading"])
    assert rankers() == []
