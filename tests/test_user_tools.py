import os
import re
import runpy
import select
import signal
import subprocess
import sys

import anyio
import psutil
import pytest

from tests.sound_server import Running, running
from tests.stage import ROOT, VOICED, User, audit, tool_result, typed, write_config
from tests.world import calls
from voiced.brake import Reason
from voiced.control.client import call
from voiced.core import Receipt
from voiced.errors import VoicedError
from voiced.language.english import ENGLISH
from voiced.toolkit import Context, RefusedError, tool, try_tool
from voiced.tools.keeper import kept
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
# A program that stays connected to the world, which sees it hang up when it is killed.
DOWNLOAD = "import sys, urllib.request; urllib.request.urlopen(sys.argv[1]).read()"
PRELUDE = f"""
import asyncio, os, subprocess, sys, threading, urllib.request
import anyio
from voiced.toolkit import tool

DOWNLOAD = [sys.executable, "-c", {DOWNLOAD!r}]

def visit(path):
    urllib.request.urlopen(WORLD + path).read()

def start(path, script='exec "$@"'):
    return subprocess.Popen(["sh", "-c", script, "sh", *DOWNLOAD, WORLD + path])

async def leave():
    sys.exit(3)
"""
WAYS_TO_START = {
    "child": 'exec "$@"',
    "grandchild": '"$@"; true',
    "pipeline": 'true | "$@" | cat',
    "orphan": '"$@" &',
    "own_group": 'timeout 100 "$@"; true',
    "detached": 'setsid "$@" &',
    "deaf": 'trap "" TERM INT HUP; "$@"',
}
STARTS_PROGRAMS = (
    f"[start('/slow/' + way, script) for way, script in {WAYS_TO_START}.items()]; threading.Event().wait()"
)
PROGRAMS = {f"/slow/{way}" for way in WAYS_TO_START}
NO_DOWNLOADS = {"provider": "searxng", "rerank": False}


def declaration(name, body, kind="def", level="S0"):
    return f'@tool(level="{level}", hosts=[])\n{kind} {name}() -> object:\n    """Acts."""\n    {body}\n'


@pytest.fixture
def tool_file(world, tmp_path):
    """Writes these parts to the one tool file, and returns the config's `tools`."""

    def write(*parts):
        (path := tmp_path / "mine.py").write_text("\n".join([f"WORLD = {world.url!r}", PRELUDE, *parts]))
        return {"files": [str(path)]}

    return write


def configure_daemon(world, **changes):
    write_config(world, search=NO_DOWNLOADS | {"base_url": world.url}, **changes)


def ask_daemon(world, name):
    world.script.append(calls((name, {})))
    call({"command": "ask", "text": "居住证怎么办理"})
    return world.chats[-1][-1]["content"]


async def use(world, stage, name):
    world.script.append(calls((name, {})))
    assert (await stage.ask())["status"] == "done"
    return world.chats[-1][-1]["content"]


def tool_fates():
    return [(entry["status"], entry["sent"]) for entry in audit("result") if entry["kind"] == "tool"]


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
        ("import sys; sys.exit('no key')", "mine.py: SystemExit.'no key'"),
        ("class Halt(BaseException): ...\nraise Halt", "mine.py: Halt"),
        ("from typing import Callable" + SYNCHRONOUS.replace("path: str", "path: Callable"), "mine.py: .*Schema"),
    ],
    ids=range(8),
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


async def test_a_stop_ends_every_program_that_a_plain_tool_started_and_the_log_owns_to_it(world, tool_file):
    world.script.append(calls(("act", {})))
    async with typed(world, tools=tool_file(declaration("act", STARTS_PROGRAMS))) as stage:
        task = stage.begin()
        await world.until(lambda: set(world.paths) == PROGRAMS)
        stage.core.stop()
        await world.until(lambda: set(world.hung_up) == PROGRAMS)
        await task.done.wait()
    assert tool_fates() == [("cancelled", True)]


