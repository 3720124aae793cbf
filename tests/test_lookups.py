"""Search and page tools, against loopback servers that follow each service's documented replies."""

import json
from datetime import date, timedelta
from urllib.parse import parse_qs, quote, urlsplit

import httpx
import pytest

from tests.stage import S2, User, tool_result, typed
from tests.world import article, calls
from voiced.language import MANDARIN
from voiced.tools.search.hits import Hit, ranked

pytestmark = pytest.mark.anyio
QUESTION = "帮我查一下本地政务公开平台里灵活就业参保的办理指南"
TITLE = "灵活就业参保办理指南"
OTHERS = [(f"/other{number}", f"关于第{number}批停车场收费标准的公告", "2026-01-05") for number in range(4)]
SEARCH = calls(("search_public_info", {"query": "灵活就业参保"}))


def own(*sources, **more):
    return {"provider": None, "sources": list(sources), **more}


def queries(world):
    return [parse_qs(urlsplit(request.target).query)["q"][0] for request in world.requests if "q=" in request.target]


async def test_the_builtin_agent_says_what_it_cannot_do(world):
    world.finds()
    async with typed(world, model=False) as stage:
        report = await stage.ask("给我讲个笑话")
        assert (report["answer"], "大模型" in report["advice"]) == (MANDARIN.lines.needs_model, True)
        assert "哪件事" in await stage.answer("需要什么材料")
        assert not world.requests
        report = await stage.ask("社保卡怎么挂失")
        assert (report["match"], report["answer"]) == ("none", MANDARIN.lines.nothing_found)
        assert "voiced init" in report["advice"]
        assert queries(world) == ["社保卡 挂失 社会保障卡", "社保卡", "社会保障卡"]
        del world.pages["/search"]
        assert (await stage.ask("护照怎么办理"))["status"] == "failed"
    async with typed(world, model=False, search=own()) as stage:
        assert "还没有能查这个的来源" in await stage.answer(QUESTION)


@pytest.mark.parametrize(
    ("page", "said"),
    [
        ((412, {}, b"<script>challenge()</script>"), "拦截"),
        (
            (200, {}, "<html><title>安全验证</title><body>访问过于频繁，请完成验证码验证。</body></html>".encode()),
            "拦截",
        ),
        ((500, {}, b""), "读不到"),
    ],
)
async def test_a_block_is_said_as_such(world, page, said):
    world.finds(("/guide", TITLE))
    world.pages["/guide"] = page
    async with typed(world, model=False) as stage:
        report = await stage.ask(QUESTION)
    assert (report["status"], said in report["answer"], report["sources"]) == ("failed", True, [])


async def test_a_site_is_added_by_its_address_alone_and_its_own_search_is_used(world):
    world.shows(
        "/", '<html><body><form action="/find"><input type="text" name="q" placeholder="站内搜索"></form></body></html>'
    )
    world.lists("/find", "搜索结果", [*OTHERS, ("/guide", TITLE, "2026-03-02")])
    async with typed(world, model=False, search=own(world.url), sites=[]) as stage:
        assert (await stage.ask(QUESTION))["status"] == "needs_approval"
        assert "五个工作日" in await stage.answer(QUESTION, confirm=(user := User("y")))
    assert (world.paths, len(user.cards)) == (["/", "/find", "/guide"], 1)


async def test_a_search_address_keeps_the_words_as_text(world):
    world.lists("/find", "搜索结果", [*OTHERS, ("/guide", TITLE, "2026-03-02")])
    reply = calls(("search_public_info", {"query": "灵活就业参保&admin=1#"}))
    told = json.loads(await tool_result(world, reply, search=own(f"{world.url}/find?site=7&q={{query}}")))
    assert told["results"][0] == {"title": TITLE, "url": f"{world.url}/guide", "published_at": "2026-03-02"}
    assert [request.target for request in world.requests if request.path == "/find"] == [
        f"/find?site=7&q={quote('灵活就业参保 admin 1')}"
    ]


async def test_a_search_that_robots_txt_forbids_is_never_used_and_the_list_serves(world):
    world.pages["/robots.txt"] = (200, {}, b"User-agent: *\nDisallow: /find")
    world.lists("/list", "办事指南", [*OTHERS, ("/guide", TITLE, "2026-03-02")])
    told = json.loads(
        await tool_result(world, SEARCH, search=own(f"{world.url}/find?q={{query}}", f"{world.url}/list"))
    )
    assert ([hit["title"] for hit in told["results"]], world.paths) == ([TITLE], ["/list"])
    assert "robots.txt" in told["note"]


async def test_the_feed_is_read_once_and_filtered_on_the_device(world):
    entries = [
        {"TITLE": title, "SUB_TITLE": "", "URL": url, "DOCRELPUBTIME": day}
        for url, title, day in [*OTHERS, ("/guide", TITLE, "2026-03-02")]
    ]
    world.answers("/feed.json", entries)
    async with typed(world, model=False, search=own(feed_url=f"{world.url}/feed.json")) as stage:
        assert "五个工作日" in await stage.answer(QUESTION)
        assert "没有找到" in await stage.answer("社保卡怎么办理")
    assert [request.target for request in world.requests if "feed" in request.path] == ["/feed.json"] * 2


