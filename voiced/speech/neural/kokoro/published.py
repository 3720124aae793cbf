"""Reads Kokoro's published, quantised ONNX file. The names here are those of the pinned revision."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

_CONSTANTS = "decoder.decoder.generator."
_NODES = "/decoder/decoder/generator/"
_FRONT_OUTPUTS = {
    "features": "/decoder/decoder/decode.3/Div_4_output_0",
    "harmonics": f"{_NODES}Squeeze_output_0",
    "loudness": "/encoder/Reshape_1_output_0",
}


class Published:
    def __init__(self, file: Path) -> None:
        self._model = onnx.load(file)
        self._tensors = {tensor.name: tensor for tensor in self._model.graph.initializer}
        self._nodes: dict[str, onnx.NodeProto] = {node.name: node for node in self._model.graph.node}

    def front(self) -> bytes:
        """All that comes before the generator: from symbols to its inputs, and the loudness of each frame."""
        graph = self._model.graph
        for name, tensor in _FRONT_OUTPUTS.items():
            graph.node.append(onnx.helper.make_node("Identity", [tensor], [name]))
            graph.output.append(onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None))
        inputs = [given.name for given in graph.input]
        return bytes(onnx.utils.Extractor(self._model).extract_model(inputs, list(_FRONT_OUTPUTS)).SerializeToString())

    def model_like(self, graph: onnx.GraphProto) -> onnx.ModelProto:
        return onnx.helper.make_model(graph, ir_version=self._model.ir_version, opset_imports=self._model.opset_import)

    def constant(self, name: str) -> NDArray[Any]:
        """One of the generator's."""
        return self._array(_CONSTANTS + name)

    def layer(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        """The weight and the bias of one of the generator's layers, as floats."""
        _, weight, *others = self._node(name).input
        values = self._array(weight).astype(np.float32)
        if weight.endswith("_quantized"):
            values = (values - self._array(others[-1])) * self._array(weight.removesuffix("quantized") + "scale")
        return values, self.constant(f"{name}.bias")

    def _node(self, layer: str) -> onnx.NodeProto:
        # resblocks.0.convs1.0 is at resblocks.0/convs1.0/.
        path = _NODES + re.sub(r"\.(?=[a-z])", "/", layer)
        kinds = ("Conv_quant", "Gemm_MatMul_quant", "Conv", "ConvTranspose")
        return next(self._nodes[name] for kind in kinds if (name := f"{path}/{kind}") in self._nodes)

    def _array(self, name: str) -> NDArray[Any]:
        return onnx.numpy_helper.to_array(self._tensors[name])
