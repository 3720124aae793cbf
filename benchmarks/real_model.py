"""The loop and a stop against a llama.cpp server that you have started, and the demo's site.

llama-server -m MODEL.gguf --jinja --slots --port 8080
python -m benchmarks.real_model http://127.0.0.1:8080
"""

import os
import sys
import tempfile
import time

import anyio
import httpx

from tests.stage import audit, typed
from voiced.demo.site import serve

QUESTIONS = [
    "帮我查一下灵活就业参保的办理指南",
    "把最近一个月的政策文件整理成表格",
    "What papers do I need for 灵活就业参保?",
]


def is_busy(server):
    return any(slot["is_processing"] for slot in httpx.get(f"{server}/slots", trust_env=False).json())


async def main(server):
    llm = {"base_url": f"{server}/v1", "model": "local", "extra_body": {"temperature": 0}}
    with serve() as site:
        async with typed(
            site, llm=llm, search={"provider": "searxng", "base_url": site.url, "sources": [site.url]}
        ) as stage:
            for question in QUESTIONS:
                began, report = time.monotonic(), await stage.ask(question)
                calls = [
                    (entry["tool"], entry["arguments"])
                    for entry in audit("action")
                    if "tool" in entry and entry["trace_id"] == report["trace_id"]
                ]
                print(f"{question}\n  {time.monotonic() - began:.0f} s, {calls[:6]}\n  {report}", flush=True)
            task = stage.begin("In English, without any tool: tell me a very long story.")
            while len(task.output.answer) < 5 and not task.done.is_set():  # noqa: ASYNC110
                await anyio.sleep(0.01)
            began = time.monotonic()
            stage.core.stop()
            await task.done.wait()
            while await anyio.to_thread.run_sync(is_busy, server):  # noqa: ASYNC110
                await anyio.sleep(0.01)
            print(f"{task.status}; the server's slot was idle {time.monotonic() - began:.2f} s after the stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["XDG_STATE_HOME"]:
        anyio.run(main, sys.argv[1])