async def test_tavily_is_kept_to_the_listed_sites(world):
    world.finds(("/guide", TITLE))
    await tool_result(world, SEARCH, search={"base_url": world.url})
    assert world.requests[1].json["include_domains"] == ["127.0.0.1"]
    assert world.requests[1].headers["x-tavily-access-mode"] == "keyless"


async def test_tavily_is_asked_for_dates(world):
    result = {"url": f"{world.url}/guide", "title": TITLE, "published_date": "Mon, 02 Mar 2026 09:30:00 GMT"}
    world.answers("/search", {"results": [result]})
    assert "2026-03-02" in await tool_result(world, SEARCH, search={"base_url": world.url})
    assert world.requests[1].json["include_published_date"] is True


@pytest.mark.parametrize(
    ("hosts", "sites"),
    [
        (["*.gov.cn", "127.0.0.1", "nas.local"], "site:gov.cn"),
        (["*.gov.uk", "*.gov"], "site:gov.uk OR site:gov"),
        (["*"], ""),
    ],
)
async def test_searxng_is_kept_to_the_listed_public_sites(world, hosts, sites):
    world.finds()
    search = {"provider": "searxng", "base_url": world.url, "feed_url": None}
    await tool_result(world, SEARCH, search=search, sites=[{"host": host} for host in hosts])
    assert "".join(httpx.URL(world.requests[1].target).params["q"].partition("site:")[1:]) == sites


async def test_bocha(world, monkeypatch):
    bocha = {"provider": "bocha", "base_url": world.url}
    assert "BOCHA_API_KEY" in await tool_result(world, SEARCH, search=bocha)
    monkeypatch.setenv("BOCHA_API_KEY", "secret-key")
    found = {
        "name": TITLE,
        "url": f"{world.url}/guide",
        "summary": "摘要",
        "datePublished": "2026-03-02T08:00:00+08:00",
    }
    world.answers("/v1/web-search", {"code": 200, "data": {"webPages": {"value": [found]}}})
    (hit,) = json.loads(await tool_result(world, SEARCH, search=bocha))["results"]
    assert (hit["snippet"], hit["published_at"]) == ("摘要", "2026-03-02")
    assert (
        next(request for request in world.requests if "web-search" in request.path).headers["authorization"]
        == "Bearer secret-key"
    )
    world.answers("/v1/web-search", {"code": 200, "data": {"webPages": None}})
    assert "Nothing was found" in await tool_result(world, SEARCH, search=bocha)


@pytest.mark.parametrize(
    ("provider", "status", "body", "told"),
    [
        ("searxng", 403, {}, "search.formats"),
        ("searxng", 429, {}, "limiter"),
        ("searxng", 200, {"results": [], "unresponsive_engines": [["baidu", "CAPTCHA"]]}, "did not answer"),
        ("tavily", 200, {"error": {"code": "limit", "retry_after_seconds": 60}}, "set TAVILY_API_KEY"),
        ("tavily", 200, ["not", "results"], "search.base_url"),
    ],
)
async def test_a_failed_search_is_never_told_as_an_empty_one(world, provider, status, body, told):
    world.answers("/search", body, status)
    assert (
        told
        in json.loads(await tool_result(world, SEARCH, search={"provider": provider, "base_url": world.url}))["error"]
    )


async def test_a_no_ends_the_search(world):
    told = await tool_result(
        world, SEARCH, User("n"), search=own(world.url, provider="searxng", base_url=world.url), sites=S2
    )
    assert ("denied" in told, world.paths) == (True, [])


def test_official_and_recent_sources_come_first():
    def hit(host, days):
        return Hit(title=TITLE, url=f"https://{host}/{days}", published_at=str(date.today() - timedelta(days)))

    best_first = [hit("rsj.example.gov.cn", 10), hit("rsj.example.gov.cn", 2000), hit("gov.cn.example.com", 1)]
    assert ranked(best_first[::-1], None) == best_first


async def test_a_long_page_reaches_the_model_as_the_parts_that_bear_on_the_question(world):
    filler = "".join(f"<p>第{number}条 各有关部门应当按照职责分工，做好相关工作。</p>" for number in range(600))
    world.shows("/law", article("管理条例", f"{filler}<p>骑手的工伤补助为每月八百元。</p>{filler.replace('第', '附')}"))
    world.script.append(world.fetches("/law"))
    async with typed(world) as stage:
        await stage.ask("骑手工伤补助是多少")
    assert "每月八百元" in world.chats[-1][-1]["content"]
    assert len(json.dumps(world.requests[-1].json, ensure_ascii=False).encode()) // 3 < 4096


async def test_parse_policy_doc_gives_the_fields_without_fetching_again(world):
    body = (
        "<p>示人社规〔2026〕3号</p><h2>办理条件</h2><p>年满十六周岁，"
        "没有在单位参加基本养老保险。</p><p>附件：<a href='/a.pdf'>申请表.pdf</a></p>"
    )
    world.shows("/policy", article("关于参保的通知", body))
    world.script.append(world.fetches("/policy"))
    world.script.append(calls(("parse_policy_doc", {"url": f"{world.url}/policy"})))
    async with typed(world) as stage:
        await stage.ask()
    told = json.loads(world.chats[-1][-1]["content"])
    assert (told["doc_number"], told["attachments"][0]["url"], world.paths) == (
        "示人社规〔2026〕3号",
        f"{world.url}/a.pdf",
        ["/policy"],
    )
    assert told["sections"]["conditions"].startswith("年满十六周岁")