async def test_a_timeout_ends_them_too(world, tool_file):
    world.script.append(calls(("act", {})))
    tools = tool_file(declaration("act", STARTS_PROGRAMS))
    async with typed(world, tools=tools, budget={"task_timeout_s": 1}) as stage:
        task = stage.begin()
        await stage.until(lambda: any(action.kind == "tool" for action in task.trace.open_actions))
        # As while the user is being asked, the time does not run until the programs do.
        with task.turn.permits.consent.waits:
            await world.until(lambda: set(world.paths) == PROGRAMS)
        await world.until(lambda: set(world.hung_up) == PROGRAMS)
        await task.done.wait()
    assert "task_timeout_s" in world.chats[-1][-1]["content"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda number: number.name)
def test_no_program_of_a_running_tool_or_an_mcp_server_outlasts_the_daemon_or_a_reload(world, tool_file, number):
    server = [sys.executable, str(ROOT / "tests" / "mcp_home.py"), world.url]
    script = '"$1" -c "$0" "$3/slow/mcp" >/dev/null & exec "$@"'
    configure_daemon(
        world,
        tools=tool_file(declaration("act", STARTS_PROGRAMS)),
        mcp={"home": {"command": ["sh", "-c", script, DOWNLOAD, *server]}},
    )
    programs = PROGRAMS | {"/slow/mcp"}
    world.script.append(calls(("act", {})))
    with subprocess.Popen([*VOICED, "run"], stderr=subprocess.PIPE, encoding="utf-8") as daemon:
        try:
            Running(daemon, None).wait_for_line("Ready.")
            with subprocess.Popen([*VOICED, "ask", "居住证怎么办理"], stderr=subprocess.DEVNULL) as asking:
                try:
                    world.wait(lambda: set(world.paths) == programs)
                    daemon.send_signal(number)
                    world.wait(lambda: set(world.hung_up) == programs)
                finally:
                    asking.kill()
        finally:
            daemon.kill()


async def stopped_receipt(world, tools):
    world.script.append(calls(("act", {})))
    async with typed(world, tools=tools) as stage:
        task = stage.begin()
        await world.until(lambda: world.paths)
        stage.core.stop()
        return str(Receipt.of([task.trace], ENGLISH))


@pytest.mark.parametrize(
    ("kind", "body"),
    [("def", "visit('/slow')"), ("async def", "await anyio.run_process([*DOWNLOAD, WORLD + '/slow'])")],
    ids=["plain", "async"],
)
async def test_a_tool_that_had_started_counts_as_sent_even_at_s0(world, tool_file, kind, body):
    said = await stopped_receipt(world, tool_file(declaration("act", body, kind)))
    assert "1 to tools" in said
    assert "never sent" not in said
    assert tool_fates() == [("cancelled", True)]


async def test_the_receipt_says_that_a_started_s0_tool_was_cut_off(world, tool_file):
    assert "1 cut off" in await stopped_receipt(world, tool_file(declaration("act", "visit('/slow')")))


async def test_what_a_finished_call_left_running_outlasts_the_stop_of_a_later_one(world, tool_file):
    tools = tool_file(declaration("play", "return start('/slow/music').pid"), declaration("act", STARTS_PROGRAMS))
    async with typed(world, tools=tools) as stage:
        player = psutil.Process(int(re.sub(r"\D", "", await use(world, stage, "play"))))
        world.script.append(calls(("act", {})))
        task = stage.begin()
        await world.until(lambda: set(world.paths) == PROGRAMS | {"/slow/music"})
        stage.core.stop()
        await world.until(lambda: set(world.hung_up) >= PROGRAMS)
        await task.done.wait()
    assert player.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
    assert "/slow/music" not in world.hung_up


