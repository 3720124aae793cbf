"""Mends what cheap microphones and their wiring do to sound."""

import functools

import numpy as np

from voiced.audio.samples import RATE_HZ, Samples

_CUTOFF_HZ = 120
_ORDER = 6
_TAPS = 640
_CHECK_EVERY = 5  # blocks
_POLARITY_MEMORY = 0.98  # for each check
_OPPOSED = -0.3  # a correlation


@functools.cache
def _high_pass_taps() -> Samples:
    """A Butterworth filter's response. Unlike a symmetric one, it delays no onset."""
    s = 1j * np.fft.rfftfreq(RATE_HZ, 1 / RATE_HZ) / _CUTOFF_HZ
    poles = np.exp(1j * np.pi * (2 * np.arange(_ORDER) + _ORDER + 1) / (2 * _ORDER))
    taps = np.fft.irfft(np.prod(s[:, None] / (s[:, None] - poles), axis=1))[:_TAPS]
    return np.asarray(taps - taps.mean(), np.float32)


class HighPass:
    """Takes out a DC offset and mains hum, under which quiet speech would never rise above the noise floor."""

    def __init__(self) -> None:
        self._taps = _high_pass_taps()
        self._before: Samples | None = None

    def filter(self, samples: Samples) -> Samples:
        if self._before is None:
            # An offset that began from zero would sound like a knock.
            self._before = np.full(_TAPS - 1, samples.mean(), np.float32)
        both = np.concatenate([self._before, samples])
        self._before = both[1 - _TAPS :]
        return np.asarray(np.convolve(both, self._taps, "valid"), np.float32)


class Downmix:
    """Two channels into one. If one is wired the wrong way round, their plain mean is silence."""

    def __init__(self) -> None:
        self._covariance = np.zeros((2, 2))
        self._weights = np.array([0.5, 0.5], np.float32)
        self._blocks = 0

    def mix(self, block: Samples) -> Samples:
        """`block` has a column for each channel."""
        if block.shape[1] == 1:
            return block[:, 0]
        # Wiring does not change, and this runs on every block of an idle microphone.
        if self._blocks % _CHECK_EVERY == 0:
            self._check_polarity(block)
        self._blocks += 1
        return block @ self._weights

    def _check_polarity(self, block: Samples) -> None:
        varying = block - block.mean(axis=0)
        self._covariance = _POLARITY_MEMORY * self._covariance + varying.T @ varying
        (left, shared), (_, right) = self._covariance
        self._weights[1] = -0.5 if shared < _OPPOSED * np.sqrt(left * right) else 0.5
