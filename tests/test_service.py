"""The daemon as a process, with a real notify socket."""

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.sound_server import running
from tests.stage import VOICED, audit, voiced, write_config
from voiced import paths
from voiced.control.client import call

STUCK_HEARING = """
import anyio, voiced.core.audio_input
from voiced.__main__ import main
async def stuck(microphone, speaker, report):
    report(True)
    await anyio.sleep_forever()
voiced.core.audio_input.keep_open = stuck
main()
"""


def test_the_watchdog_is_fed_without_a_device_and_muted_and_a_mute_outlasts_a_restart(world, monkeypatch):
    write_config(world)
    monkeypatch.setenv("WATCHDOG_USEC", "300000")
    with running() as daemon:
        assert daemon.notify.recv(64) == b"WATCHDOG=1"
        assert voiced("mute").stdout == "Muted.\n"
    with running() as daemon:
        assert [daemon.notify.recv(64) for _ in range(9)] == [b"WATCHDOG=1"] * 9
        assert json.loads(voiced("status", "--json").stdout)["microphone"] == "muted"
        assert voiced("unmute").stdout == "Listening.\n"
        assert voiced("say", "你好。" * 100).returncode == 0
        assert voiced("stop").stdout == "Stopped.\n"
        assert "/#token=" in voiced("panel", "--no-open").stdout


def test_the_watchdog_starves_when_hearing_is_stuck(world, monkeypatch):
    write_config(world)
    monkeypatch.setenv("WATCHDOG_USEC", "300000")
    with running(command=[sys.executable, "-c", STUCK_HEARING]) as daemon:
        daemon.notify.settimeout(1)
        with pytest.raises(TimeoutError):
            any(daemon.notify.recv(64) is None for _ in range(100))


def test_a_bad_config_keeps_the_old_one_a_good_one_takes_over_and_sigterm_brakes(world):
    def model():
        call({"command": "ask", "text": "居住证怎么办理"})
        return world.requests[-1].json["model"]

    llm = {"base_url": f"{world.url}/v1", "model": "new"}
    write_config(world)
    with (
        running() as daemon,
        subprocess.Popen([*VOICED, "log", "--follow", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as log,
    ):
        try:
            assert b"Following" in log.stderr.readline()
            paths.config_file().write_text("llm:\n  modle: new", "utf-8")
            daemon.process.send_signal(signal.SIGHUP)
            assert "line 2" in daemon.wait_for_line("The old config stays")
            for changes, name in [({"api_key_env": "UNSET_KEY"}, "scripted"), ({}, "new")]:
                write_config(world, llm=llm | changes)
                daemon.process.send_signal(signal.SIGHUP)
                assert (daemon.notify.recv(64).split()[0], daemon.notify.recv(64), model()) == (
                    b"RELOADING=1",
                    b"READY=1",
                    name,
                )
            assert json.loads(log.stdout.readline())["event"] == "input"
        finally:
            log.kill()
        world.script.append(world.fetches("/slow"))
        with subprocess.Popen([*VOICED, "ask", "居住证怎么办理"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
            world.wait(lambda: world.paths)
            daemon.process.terminate()
            world.wait(lambda: world.hung_up)
            daemon.process.wait()
    assert (audit("stop")[-1]["source"], audit("end")[-1]["status"]) == ("shutdown", "stopped")


@pytest.mark.parametrize(
    "command", ["stop", "pause", "resume", "status", "approve", "deny", "say 你好", "mute", "unmute", "panel"]
)
def test_without_a_daemon_a_command_says_how_to_start_one(command):
    result = voiced(*command.split())
    assert (result.returncode, result.stderr.count("\n"), "`voiced run`" in result.stderr) == (5, 1, True)


def test_shell_completion():
    env = {**os.environ, "_VOICED_COMPLETE": "complete_bash", "COMP_WORDS": "voiced un", "COMP_CWORD": "1"}
    assert voiced(env=env).stdout.split() == ["unmute"]


def test_a_stream_that_cannot_be_closed_makes_it_start_afresh(world, tmp_path):
    hangs_once = f"""
import pathlib, threading, voiced.audio.devices as devices
from voiced.__main__ import main
def close(device, mark=pathlib.Path("{tmp_path}/hung"), calls=[]):
    calls.append(device)
    if len(calls) == 9 and not mark.exists():
        mark.touch()
        threading.Event().wait()
devices.Microphone.close = close
main()
"""
    write_config(world)
    with running(command=[sys.executable, "-c", hangs_once]) as daemon:
        daemon.wait_for_line("Starting afresh")
        assert daemon.notify.recv(64) == b"READY=1"
        assert call({"command": "status"})["state"] == "idle"
