"""Layers that napari adds for us, from a reader or a sample. Left alone, it adds them in one long stall."""

from functools import partial
from threading import Lock

import napari
from napari.components import LayerList
from napari.layers import Layer

from napari_mfish.gui.docks import adding_layer, held_still
from napari_mfish.gui.interpreter import tune_python
from napari_mfish.gui.layer_tuples import LayerData, with_metadata
from napari_mfish.gui.turns import give_way

_MORE_FOLLOW = "napari-mfish more follow"
_midway = Lock()


def paced(layers: list[LayerData]) -> list[LayerData]:
    """The window gets turns while these are added, although all are there when `viewer.open` returns."""
    if (viewer := napari.current_viewer()) is None:
        return layers
    tune_python()
    viewer.layers.insert = partial(_insert, viewer)  # no event tells of a layer before it is in the list
    return with_metadata(layers[:-1], _MORE_FOLLOW, True) + with_metadata(layers[-1:], _MORE_FOLLOW, False)


def are_arriving() -> bool:
    """Whether the viewer holds only some of a file's layers just now."""
    return _midway.locked()


def _insert(viewer: napari.Viewer, index: int, value: Layer) -> None:
    """Any layer that was not `paced` goes in as usual."""
    more_follow = value.metadata.pop(_MORE_FOLLOW, None) if isinstance(value, Layer) else None
    if more_follow is None or are_arriving():
        return LayerList.insert(viewer.layers, index, value)
    with _midway:
        with held_still(viewer):
            for _ in adding_layer(viewer, value):
                give_way()
        give_way()
        if not more_follow:
            viewer.layers.selection.active = value
            give_way()
    return None
