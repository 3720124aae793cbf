"""The microphone and the speaker. Either may be missing, vanish or come back."""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import anyio
import numpy as np
import soxr

from voiced.audio.conditioning import Downmix
from voiced.audio.echo import Reference
from voiced.audio.files import every_frame
from voiced.audio.playback import Player
from voiced.audio.samples import FRAME, FRAME_S, RATE_HZ, Samples
from voiced.config import Audio
from voiced.errors import VoicedError

# Less makes the speaker underrun; more delays its silence.
_LATENCY_S = {"input": 0.04, "output": 0.03}
_CHECK_S = 0.5
_STALLED_S = 1.0
_STUCK_S = 1.5
_MAX_BACKLOG = 3000
_RESTING_BATCH = 10

logger = logging.getLogger(__name__)


class StuckDeviceError(VoicedError):
    """If the sound server dies just as a stream starts, PortAudio's thread spins for ever and cannot be ended."""


def portaudio() -> Any:
    try:
        import sounddevice
    except OSError as error:
        raise VoicedError("PortAudio is not installed. Run: sudo apt-get install libportaudio2") from error
    return sounddevice


class _Device:
    """One direction of sound. Separate streams give less delay than a duplex one."""

    kind: str
    missing: str

    def __init__(self, name: str | None, buffer_factor: float) -> None:
        self._latency_s = _LATENCY_S[self.kind] * buffer_factor
        # Most of a stream's cost is in its wake-ups, so larger buffers are filled in larger blocks.
        self._block_s = FRAME_S * max(int(buffer_factor), 1)
        self.is_wanted = True
        self._name = name
        self._stream: Any = None
        self._resampler: Any = None
        self._buffer: Samples = np.zeros(0, np.float32)
        self._last_block_at = 0.0
        self._was_missing = False

    @property
    def works(self) -> bool:
        return self._stream is not None and time.monotonic() - self._last_block_at < _STALLED_S

    def open(self) -> None:
        sounddevice = portaudio()
        try:
            offered = sounddevice.query_devices(self._name, self.kind)
            channels = min(2, offered[f"max_{self.kind}_channels"])
            try:
                # A sound server's own downmix would cancel two microphones that are wired in opposite phase.
                self._start(RATE_HZ, channels if self.kind == "input" else 1)
            except sounddevice.PortAudioError:
                # Raw hardware may offer only its own rate and channels.
                self._start(round(offered["default_samplerate"]), channels)
        except (sounddevice.PortAudioError, ValueError) as error:
            self.close()
            if not self._was_missing:
                cause = " ".join(str(error).split()) if self._name else "none was found"
                logger.warning(self.missing, cause)
            self._was_missing = True
        else:
            if self._was_missing:
                logger.info("The sound %s is working.", self.kind)
            self._was_missing = False

    def close(self) -> None:
        stream = self._stream
        self._stream = None
        if stream is not None:
            stream.close()

    def _start(self, rate_hz: int, channels: int) -> None:
        rates = (rate_hz, RATE_HZ) if self.kind == "input" else (RATE_HZ, rate_hz)
        self._resampler = None if rate_hz == RATE_HZ else soxr.ResampleStream(*rates, 1, quality="LQ")
        self._buffer = self._buffer[:0]
        stream_type = portaudio().InputStream if self.kind == "input" else portaudio().OutputStream
        stream = stream_type(
            rate_hz,
            round(rate_hz * self._block_s),
            self._name,
            channels,
            "float32",
            self._latency_s,
            callback=self._on_block,
        )
        self._stream = stream
        self._last_block_at = time.monotonic()
        stream.start()

    def _on_block(self, block: Samples, *_: object) -> None:
        self._last_block_at = time.monotonic()
        self._exchange(block)

    def _exchange(self, block: Samples) -> None:
        raise NotImplementedError

    def _append(self, samples: Samples) -> None:
        self._buffer = np.concatenate(
            [self._buffer, self._resampler.resample_chunk(samples) if self._resampler else samples]
        )

    def _take(self, count: int) -> Samples:
        taken = self._buffer[:count]
        self._buffer = self._buffer[count:]
        return taken


