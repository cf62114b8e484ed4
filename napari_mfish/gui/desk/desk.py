"""What the parts of the review desk share: the tools, the commands on the choice, and the dock."""

from qtpy.QtCore import QObject, Qt, QTimer
from qtpy.QtWidgets import QDockWidget, QWidget

from napari_mfish.gui.desk.commands import Commands
from napari_mfish.gui.desk.karyogram_dock import KaryogramDock
from napari_mfish.gui.desk.keys import Keys
from napari_mfish.gui.desk.pictures import Pictures
from napari_mfish.gui.desk.spotlight import Spotlight
from napari_mfish.gui.desk.tools import Tools
from napari_mfish.gui.spread.session import Session

_DOCK_SHARE = 0.46  # of the window's height


class Desk(QObject):
    def __init__(self, session: Session, panel: QWidget) -> None:
        super().__init__(panel)
        self.session, self._panel = session, panel
        self.pictures = Pictures()
        self.commands = Commands(session)
        self.spotlight = Spotlight(session)
        self.tools = Tools(session, self.spotlight)
        self.keys = Keys(self.commands, self.tools)
        self.karyogram = KaryogramDock(self.commands, self.tools, self.pictures)
        self.keys.listen(self.karyogram, self.karyogram.view)
        self.tools.clicked.connect(self.karyogram.view.setFocus)
        self._dock: QDockWidget | None = None
        session.changed.connect(self._show_for_first_cell)

    def show_karyogram(self) -> None:
        if self._dock is None:
            window = self.session.viewer.window
            self._dock = dock = window.add_dock_widget(
                self.karyogram, name="Karyogram", area="bottom", add_vertical_stretch=False
            )
            # napari's own button would destroy it.
            dock.title.close_button.hide()
            main = dock.parentWidget()
            for corner, side in (("BottomLeft", "Left"), ("BottomRight", "Right")):
                main.setCorner(
                    getattr(Qt.Corner, f"{corner}Corner"), getattr(Qt.DockWidgetArea, f"{side}DockWidgetArea")
                )
            main.resizeDocks([dock], [round(_DOCK_SHARE * main.height())], Qt.Orientation.Vertical)
            self._panel.destroyed.connect(dock.deleteLater)
            QTimer.singleShot(0, self.spotlight.show_whole_spread)
        self._dock.show()

    def _show_for_first_cell(self) -> None:
        if self._dock is None and (result := self.session.result) and result.cell:
            self.show_karyogram()
