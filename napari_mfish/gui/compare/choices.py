"""What is compared, and on what."""

from napari.layers import Labels as LabelLayer
from qtpy.QtCore import Signal
from qtpy.QtWidgets import QCheckBox, QComboBox, QFormLayout, QGridLayout, QLineEdit, QWidget

from napari_mfish.comparison.entrants import PUBLISHED, Entrant, entrants_of, numbers_in
from napari_mfish.errors import InputError
from napari_mfish.gui.controls import narrow, row, tipped
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.session import Session
from napari_mfish.gui.spread.workspace import Workspace, classes_in
from napari_mfish.settings import DEFAULTS, MIXTURE, solver_title
from napari_mfish.spread.training import Labels, draw_training

_FROM_TRUTH, _FROM_LAYER, _FROM_KIT = "Drawn from the truth", "The training layer", "Found from the kit"


class Choices(QWidget):
    truth_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._truths: list[LabelLayer] = []
        self._chosen_by_user: set[QComboBox] = set()
        self.solvers = {
            name: tipped(QCheckBox(solver_title(name), checked=name != MIXTURE), f"Run {solver_title(name)}.")
            for name in (*PUBLISHED, MIXTURE)
        }
        self.sparsity = tipped(
            QLineEdit(placeholderText="Sparsity: 1, 2"), "One or more sparsities. Empty is each solver's own."
        )
        self.window_sides = tipped(
            QLineEdit(placeholderText="Window: 3, 7"), "One or more sides of SOMP's window. Empty is 3."
        )
        self.paper = tipped(
            QCheckBox("As in the papers", checked=True),
            "Use the papers' mask and normalisation, and not our corrected planes.",
        )
        self.prune = tipped(
            QCheckBox("Prune", checked=DEFAULTS.prune), "Prune the training pixels as the papers do."
        )
        self.truth = tipped(narrow(QComboBox()), "Any label layer, such as your corrected chromosomes.")
        self.training = tipped(
            narrow(QComboBox()), "All solvers get the same. Pick your own under Steps in the Karyotype panel."
        )
        self.training.addItems([_FROM_TRUTH, _FROM_LAYER, _FROM_KIT])

        ticks = QGridLayout()
        for place, box in enumerate(self.solvers.values()):
            ticks.addWidget(box, *divmod(place, 4))
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setVerticalSpacing(3)
        for line in (ticks, row(self.sparsity, self.window_sides), row(self.paper, self.prune)):
            form.addRow(line)
        form.addRow("Truth", self.truth)
        form.addRow("Training", self.training)
        for box in (self.truth, self.training):
            box.activated.connect(lambda _, box=box: self._chosen_by_user.add(box))
        self.truth.activated.connect(self._refresh)
        self.truth.activated.connect(self.truth_changed)
        self.paper.toggled.connect(self._refresh)
        session.layers_changed.connect(self._refresh)
        session.turned.connect(self._refresh)
        self._refresh()

    def entrants(self) -> list[Entrant]:
        ticked = (name for name, box in self.solvers.items() if box.isChecked() and box.isEnabled())
        return entrants_of(ticked, numbers_in(self.sparsity.text()), numbers_in(self.window_sides.text()))

    def truth_labels(self) -> Labels | None:
        return None if (layer := self._truth_layer()) is None else classes_in(layer)

    def training_labels(self, workspace: Workspace, samples: int) -> Labels | None:
        """None leaves it to the kit."""
        if self.training.currentText() == _FROM_KIT:
            return None
        if self.training.currentText() == _FROM_LAYER:
            if (training := workspace.data(Role.TRAINING)) is None or not training.any():
                raise InputError(
                    "The training layer is empty. Pick pixels under Steps in the Karyotype panel."
                )
            return training
        if (truth := self.truth_labels()) is None:
            raise InputError("There is no truth to draw training pixels from. Choose one, or another source.")
        return draw_training(truth, samples, DEFAULTS.seed)

    def _truth_layer(self) -> LabelLayer | None:
        return self._truths[self.truth.currentIndex() - 1] if self.truth.currentIndex() > 0 else None

    def _refresh(self) -> None:
        workspace, chosen = self._session.workspace, self._truth_layer()
        self.solvers[MIXTURE].setEnabled(not self.paper.isChecked())
        self._truths = workspace.class_layers() if workspace else []
        if workspace and self.truth not in self._chosen_by_user:
            reviewed = workspace.result and workspace.result.review.reviewed
            chosen = next(
                iter(workspace.layers(Role.TRUTH) or workspace.layers(Role.LABELS) * bool(reviewed)), None
            )
        self.truth.clear()
        self.truth.addItems(["None: show agreement", *(layer.name for layer in self._truths)])
        self.truth.setCurrentIndex(self._truths.index(chosen) + 1 if chosen in self._truths else 0)
        if workspace and self.training not in self._chosen_by_user:
            picked = workspace.edited(Role.TRAINING).any()
            self.training.setCurrentText(
                _FROM_LAYER if picked else _FROM_TRUTH if self.truth.currentIndex() else _FROM_KIT
            )
