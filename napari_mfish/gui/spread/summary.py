"""The cell's karyotype, which the user may overwrite, and what to check in it."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtGui import QFocusEvent, QKeyEvent, QResizeEvent, QTextOption
from qtpy.QtWidgets import QPlainTextEdit, QVBoxLayout, QWidget

from napari_mfish.gui.controls import warning_label
from napari_mfish.gui.spread.session import Session

_MOST_LINES = 4


class KaryotypeField(QPlainTextEdit):
    """One line of text that wraps, and is as tall as it needs to be."""

    entered = Signal(str)

    def __init__(self) -> None:
        super().__init__(tabChangesFocus=True)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self.setToolTip(
            "The karyotype in ISCN. A question mark stands before a doubtful finding.\n"
            "Type over it to add breakpoints. Empty it to return to the picture's."
        )
        self._shown = ""
        self.textChanged.connect(self._fit)

    def show_text(self, text: str) -> None:
        if text != self._shown or not self.hasFocus():
            if (len(text) < 25) != (0 < len(self._shown) < 25) or not self.styleSheet():
                self.setStyleSheet(
                    f"font-size: {14 if len(text) < 25 else 10}pt; font-weight: bold; padding: 0"
                )
            self._shown = text
            self.setPlainText(text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._enter()
        elif event.key() == Qt.Key.Key_Escape:
            self.setPlainText(self._shown)
        else:
            super().keyPressEvent(event)
            event.accept()  # or napari would take the key as well

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._enter()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _enter(self) -> None:
        if (text := " ".join(self.toPlainText().split())) != self._shown:
            self._shown = text
            self.entered.emit(text)

    def _fit(self) -> None:
        metrics = self.fontMetrics()
        lines = 1 + metrics.horizontalAdvance(self.toPlainText()) // max(self.width() - 24, 100)
        self.setFixedHeight(min(lines, _MOST_LINES) * metrics.lineSpacing() + 13)


class Summary(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.karyotype, self.warning = KaryotypeField(), warning_label()
        self.karyotype.setPlaceholderText("No karyotype")
        self.karyotype.entered.connect(self._type)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        for widget in (self.karyotype, self.warning):
            layout.addWidget(widget)
        session.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        result = self._session.result
        self.setVisible(result is not None)
        if result:
            self.karyotype.show_text(result.iscn)
            reasons = "; ".join(result.review_reasons)
            self.warning.setText(
                f"Please review: {reasons}." if result.iscn or not result.problems else result.verdict
            )
            self.warning.setVisible(bool(reasons))

    def _type(self, text: str) -> None:
        self._session.correct(
            lambda result: result.with_review(typed_iscn="" if text == result.seen_iscn else text)
        )
