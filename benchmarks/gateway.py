"""The gateway's cost and its guarantees at full size, on loopback: python -m benchmarks.gateway."""

import gzip
import json
import subprocess
import time
from collections import deque

import anyio
import httpx

from benchmarks.running import run_each, spread
from tests.schedules import run_schedules
from tests.stage import VOICED, audit, tool_result, typed
from tests.test_audit import kill_at_random
from tests.world import GUIDE, calls
from voiced import paths
from voiced.audit.log import MAX_FILE_BYTES
from voiced.toolkit import Context, tool

LARGE_BUDGET = {"max_rounds": 2000, "request_timeout_s": 60, "task_timeout_s": 600}


async def stopped_crawl(world):
    world.pages |= {f"/{number}": (200, {}, GUIDE.encode()) for number in range(2000)}
    replies, times = [world.fetches("/slow" if number == 3 else f"/{number}") for number in range(2000)], []
    async with typed(world, budget=LARGE_BUDGET) as stage:
        for run in range(1, 21):
            world.script = deque(replies)
            stage.begin()
            await world.until(lambda run=run: len(world.paths) == 4 * run)
            seen, stopped_at = len(world.requests), time.monotonic()
            stage.core.stop()
            await world.until(lambda run=run: len(world.hung_up) == run)
            times.append(world.hung_up_at - stopped_at)
            await anyio.sleep(0.1)
            assert len(world.requests) == seen
    print(f"a 2,000-page crawl stopped at page 4, 20 times: socket closed after {spread(times)}; no request followed")


async def overhead(world):
    gated, bare = [], []

    @tool(level="S1", hosts=["*"], leads_on=True)
    async def compare(context: Context) -> None:
        """Fetches one page, by turns through the gateway and with plain httpx."""
        async with httpx.AsyncClient(trust_env=False) as client:
            for _ in range(1000):
                for times, get in ((gated, context.http.get), (bare, client.get)):
                    began = time.perf_counter()
                    await get(f"{world.url}/guide")
                    times.append(time.perf_counter() - began)

    await tool_result(world, calls(("compare", {})), more_tools=[compare], budget=LARGE_BUDGET)
    print(f"{len(gated)} requests through the gateway: {spread(gated)}; with plain httpx: {spread(bare)}")


async def refusals(world):
    world.pages["/bomb"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(500_000_000), 1))
    world.pages["/loop"] = (302, {"Location": "/loop"}, b"")
    for path in ("/endless", "/bomb", "/loop"):
        told = await tool_result(world, world.fetches(path))
        print(f"{path}: {[entry for entry in audit('result') if entry['level'] == 'S0'][-1]['duration_ms']} ms, {told}")


async def million_events(world):
    await tool_result(world, world.fetches("/guide"))
    task = next(paths.audit_folder().iterdir()).read_bytes()
    trace_id, tasks = json.loads(task.splitlines()[0])["trace_id"].encode(), 1_000_000 // task.count(b"\n")
    for part, first in enumerate(range(0, tasks, per_file := MAX_FILE_BYTES // len(task))):
        copies = (task.replace(trace_id, b"%012x" % number) for number in range(first, min(first + per_file, tasks)))
        (paths.audit_folder() / f"2026-01-01.{part:03}.jsonl").write_bytes(b"".join(copies))
    for name, number in (("oldest", 0), ("newest", tasks - 1)):
        began = time.monotonic()
        await anyio.run_process([*VOICED, "log", f"{number:012x}"], stdout=subprocess.DEVNULL)
        print(f"voiced log, the {name} task among a million events: {time.monotonic() - began:.2f} s")


async def guarantees(world):
    print("1,000 schedules held:", dict(await run_schedules(paths.state_folder() / "schedules", range(1000))))
    print("50 kills:", dict(await anyio.to_thread.run_sync(kill_at_random, paths.state_folder() / "kills", 50)))


if __name__ == "__main__":
    run_each(stopped_crawl, overhead, refusals, million_events, guarantees)
