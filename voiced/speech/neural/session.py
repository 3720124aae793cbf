"""An ONNX model whose run another thread can end."""

from pathlib import Path
from typing import Any

import onnxruntime


class Session:
    def __init__(self, model: Path, switch: onnxruntime.RunOptions) -> None:
        """Setting `switch.terminate` makes a run raise at its next layer."""
        options = onnxruntime.SessionOptions()
        # Spinning threads would take the cores that hearing needs, and the arena never gives memory back.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._switch = switch

    def run(self, outputs: None, inputs: dict[str, Any]) -> Any:
        return self._session.run(outputs, inputs, self._switch)
