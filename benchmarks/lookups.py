"""What a model is given, time and memory: python -m benchmarks.lookups PAGES QUESTIONS.jsonl"""

import os
import sys
import tempfile
import time
from collections import deque

import anyio
import psutil

from benchmarks.running import spread
from benchmarks.saved_pages import SavedPages, holds, rows
from tests.stage import typed
from tests.world import World, article
from voiced.evidence import ranker


def serve(world, pages):
    for name, file in pages.files.items():
        world.pages[f"/{name}"] = (200, {"Content-Type": "text/html"}, file.read_bytes())


async def given_to_a_model(world, pages, questions):
    """The scripted model fetches the right page, alone or in one round with the search's two next best."""
    for at_once in (1, 3):
        found = 0
        for row in questions:
            others = [name for name in pages.search(row["question"]) if name != row["file"]]
            world.script = deque([world.fetches(*(f"/{name}" for name in [row["file"], *others][:at_once]))])
            async with typed(world) as stage:
                await stage.ask(row["question"])
            told = [message["content"] for message in world.chats[-1] if message["role"] == "tool"]
            found += holds("".join(told), row["facts"])
        print(f"with {at_once} fetched at once, the model was given the fact for {found} of {len(questions)}")


async def long_pages(world, pages, questions):
    """Each question's own page, and then that page with nine times as much text from the others around it."""
    times = {1: [], 10: []}
    async with typed(world, model=False) as stage:
        world.finds(("/page", ""))
        for row in questions[:1] + questions:
            document = pages.documents[row["file"]]
            others = "\n".join(other.text for other in pages.documents.values() if other is not document) * 2
            for factor, seconds in times.items():
                lines = f"{document.text}\n{others[: len(document.text) * (factor - 1)]}".splitlines()
                world.shows("/page", article(document.title, "".join(f"<p>{line}</p>" for line in lines)))
                began = time.monotonic()
                # Another wording each time, so that nothing is remembered.
                await stage.ask(row["question"] + "啊" * (factor > 1))
                seconds.append(time.monotonic() - began)
    ratios = sorted(long / short for short, long in zip(times[1][1:], times[10][1:], strict=True))
    print(f"a page: {spread(times[1][1:])}; ten times the page: {spread(times[10][1:])}")
    print(f"ten times the page takes {ratios[len(ratios) // 2]:.1f} times as long, and {ratios[-1]:.1f} at worst")


async def memory(world, pages, questions):
    def megabytes():
        processes = [psutil.Process(), *psutil.Process().children()]
        return sum(process.memory_full_info().pss for process in processes) / 1e6

    ranker.IDLE_S = 3
    async with typed(world, model=False) as stage:
        await stage.ask(f"{world.url}/{questions[0]['file']}")
        before, most, times = megabytes(), 0, []
        for row in questions:
            world.finds(*((f"/{name}", "") for name in pages.search(row["question"])))
            began = time.monotonic()
            await stage.ask(row["question"])
            times.append(time.monotonic() - began)
            most = max(most, megabytes())
        await anyio.sleep(2 * ranker.IDLE_S)
        print(f"memory: {most - before:.0f} MB more while answering, and {megabytes() - before:.0f} MB once idle")
    print(f"the first question, which loads the model: {times[0]:.2f} s; the others: {spread(times[1:])}")


if __name__ == "__main__":
    saved, answerable = SavedPages(sys.argv[1]), [row for row in rows(sys.argv[2]) if row["file"]]
    for benchmark in (memory, long_pages, given_to_a_model):
        with tempfile.TemporaryDirectory() as home, World().running() as loopback:
            os.environ.update(XDG_STATE_HOME=home)
            serve(loopback, saved)
            anyio.run(benchmark, loopback, saved, answerable)
