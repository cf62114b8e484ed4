"""The step in which training pixels are picked, drawn from a label layer, or found from the kit."""

import numpy as np
from napari.layers import Labels as LabelLayer
from qtpy.QtWidgets import QCheckBox, QComboBox, QSpinBox

from napari_mfish.gui.controls import button, narrow, row, tipped
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.palette import Palette
from napari_mfish.gui.spread.step import Host, Step
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.turns import Stages
from napari_mfish.settings import DEFAULTS
from napari_mfish.spread.genome import HUMAN, ChromosomeClass
from napari_mfish.spread.training import Labels, draw_training


class TrainingStep(Step):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._sources: list[LabelLayer] = []
        self.swatches = Palette(
            "Click or brush over chromosome {} in the image. In brackets: its training pixels.",
            columns=4,
            checkable=True,
        )
        self.swatches.chosen.connect(self._start_picking)
        self.samples = tipped(
            QSpinBox(minimum=1, maximum=10_000, value=DEFAULTS.samples),
            "How many pixels to take from each chromosome class.",
        )
        self.source = tipped(
            narrow(QComboBox()), "A label layer whose values are chromosome numbers, such as a truth."
        )
        self.automatic_button = button(
            "Find from the kit",
            "Choose training pixels by the kit's colours. Your own picks stay.",
            self._find,
        )
        self.draw_button = button(
            "Draw from", "Take training pixels at random from the label layer beside this.", self._draw
        )
        self.undo_button = button("Undo", "Take back the last change to the training pixels.", self._undo)
        self.clear_button = button("Clear", "Remove all training pixels. Undo brings them back.", self._clear)
        self.show_pruned = tipped(
            QCheckBox("Show the pruned pixels"),
            "Mark in red the training pixels that the last run of a papers' solver dropped.",
        )
        self.show_pruned.clicked.connect(self._toggle_pruned)
        self.form.addRow(self.swatches)
        self.form.addRow("Pixels a class", self.samples)
        self.form.addRow(self.automatic_button)
        self.form.addRow(self.draw_button, self.source)
        self.form.addRow(row(self.undo_button, self.clear_button))
        self.form.addRow(self.show_pruned)

    def refresh(self) -> None:
        workspace = self.host.workspace
        training = workspace.find(Role.TRAINING) if workspace else None
        counts = np.bincount(training.data[training.data > 0]).tolist() if training else []
        self.swatches.show_classes(workspace.species if workspace else HUMAN, dict(enumerate(counts)))
        pruned = workspace.find(Role.PRUNED) if workspace else None
        self.show_pruned.setChecked(pruned is not None and pruned.visible)

        chosen = self._source()
        self._sources = workspace.class_layers() if workspace else []
        self.source.clear()
        self.source.addItems([layer.name for layer in self._sources])
        if chosen in self._sources:
            self.source.setCurrentIndex(self._sources.index(chosen))

    def _source(self) -> LabelLayer | None:
        return self._sources[self.source.currentIndex()] if self._sources else None

    def _start_picking(self, label: int) -> None:
        if workspace := self.host.need_workspace():
            self.host.status.in_stages(_give_brush(workspace, label))

    def _find(self) -> None:
        self.host.run_step(lambda steps: (steps.species, steps.training), self._show_found)

    def _show_found(self, workspace: Workspace, found: tuple[tuple[ChromosomeClass, ...], Labels]) -> Stages:
        workspace.set_species(found[0])
        yield from workspace.adding(Role.TRAINING)
        workspace.bring_forward(workspace.put(Role.TRAINING, found[1]))

    def _draw(self) -> None:
        if not (workspace := self.host.need_workspace()):
            return
        if (source := self._source()) is None:
            self.host.status.say("Open a label layer of the spread's size first, such as its truth.")
        elif np.min(source.data) < 0 or np.max(source.data) > 255:
            self.host.status.say(f"The values of {source.name} are not chromosome numbers.")
        else:
            drawn = draw_training(np.asarray(source.data), self.samples.value(), DEFAULTS.seed)
            workspace.paint(Role.TRAINING, drawn, where=(drawn > 0) | ~workspace.edited(Role.TRAINING))
            workspace.bring_forward(workspace.label_layer(Role.TRAINING))

    def _undo(self) -> None:
        if (workspace := self.host.need_workspace()) and (layer := workspace.find(Role.TRAINING)) is not None:
            layer.undo()
            self.refresh()

    def _clear(self) -> None:
        if workspace := self.host.need_workspace():
            workspace.clear(Role.TRAINING)

    def _toggle_pruned(self, shown: bool) -> None:
        workspace = self.host.need_workspace()
        layer = workspace.find(Role.PRUNED) if workspace else None
        if workspace and layer is not None and layer.data.any():
            layer.visible = shown
            if shown:
                workspace.bring_forward(workspace.label_layer(Role.TRAINING))
        elif workspace:
            self.host.status.say("No pixel has been pruned. Classify with one of the papers' solvers first.")
        self.refresh()


def _give_brush(workspace: Workspace, label: int) -> Stages:
    yield from workspace.adding(Role.TRAINING)
    workspace.bring_forward(layer := workspace.label_layer(Role.TRAINING))
    layer.selected_label, layer.mode = label, "paint"
