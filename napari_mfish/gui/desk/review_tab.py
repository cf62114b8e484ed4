"""The tab in which one cell is reviewed."""

from collections.abc import Callable
from functools import partial

from qtpy.QtWidgets import QCheckBox, QLineEdit, QListWidget, QVBoxLayout, QWidget
from superqt.utils import signals_blocked

from napari_mfish.gui.controls import button, elided_label, row, tipped
from napari_mfish.gui.desk.desk import Desk
from napari_mfish.gui.desk.inspector import Inspector
from napari_mfish.gui.desk.tools import Tool
from napari_mfish.gui.spread.palette import Palette
from napari_mfish.review.changes import name_of


class ReviewTab(QWidget):
    def __init__(self, desk: Desk, learn: Callable[[], None], teach_kit: Callable[[], None]) -> None:
        super().__init__()
        self._desk, self._session, self._commands = desk, desk.session, desk.commands
        self.inspector = Inspector(desk.session, desk.pictures)
        self.prompt = elided_label()
        self.palette_ = Palette("Chromosome {}.", columns=12, checkable=False)
        self.palette_.chosen.connect(
            lambda label: self._session.for_this_cell(partial(self._use_class, label))
        )
        self.queue = tipped(
            QListWidget(),
            "What to look at, most doubtful first. The figure is the chance that it is right as shown.",
        )
        self.queue.setStyleSheet("QListWidget::item {padding: 0 2px; margin: 0}")
        self.queue.setMinimumHeight(56)
        self.queue.setSizePolicy(self.inspector.sizePolicy())
        self.queue.sizeHint = self.queue.minimumSize
        self.queue.pressed.connect(lambda index: self._commands.go_to(index.row()))
        self.next_button = button("Next", "Look at the next doubt (N).", lambda: self._commands.step(1))
        self.accept_button = button("Accept", "It is right as it is shown (Enter).", self._commands.accept)
        self.reject_button = button("Reject", "It is wrong as it is shown (R).", self._commands.reject)
        self.reviewed = tipped(
            QCheckBox("Reviewed"), "You stand behind this cell. Ctrl+Enter ticks it and goes to the next."
        )
        self.reviewed.clicked.connect(self._commands.set_reviewed)
        self.notes = tipped(
            QLineEdit(placeholderText="Notes"), "Kept with the cell, and printed in the report."
        )
        self.notes.textEdited.connect(self._keep_notes)
        self.learn_button = button(
            "Learn",
            "Classify the other chromosomes again by those that you have corrected or accepted.",
            learn,
        )
        self.kit_button = button(
            "To kit…", "Keep this cell's colours in the lab's kit, for the next cells.", teach_kit
        )

        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(3)
        layout.addWidget(self.inspector, 5)
        layout.addWidget(self.prompt)
        layout.addWidget(self.palette_)
        layout.addWidget(self.queue, 2)
        layout.addLayout(row(self.next_button, self.accept_button, self.reject_button, self.reviewed))
        layout.addLayout(row(self.notes, self.learn_button, self.kit_button))
        desk.keys.listen(self, self.queue, self.inspector)
        desk.keys.typing.connect(self._prompt)
        desk.tools.picked.connect(self._prompt)
        self._commands.queue_changed.connect(self._refresh)
        self._session.chosen.connect(self._follow_choice)
        self._refresh()

    def _refresh(self) -> None:
        result, doubts = self._session.result, self._commands.doubts
        self.setEnabled(result is not None)
        self.queue.clear()
        self.queue.addItems([f"{min(doubt.confidence, 0.99):.0%}  {doubt.text}" for doubt in doubts])
        if result and result.cell and not doubts:
            self.queue.addItem(
                "Nothing is in doubt." + " Tick Reviewed when done." * (not result.review.reviewed)
            )
        self.reviewed.setChecked(bool(result and result.review.reviewed))
        if (notes := result.review.notes if result else "") != self.notes.text():
            self.notes.setText(notes)
        if result:
            self.palette_.show_classes(result.species)

    def _follow_choice(self) -> None:
        with signals_blocked(self.queue):
            self.queue.setCurrentRow(self._commands.place)
        doubt = self._session.choice.doubt
        answers = doubt.answers if doubt else ("Accept", "Delete")
        for answer, text in zip((self.accept_button, self.reject_button), answers, strict=True):
            answer.setText(text)
        self._prompt()

    def _prompt(self, typed: str = "") -> None:
        result, choice = self._session.result, self._session.choice
        if typed:
            text = f"Class {typed}: press Enter."
        elif self._painting:
            text = "Paint with:"
        elif result and choice.chromosome:
            part = (
                "This stretch"
                if (choice.start, choice.stop) != (0, 1)
                else name_of(result, choice.chromosome)
            )
            text = f"{part}, {choice.chromosome.confidence:.0%} sure. Type or click another class:"
        else:
            text = (
                "Show one class alone:"
                if choice.patch is None
                else "If this is a chromosome, type or click its class:"
            )
        self.prompt.setText(text)

    @property
    def _painting(self) -> bool:
        return self._desk.tools.tool in (Tool.BRUSH, Tool.FILL)

    def _use_class(self, label: int) -> None:
        result, choice = self._session.result, self._session.choice
        if result and not self._painting and (choice.chromosome or choice.patch is not None):
            self._commands.assign(next(kind.name for kind in result.species if kind.label == label))
        elif (layer := self._session.labels_layer) is not None:
            layer.show_selected_label = not (
                self._painting or (layer.show_selected_label and layer.selected_label == label)
            )
            layer.selected_label = label

    def _keep_notes(self, notes: str) -> None:
        if (cell := self._session.seen) and cell.history:
            cell.history.set_notes(notes)
            self._session.autosave.save(cell)
