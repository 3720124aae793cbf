"""`voiced run` through sounddevice and a virtual sound server."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from tests.sound_server import SoundServer, running
from tests.stage import REAL_TIME, VOICED, MisheardError, audit, expect_heard, sound, write_config
from tests.test_hearing import clatter
from tests.world import says
from voiced import paths
from voiced.audio.samples import silence
from voiced.control.client import call

pytestmark = REAL_TIME
ANSWER = "开车来的请先检查刹车。刹车。停止缴费以后可以补缴。请带上身份证。"
# A sound server converts to any format, so a device that offers only one is put in front of it.
ONLY_48K_STEREO = """
import sounddevice as sd
from voiced.__main__ import main
def strict(stream):
    def checked(rate, block, device, channels, *rest, **more):
        if (rate, channels) != (48000, 2):
            raise sd.PortAudioError("Invalid sample rate")
        return stream(rate, block, device, channels, *rest, **more)
    return checked
sd.InputStream, sd.OutputStream = strict(sd.InputStream), strict(sd.OutputStream)
sd.query_devices = lambda *_: {"default_samplerate": 48000.0, "max_input_channels": 2, "max_output_channels": 2}
main()
"""


def say_until(server, name, condition, tries=3):
    """Repeats itself as a user would. These tests are about the devices; the benchmarks count what is misheard."""
    for _ in range(tries):
        server.say(np.concatenate([sound(name), silence(1)]))
        while call({"command": "status"})["hearing"]:
            server.say(silence(0.2))
        if condition():
            return
    raise MisheardError(f"{name} was said {tries} times, and not heard")


def ask_and_stop(server, world):
    seen = len(world.hung_up)
    world.script.clear()
    world.script += [world.fetches("/slow")] * 9
    while call({"command": "status"})["speaking"]:
        server.say(silence(0.2))
    say_until(server, "zh_question", lambda: call({"command": "status"})["tasks"])
    world.wait(lambda: len(world.paths) > seen)
    say_until(server, "zh_brake_long", lambda: not call({"command": "status"})["tasks"])
    world.wait(lambda: len(world.hung_up) > seen)


def test_a_48_khz_stereo_device(world):
    write_config(world)
    with SoundServer() as server:
        server.start()
        with running(command=[sys.executable, "-c", ONLY_48K_STEREO]):
            ask_and_stop(server, world)
    assert (world.paths, audit("stop")[0]["source"]) == (["/slow"], "voice")


def test_spot_listens_to_the_microphone():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with SoundServer() as server:
        server.start()
        with subprocess.Popen([*VOICED, "spot", "--json"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as spot:
            assert b"Listening for" in spot.stderr.readline()
            server.say(np.concatenate([silence(2), sound("zh_dont_look"), silence(1)]))
            verdict = json.loads(spot.stdout.readline())
            spot.send_signal(signal.SIGINT)
            assert b"Traceback" not in spot.stderr.read()
    expect_heard(verdict["verdict"] == "stop" and "别查了" in verdict["phrase"], verdict)


def test_a_bare_environment_and_a_sound_server_that_comes_late_goes_and_returns(world):
    write_config(world)
    bare = {name: value for name, value in os.environ.items() if name.startswith(("XDG_", "PULSE_", "HOME"))}
    with SoundServer() as server, running(env=bare) as daemon:
        for _ in range(2):
            daemon.wait_for_line("No microphone")
            server.start()
            daemon.wait_for_line("input is working")
            ask_and_stop(server, world)
            server.stop()
    assert world.paths == ["/slow"] * 2


def test_a_device_by_name_through_mute_and_a_suspend_after_which_it_has_another_index(world, tmp_path):
    def until(condition):
        assert any(condition() or server.say(silence(0.1)) for _ in range(100))

    def index():
        code = "import sounddevice; print(sounddevice.query_devices('usbmic')['index'])"
        return subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout

    # The first of these exists only while its socket does.
    (alsa := paths.config_file().parents[1] / "alsa").mkdir()
    (alsa / "asoundrc").write_text(
        f'pcm.dock {{ type pulse server "unix:{tmp_path}/dock" }}\npcm.usbmic {{ type pulse }}\n'
    )
    write_config(world, audio={"input": "usbmic", "output": "usbmic"})
    with SoundServer() as server:
        server.start()
        with running() as daemon:
            first_index = index()
            assert server.is_captured()
            call({"command": "mute"})
            until(lambda: not server.is_captured())
            call({"command": "unmute"})
            until(server.is_captured)
            server.say(silence(1))
            # As in a suspend, the daemon stands still, and wakes to find its streams gone.
            daemon.process.send_signal(signal.SIGSTOP)
            server.stop()
            server.start(second_socket=tmp_path / "dock")
            assert index() != first_index
            daemon.process.send_signal(signal.SIGCONT)
            until(server.is_captured)
            ask_and_stop(server, world)


@pytest.mark.parametrize(("interjection", "status"), [(None, "done"), ("cough", "done"), ("zh_dont_look", "stopped")])
def test_voiced_hears_its_own_answer(world, interjection, status):
    write_config(world)
    world.script += [says(ANSWER * (3 if status == "stopped" else 1))] * 3
    with SoundServer(echo=True) as server:
        server.start()
        with running() as daemon:
            server.say(sound("zh_question"))
            if interjection:
                # Silence takes its time to play, and the answer is under way by its end.
                server.say(silence(4))
                server.say(clatter(1) if interjection == "cough" else sound(interjection))
            daemon.wait_for_line("Task")
    ended = audit("end")[-1]
    expect_heard(bool(audit("stop")) == (status == "stopped"), interjection)
    assert (ended["status"], ended["text"] == ANSWER) == (status, status == "done")
    if not interjection:
        expect_heard(sum(hold["trace_id"] == ended["trace_id"] for hold in audit("hold")) <= 2, "its own echo")
