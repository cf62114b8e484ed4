"""Where the panels meet napari's window."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from types import SimpleNamespace
from typing import Any

import napari
import numpy as np
from napari.layers import Layer
from numpy.typing import NDArray
from qtpy.QtCore import QEvent, QObject, Qt, QTimer, Signal
from qtpy.QtWidgets import QDockWidget, QWidget
from vispy.visuals.line.dash_atlas import DashAtlas

from napari_mfish.gui.turns import PAUSE, Stages, give_way, rest

LayerStages = Generator[Any, None, Layer]
_GROUP = "napari-mfish group"


def unwrapped(handed: Any) -> Any:
    """napari wraps what it hands to a plugin, and all that is reached from it, which hides its identity."""
    return getattr(handed, "__wrapped__", handed)


def canvas_of(viewer: napari.Viewer) -> QWidget:
    """The widget that shows the layers and takes dropped files. napari has no public way to it."""
    return viewer.window._qt_viewer


class Closing(QObject):
    """Tells of `viewer.close`, after which the viewer is of no use although its widgets still exist."""

    closed = Signal()

    def __init__(self, viewer: napari.Viewer, parent: QObject) -> None:
        super().__init__(parent)
        canvas_of(viewer).installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Close:
            self.closed.emit()
        return False


@contextmanager
def held_still(viewer: napari.Viewer) -> Iterator[None]:
    """The canvas is not redrawn meanwhile, as it would show parts of two images."""
    canvas = canvas_of(viewer)
    canvas.setUpdatesEnabled(False)
    try:
        yield
    finally:
        with suppress(RuntimeError):  # the window has been closed
            canvas.setUpdatesEnabled(True)


def reveal(viewer: napari.Viewer, layers: Sequence[Layer]) -> Stages:
    """While `held_still`, draw layers one by one: the first drawing hands them to OpenGL."""
    shown = [layer for layer in layers if layer.visible]
    for layer in shown:
        layer.visible = False
        yield
    canvas_of(viewer).setUpdatesEnabled(True)
    for layer in shown:
        layer.visible = True
        yield PAUSE
    canvas_of(viewer).setUpdatesEnabled(False)


@cache
def prepare_layers() -> None:
    """On any thread, have napari load the units and line patterns that its first layers need."""
    DashAtlas()
    napari.layers.Labels(np.zeros((2, 2), np.uint8))


def adding_layer(viewer: napari.Viewer, layer: Layer, place: int | None = None) -> Stages:
    """On top, or at that `place`, and without selecting it, which is slow.

    Its controls and its overlays are each a third of the work, and get a turn each. None of this is public.
    """
    layers, canvas = viewer.layers, canvas_of(viewer)
    # napari frees a layer's textures in whichever OpenGL context is current, and a later draw would crash.
    layers.events.removing.connect(canvas.canvas._scene_canvas.set_current)
    yield PAUSE
    canvas.controls._add(SimpleNamespace(value=layer))
    overlays = [overlay for overlay in layer._overlays.values() if overlay.visible]
    for overlay in overlays:
        overlay.visible = False
    yield PAUSE
    layers._activate_on_insert = False
    try:
        with layers.events.inserted.blocker(canvas.controls._add):
            layers.insert(len(layers) if place is None else place, layer)
    finally:
        layers._activate_on_insert = True
    yield PAUSE
    for overlay in overlays:
        overlay.visible = True
        yield


def remove_layers(viewer: napari.Viewer, layers: Sequence[Layer]) -> Stages:
    """Each in a turn of its own, since napari collects garbage and redoes all visible layers after each."""
    for layer in layers:
        layer.visible = False
        yield
    for layer in layers:
        yield PAUSE
        if layer in viewer.layers:
            viewer.layers.remove(layer)
        yield PAUSE


def fit_view(viewer: napari.Viewer, corners: NDArray[np.float64]) -> None:
    """Fill the canvas with these (n, y and x) points of the world."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    viewer.scene.camera.center = 0, *(low + high) / 2
    viewer.scene.camera.zoom = 0.92 * min(viewer.canvas.size / (high - low))


def join_tabs(panel: QWidget, follow: Callable[[bool], None]) -> None:
    """Our panels share a side as tabs, since two do not fit a laptop. `follow` hears whether it is on top."""

    def join() -> None:
        if isinstance(dock := panel.parentWidget(), QDockWidget):
            dock.setProperty(_GROUP, "side")
            for other in _neighbours(dock)[:1]:
                dock.parentWidget().tabifyDockWidget(other, dock)
                QTimer.singleShot(0, dock, dock.raise_)  # once the tabs are there
            dock.visibilityChanged.connect(follow)

    give_way()  # docking it takes as long as making it did
    rest()
    QTimer.singleShot(0, panel, join)  # napari docks it after it is made


def _neighbours(dock: QDockWidget) -> list[QDockWidget]:
    """The other docks of its group that are open and in the window."""
    return [
        other
        for other in dock.parentWidget().findChildren(QDockWidget)
        if other.property(_GROUP) == dock.property(_GROUP)
        and not (other is dock or other.isHidden() or other.isFloating())
    ]


class BottomDock:
    """It takes that `share` of the window's height from any other, and goes when its `owner` does."""

    def __init__(
        self, viewer: napari.Viewer, owner: QWidget, content: QWidget, name: str, share: float
    ) -> None:
        self._viewer, self._owner, self._content, self._name, self._share = (
            viewer,
            owner,
            content,
            name,
            share,
        )
        self._dock: QDockWidget | None = None

    @property
    def shown(self) -> bool:
        return self._dock is not None and not self._dock.isHidden()

    def prepare(self) -> QDockWidget:
        """Put it into the window, hidden."""
        if self._dock is None:
            self._dock = self._viewer.window.add_dock_widget(
                self._content, name=self._name, area="bottom", add_vertical_stretch=False
            )
            self._dock.hide()
            self._dock.title.close_button.hide()  # it would destroy the dock, where its neighbour hides it
            self._owner.destroyed.connect(self._dock.deleteLater)
            self._dock.setProperty(_GROUP, "bottom")
        return self._dock

    def showing(self) -> Stages:
        """The canvas has its new size afterwards, and is redrawn apart from the dock."""
        if self.shown:
            return
        dock = self.prepare()
        yield PAUSE
        for other in _neighbours(dock):
            other.hide()
        window = dock.parentWidget()
        window.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        with held_still(self._viewer):
            dock.show()  # only now, or the window would grow to hold it under the side docks
            window.resizeDocks([dock], [round(self._share * window.height())], Qt.Orientation.Vertical)
            yield PAUSE

    def hide(self) -> None:
        if self._dock is not None:
            self._dock.hide()
