"""The library, judged by what a real server saw."""

import asyncio
import os
import subprocess
import sys
import threading

import anyio
import httpx
import numpy as np
import pytest

from tests.sound_server import SoundServer
from tests.stage import REAL_TIME, ROOT, expect_heard, sound
from tests.world import PATIENCE_S, STALL, says
from voiced import paths
from voiced.audio.samples import silence
from voiced.core import StoppedError, open_core
from voiced.errors import VoicedError

pytestmark = pytest.mark.anyio


async def stop_once(core, world, condition):
    await world.until(condition)
    core.stop()


async def test_a_stop_closes_a_download_ends_the_block_and_leaves_a_receipt_and_no_files(world):
    async with open_core("en") as core, anyio.create_task_group() as group, core.httpx_client() as web:
        group.start_soon(stop_once, core, world, lambda: "/slow" in world.paths)
        with core.task() as task:
            for path in ("/guide", "/slow", "/never"):
                await web.get(world.url + path)
        await world.until(lambda: world.hung_up)
        with core.task() as later:
            assert (await web.get(f"{world.url}/guide")).status_code == 200
    assert world.paths == ["/guide", "/slow", "/guide"]
    assert (task.stopped, task.receipt.sent, task.receipt.cut_off) == (True, {"request": 2}, 1)
    assert str(task.receipt) == "Stopped. Already sent: 2 to servers, 1 cut off."
    assert (later.stopped, later.receipt, paths.state_folder().exists()) == (False, None, False)


async def test_a_stop_closes_a_models_stream(world):
    world.script.append(says("Bring", STALL))
    async with open_core("en") as core:
        model = core.openai_client(base_url=f"{world.url}/v1", api_key="none")
        with core.task() as task:
            messages = [{"role": "user", "content": "What do I bring?"}]
            async for _ in await model.chat.completions.create(model="m", messages=messages, stream=True):
                core.stop()
        await world.until(lambda: world.hung_up)
    assert (task.receipt.sent, task.receipt.cut_off) == ({"model": 1}, 1)


async def test_a_stop_closes_a_response_that_nobody_is_reading(world):
    async with open_core() as core:
        web = core.httpx_client()
        with core.task():
            response = await web.send(web.build_request("GET", f"{world.url}/slow"), stream=True)
            core.stop()
        await world.until(lambda: world.hung_up)
        with pytest.raises(StoppedError):
            await response.aread()


@pytest.mark.parametrize(("shut", "reopen"), [("hold", "release"), ("pause", "resume")])
async def test_nothing_leaves_a_shut_gate_and_that_time_counts_toward_no_timeout(world, shut, reopen):
    async def fetch():
        await core.httpx_client(timeout=0.5).get(f"{world.url}/guide")

    async with open_core() as core:
        with core.task():
            async with anyio.create_task_group() as group:
                getattr(core, shut)()
                group.start_soon(fetch)
                await anyio.sleep(0.6)
                assert world.connections == 0
                getattr(core, reopen)()
    assert world.paths == ["/guide"]


@pytest.mark.parametrize("is_in_task", [True, False])
async def test_a_stop_reaches_work_that_no_block_waits_for(world, is_in_task):
    async def stubborn():
        with pytest.raises(StoppedError):
            await web.get(f"{world.url}/slow")
        if is_in_task:
            for retry in (lambda: web.get(f"{world.url}/guide"), core.gate):
                with pytest.raises(StoppedError):
                    await retry()

    async with open_core() as core:
        web = core.httpx_client()
        detached = None if is_in_task else asyncio.create_task(stubborn())
        with core.task():
            detached = detached or asyncio.create_task(stubborn())
            await stop_once(core, world, lambda: world.paths)
        await detached
        await world.until(lambda: world.hung_up)
    assert world.paths == ["/slow"]


async def test_errors_are_the_callers_own_and_httpxs(world):
    with pytest.raises(httpx.ConnectError):  # noqa: PT012
        async with open_core() as core:
            with core.task() as task:
                await core.httpx_client().get("http://127.0.0.1:1/")
    assert task.status == "failed"


async def test_what_would_go_around_the_gate_or_cannot_work_is_refused():
    with pytest.raises(VoicedError, match="language"):
        await open_core("fr").__aenter__()
    async with open_core() as core:
        with pytest.raises(TypeError, match="proxy"):
            core.httpx_client(proxy="http://127.0.0.1:1")
        with pytest.raises(VoicedError, match="No microphone"):
            await core.listening().__aenter__()


async def test_sound_from_any_source_holds_pauses_resumes_and_stops(world):
    async def speak():
        await world.until(lambda: world.paths)
        for name in ("zh_question", "zh_wait", "zh_resume", "zh_dont_look"):
            for piece in np.array_split(np.concatenate([silence(0.3), sound(name), silence(1.2)]), 37):
                audio.hear(piece)
                await audio.listener.caught_up()
                if core.state != states[-1]:
                    states.append(core.state)

    states, notices = ["running"], []
    async with (
        open_core(on_notice=notices.append) as core,
        core.listening(microphone=False) as audio,
        anyio.create_task_group() as group,
    ):
        group.start_soon(speak)
        with core.task() as task:
            await core.httpx_client(timeout=None).get(f"{world.url}/slow")
    assert states == ["running", "held", "running", "held", "paused", "running", "held", "idle"]
    assert (notices, task.stop.source, task.receipt.cut_off) == (["已暂停。"], "voice", 1)