class Microphone(_Device):
    kind = "input"
    missing = "No microphone (%s). Plug one in, or check audio.input; voiced is waiting for it."

    def __init__(self, settings: Audio, reference: Reference, is_resting: Callable[[], bool] | None = None) -> None:
        """While `is_resting`, there is nothing to hold, and frames come in batches to save wake-ups."""
        super().__init__(settings.input, settings.buffer_factor)
        self._reference = reference
        self._is_resting = is_resting
        self._downmix = Downmix()
        self._batch: list[tuple[Samples, Samples]] = []
        self.next_check = anyio.CancelScope()
        self._loop = asyncio.get_running_loop()
        self._frames: asyncio.Queue[list[tuple[Samples, Samples]]] = asyncio.Queue()

    def want(self, is_wanted: bool) -> None:
        """Takes or releases the device at once."""
        self.is_wanted = is_wanted
        self.next_check.cancel()

    async def deliver(self, hear: Callable[[Samples, Samples], None]) -> None:
        """Gives `hear` each frame, with what was being played. A backlog is heard out before any other task runs."""
        while True:
            for samples, played in await self._frames.get():
                hear(samples, played)

    def _exchange(self, block: Samples) -> None:
        self._append(self._downmix.mix(block))
        while len(self._buffer) >= FRAME:
            self._batch.append((self._take(FRAME), self._reference.take()))
        if len(self._batch) >= (_RESTING_BATCH if self._is_resting and self._is_resting() else 1):
            batch = self._batch
            self._batch = []
            # Capture never waits. Only a stuck event loop falls this far behind.
            if self._frames.qsize() < _MAX_BACKLOG:
                self._loop.call_soon_threadsafe(self._frames.put_nowait, batch)


class Speaker(_Device):
    kind = "output"
    missing = "No speaker (%s). Plug one in, or check audio.output; until then answers are only in the log."

    def __init__(self, settings: Audio, reference: Reference, player: Player) -> None:
        super().__init__(settings.output, settings.buffer_factor)
        self.player = player
        self._reference = reference

    def _exchange(self, block: Samples) -> None:
        while len(self._buffer) < len(block):
            self._reference.add(frame := self.player.pull())
            self._append(frame)
        block[:] = self._take(len(block))[:, None]


async def keep_open(microphone: Microphone | None, speaker: Speaker | None, report: Callable[[bool], None]) -> None:
    """Runs the devices, reopening any that fail. `report` is told after each check whether the microphone works."""
    devices = [device for device in (microphone, speaker) if device]

    async def repair(rescan: bool) -> None:
        # PortAudio lists devices only as it starts, and restarting it ends every stream.
        await _close([device for device in devices if rescan or not (device.works and device.is_wanted)])
        await anyio.to_thread.run_sync(reopen, rescan)

    def reopen(rescan: bool) -> None:
        if rescan:
            with suppress(portaudio().PortAudioError):
                portaudio()._terminate()
                portaudio()._initialize()
        for device in devices:
            if device.is_wanted and not device.works:
                device.open()

    try:
        cards = _sound_cards()
        await repair(False)
        while True:
            report(microphone is None or microphone.works)
            with anyio.move_on_after(_CHECK_S) as wait:
                if microphone:
                    microphone.next_check = wait
                # With no speaker, speech must still take its time and end.
                await (every_frame(speaker.player.pull) if speaker and not speaker.works else anyio.sleep_forever())
            if any(device.works != device.is_wanted for device in devices):
                report(microphone is None or microphone.works)
                is_deaf = microphone is not None and not microphone.works
                is_speaking = speaker is not None and speaker.works and speaker.player.is_sounding
                # A rescan interrupts a working microphone, so for a speaker's sake it takes a change of hardware.
                if rescan := not is_speaking and (is_deaf or cards != _sound_cards()):
                    cards = _sound_cards()
                await repair(rescan)
    finally:
        await _close(devices)


async def _close(devices: Sequence[_Device]) -> None:
    for device in devices:
        with anyio.move_on_after(_STUCK_S, shield=True) as closing:
            await anyio.to_thread.run_sync(device.close, abandon_on_cancel=True)
        if closing.cancelled_caught:
            raise StuckDeviceError(f"PortAudio hangs on the sound {device.kind}, and only a restart frees it.")


def _sound_cards() -> set[Path]:
    return set(Path("/dev/snd").glob("pcm*"))


def device_names(kind: str) -> list[str]:
    return [device["name"] for device in portaudio().query_devices() if device[f"max_{kind}_channels"]]
