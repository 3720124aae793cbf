"""The library, sub-tasks and tables at full size, on loopback: python -m benchmarks.answers [NAME...]."""

import itertools
import json
import multiprocessing
import random
import selectors
import socket
import time
from collections import deque

import anyio

from benchmarks.running import run_each, spread
from tests.stage import User, typed
from tests.test_tables import POLICIES, city, saved
from tests.world import calls, says
from voiced import paths
from voiced.language import MANDARIN
from voiced.reading.document import Document
from voiced.tools.library import open_library

EVERYWHERE = "各有关部门应当按照职责分工，做好申请、受理、审核和办理工作，参保人员和用人单位可以在政务服务中心查询。"
QUESTIONS = [
    "灵活就业参保怎么办理",
    "社保卡丢了怎么补办",
    "参保人员和用人单位在政务服务中心查询",
    "公积金",
    "护照换发需要什么材料",
]


async def library(world):
    """Invented pages of 2,000 characters. Their words are as unevenly common as real ones, and all share a sentence."""
    dice = random.Random(0)
    words = [
        *MANDARIN.words.vocabulary,
        *("".join(chr(0x4E00 + dice.randrange(2500)) for _ in range(2)) for _ in range(20_000)),
    ]
    weights = list(itertools.accumulate(1 / (rank + 5) for rank in range(len(words))))
    with open_library(paths.state_folder()) as pages:
        for number in range(1, 10_001):
            title, text = ("".join(dice.choices(words, cum_weights=weights, k=count)) for count in (8, 1000))
            pages.add(Document(title=title, text=EVERYWHERE + text), f"https://example.gov.cn/{number}", "2026-01-01")
            if number in (1000, 10_000):
                times = []
                for question in QUESTIONS * 10:
                    began = time.monotonic()
                    pages.search(question)
                    times.append(time.monotonic() - began)
                print(f"library search among {number} pages: {spread(times)}")


def hold_downloads(listeners, news):
    """The sites, in a process of their own, so that their work is not counted as voiced's."""
    selector = selectors.DefaultSelector()
    for listener in listeners:
        selector.register(listener, selectors.EVENT_READ)
    while True:
        for key, _ in selector.select():
            if (connection := key.fileobj) in listeners:
                selector.register(connection.accept()[0], selectors.EVENT_READ)
            elif (request := connection.recv(65536)) and b"robots.txt" not in request:
                news.send(("request", time.monotonic()))
                connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                connection.sendall(b"HTTP/1.1 404 None\r\n\r\n") if request else news.send(("closed", time.monotonic()))
                selector.unregister(connection)
                connection.close()


async def nested_subtasks(world):
    def plan(goals, tools, pages):
        steps = [{"id": goal, "goal": goal, "tools": tools, "pages": pages} for goal in goals]
        return says(json.dumps({"steps": steps}))

    def fetch(number, path):
        return calls(("fetch_page", {"url": "http://{}:{}/{}".format(*listeners[number].getsockname(), path)}))

    # A host gets two requests at once.
    listeners = [socket.create_server((f"127.0.0.{2 + number}", 0)) for number in range(25)]
    listed = [{"host": listener.getsockname()[0], "level": "S1", "min_interval_s": 0} for listener in listeners]
    make_plan, times, (news, sender) = calls(("make_plan", {"request": "查"})), [], multiprocessing.Pipe(False)
    (
        sites := multiprocessing.get_context("spawn").Process(
            target=hold_downloads, args=(listeners, sender), daemon=True
        )
    ).start()
    for _ in range(20):
        async with typed(world, sites=listed, budget={"max_parallel_calls": 16, "request_timeout_s": 60}) as stage:
            world.script = deque([make_plan, plan([f"区{at}" for at in range(5)], ["make_plan", "fetch_page"], 20)])
            world.script += [
                plan([f"街{10 * at + inner}" for inner in range(10)], ["fetch_page"], 2) for at in range(5)
            ]
            world.scripts = {f"区{at}": deque([make_plan]) for at in range(5)}
            world.scripts |= {f"街{at}": deque([fetch(at // 2, at), fetch(0, "next")]) for at in range(50)}
            stage.begin()
            await anyio.to_thread.run_sync(lambda: [news.recv() for _ in range(50)])
            await anyio.sleep(0.2)
            asked, stopped_at = len(world.requests), time.monotonic()
            stage.core.stop()
            await anyio.sleep(0.5)
            seen = [news.recv() for _ in iter(news.poll, False)]
            assert ([what for what, _ in seen], len(world.requests)) == (["closed"] * 50, asked)
            times.append(seen[-1][1] - stopped_at)
    sites.kill()
    print(f"50 sub-tasks two deep, 20 times: the last socket closed after {spread(times)}; no request followed")


async def table(world):
    """Only the source is set. The site is then S2, at one request a second, within the default budget."""
    settings, rows = city(world, 20)
    async with typed(world, model=False, search=settings["search"], sites=[{"host": "*.gov.cn"}], budget={}) as stage:
        began, report = time.monotonic(), await stage.ask(POLICIES, confirm=User("y"))
        took_s, forced_s = time.monotonic() - began, len(world.requests) - 1
    right = sum(row == wanted for row, wanted in zip(saved(report)[1:], rows, strict=True))
    print(f"a table of 20 documents: {right} rows right in {took_s:.1f} s; {forced_s + 1} requests force {forced_s} s")


if __name__ == "__main__":
    run_each(library, nested_subtasks, table)
