"""Explaining the pixel that was clicked."""

from qtpy.QtCore import Signal
from qtpy.QtWidgets import QLabel, QSizePolicy, QVBoxLayout, QWidget

from napari_mfish.comparison.trial import Account, Output, account_for
from napari_mfish.gui.controls import pixmap, plain_label
from napari_mfish.gui.runner import Runner
from napari_mfish.spread.genome import class_names
from napari_mfish.spread.palette import Picture

_EMPTY = "Click a pixel in any of the views."


class PixelTab(QWidget):
    explained = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.runner = Runner(self)
        self._outputs: list[Output] = []
        self._index = 0
        self.point: tuple[int, int] | None = None
        self.accounts: list[Account] = []
        self.words, self.picture = plain_label(_EMPTY), QLabel()
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.picture.setMinimumHeight(230)
        self.words.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 0)
        layout.addWidget(self.words)
        layout.addWidget(self.picture, 1)

    def show_output(self, outputs: list[Output], index: int) -> None:
        if outputs is not self._outputs:
            self.point, self.accounts = None, []
            self.runner.cancel()
            self.words.setText(_EMPTY)
            self.picture.clear()
        self._outputs, self._index = outputs, index
        if self.point:
            self.explain(self.point)

    def explain(self, point: tuple[int, int]) -> None:
        self.layout().activate()
        outputs, index, size = self._outputs, self._index, self.picture.size()
        known = self.accounts if point == self.point else []
        zoom = self.devicePixelRatioF()

        def work(_: object) -> tuple[list[Account], str, Picture | None]:
            from napari_mfish.comparison.pixel_figure import atoms_in_words, draw_account  # slow to import

            accounts = known or [account for output in outputs if (account := account_for(output, point))]
            if not accounts:
                return [], "That pixel is outside the mask.", None
            names = class_names(outputs[index].steps.species)
            atoms = atoms_in_words(accounts[index], names) or "no atoms"
            words = f"Row {point[0]}, column {point[1]}. {outputs[index].entrant.title}: {atoms}"
            return (
                accounts,
                words,
                draw_account(outputs[index], accounts[index], size.width(), size.height(), zoom),
            )

        def show(found: tuple[list[Account], str, Picture | None]) -> None:
            self.point, (self.accounts, words, picture) = point, found
            self.words.setText(words)
            self.picture.clear()
            if picture is not None:
                (shown := pixmap(picture)).setDevicePixelRatio(zoom)
                self.picture.setPixmap(shown)
            self.explained.emit()

        self.runner.run(work, show)
