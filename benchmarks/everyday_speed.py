"""How fast the daemon answers everyday requests, and its idle memory: python -m benchmarks.everyday_speed."""

import time

import anyio
import psutil

from benchmarks.running import run_each, spread
from tests.sound_server import running
from tests.stage import write_config
from voiced.control.client import call

REQUESTS = {
    "zh": "煮面计时十分钟|还剩多长时间|煮面再加五分钟|暂停计时器|继续计时|取消煮面的计时器|每周三下午三点提醒我开会"
    "|把开会的提醒改到四点|我周五有哪些提醒|取消开会的提醒|下周三是几号|你能做什么",
    "en": "set a pasta timer for ten minutes|how long is left|add five minutes|pause the timer|resume the timer"
    "|cancel the pasta timer|remind me every Wednesday at 3 pm to call Sam|move the Sam reminder to 4"
    "|what reminders do I have on Friday|cancel the Sam reminder|what's the date next Wednesday|what can you do",
}


def ask(text):
    began = time.perf_counter()
    report = call({"command": "ask", "text": text})
    assert report["status"] == "done", report
    return time.perf_counter() - began


async def everyday(world):
    for language, requests in REQUESTS.items():
        write_config(world, model=False, language=language)
        with running() as daemon:
            await anyio.sleep(3)
            first, *rest = (ask(text) for text in requests.split("|") * 10)
            print(f"{language}: the first in {1000 * first:.0f} ms, then {spread(rest)}")
            print(f"  idle memory: {psutil.Process(daemon.process.pid).memory_info().rss >> 20} MB")
            for number in range(98):
                ask(f"remind me every day at 9 pm to water plant {number}")
            print(f"  among 98 reminders: {spread([ask(text) for text in requests.split('|') * 5])}")
            print(f"  cancelling them all: {1000 * ask('cancel all reminders'):.0f} ms")
    assert not world.requests


if __name__ == "__main__":
    run_each(everyday)
