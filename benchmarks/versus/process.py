"""A side as a running process: its start, its cost and its end."""

import os
import select
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

READY_WITHIN_S = 60
EXIT_WITHIN_S = 5


class Process:
    def __init__(self, side, popen, log, launched_at):
        self.side = side
        self.launched_at = launched_at
        self.ready_at = None
        self._popen = popen
        self._log = log

    def wait_until_ready(self, notifications):
        while time.monotonic() < self.launched_at + READY_WITHIN_S:
            self.check_health()
            if select.select([notifications], [], [], 0.1)[0] and notifications.recv(4096) == b"READY=1":
                self.ready_at = time.monotonic()
                return
        self._fail(f"was not ready within {READY_WITHIN_S} s")

    def check_health(self):
        """A crash closes sockets and silences the speaker too, and must not pass for a stop."""
        code = self._popen.poll()
        if code is None:
            return
        if self.side.is_assistant or code < 0 or "Traceback" in self._output():
            self._fail(f"exited with code {code}")

    def cpu_share(self, over_s):
        """Of one core, from now on."""
        before_s = self._cpu_s()
        time.sleep(over_s)
        return (self._cpu_s() - before_s) / over_s

    def memory_mb(self):
        return sum(member.memory_full_info().pss for member in self._family()) / 1e6

    def end(self):
        family = self._family() if self._popen.poll() is None else []
        self._popen.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._popen.wait(EXIT_WITHIN_S)
        # A worker that lingered would take a core from the next side.
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        self._popen.wait()

    def _cpu_s(self):
        self.check_health()
        times = [member.cpu_times() for member in self._family()]
        return sum(own.user + own.system + own.children_user + own.children_system for own in times)

    def _family(self):
        parent = psutil.Process(self._popen.pid)
        return [parent, *parent.children(recursive=True)]

    def _output(self):
        return self._log.read_text(errors="replace")

    def _fail(self, what):
        raise SystemExit(f"{self.side.name} {what}. Its output ended with:\n{self._output()[-3000:]}")


def environment(url, home):
    """A side gets none of the user's config, state, keys or proxies. It shares the model cache."""
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith(("_proxy", "_api_key"))}
    return {
        **inherited,
        "XDG_CONFIG_HOME": f"{home}/config",
        "XDG_STATE_HOME": f"{home}/state",
        "NOTIFY_SOCKET": f"{home}/notify",
        "OPENAI_BASE_URL": f"{url}/v1",
        "OPENAI_API_KEY": "none",
        "OPENAI_MODEL": "scripted",
        "HF_HUB_OFFLINE": "1",
    }


@contextmanager
def launched(side, url):
    """Yields an assistant once it has sent systemd's READY=1, and any other side at once."""
    with (
        tempfile.TemporaryDirectory() as home,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notifications,
    ):
        env = environment(url, home)
        notifications.bind(env["NOTIFY_SOCKET"])
        log = Path(home) / "output"
        launched_at = time.monotonic()
        with log.open("wb") as output:
            popen = subprocess.Popen(side.command, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        process = Process(side, popen, log, launched_at)
        try:
            if side.is_assistant:
                process.wait_until_ready(notifications)
            yield process
        finally:
            process.end()
