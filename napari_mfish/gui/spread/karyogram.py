"""The window that shows the karyogram."""

from PIL import Image
from qtpy.QtCore import Qt
from qtpy.QtGui import QResizeEvent
from qtpy.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from napari_mfish.analysis import Result
from napari_mfish.gui.controls import button, pixmap, row, tipped
from napari_mfish.gui.work import WorkStatus
from napari_mfish.karyotype.karyogram import STYLES, draw_karyogram
from napari_mfish.spread.palette import Picture


class KaryogramView(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Karyogram")
        self._result: Result | None = None
        self.picture: Picture | None = None
        self.look = tipped(QComboBox(), "How the chromosomes are coloured.")
        for style, title in STYLES.items():
            self.look.addItem(title, style)
        self.straighten = tipped(QCheckBox("Straighten"), "Unbend each chromosome along its axis.")
        self.export_button = button("Export…", "Save this karyogram as a PNG picture.", self._export)
        self.canvas = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.status = WorkStatus()
        layout = QVBoxLayout(self)
        layout.addLayout(row(self.look, self.straighten, self.export_button))
        layout.addWidget(self.canvas, 1)
        layout.addWidget(self.status)
        self.look.currentIndexChanged.connect(self._draw)
        self.straighten.toggled.connect(self._draw)
        self.resize(760, 680)

    def show_result(self, result: Result | None) -> None:
        if result is not self._result:
            self._result = result
            self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._show(self.picture)

    def _draw(self) -> None:
        result, style, straighten = self._result, self.look.currentData(), self.straighten.isChecked()

        def draw(_: object) -> Picture | None:
            if result is None or result.cell is None:
                return None
            return draw_karyogram(
                result.cell,
                result.spread,
                result.shifts,
                style=style,
                straighten=straighten,
                title=result.verdict,
            )

        self.status.run(draw, self._show)

    def _show(self, picture: Picture | None) -> None:
        self.picture = picture
        self.layout().activate()  # so that the canvas has its final size
        self.export_button.setEnabled(picture is not None)
        if picture is None:
            self.canvas.setText("This spread has no karyotype yet.")
        else:
            fit = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            self.canvas.setPixmap(pixmap(picture).scaled(self.canvas.size(), *fit))

    def _export(self) -> None:
        path, _ = QFileDialog.getSaveFileName(self, "Export the karyogram", "karyogram.png", "PNG (*.png)")
        if path and (picture := self.picture) is not None:
            self.status.run(
                lambda _: Image.fromarray(picture).save(path, "PNG"),
                lambda _: self.status.say(f"Saved {path}."),
            )
