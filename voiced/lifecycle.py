"""The daemon's life as a process: one instance, systemd's notifications, reloads, and a quick end."""

import gc
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import anyio
import filelock
import sdnotify

from voiced import paths
from voiced.audio.devices import StuckDeviceError
from voiced.audio.files import Recording, read_audio, wav_writer
from voiced.brake import Stop
from voiced.config import Config
from voiced.config_file import load_config
from voiced.control.server import Server
from voiced.control.sockets import serving
from voiced.control.wire import socket_path
from voiced.daemon import Daemon, Sink, open_controls, open_daemon
from voiced.errors import VoicedError, first_cause
from voiced.gateway.proxy import Proxies
from voiced.hearing.models import fetch_models
from voiced.speech.models import download_voice
from voiced.tools.api import Tool
from voiced.tools.loading import user_tools

# A recogniser's thread or an MCP server may take seconds to end. The log is written long before this.
_EXIT_WITHIN_S = 0.7

logger = logging.getLogger(__name__)


def run(config_file: Path | None, input_path: Path | None, output_path: Path | None) -> None:
    """Runs until SIGINT or SIGTERM, or until an input file has played out. SIGHUP reloads the config."""
    config = load_config(config_file)
    with only_daemon(), ExitStack() as stack:
        recording = None
        if input_path:
            recording = Recording()
            recording.say(read_audio(input_path))
        setup = _Setup.of(config)
        sink = stack.enter_context(wav_writer(output_path)) if output_path else None
        if not os.environ.get("VOICED_DEBUG"):
            _silence_native_libraries()
        anyio.run(_Life(config_file, recording, sink).live, setup)


@contextmanager
def only_daemon() -> Iterator[None]:
    folder = paths.state_folder()
    lock = filelock.FileLock(folder / "daemon.lock", blocking=False)
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire()
    except filelock.Timeout:
        raise VoicedError("voiced is already running. `voiced status` shows what it is doing.") from None
    except OSError as error:
        raise VoicedError(
            f"Cannot write to {folder}: {error.strerror}. Set XDG_STATE_HOME to a writable folder."
        ) from error
    try:
        yield
    finally:
        lock.release()


def _silence_native_libraries() -> None:
    """ALSA and PortAudio write to standard error at each failure, and a stuck stream never stops doing so."""
    own = open(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")  # noqa: SIM115
    for handler in logging.root.handlers:
        if isinstance(handler, logging.StreamHandler):
            handler.setStream(own)
    sys.stderr = own
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)


def fetch_all(config: Config) -> Config:
    fetch_models(config)
    download_voice(config)
    return config


@dataclass(frozen=True)
class _Setup:
    """A config with its tools as they were loaded, so that it can come back although their files have changed."""

    config: Config
    tools: list[Tool]

    @classmethod
    def of(cls, config: Config) -> "_Setup":
        tools = user_tools(config.tools.files)
        return cls(fetch_all(config), tools)


class _Life:
    def __init__(self, config_file: Path | None, recording: Recording | None, sink: Sink | None) -> None:
        self._config_file = config_file
        self._recording = recording
        self._sink = sink
        notifier = sdnotify.SystemdNotifier()
        # A manager that has stopped reading must not hold up the event loop.
        if notifier.socket:
            notifier.socket.setblocking(False)
        self._notify = notifier.notify
        self._working: _Setup | None = None  # the latest that came up
        self._next: _Setup | None = None
        self._daemon: Daemon | None = None
        self._changed = anyio.Event()
        self._server = Server()

    async def live(self, setup: _Setup) -> None:
        # The sound threads should not wait the usual 5 ms for their turn at the interpreter.
        sys.setswitchinterval(0.001)
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
            async with serving(socket_path(), self._server.serve), anyio.create_task_group() as life:
                life.start_soon(self._serve_each, setup, life.cancel_scope)
                while await anext(signals) is signal.SIGHUP:
                    life.start_soon(self._reload)
                if self._daemon:
                    self._daemon.assistant.core.stop(Stop("shutdown"))
                self._notify("STOPPING=1")
                backstop = threading.Timer(_EXIT_WITHIN_S, os._exit, [0])
                backstop.daemon = True
                backstop.start()
                life.cancel_scope.cancel()

    async def _serve_each(self, setup: _Setup, life: anyio.CancelScope) -> None:
        """A config that reads well may still fail to come up, for want of a key, say."""
        while True:
            self._changed = anyio.Event()
            try:
                await self._serve(setup, life)
                setup = self._next or setup
            except* StuckDeviceError as group:
                logger.error("%s Starting afresh.", first_cause(group))
                os.dup2(sys.stderr.fileno(), 2)
                os.execv(sys.executable, sys.orig_argv)
            except* VoicedError as group:
                if self._working is None or self._working is setup:
                    raise
                self._refuse(first_cause(group))
                setup = self._working

    async def _serve(self, setup: _Setup, life: anyio.CancelScope) -> None:
        config = setup.config
        state = paths.state_folder()
        async with (
            open_daemon(config, state, Proxies.from_environment(), self._recording, self._sink, setup.tools) as daemon,
            open_controls(daemon, state) as served,
            anyio.create_task_group() as chores,
        ):
            # A full collection over the libraries' objects would stall the brake for tens of milliseconds.
            if self._working:
                gc.unfreeze()
                gc.collect()
            gc.freeze()
            self._working = setup
            self._daemon = daemon
            self._notify("READY=1")
            wake = f'Say "{config.wake_phrases[0]}" and ask' if config.wake_phrases else "Ask away"
            logger.info(
                'Ready. %s; "%s" stops.',
                "Muted until `voiced unmute`" if daemon.audio.is_muted else wake,
                config.stop_phrases[0],
            )
            if period_us := os.environ.get("WATCHDOG_USEC"):
                chores.start_soon(self._feed_watchdog, daemon, int(period_us) / 1e6)
            if self._recording:
                chores.start_soon(_end_with, daemon, self._recording, life)
            with self._server.offering(served):
                await self._changed.wait()
            daemon.assistant.core.stop(Stop("shutdown"))
            self._daemon = None
            chores.cancel_scope.cancel()

    async def _reload(self) -> None:
        """The daemon goes on while the file is read and any new model is downloaded."""
        try:
            setup = await anyio.to_thread.run_sync(
                lambda: _Setup.of(load_config(self._config_file)), abandon_on_cancel=True
            )
        except VoicedError as error:
            self._refuse(error)
            return
        if self._working and setup.config == self._working.config and not setup.config.tools.files:
            logger.info("The config is unchanged.")
            return
        # Loading models must not look like a hang.
        self._notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}\nWATCHDOG=1")
        self._next = setup
        self._changed.set()

    def _refuse(self, error: BaseException) -> None:
        logger.error("The old config stays. %s", error)

    async def _feed_watchdog(self, daemon: Daemon, period_s: float) -> None:
        """Only while hearing runs. Being muted or waiting for a device is running."""
        while True:
            if daemon.audio.is_running(within_s=max(period_s, 2)):
                self._notify("WATCHDOG=1")
            await anyio.sleep(period_s / 3)


async def _end_with(daemon: Daemon, recording: Recording, life: anyio.CancelScope) -> None:
    await daemon.played_out(recording)
    life.cancel()
