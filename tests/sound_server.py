"""A private PulseAudio server, and `voiced run` as a process."""

import os
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

from tests.stage import VOICED
from tests.world import PATIENCE_S
from voiced.audio.samples import RATE_HZ, to_pcm16


class SoundServer:
    """With `echo`, the microphone hears the speaker at half its level."""

    def __init__(self, *, echo=False):
        self._microphone = "speaker" if echo else "room"
        self._echo, self._process = echo, None

    def start(self, second_socket=None):
        address = os.environ["PULSE_SERVER"].removeprefix("unix:")
        modules = [f"null-sink sink_name={name} rate=48000 norewinds=1" for name in ("speaker", "room")]
        script = [f"load-module module-{module}" for module in modules]
        script += ["set-default-sink speaker", f"set-default-source {self._microphone}.monitor"]
        script += ["set-source-volume speaker.monitor 52016"] * self._echo
        script += [
            f"load-module module-native-protocol-unix socket={path} auth-anonymous=1"
            for path in (second_socket, address)
            if path
        ]
        (path := Path(address).with_suffix(".pa")).write_text("\n".join(script))
        command = ["pulseaudio", "-nF", path, "--exit-idle-time=-1", "--use-pid-file=no", "--log-level=info"]
        env = {**os.environ, "HOME": str(path.parent), "LC_ALL": "C"}
        self._process = subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True)
        assert any("startup complete" in line for line in self._process.stderr)
        self._drain = subprocess.Popen(["cat"], stdin=self._process.stderr, stdout=subprocess.DEVNULL)

    def stop(self):
        if process := self._process:
            process.terminate()
            process.wait()
            self._drain.wait()
            process.stderr.close()
        self._process = None

    def is_captured(self):
        return bool(
            subprocess.run(["pactl", "list", "short", "source-outputs"], capture_output=True, check=True).stdout
        )

    def say(self, samples):
        command = [
            "pacat",
            "-d",
            self._microphone,
            "--format=s16le",
            f"--rate={RATE_HZ}",
            "--channels=1",
            "--latency-msec=100",
        ]
        subprocess.run(command, input=to_pcm16(samples * (1 + self._echo)), check=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Running:
    def __init__(self, process, notify):
        self.process, self.notify, self.log = process, notify, []

    def wait_for_line(self, words):
        for line in self.process.stderr:
            self.log.append(line)
            if words in line:
                return line
        raise AssertionError("".join(self.log))


@contextmanager
def running(*arguments, command=VOICED, env=None):
    """Yields once the daemon has sent READY=1, and ends it with SIGTERM."""
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify:
        notify.bind(f"{folder}/notify")
        notify.settimeout(PATIENCE_S)
        env = {**(env or os.environ), "NOTIFY_SOCKET": f"{folder}/notify"}
        with subprocess.Popen(
            [*command, "run", *arguments], env=env, stderr=subprocess.PIPE, encoding="utf-8"
        ) as process:
            try:
                assert notify.recv(64) == b"READY=1"
                yield (daemon := Running(process, notify))
            finally:
                process.terminate()
                # Leaving the block would wait for ever for a daemon that hangs.
                (killer := threading.Timer(PATIENCE_S, process.kill)).daemon = True
                killer.start()
            daemon.log += process.stderr
            assert "Traceback" not in "".join(daemon.log)
            assert process.wait() == 0
