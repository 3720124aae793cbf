"""An ONNX model whose run another thread can end."""

from pathlib import Path
from typing import Any

import onnxruntime


class Session:
    def __init__(
        self,
        model: Path | bytes,
        threads: int = 1,
        switch: onnxruntime.RunOptions | None = None,
        *,
        has_arena: bool = False,
    ) -> None:
        """Setting `switch.terminate` makes a run raise at its next layer.

        An arena is quicker, but never gives memory back, so it suits only inputs of a bounded size.
        """
        options = onnxruntime.SessionOptions()
        options.enable_cpu_mem_arena = has_arena
        options.intra_op_num_threads = threads
        # Spinning threads would take the cores that hearing needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if has_arena:
            # As written. The default order may keep a layer's output long after its use, which the arena grows by.
            options.execution_order = onnxruntime.ExecutionOrder.PRIORITY_BASED
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._switch = switch

    def run(self, outputs: None, inputs: dict[str, Any]) -> Any:
        return self._session.run(outputs, inputs, self._switch)
