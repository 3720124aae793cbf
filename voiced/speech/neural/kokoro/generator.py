"""Kokoro's generator, which turns features into sound, as a graph that is built anew for one voice.

The published generator is nine tenths of the work, and cannot be streamed: its norms take their statistics over the
whole sentence. Those hardly change for one voice. So they are measured once and then fixed, and a frame's sound depends
only on the frames around it. Ranges are fixed with them, which lets the convolutions use the quickest 8-bit kernels.

Tensors are laid out as [1, time, channel], as those kernels want.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray

from voiced.speech.neural.kokoro.model import HOP, WINDOW
from voiced.speech.neural.kokoro.published import Published

Array = NDArray[Any]

_KERNEL_DILATIONS = (1, 3, 5)
_BLOCKS_PER_STAGE = 3
_BINS = WINDOW // 2 + 1
_EPSILON = 1e-5
# Other sentences peak higher than those that were measured.
_HEADROOM = 1.2
# With more, sums overflow on x86 processors that lack VNNI.
_WEIGHT_LEVELS = 63
_UNIT_GRID = (1.0, np.uint8(128))  # a step and a zero point
_TINY = 1e-9


class _Generator(ABC):
    """The layers. How they normalise and convolve is left open."""

    def __init__(self, published: Published, timbre: Array) -> None:
        self._published = published
        self._timbre = timbre
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.outputs: list[str] = []

    def graph(self, gain: float = 1.0) -> bytes:
        """From `features` and the `source` spectrum to `sound`."""
        signal = self._stage(0, "features", stride=10, source_stride=6)
        signal = self._stage(1, signal, stride=6, source_stride=1)
        self._output("sound", self._op("Mul", self._waveform(signal), gain))
        inputs, outputs = (
            [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names]
            for names in (("features", "source"), self.outputs)
        )
        graph = onnx.helper.make_graph(self._nodes, "generator", inputs, outputs, self._constants)
        return bytes(self._published.model_like(graph).SerializeToString())

    @abstractmethod
    def _statistics(self, name: str, signal: str) -> tuple[str | Array, str | Array]:
        """Each channel's mean and variance."""

    @abstractmethod
    def _convolved(self, name: str, signal: str, dilation: int) -> str: ...

    def _stage(self, stage: int, signal: str, stride: int, source_stride: int) -> str:
        """Upsamples, adds the harmonic source, and averages three blocks. Channels come first, in and out."""
        signal = self._op("LeakyRelu", signal, alpha=0.1)
        upsampler = self._published.layer(f"ups.{stage}")
        signal = self._op("ConvTranspose", signal, *upsampler, strides=[stride], pads=[stride // 2] * 2)
        if source_stride == 1:
            # The source has one column more.
            signal = self._op("Pad", signal, np.array([0, 0, 1, 0, 0, 0]), mode="reflect")
        source_layer = self._published.layer(f"noise_convs.{stage}")
        source = self._op("Conv", "source", *source_layer, strides=[source_stride], pads=[source_stride // 2] * 2)
        signal = self._op("Add", self._turned(signal), self._block(f"noise_res.{stage}", self._turned(source)))
        first = stage * _BLOCKS_PER_STAGE
        blocks = [self._block(f"resblocks.{number}", signal) for number in range(first, first + _BLOCKS_PER_STAGE)]
        return self._turned(self._op("Mean", *blocks))

    def _block(self, block: str, signal: str) -> str:
        for step, dilation in enumerate(_KERNEL_DILATIONS):
            change = self._convolved(f"{block}.convs1.{step}", self._snake(block, f"1.{step}", signal), dilation)
            change = self._convolved(f"{block}.convs2.{step}", self._snake(block, f"2.{step}", change), 1)
            signal = self._op("Add", signal, change)
        return signal

    def _snake(self, block: str, place: str, signal: str) -> str:
        """The voice's norm, then x + sin²(ax) / a. Where the statistics are fixed, the runtime folds the constants."""
        alpha = self._published.constant(f"{block}.alpha{place}").ravel()
        weight, bias = self._published.layer(f"{block}.adain{place}.fc")
        stretch, shift = np.split(self._timbre @ weight + bias, 2)
        mean, variance = self._statistics(f"{block}.adain{place}", signal)
        scale = self._op("Div", alpha * (1 + stretch), self._op("Sqrt", self._op("Add", variance, _EPSILON)))
        offset = self._op("Sub", alpha * shift, self._op("Mul", mean, scale))
        angle = self._op("Add", self._op("Mul", signal, scale), offset)
        sine = self._op("Sin", angle)
        return self._op("Mul", self._op("Add", angle, self._op("Mul", sine, sine)), 1 / alpha)

    def _waveform(self, signal: str) -> str:
        """The last layer gives a spectrum, and this is its inverse transform."""
        signal = self._op("LeakyRelu", signal, alpha=0.01)
        spectrum = self._op("Conv", signal, *self._published.layer("conv_post"), pads=[3, 3])
        magnitude = self._op("Exp", self._op("Gather", spectrum, np.arange(_BINS), axis=1))
        phase = self._op("Sin", self._op("Gather", spectrum, np.arange(_BINS, 2 * _BINS), axis=1))
        parts = [self._op("Mul", magnitude, self._op(part, phase)) for part in ("Cos", "Sin")]
        basis = self._published.constant("stft.istft.stft.inverse_basis")
        return self._op(
            "ConvTranspose",
            self._op("Concat", *parts, axis=1),
            basis * WINDOW / HOP,
            strides=[HOP],
            pads=[WINDOW // 2] * 2,
        )

    def _turned(self, signal: str) -> str:
        return self._op("Transpose", signal, perm=[0, 2, 1])

    def _op(self, kind: str, *inputs: str | ArrayLike, **attributes: Any) -> str:
        """Adds a node, and returns its output's name. An input is such a name, or a constant."""
        names = [given if isinstance(given, str) else self._constant(np.asarray(given)) for given in inputs]
        output = f"{kind}{len(self._nodes)}"
        self._nodes.append(onnx.helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, value: Array) -> str:
        name = f"constant{len(self._constants)}"
        value = value.astype(np.float32) if value.dtype == np.float64 else value
        self._constants.append(onnx.numpy_helper.from_array(value, name))
        return name

    def _output(self, name: str, signal: str) -> None:
        self._nodes.append(onnx.helper.make_node("Identity", [signal], [name]))
        self.outputs.append(name)


class MeasuringGenerator(_Generator):
    """Works as the published one does, and also puts out what `StreamingGenerator` needs to know."""

    def _statistics(self, name: str, signal: str) -> tuple[str, str]:
        mean = self._measure(f"{name}.mean", "ReduceMean", signal)
        deviation = self._op("Sub", signal, mean)
        return mean, self._measure(f"{name}.variance", "ReduceMean", self._op("Mul", deviation, deviation))

    def _convolved(self, name: str, signal: str, dilation: int) -> str:
        weight, bias = self._published.layer(name)
        result = self._turned(self._op("Conv", self._turned(signal), weight, bias, **_same_length(weight, dilation)))
        for side, tensor in (("in", signal), ("out", result)):
            self._measure(f"{name}.{side}.low", "ReduceMin", tensor)
            self._measure(f"{name}.{side}.high", "ReduceMax", tensor)
        return result

    def _measure(self, name: str, reduction: str, signal: str) -> str:
        self._output(name, self._op(reduction, signal, np.array([0, 1]), keepdims=0))
        return name


class StreamingGenerator(_Generator):
    def __init__(self, published: Published, timbre: Array, measured: Mapping[str, Array]) -> None:
        """`measured` has each output of `MeasuringGenerator`, with a row for each sentence."""
        super().__init__(published, timbre)
        self._measured = measured

    def _statistics(self, name: str, signal: str) -> tuple[Array, Array]:
        return self._measured[f"{name}.mean"].mean(axis=0), self._measured[f"{name}.variance"].mean(axis=0)

    def _convolved(self, name: str, signal: str, dilation: int) -> str:
        weight, bias = self._published.layer(name)
        in_steps = self._input_steps(name)
        out_middles, out_steps = self._output_grid(name)
        weight = weight * in_steps[:, None]
        weight_steps = np.abs(weight).max(axis=(1, 2)) / _WEIGHT_LEVELS + _TINY
        result = self._op(
            "QLinearConv",
            *(self._op("QuantizeLinear", self._op("Mul", signal, 1 / in_steps), *_UNIT_GRID), *_UNIT_GRID),
            np.round(weight / weight_steps[:, None, None]).astype(np.int8),
            # The kernel has one grid for all its outputs. By way of the weights' steps, each channel gets its own.
            weight_steps / out_steps,
            np.zeros(len(weight), np.int8),
            *_UNIT_GRID,
            np.round((bias - out_middles) / weight_steps).astype(np.int32),
            domain="com.microsoft",
            channels_last=1,
            **_same_length(weight, dilation),
        )
        result = self._op("DequantizeLinear", result, *_UNIT_GRID)
        return self._op("Add", self._op("Mul", result, out_steps), out_middles)

    def _input_steps(self, name: str) -> Array:
        """Quiet channels get finer steps, which the weights pay for. Going halfway loses the least of both."""
        peaks = np.abs(self._range(f"{name}.in")).max(axis=0) + _TINY
        return np.asarray(np.sqrt(peaks * peaks.max()) * _HEADROOM / 127)

    def _output_grid(self, name: str) -> tuple[Array, Array]:
        """For each channel, the middle of its range, and the step that covers that range with 8 bits."""
        low, high = self._range(f"{name}.out")
        return (low + high) / 2, (high - low) * _HEADROOM / 255 + _TINY

    def _range(self, name: str) -> tuple[Array, Array]:
        return self._measured[f"{name}.low"].min(axis=0), self._measured[f"{name}.high"].max(axis=0)


def _same_length(weight: Array, dilation: int) -> dict[str, list[int]]:
    return {"dilations": [dilation], "pads": [weight.shape[-1] // 2 * dilation] * 2}
