"""A study over all the open cells."""

from collections.abc import Callable
from pathlib import Path

from qtpy.QtCore import Qt, QUrl
from qtpy.QtGui import QDesktopServices, QPixmap
from qtpy.QtWidgets import QCheckBox, QFileDialog, QLabel, QVBoxLayout, QWidget

from napari_mfish.comparison.study import Study
from napari_mfish.gui.controls import button, row, tipped
from napari_mfish.gui.spread.session import Session
from napari_mfish.gui.status import WorkStatus
from napari_mfish.runtime import Progress

_ABOUT = "Runs the ticked solvers on every open cell that has a truth beside it or has been reviewed."


class StudyTab(QWidget):
    def __init__(self, session: Session, new_study: Callable[[bool], Study]) -> None:
        super().__init__()
        self._session, self._new_study = session, new_study
        self._out = Path()
        self.sweeps = tipped(
            QCheckBox("With sweeps"), "Also vary sparsity, window and training share. Several seconds a cell."
        )
        self.run_button = button("Run the study…", "Choose a folder for the tables and figures.", self._ask)
        self.folder_button = button("Show the folder", "Open it in the file manager.", self._show_folder)
        self.folder_button.hide()
        self.status = WorkStatus()
        self.pictures = {name: QLabel() for name in ("box_plot", "sweep_windows", "sweep_shares")}
        self.status.say(_ABOUT)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.addLayout(row(self.sweeps, self.run_button))
        for widget in (self.status, self.folder_button, *self.pictures.values()):
            layout.addWidget(widget)
        layout.addStretch()

    def run(self, out: Path) -> None:
        cells, study = list(self._session.cells), self._new_study(self.sweeps.isChecked())

        def work(progress: Progress) -> str:
            from napari_mfish.io.studies import has_truth, in_words, run_study  # slow to import

            for cell in cells:
                cell.save()
            usable = [cell.as_viewed() for cell in cells if has_truth(cell.listed)]
            messages = run_study(study, usable, out, progress)
            lacking = [f"Without a truth: {len(cells) - len(usable)}."] * (len(usable) < len(cells))
            return "\n".join([in_words(study), *lacking, *messages[:5]])

        def show(words: str) -> None:
            self._out = out
            self.status.say(words)
            for name, picture in self.pictures.items():
                plot = QPixmap(str(out / f"{name}.png"))
                smoothly = Qt.TransformationMode.SmoothTransformation
                picture.setPixmap(plot if plot.isNull() else plot.scaledToWidth(self.width() - 24, smoothly))
            self.folder_button.show()

        self.status.run(work, show)

    def _ask(self) -> None:
        if out := QFileDialog.getExistingDirectory(self, "Where to put the study's tables and figures"):
            with self.status.reporting():
                self.run(Path(out))

    def _show_folder(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._out)))
