"""Keeps Python itself from stalling the window. All of it is undone when the window closes."""

import gc
import sys
from typing import Any

import napari
from qtpy.QtCore import Qt, QTimer
from qtpy.QtWidgets import QApplication

from napari_mfish.gui.docks import Closing, canvas_of
from napari_mfish.gui.turns import before_each_repaint, resting, turn

_LOOK_EVERY = 100  # ms
_MANY_OBJECTS = 50_000  # as importing or compiling leaves
_BARE_LAYER, _MOST_HELD = 2**20, 512 * 2**20  # bytes
_USUAL_SWITCH, _QUICK_SWITCH = sys.getswitchinterval(), 0.0002  # seconds


def tune_python() -> None:
    """For as long as the current viewer is open."""
    if (viewer := napari.current_viewer()) is not None and not canvas_of(viewer).findChild(_Tuning):
        _Tuning(viewer)


class _Tuning(QTimer):
    """A full collection of garbage takes 0.2 s and more, unless the modules and layers are frozen."""

    def __init__(self, viewer: napari.Viewer) -> None:
        super().__init__(canvas_of(viewer), interval=_LOOK_EVERY)
        self._objects, self._new_layers, self._held = 0, False, 0
        viewer.layers.events.inserted.connect(self._note_added)
        viewer.layers.events.removed.connect(self._note_removed)
        Closing(viewer, self).closed.connect(self._end)
        self.destroyed.connect(_undo)
        self.timeout.connect(self._look)
        self.timeout.connect(self._spare_the_events)
        before_each_repaint(self._look)
        self.start()
        self._freeze()
        self._spare_the_events()

    def _end(self) -> None:
        self.stop()
        _undo()

    def _note_added(self, _: object) -> None:
        self._new_layers = True

    def _note_removed(self, event: Any) -> None:
        """A frozen layer keeps its memory until all is thawed, which is best done while the user is away."""
        size = getattr(event.value.data, "nbytes", _MOST_HELD * event.value.multiscale)
        self._held += _BARE_LAYER + size

    def _spare_the_events(self) -> None:
        """napari passes every Qt event through Python, which only a hidden menu bar needs."""
        app, window = QApplication.instance(), self.parent().window()  # keeping it would crash on closing
        (app.installEventFilter if window._toggle_menubar_visibility else app.removeEventFilter)(window)

    def _look(self) -> None:
        in_use = QApplication.applicationState() == Qt.ApplicationState.ApplicationActive
        thaw = self._held >= _MOST_HELD * (4 if in_use else 1)
        grown = self._new_layers or sys.getallocatedblocks() > self._objects + _MANY_OBJECTS
        if (thaw or grown) and self.isActive() and not resting():
            with turn():
                if thaw:
                    gc.unfreeze()
                    self._held = 0
                gc.collect()
                self._freeze()

    def _freeze(self) -> None:
        self._objects, self._new_layers = sys.getallocatedblocks(), False
        gc.freeze()
        # Each call from Qt into Python waits this long for a worker, and one redraw makes hundreds.
        sys.setswitchinterval(_QUICK_SWITCH)


def _undo() -> None:
    gc.unfreeze()
    sys.setswitchinterval(_USUAL_SWITCH)
