import functools
import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import anyio
import mcp
import pytest

from tests.stage import ROOT, User, audit, scripted, typed, voiced, write_config
from tests.world import PATIENCE_S, calls
from voiced.agent.history import tokens
from voiced.brake import Reason, Stop
from voiced.gateway import writes

pytestmark = pytest.mark.anyio
LEVELS = {"tools": {"light": "S1", "vacuum": "S1", "crash": "S1"}}


@contextmanager
def home(world, way):
    command = [sys.executable, str(ROOT / "tests" / "mcp_home.py"), world.url]
    if way == "stdio":
        yield {"home": {"command": command, "env": ["HOME_KEY"], **LEVELS}}
        return
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = subprocess.Popen([*command, str(listener.fileno())], pass_fds=[listener.fileno()])
        try:
            yield {"home": {"url": f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", **LEVELS}}
        finally:
            server.kill()
            server.wait()


@pytest.mark.parametrize("way", ["stdio", "http", "http before 2026"])
async def test_calls_wait_at_the_gate_and_a_stop_cancels_them_on_the_server(world, monkeypatch, way):
    if way == "http before 2026":
        monkeypatch.setattr(mcp, "Client", functools.partial(mcp.Client, mode="legacy"))
    world.script += [calls(("home_vacuum", {})), calls(("home_light", {"name": "hall"}))]
    with home(world, way) as servers:
        async with scripted(world, mcp=servers) as stage:
            stage.say("你好助手，打扫一下房间")
            await world.until(lambda: world.paths)
            # The user is still speaking, so the gate is shut while the cancellation leaves.
            stage.onset()
            stage.core.stop(Stop("voice"))
            await world.until(lambda: "/cancelled" in world.paths)
            stage.say("你好助手，打开门厅的灯")
            await stage.settled()
    assert world.paths == ["/began", "/cancelled", "/light"]
    assert "工具可能还在运行。" in stage.voice.sentences
    assert "hall is on" in world.chats[-1][-1]["content"]
    assert ("tools/call" in [entry.get("rpc") for entry in audit("action")]) == (way != "stdio")


async def test_a_call_that_a_hold_caught_on_its_way_never_leaves_after_the_stop(world, monkeypatch):
    monkeypatch.setattr(mcp, "Client", functools.partial(mcp.Client, mode="legacy"))
    world.script += [calls(("home_vacuum", {})), calls(("home_light", {"name": "hall"}))]
    with home(world, "http") as servers:
        async with typed(world, mcp=servers) as stage:
            task = stage.begin()
            task.trace.watcher.proposed = lambda _, action: action.kind == "mcp" and stage.brake.shut(Reason.PAUSE)
            await stage.until(
                lambda: any(action.kind == "mcp" and action.was_held for action in task.trace.open_actions)
            )
            task.trace.watcher = None
            stage.core.stop()
            await stage.ask()
    assert world.paths == ["/light"]


async def test_levels_environment_and_a_server_that_crashes(world, monkeypatch):
    monkeypatch.setattr(writes, "STOP_WINDOW_S", 0)
    monkeypatch.setenv("HOME_KEY", "given")
    monkeypatch.setenv("OTHER_KEY", "withheld")

    async def result(name, arguments, *answers):
        world.script.append(calls((name, arguments)))
        await stage.ask(confirm=(user := User(*answers)))
        assert [card.level for card in user.cards] == ["S3"] * len(answers)
        return json.loads(world.chats[-1][-1]["content"])

    with home(world, "stdio") as servers:
        async with typed(world, mcp=servers) as stage:
            assert await result("home_light", {"name": "hall"}) == {"result": "hall is on; given; None"}
            assert "name" in (await result("home_light", {}))["error"]
            assert "denied" in (await result("home_unlock", {}, "y", "n"))["error"]
            for _ in range(2):
                assert (await result("home_unlock", {}, "y", "y"))["result"] == "open"
            assert "failed" in (await result("home_crash", {}))["error"]
            await stage.until(lambda: "home_light" not in stage.toolbox.names)
            await stage.until(lambda: "home_light" in stage.toolbox.names)
            assert "result" in await result("home_light", {"name": "hall"})
    assert world.paths == ["/light", "/unlock", "/unlock", "/light"]


async def test_a_missing_server_costs_only_its_tools(world, caplog):
    async with typed(world, mcp={"home": {"command": ["/nonexistent"]}, "away": {"url": f"{world.url}/mcp"}}) as stage:
        assert (await stage.ask())["status"] == "done"
    assert all(f"Check mcp.{name}" in caplog.text for name in ("home", "away"))


async def test_the_model_is_told_of_the_devices_and_of_later_ones(world, monkeypatch):
    monkeypatch.setattr("voiced.tools.mcp.servers.BRIEFING_FRESH_S", 0.05, raising=False)
    with home(world, "http") as servers:
        async with typed(world, mcp=servers) as stage:
            await stage.ask()
            assert ("Hall lamp" in world.chats[0][0]["content"], "poem" in world.chats[0][0]["content"]) == (
                True,
                False,
            )
            with anyio.fail_after(PATIENCE_S):
                while world.chats[-1][0] == world.chats[0][0]:
                    await stage.ask()


async def test_chosen_prompts_are_cut_to_the_context_and_the_user_is_told(world, monkeypatch):
    monkeypatch.setenv("MORE_DEVICES", "50000")
    with home(world, "stdio") as servers:
        servers["home"] |= {"prompts": ["poem", "Assist"], "env": ["MORE_DEVICES"]}
        async with typed(world, mcp=servers) as stage:
            report = await stage.ask()
    assert ("poem.\nDevice 1" in world.chats[0][0]["content"], "context_tokens" in report["advice"]) == (True, True)
    assert tokens([world.requests[0].json["tools"], world.chats[0]]) < 4096


def test_what_a_server_prints_stays_out_of_the_terminal_and_the_journal(world):
    world.script.append(calls(("home_light", {"name": "secret room"})))
    with home(world, "stdio") as servers:
        servers["home"]["command"][:0] = ["sh", "-c", 'echo secret, and no JSON; exec "$@"', "sh"]
        write_config(world, mcp={"home": servers["home"] | {"prompts": ["misspelt"]}})
        result = voiced("ask", "开灯")
    assert (world.paths, result.stdout, "secret" in result.stderr) == (["/light"], "好的。\n", False)
    assert "Check mcp.home.prompts" in result.stderr
