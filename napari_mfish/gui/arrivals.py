"""Layers that napari adds for us, from a reader or a sample. Left alone, it adds them in one long stall."""

from contextlib import ExitStack
from threading import Lock
from typing import Any
from weakref import WeakSet

import napari
from qtpy.QtCore import QTimer

from napari_mfish.gui.docks import add_controls, held_still, make_removal_safe, unselected, without_controls
from napari_mfish.gui.interpreter import tune_python
from napari_mfish.gui.layer_tuples import LayerData, with_metadata
from napari_mfish.gui.turns import give_way

_MORE_FOLLOW = "napari-mfish more follow"
_midway, _bare = Lock(), ExitStack()
_viewers: WeakSet[napari.Viewer] = WeakSet()  # another may have become the current one meanwhile


def paced(layers: list[LayerData]) -> list[LayerData]:
    """The window gets a turn after each of these, although all are there when `viewer.open` returns."""
    if (viewer := napari.current_viewer()) is None:
        return layers
    tune_python()
    make_removal_safe(viewer)
    _viewers.add(viewer)
    viewer.layers.events.inserted.connect(_give_a_turn, position="last")
    _leave_the_next_bare(viewer)
    return with_metadata(layers[:-1], _MORE_FOLLOW, True) + with_metadata(layers[-1:], _MORE_FOLLOW, False)


def are_arriving() -> bool:
    """Whether the viewer holds only some of a file's layers just now."""
    return _midway.locked()


def _give_a_turn(event: Any) -> None:
    more_follow = event.value.metadata.pop(_MORE_FOLLOW, None)
    viewer = next(viewer for viewer in _viewers if viewer.layers is event.source)
    _bare.close()
    if more_follow is None or are_arriving():
        return add_controls(viewer, event.value)
    with _midway:
        with held_still(viewer):
            give_way()
            add_controls(viewer, event.value)
            give_way()
        give_way()
        if not more_follow:
            viewer.layers.selection.active = event.value
            give_way()
    if more_follow:
        _leave_the_next_bare(viewer)


def _leave_the_next_bare(viewer: napari.Viewer) -> None:
    _bare.close()
    _bare.enter_context(unselected(viewer))
    _bare.enter_context(without_controls(viewer))
    QTimer.singleShot(0, _bare.close)  # in case it never comes