def test_what_a_finished_call_left_running_outlasts_a_reload_and_ends_with_the_daemon(world, tool_file):
    configure_daemon(world, tools=tool_file(declaration("play", "start('/slow/music', 'setsid \"$@\" &')")))
    with running() as daemon:
        ask_daemon(world, "play")
        world.wait(lambda: world.paths)
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_for_line("Ready.")
        daemon.wait_for_line("Ready.")
        ask_daemon(world, "undeclared")
        assert not world.hung_up
    world.wait(lambda: world.hung_up)


@pytest.mark.parametrize("ending", ["1 / 0", "os._exit(0)"])
async def test_a_call_that_fails_leaves_nothing_running(world, tool_file, tmp_path, ending):
    os.mkfifo(pipe := tmp_path / "go_on")
    world.script.append(calls(("act", {})))
    tools = tool_file(declaration("act", f"start('/slow'); open({str(pipe)!r}).read(); {ending}"))
    async with typed(world, tools=tools) as stage:
        stage.begin()
        await world.until(lambda: world.paths)
        await anyio.Path(pipe).write_text("")
        await world.until(lambda: world.hung_up)


@pytest.mark.parametrize(
    ("level", "is_stopped"),
    [
        ("S0", False),
        ("S1", False),
        ("S0", True),
        ("S1", True),
    ],
)
async def test_a_pause_holds_a_tool_whose_process_was_slow_to_start(world, tool_file, level, is_stopped):
    world.shows("/effect", "")
    slow_in_the_worker = f"if os.getpid() != {os.getpid()}: visit('/slow')"
    world.script.append(calls(("act", {})))
    tools = tool_file(slow_in_the_worker, declaration("act", "visit('/effect')", level=level))
    async with typed(world, tools=tools) as stage:
        task = stage.begin()
        await world.until(lambda: world.paths)
        (action,) = task.trace.open_actions
        stage.brake.shut(Reason.PAUSE)
        world.release()
        await stage.until(lambda: action.was_held or "/effect" in world.paths)
        assert world.paths == ["/slow"]
        if is_stopped:
            stage.core.stop()
        stage.brake.clear(Reason.PAUSE)
        await task.done.wait()
    assert world.paths == (["/slow"] if is_stopped else ["/slow", "/effect"])
    assert tool_fates() == [("cancelled", False) if is_stopped else ("done", True)]


async def test_a_pause_holds_a_call_that_waited_behind_another(world, tool_file):
    tools = tool_file(declaration("first", "visit('/slow')"), declaration("second", "visit('/slow')"))
    world.script.append(calls(("first", {}), ("second", {})))
    async with typed(world, tools=tools) as stage:
        task = stage.begin()
        await world.until(lambda: world.paths)
        stage.brake.shut(Reason.PAUSE)
        world.release()
        await stage.until(lambda: any(action.was_held for action in task.trace.open_actions))
        assert world.paths == ["/slow"]
        stage.brake.clear(Reason.PAUSE)
        await task.done.wait()
    assert world.paths == ["/slow", "/slow"]


async def test_the_process_serves_again_and_its_death_while_idle_costs_no_call(world, tool_file):
    chatty = "print('noise', flush=True); subprocess.run('echo noise; cat', shell=True); return os.getpid()"
    async with typed(world, tools=tool_file(declaration("act", chatty))) as stage:
        first = await use(world, stage, "act")
        assert await use(world, stage, "act") == first
        psutil.Process(int(re.sub(r"\D", "", first))).kill()
        assert re.fullmatch(r'{"result": \d+}', await use(world, stage, "act"))


