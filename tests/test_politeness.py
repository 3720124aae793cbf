import email.utils
import itertools
import time
from collections import deque

import pytest

from tests.stage import audit, tool_result, typed
from tests.world import GUIDE, World

pytestmark = pytest.mark.anyio
PAGE = (200, {}, GUIDE.encode())


@pytest.mark.parametrize(
    ("robots", "is_fetched"),
    [
        ((200, {}, b"User-agent: *\nDisallow: /gu"), False),
        ((200, {}, b"\xef\xbb\xbfUser-agent: *\r\nDisallow: /*ide$\r\n"), False),
        ((200, {}, b"User-agent: *\nDisallow: /\nAllow: /guide"), True),
        ((200, {}, b"User-agent: *\nAllow: /\n\nUser-agent: Voiced\nDisallow: /"), False),
        ((200, {}, b"User-agent: other\nDisallow: /"), True),
        ((200, {}, b"#" * 500 * 1024 + b"\nUser-agent: *\nDisallow: /\n" + b"#" * 100_000), False),
        ((200, {}, b"<html>Not found</html>"), True),
        ((403, {}, b"User-agent: *\nDisallow: /"), True),
        ((500, {}, b""), False),
        ((301, {"Location": "/rules"}, b""), False),
        ((301, {"Location": "/robots.txt"}, b""), True),
    ],
    ids=lambda value: str(value)[:50],
)
async def test_robots_txt(world, robots, is_fetched):
    world.pages |= {"/robots.txt": robots, "/rules": (200, {}, b"User-agent: *\nDisallow: /")}
    told = await tool_result(world, world.fetches("/guide"))
    assert ("/guide" in world.paths, "robots.txt" in told) == (is_fetched, not is_fetched)


async def test_robots_txt_is_read_once_and_holds_for_redirects(world):
    world.pages["/robots.txt"] = (200, {}, b"User-agent: *\nDisallow: /private")
    world.pages["/moved"] = (302, {"Location": "/private"}, b"")
    assert "forbids /private" in await tool_result(world, world.fetches("/guide", "/guide?2", "/moved"))
    assert sorted(request.path for request in world.requests if request.method == "GET") == [
        "/guide",
        "/guide",
        "/moved",
        "/robots.txt",
    ]


async def test_at_most_two_requests_run_at_once(world):
    world.script.append(world.fetches("/slow1", "/slow2", "/slow3", "/slow4"))
    async with typed(world) as stage:
        task = stage.begin()
        await world.until(lambda: len(world.paths) == 2)
        await stage.until(lambda: len(audit("action")) >= 10)
        assert (len(world.paths), task.trace.departures["page"]) == (2, 2)
        world.release()
        await task.done.wait()
    assert len(world.paths) == 4


@pytest.mark.parametrize("pace", [{"min_interval_s": 0.2}, {"min_interval_s": 0, "source_type": "slow"}])
async def test_requests_keep_the_interval_of_the_site_or_its_source_type(world, pace):
    with World().running() as site:
        began, sites = time.monotonic(), [{"host": "127.0.0.1", "level": "S1", **pace}]
        await tool_result(
            world, site.fetches("/guide", "/guide?2"), sites=sites, source_types={"slow": {"per_minute": 300}}
        )
    assert [request.at - began >= 0.2 * number for number, request in enumerate(site.requests)] == [True] * 3
    assert {entry["limits"]["interval_s"] for entry in audit("intent") if "interval_s" in entry["limits"]} == {0.2}


async def test_retry_after_is_kept_and_there_is_one_retry(world):
    world.pages["/busy"] = deque([(429, {"Retry-After": "1"}, b""), PAGE])
    assert "年满十六周岁" in await tool_result(world, world.fetches("/busy"))
    ((first, second),) = itertools.pairwise(request.at for request in world.requests if request.path == "/busy")
    assert second - first >= 1
    world.pages["/down"] = (503, {}, b"")
    assert "HTTP 503" in await tool_result(world, world.fetches("/down"))
    assert world.paths.count("/down") == 2


@pytest.mark.parametrize(
    "wait", ["600", email.utils.formatdate(time.time() + 3600, usegmt=True)], ids=["seconds", "date"]
)
async def test_a_site_that_asks_for_a_long_wait_is_left_alone(world, wait):
    world.pages["/busy"] = (503, {"Retry-After": wait}, b"")
    world.script.append(world.fetches("/busy"))
    assert "left alone" in await tool_result(world, world.fetches("/guide"))
    assert world.paths == ["/busy"]
