"""The step in which the solver is chosen and run."""

from typing import Any

from qtpy.QtWidgets import QCheckBox, QComboBox, QSpinBox

from napari_mfish.comparison.scores import correct_ratio
from napari_mfish.gui.controls import button, plain_label, row, tipped
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.step import Host, Step
from napari_mfish.settings import DEFAULTS, MIXTURE, SOLVERS, solver_title
from napari_mfish.sparse.solvers import CODERS


class ClassifyStep(Step):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.solver = tipped(QComboBox(), "Mixture is the most accurate. The others are those of the papers.")
        for name in SOLVERS:
            self.solver.addItem(solver_title(name), name)
        self.sparsity = tipped(
            QSpinBox(minimum=0, maximum=16, specialValueText="default"),
            "The most training pixels that may be mixed to explain one pixel.",
        )
        self.window_side = tipped(
            QSpinBox(minimum=1, maximum=13, singleStep=2, value=DEFAULTS.window),
            "The side of the square of neighbours that SOMP classifies together.",
        )
        self.prune = tipped(
            QCheckBox("Prune the training pixels", checked=DEFAULTS.prune),
            "Drop those that are misclassified or redundant, as the papers do.",
        )
        self.tidy = tipped(
            QCheckBox("Tidy into chromosomes", checked=DEFAULTS.tidy),
            "Remove false colours at rims and crossings. The karyotype needs this.",
        )
        self.paper = tipped(
            QCheckBox("As in the papers"),
            "Use the papers' mask and normalisation, with no correction or tidying.",
        )
        self.classify_button = button(
            "Classify", "Run the solver on the mask and the training pixels as they are now.", host.classify
        )
        self.compare_button = button("Compare…", "Run several solvers side by side.", self._open_comparison)
        self.ratio = plain_label()
        self.form.addRow("Solver", self.solver)
        self.form.addRow("Sparsity", self.sparsity)
        self.form.addRow("Window", self.window_side)
        for widget in (
            self.prune,
            self.tidy,
            self.paper,
            row(self.classify_button, self.compare_button),
            self.ratio,
        ):
            self.form.addRow(widget)
        self.solver.currentIndexChanged.connect(self.refresh)
        self.paper.toggled.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        if self.paper.isChecked() and self.solver.currentData() == MIXTURE:
            self.solver.setCurrentIndex(SOLVERS.index("somp"))
        solver = self.solver.currentData()
        self.sparsity.setEnabled(solver in CODERS)
        self.window_side.setEnabled(solver == "somp")
        self.prune.setEnabled(solver != MIXTURE)
        self.tidy.setEnabled(not self.paper.isChecked())
        workspace = self.host.workspace
        result, truth = (workspace.result, workspace.data(Role.TRUTH)) if workspace else (None, None)
        scored = result is not None and truth is not None and truth.shape == result.labels.shape
        self.ratio.setVisible(scored)
        if scored and result and truth is not None:
            ratio = correct_ratio(result.labels, truth, leave_out=result.training)
            self.ratio.setText(f"Correct-classification ratio: {ratio:.1%}.")

    def _open_comparison(self) -> None:
        dock, _ = self.host.session.viewer.window.add_plugin_dock_widget("napari-mfish", "Compare")
        dock.show()
        dock.raise_()

    def choices(self) -> dict[str, Any]:
        """The fields of `Settings` that this step sets."""
        return {
            "solver": self.solver.currentData(),
            "sparsity": self.sparsity.value() or None,
            "window": self.window_side.value(),
            "prune": self.prune.isChecked(),
            "tidy": self.tidy.isChecked(),
            "paper": self.paper.isChecked(),
        }
