"""Noticing what the user does to the layers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import napari
from qtpy.QtCore import QObject, QTimer, Signal

from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.workspace import EDITABLE, tag_of
from napari_mfish.gui.turns import GAP


class Watch(QObject):
    """Painting announces itself before the pixels change, so `due` comes a moment later."""

    due = Signal()

    def __init__(
        self, parent: QObject, viewer: napari.Viewer, undo: Callable[[], None], redo: Callable[[], None]
    ) -> None:
        super().__init__(parent)
        self._viewer, self._undo, self._redo = viewer, undo, redo
        self._strokes = self._edits = self._away = False
        self._soon = QTimer(self, singleShot=True, interval=GAP)
        self._soon.timeout.connect(self.due)
        viewer.layers.events.inserted.connect(self._follow_layers)
        viewer.layers.events.removed.connect(self._follow_layers)
        self._follow_layers()

    @property
    def is_due(self) -> bool:
        return self._soon.isActive()

    def take(self) -> tuple[bool, bool]:
        """Whether the result was painted on since the last call, and whether an earlier step was edited."""
        self._soon.stop()
        seen, self._strokes, self._edits = (self._strokes, self._edits), False, False
        return seen

    @contextmanager
    def looking_away(self) -> Iterator[None]:
        """While the product itself changes the layers."""
        self._away = True
        try:
            yield
        finally:
            self._away = False
            self.look_soon()

    def _follow_layers(self, _: object = None) -> None:
        for layer in self._viewer.layers:
            role = tag.role if (tag := tag_of(layer)) else None
            if role is Role.LABELS:
                # napari's keys call these, so that strokes and all other corrections share one history.
                layer.undo, layer.redo = self._undo, self._redo
                layer.bind_key("Control-Y", lambda _: self._redo(), overwrite=True)
                for name in ("paint", "data"):
                    layer.events[name].connect(self._note_stroke)
            elif role in (*EDITABLE, Role.REGION):
                for name in ("data",) if role is Role.REGION else ("paint", "set_data"):
                    layer.events[name].connect(self._note_edit)
            for name in ("name", "visible"):
                layer.events[name].connect(self.look_soon)
        self.look_soon()

    def _note_stroke(self, event: Any) -> None:
        self._strokes |= event.type == "paint" or not self._away
        self.look_soon()

    def _note_edit(self, _: object) -> None:
        self._edits |= not self._away
        self.look_soon()

    def look_soon(self, _: object = None) -> None:
        if not self._away:
            self._soon.start()
