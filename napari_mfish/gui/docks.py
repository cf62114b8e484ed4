"""Where the panels meet napari's window."""

from typing import Any

import napari
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QDockWidget, QWidget


def unwrapped(handed: Any) -> Any:
    """napari wraps what it hands to a plugin, and all that is reached from it, which hides its identity."""
    return getattr(handed, "__wrapped__", handed)


def canvas_of(viewer: napari.Viewer) -> QWidget:
    """The widget that shows the layers and takes dropped files. napari has no public way to it."""
    return viewer.window._qt_viewer


class BottomDock:
    """It takes that `share` of the window's height, and goes when its `owner` does."""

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

    def show(self) -> None:
        if self.shown:
            return
        if self._dock is None:
            self._dock = self._viewer.window.add_dock_widget(
                self._content, name=self._name, area="bottom", add_vertical_stretch=False
            )
            self._dock.title.close_button.hide()  # it would destroy the dock, where its neighbour hides it
            self._owner.destroyed.connect(self._dock.deleteLater)
        window = self._dock.parentWidget()
        window.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        window.setCorner(Qt.Corner.BottomRightCorner, Qt.DockWidgetArea.RightDockWidgetArea)
        self._dock.show()  # only now, or the window would grow to hold it under the side docks
        window.resizeDocks([self._dock], [round(self._share * window.height())], Qt.Orientation.Vertical)

    def hide(self) -> None:
        if self._dock is not None:
            self._dock.hide()