def test_importing_it_changes_no_environment_variable_and_loads_no_speech_library():
    code = """
import os, sys
before = dict(os.environ)
import voiced.core
assert dict(os.environ) == before
assert not sys.modules.keys() & {"ctranslate2", "sounddevice", "openai", "starlette", "sqlite3"}
"""
    subprocess.run([sys.executable, "-c", code], env={"PATH": os.environ["PATH"]}, check=True)


def test_listening_leaves_no_trace_of_onnxruntimes_telemetry(tmp_path):
    code = "from voiced.hearing.vad import Silero; Silero()"
    subprocess.run([sys.executable, "-c", code], env={"HOME": str(tmp_path / "home")}, check=True)
    assert not list(tmp_path.glob("home/**/*onnxruntime*"))


@REAL_TIME
@pytest.mark.parametrize(
    ("example", "stop", "receipt"),
    [
        ("openai_loop", "zh_dont_look", "已停止。此前已问模型2次，发出请求2次，1次被切断。"),
        ("pydantic_ai_agent", "en_never_mind", "Stopped. Already sent: 2 to the model, 2 to servers, 1 cut off."),
    ],
)
def test_an_example_answers_and_is_stopped_by_voice(world, example, stop, receipt):
    command = [sys.executable, ROOT / "examples" / f"{example}.py", "居住证怎么办理"]
    env = os.environ | {"OPENAI_BASE_URL": f"{world.url}/v1", "OPENAI_API_KEY": "none", "OPENAI_MODEL": "scripted"}
    world.script += [world.fetches("/guide"), says("五个工作日。")]
    world.script += [world.fetches(path) for path in ("/guide", "/slow", "/never")]
    with SoundServer() as server:
        server.start()
        answered = subprocess.run(command, env=env, stdout=subprocess.PIPE, encoding="utf-8", timeout=PATIENCE_S)
        assert answered.stdout.endswith("五个工作日。\n")
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, encoding="utf-8") as agent:
            try:
                world.wait(lambda: "/slow" in world.paths)
                server.say(np.concatenate([silence(1.6), sound(stop), silence(1.5)]))
                output = agent.communicate(timeout=PATIENCE_S)[0]
            finally:
                agent.kill()
    expect_heard(output.startswith(receipt[:4]), stop)
    assert (output.strip(), world.paths, world.hung_up) == (receipt, ["/guide", "/guide", "/slow"], ["/slow"])


def test_another_thread_can_feed_hold_and_stop_it_under_plain_asyncio(world):
    def detector(loop, core, audio):
        world.wait(lambda: world.paths)
        for move in (lambda: audio.hear(sound("zh_estate")), core.hold, core.pause, core.resume, core.stop):
            loop.call_soon_threadsafe(move)

    async def main():
        faults = []
        asyncio.get_running_loop().set_exception_handler(lambda loop, context: faults.append(context))
        async with open_core() as core, core.listening(microphone=False) as audio:
            threading.Thread(target=detector, args=(asyncio.get_running_loop(), core, audio)).start()
            with core.task() as task:
                await core.httpx_client().get(f"{world.url}/slow")
        return task.stopped, faults

    assert asyncio.run(main()) == (True, [])


async def test_an_effect_that_waits_at_the_gate_outside_any_task_is_stopped():
    async with open_core() as core:
        core.hold()
        waiting = asyncio.create_task(core.gate())
        await anyio.wait_all_tasks_blocked()
        core.stop()
        core.release()
        with pytest.raises(StoppedError):
            await waiting


async def test_a_task_within_a_task_shares_its_stop_and_its_receipt(world):
    async def part(path):
        await may_begin.wait()
        with core.task() as inner:
            await core.httpx_client().get(world.url + path)
        return inner.stopped

    may_begin = asyncio.Event()
    async with open_core() as core:
        with core.task() as task:
            may_begin.set()
            await part("/guide")
            may_begin.clear()
            late = asyncio.create_task(part("/never"))
            core.stop()
        may_begin.set()
        assert (await late, world.paths, task.receipt.sent) == (True, ["/guide"], {"request": 1})


async def test_a_stop_never_raises_out_of_asyncios_own_groups_and_an_outside_timeout_is_no_stop(world):
    async with open_core() as core:
        web = core.httpx_client()
        core.hold()
        for _ in range(20):
            with core.task() as task:
                async with asyncio.TaskGroup() as group:
                    group.create_task(web.get(f"{world.url}/guide"))
                    group.create_task(asyncio.wait_for(web.get(f"{world.url}/guide"), 60))
                    await anyio.wait_all_tasks_blocked()
                    core.stop()
            assert task.receipt.never_sent == 2
        with anyio.move_on_after(0), core.task() as task:
            await core.gate()
    assert (task.stopped, world.connections) == (False, 0)
