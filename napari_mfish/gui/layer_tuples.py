"""Layers as readers and samples describe them to napari. This needs no Qt."""

from typing import Any

LayerData = tuple[Any, dict[str, Any], str]


def with_metadata(layers: list[LayerData], key: str, value: object) -> list[LayerData]:
    return [
        (data, options | {"metadata": options.get("metadata", {}) | {key: value}}, kind)
        for data, options, kind in layers
    ]
