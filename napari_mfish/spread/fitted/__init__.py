"""What was fitted to the ADIR database: two networks, and the weights of a few logistic rules."""

import json
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

Rule = Literal["touch", "gap", "chromosome", "member", "hidden", "segment", "call"]
Signs = Mapping[str, float]
"""What a rule weighs, by name."""

SHIPPED = Path(__file__).parent
NETWORK, ORIGINS, WEIGHTS = "network.onnx", "origins.onnx", "weights.json"


def fitted_file(name: str) -> Path:
    """`NAPARI_MFISH_MODEL` names a folder of refitted files, as cross-validation does."""
    return _joined(os.environ.get("NAPARI_MFISH_MODEL"), name)


def log_odds(rule: Rule, signs: Signs) -> float:
    weights = _weights(fitted_file(WEIGHTS))[rule]
    return weights["bias"] + sum(weights.get(name, 0) * value for name, value in signs.items())


@cache
def _joined(folder: str | None, name: str) -> Path:
    return Path(folder or SHIPPED, name)


@cache
def _weights(path: Path) -> dict[str, dict[str, float]]:
    return json.loads(path.read_text())
