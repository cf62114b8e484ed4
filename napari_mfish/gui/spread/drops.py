"""Files that are dropped on the viewer while the panel is open."""

from pathlib import Path

from qtpy.QtCore import QEvent, QObject
from qtpy.QtWidgets import QWidget

from napari_mfish.gui.docks import canvas_of
from napari_mfish.gui.spread.session import Session
from napari_mfish.io.cases import holds_cells


class Drops(QObject):
    """Takes spreads before napari does, which would ask for a reader and then read on the GUI thread."""

    def __init__(self, panel: QWidget, session: Session) -> None:
        super().__init__(panel)
        self._session = session
        canvas_of(session.viewer).installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.Drop:
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not any(map(holds_cells, paths)):
            return False
        self._session.open([path for path in paths if path.name != "Thumbs.db"])
        event.accept()
        return True
