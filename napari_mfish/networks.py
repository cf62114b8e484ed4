"""Running the shipped networks, without PyTorch."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_mfish.runtime import thread_count


def run_network(model: Path, *inputs: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    """The outputs of the ONNX file `model` for its `inputs`."""
    session = _session(model, thread_count())
    return session.run(None, {slot.name: one for slot, one in zip(session.get_inputs(), inputs, strict=True)})


@cache
def _session(model: Path, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads that spin would take the cores from the steps that follow.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model.read_bytes(), options, providers=["CPUExecutionProvider"])
