"""Tier 1 on screen: a bar for each stage range, the exact stage, and the gene."""

from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox, QGridLayout, QLabel, QLineEdit, QProgressBar, QPushButton, QWidget

from napari_mfish.embryo.folder import Entry
from napari_mfish.embryo.stages import RANGES, STAGES
from napari_mfish.gui.controls import row

_BAR_STYLE = """
QProgressBar { border: none; border-radius: 2px; background: rgba(128, 128, 128, 50); text-align: center; }
QProgressBar::chunk { background: #2f7fd1; border-radius: 2px; }
"""


def percent(confidence: float) -> str:
    """Never 100%: no model is that sure."""
    return ">99%" if confidence > 0.99 else f"{confidence:.0%}"


class StagingView(QWidget):
    range_chosen = Signal(str)
    stage_chosen = Signal(int)
    gene_typed = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(3)
        self.bars: dict[str, QProgressBar] = {}
        self.buttons: dict[str, QPushButton] = {}
        for column, name in enumerate(RANGES):
            bar = self.bars[name] = QProgressBar()
            bar.setStyleSheet(_BAR_STYLE)
            bar.setFixedHeight(20)
            bar.setMinimumWidth(40)
            bar.setAlignment(Qt.AlignmentFlag.AlignCenter)
            bar.setToolTip(f"How sure the model is that the embryo is in stages {name}.")
            choice = self.buttons[name] = QPushButton(name)
            choice.setCheckable(True)
            choice.setToolTip(f"Set the range to stages {name} yourself. The terms follow.")
            choice.clicked.connect(lambda *_, name=name: self.range_chosen.emit(name))
            layout.addWidget(bar, 0, column)
            layout.addWidget(choice, 1, column)
            layout.setColumnStretch(column, 1)
        self.stage = QComboBox()
        self.stage.addItems(["1-3", *map(str, STAGES[1:])])
        self.stage.setToolTip("The exact stage. Choose another to correct it.")
        self.stage.activated.connect(lambda index: self.stage_chosen.emit(STAGES[index]))
        self.gene = QLineEdit()
        self.gene.setPlaceholderText("gene (optional)")
        self.gene.setToolTip("For the training table: a gene's images are tested together, which is fairer.")
        self.gene.editingFinished.connect(lambda: self.gene_typed.emit(self.gene.text().strip()))
        layout.addLayout(row(QLabel("Stage"), self.stage, self.gene), 2, 0, 1, len(RANGES))
        self.display(None)

    def display(self, entry: Entry | None) -> None:
        annotation = entry.annotation if entry else None
        self.setEnabled(annotation is not None)
        for name in RANGES:
            confidence = annotation.range_confidences[name] if annotation else 0
            self.bars[name].setValue(round(100 * confidence))
            self.bars[name].setFormat(percent(confidence) if annotation else "")
            self.buttons[name].setChecked(annotation is not None and name == annotation.stage_range)
        self.stage.setCurrentIndex(STAGES.index(entry.stage) if entry and entry.stage else -1)
        self.gene.setText(entry.known.gene if entry else "")