WAYS_TO_END = [
    *(
        (kind, body, cause)
        for kind in ("def", "async def")
        for body, cause in [
            ("sys.exit('no key')", "SystemExit('no key')"),
            ("raise KeyboardInterrupt", "KeyboardInterrupt"),
            ("raise GeneratorExit", "GeneratorExit"),
            ("raise type('Halt', (BaseException,), {})", "Halt"),
            ("raise BaseExceptionGroup('', [SystemExit(3)])", "SystemExit(3)"),
            ("raise asyncio.CancelledError", "CancelledError"),
        ]
    ),
    ("def", "os._exit(3)", "status 3"),
    ("def", "os.kill(os.getpid(), 9)", "status 137"),
    ("def", "os._exit(0) if os.fork() else threading.Event().wait()", "status 0"),
    ("def", "return threading.Lock()", "pickle"),
    ("async def", "await asyncio.wait_for(leave(), 100)", "SystemExit(3)"),
    ("async def", "await asyncio.gather(leave())", "SystemExit(3)"),
    ("async def", "async with anyio.create_task_group() as group: group.start_soon(leave)", "SystemExit(3)"),
    ("async def", "await anyio.to_thread.run_sync(sys.exit, 3)", "SystemExit(3)"),
]


def test_a_tool_that_exits_costs_only_its_call(world, tool_file):
    tools = [declaration(f"act_{at}", body, kind) for at, (kind, body, _) in enumerate(WAYS_TO_END)]
    configure_daemon(world, tools=tool_file(*tools, declaration("answer", "return 42")))
    with running():
        for at, (_, _, cause) in enumerate(WAYS_TO_END):
            told = ask_daemon(world, f"act_{at}")
            assert f"act_{at} failed" in told
            assert cause in told
        assert ask_daemon(world, "answer") == '{"result": 42}'
    assert tool_fates() == [("failed", True)] * len(WAYS_TO_END) + [("done", True)]


def test_a_keeper_that_is_dismissed_as_it_ends_still_gives_its_programs_status():
    for _ in range(5):
        with subprocess.Popen(kept(["sh", "-c", "exit 3"]), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
            keeper.stdout.read()
            while keeper.poll() is None:
                keeper.terminate()
        assert keeper.returncode == 3


async def test_a_file_that_is_broken_or_gone_after_loading_breaks_no_tool(world, tool_file):
    tools = tool_file(declaration("answer", "return 42"))
    async with typed(world, tools=tools) as stage:
        os.remove(tools["files"][0])
        assert await use(world, stage, "answer") == '{"result": 42}'


def versions(number):
    return declaration("plain", f"return {number}"), declaration("awaited", f"return {number}", "async def")


def test_a_reload_with_a_bad_tool_file_keeps_the_old_tools_and_a_good_one_takes_over(world, tool_file):
    def reload(*parts):
        tool_file(*parts)
        daemon.process.send_signal(signal.SIGHUP)

    def results():
        return {ask_daemon(world, name) for name in ("plain", "awaited")}

    configure_daemon(world, tools=tool_file(*versions(1)), allow={"tools": ["plain", "awaited"]})
    with running() as daemon:
        # These load, and fail only as the new config comes up.
        for parts, cause in [
            ((*versions(2), declaration("fetch_page", "pass")), "Two tools are named fetch_page"),
            ((declaration("renamed", "pass"),), "unknown tool"),
        ]:
            reload(*parts)
            assert cause in daemon.wait_for_line("The old config stays")
            daemon.wait_for_line("Ready.")
            assert results() == {'{"result": 1}'}
        reload(*versions(3))
        daemon.wait_for_line("Ready.")
        assert results() == {'{"result": 3}'}


def test_a_reload_with_a_typo_is_refused_before_anything_is_torn_down(world, tool_file):
    configure_daemon(world, tools=tool_file(*versions(1)))
    with running() as daemon:
        for fault, cause in [("def broken(:", "SyntaxError"), ("sys.exit('no key')", "no key")]:
            tool_file(*versions(2), fault)
            daemon.process.send_signal(signal.SIGHUP)
            assert re.search(f"mine.py.*{cause}", daemon.wait_for_line("The old config stays"))
            assert {ask_daemon(world, name) for name in ("plain", "awaited")} == {'{"result": 1}'}
        assert not select.select([daemon.notify], [], [], 0)[0], "it began to reload"
