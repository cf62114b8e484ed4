"""Making an exported network fit to ship."""

from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

_FEWEST_TO_HALVE = 1000  # smaller tensors save nothing, and hold the constants that need their precision


def save_at_half_precision(model: onnx.ModelProto, path: Path) -> None:
    """Write `model` with its larger weights stored in 16 bits. It still computes in 32."""
    for weight in model.graph.initializer:
        values, name = numpy_helper.to_array(weight), weight.name
        if values.dtype == np.float32 and values.size > _FEWEST_TO_HALVE:
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}.half"))
            widen = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    for node in model.graph.node:
        node.doc_string = ""  # holds the paths of the machine that trained it
    onnx.save(model, path)
