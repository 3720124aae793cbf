import os
import re
import runpy
import select

import anyio
import psutil
import pytest

from tests.stage import ROOT, User, tool_result, typed
from tests.world import calls
from voiced.brake import Reason
from voiced.errors import VoicedError
from voiced.toolkit import Context, RefusedError, tool, try_tool
from voiced.workers import in_worker

pytestmark = pytest.mark.anyio
LOCAL = {"sites": [{"host": "127.0.0.1", "level": "S1", "min_interval_s": 0}, {"host": "localhost"}]}
SYNCHRONOUS = '''
import os, time
from voiced.toolkit import tool

@tool(level="S0", hosts=[])
def ponder(path: str, seconds: float = 0) -> int:
    """Thinks."""
    with open(path, "w") as file:
        file.write(str(os.getpid()))
    time.sleep(seconds)
    return 42

def undeclared() -> None:
    """Is no tool."""
'''


async def test_the_example_in_the_docs(world, tmp_path):
    world.pages["/buses"] = (200, {}, b'{"minutes": 4}')
    example, trial = re.findall(r"```python\n(.*?)```", (ROOT / "docs/tools.md").read_text(encoding="utf-8"), re.S)
    source = (example + trial.replace("from bus import next_bus", "")).replace("https://bus.example.org", world.url)
    (path := tmp_path / "bus.py").write_text(source.replace("bus.example.org", "127.0.0.1"), encoding="utf-8")
    await runpy.run_path(str(path))["test_next_bus"]()
    assert world.requests[-1].target == "/buses?line=52"
    reply = calls(("next_bus", {"line": "52"}))
    assert await tool_result(world, reply, tools={"files": [str(path)]}) == '{"result": 4}'


@pytest.mark.parametrize(
    ("declared", "steps", "cause", "requests"),
    [
        ({"level": "S0", "hosts": []}, ["get"], "declared S0", 0),
        ({"level": "S2", "hosts": ["127.0.0.1"]}, ["post"], "does not allow a write", 0),
        ({"level": "S2", "hosts": ["localhost"]}, ["get"], "not among the hosts", 0),
        ({"level": "S2", "hosts": ["127.0.0.1"]}, ["get", "get"], "no further actions", 1),
        ({"level": "S3", "hosts": ["127.0.0.1"]}, ["post"], "user denied", 0),
    ],
)
async def test_a_tool_stays_within_what_it_declared(world, declared, steps, cause, requests):
    @tool(**declared)
    async def stray(context: Context) -> None:
        """Tries its luck."""
        for step in steps:
            await getattr(context.http, step)(f"{world.url}/guide")

    with pytest.raises(RefusedError, match=cause):
        await try_tool(stray, {}, config=LOCAL)
    assert len(world.paths) == requests


async def test_the_top_rate_and_a_fault_cost_only_the_call(world):
    @tool(level="S0", hosts=[], per_minute=2)
    async def invert(number: int) -> float:
        """One over the number."""
        return 1 / number

    await tool_result(world, calls(*(("invert", {"number": number}) for number in (0, 2, 4))), more_tools=[invert])
    fault, half, refusal = (message["content"] for message in world.chats[-1][-3:])
    assert ("ZeroDivisionError" in fault, half, "2 times a minute" in refusal) == (True, '{"result": 0.5}', True)


async def test_a_tool_with_its_own_io_is_approved_at_its_start_and_held_at_its_checkpoint(world):
    steps, may_go_on = [], anyio.Event()

    @tool(level="S2", hosts=[])
    async def dial(context: Context) -> None:
        """Does its own I/O."""
        steps.append(context.token)
        await may_go_on.wait()
        await context.checkpoint()
        steps.append("dialled")

    world.script.append(calls(("dial", {})))
    async with typed(world, more_tools=[dial]) as stage:
        task = stage.begin(confirm=(user := User("y")))
        await stage.until(lambda: steps)
        stage.brake.shut(Reason.VOICE)
        may_go_on.set()
        await anyio.wait_all_tasks_blocked()
        stage.core.stop()
        await task.done.wait()
    assert (user.cards[0].url, [token.cancelled for token in steps]) == ("tool:dial", [True])


async def test_a_synchronous_tool_runs_in_a_process_that_a_stop_kills(world, tmp_path):
    (path := tmp_path / "mine.py").write_text(SYNCHRONOUS)
    os.mkfifo(pipe := tmp_path / "pid")
    world.script.append(calls(("ponder", {"path": str(pipe), "seconds": 100})))
    async with typed(world, tools={"files": [str(path)]}) as stage:
        task = stage.begin()
        worker = psutil.Process(int(await anyio.Path(pipe).read_text()))
        stage.core.stop()
        await task.done.wait()
        assert not worker.is_running()
        world.script.append(calls(("undeclared", {})))
        await stage.ask()
    assert "There is no tool" in world.chats[-1][-1]["content"]


async def test_a_tool_from_an_entry_point(world, tmp_path, monkeypatch):
    (tmp_path / "my_tools.py").write_text(SYNCHRONOUS.replace("def ponder", "async def ponder"))
    (info := tmp_path / "my_tools-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-tools\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[voiced.tools]\nponder = my_tools:ponder\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert await tool_result(world, calls(("ponder", {"path": os.devnull}))) == '{"result": 42}'


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def plain(): ...", "declares no tool"),
        ("def broken(:", "SyntaxError"),
        (SYNCHRONOUS.replace('level="S0", ', ""), "level"),
        (SYNCHRONOUS.replace("path: str", "path"), "a type for each parameter"),
        (SYNCHRONOUS.replace("def ponder", "def fetch_page"), "Two tools are named"),
    ],
    ids=range(5),
)
async def test_a_bad_tool_file_is_named_at_the_start(world, tmp_path, source, cause):
    (path := tmp_path / "mine.py").write_text(source)
    with pytest.raises(VoicedError, match=cause):
        await tool_result(world, [], tools={"files": [str(path)]})


async def test_a_worker_that_died_while_idle_costs_no_job():
    lane = anyio.CapacityLimiter(1)
    idle = psutil.Process(await in_worker(lane, os.getpid))
    with open(os.pidfd_open(idle.pid)) as ended:
        idle.kill()
        # The loop must not hear of it first.
        select.select([ended], [], [])
    assert await in_worker(lane, os.getpid) != idle.pid
