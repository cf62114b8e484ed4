"""The parts that the review desk's dock and tabs share."""

from qtpy.QtCore import QObject
from qtpy.QtWidgets import QWidget

from napari_mfish.gui.desk.commands import Commands
from napari_mfish.gui.desk.karyogram_dock import KaryogramDock
from napari_mfish.gui.desk.keys import Keys
from napari_mfish.gui.desk.pictures import Pictures
from napari_mfish.gui.desk.spotlight import Spotlight
from napari_mfish.gui.desk.tools import Tools
from napari_mfish.gui.docks import BottomDock
from napari_mfish.gui.spread.session import Session
from napari_mfish.gui.turns import Stages
from napari_mfish.result import Result


class Desk(QObject):
    def __init__(self, session: Session, panel: QWidget) -> None:
        super().__init__(panel)
        self.session = session
        self.pictures = Pictures()
        self.commands = Commands(session)
        self.spotlight = Spotlight(session)
        self.tools = Tools(session, self.spotlight)
        self.keys = Keys(self.commands, self.tools)
        self.karyogram = KaryogramDock(self.commands, self.tools, self.pictures)
        self.dock = BottomDock(session.viewer, panel, self.karyogram, "Karyogram", 0.46)
        self.keys.listen(self.karyogram, self.karyogram.view)
        self.tools.clicked.connect(self.karyogram.view.setFocus)
        session.preparations.append(self._prepare_dock)
        session.brought_forward.connect(self.show_dock)

    def show_dock(self, wanted: bool = True) -> None:
        if wanted and not self.dock.shown:
            self.session.status.in_stages(self._showing_dock())

    def _showing_dock(self) -> Stages:
        if not self.dock.shown and (result := self.session.result) and result.cell:
            yield from self.dock.showing()
            self.session.show_whole_spread()  # in the room that is left

    def _prepare_dock(self, result: Result) -> Stages:
        if result.cell:
            self.dock.prepare()
            yield
