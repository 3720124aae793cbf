"""The daemon's life as a process: one instance, systemd's notifications, reloads, and a quick end."""

import gc
import logging
import os
import signal
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import anyio
import sdnotify

from voiced import paths
from voiced.audio.devices import StuckDeviceError
from voiced.audio.files import Recording, read_audio, wav_writer
from voiced.brake import Stop
from voiced.config import Config
from voiced.config_file import load_config
from voiced.control.server import only_daemon
from voiced.daemon import Daemon, Sink, open_controls, open_daemon
from voiced.errors import VoicedError, first_cause
from voiced.gateway.proxy import Proxies
from voiced.hearing.models import fetch_models
from voiced.speech.models import fetch_voice
from voiced.tools.loading import check_user_tools

# A recogniser's thread or an MCP server may take seconds to end. The log is written long before this.
_EXIT_WITHIN_S = 0.7

logger = logging.getLogger(__name__)


def run(config_file: Path | None, input_path: Path | None, output_path: Path | None) -> None:
    """Runs until SIGINT or SIGTERM, or until an input file has played out. SIGHUP reloads the config."""
    config = load_config(config_file)
    with only_daemon(), ExitStack() as stack:
        recording = None
        if input_path:
            (recording := Recording()).say(read_audio(input_path))
        fetch_all(config)
        sink = stack.enter_context(wav_writer(output_path)) if output_path else None
        if not os.environ.get("VOICED_DEBUG"):
            _silence_native_libraries()
        anyio.run(_Life(config_file, recording, sink).live, config)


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
    fetch_voice(config)
    return config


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
        self._working: Config | None = None  # the latest config that came up
        self._next: Config | None = None
        self._daemon: Daemon | None = None
        self._changed = anyio.Event()

    async def live(self, config: Config) -> None:
        # The sound threads should not wait the usual 5 ms for their turn at the interpreter.
        sys.setswitchinterval(0.001)
        with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
            async with anyio.create_task_group() as life:
                life.start_soon(self._serve_each, config, life.cancel_scope)
                while await anext(signals) is signal.SIGHUP:
                    life.start_soon(self._reload)
                if self._daemon:
                    self._daemon.conversation.stop(Stop("shutdown"))
                self._notify("STOPPING=1")
                (backstop := threading.Timer(_EXIT_WITHIN_S, os._exit, [0])).daemon = True
                backstop.start()
                life.cancel_scope.cancel()

    async def _serve_each(self, config: Config, life: anyio.CancelScope) -> None:
        """A config that reads well may still fail to come up, for want of a key or a tool's file."""
        while True:
            self._changed = anyio.Event()
            try:
                await self._serve(config, life)
                config = self._next or config
            except* StuckDeviceError as group:
                logger.error("%s Starting afresh.", first_cause(group))
                os.dup2(sys.stderr.fileno(), 2)
                os.execv(sys.executable, sys.orig_argv)
            except* VoicedError as group:
                if self._working is None or self._working is config:
                    raise
                self._refuse(first_cause(group))
                config = self._working

    async def _serve(self, config: Config, life: anyio.CancelScope) -> None:
        state = paths.state_folder()
        async with (
            open_daemon(config, state, Proxies.from_environment(), self._recording, self._sink) as daemon,
            open_controls(daemon, config, state),
            anyio.create_task_group() as serving,
        ):
            # A full collection over the libraries' objects would stall the brake for tens of milliseconds.
            if self._working:
                gc.unfreeze()
                gc.collect()
            gc.freeze()
            self._working = config
            self._daemon = daemon
            self._notify("READY=1")
            wake = f'Say "{config.wake_phrases[0]}" and ask' if config.wake_phrases else "Ask away"
            logger.info(
                'Ready. %s; "%s" stops.',
                "Muted until `voiced unmute`" if daemon.ears.is_muted else wake,
                config.stop_phrases[0],
            )
            if period_us := os.environ.get("WATCHDOG_USEC"):
                serving.start_soon(self._feed_watchdog, daemon, int(period_us) / 1e6)
            if self._recording:
                serving.start_soon(_end_with, daemon, self._recording, life)
            await self._changed.wait()
            self._daemon = None
            serving.cancel_scope.cancel()

    async def _reload(self) -> None:
        """The daemon goes on while the file is read and any new model is downloaded."""
        try:
            config = await anyio.to_thread.run_sync(
                lambda: fetch_all(load_config(self._config_file)), abandon_on_cancel=True
            )
            await anyio.to_thread.run_sync(check_user_tools, config.tools.files, abandon_on_cancel=True)
        except VoicedError as error:
            self._refuse(error)
            return
        if config == self._working and not config.tools.files:
            logger.info("The config is unchanged.")
            return
        # Loading models must not look like a hang.
        self._notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}\nWATCHDOG=1")
        self._next = config
        self._changed.set()

    def _refuse(self, error: BaseException) -> None:
        logger.error("The old config stays. %s", error)

    async def _feed_watchdog(self, daemon: Daemon, period_s: float) -> None:
        """Only while hearing runs. Being muted or waiting for a device is running."""
        while True:
            if daemon.ears.is_running(within_s=max(period_s, 2)):
                self._notify("WATCHDOG=1")
            await anyio.sleep(period_s / 3)


async def _end_with(daemon: Daemon, recording: Recording, life: anyio.CancelScope) -> None:
    await daemon.played_out(recording)
    life.cancel()
