"""The step in which training pixels are picked, drawn from a label layer, or found from the kit."""

from functools import partial

import numpy as np
from napari.layers import Labels as LabelLayer
from qtpy.QtWidgets import QCheckBox, QComboBox, QSpinBox

from napari_mfish.errors import InputError
from napari_mfish.gui.controls import button, narrow, row, tipped
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.palette import Palette
from napari_mfish.gui.spread.step import Host, Step
from napari_mfish.gui.spread.workspace import Workspace, classes_in, paint
from napari_mfish.gui.turns import Stages, meanwhile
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
            "Draw from",
            "Take training pixels at random from the label layer beside this.",
            partial(host.with_workspace, self._draw),
        )
        self.undo_button = button(
            "Undo",
            "Take back the last change to the training pixels.",
            partial(host.with_workspace, self._undo),
        )
        self.clear_button = button(
            "Clear",
            "Remove all training pixels. Undo brings them back.",
            partial(host.with_workspace, _clear),
        )
        self.show_pruned = tipped(
            QCheckBox("Show the pruned pixels"),
            "Mark in red the training pixels that the last run of a papers' solver dropped.",
        )
        self.show_pruned.clicked.connect(lambda: host.with_workspace(self._toggle_pruned))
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
        self.host.with_workspace(partial(_give_brush, label))

    def _find(self) -> None:
        self.host.run_step(lambda steps: (steps.species, steps.training), self._show_found)

    def _show_found(self, workspace: Workspace, found: tuple[tuple[ChromosomeClass, ...], Labels]) -> Stages:
        workspace.set_species(found[0])
        yield from workspace.putting(Role.TRAINING, found[1])
        yield from workspace.bringing_forward(Role.TRAINING)

    def _draw(self, workspace: Workspace) -> Stages:
        if (source := self._source()) is None:
            raise InputError("Open a label layer of the spread's size first, such as its truth.")
        drawn = yield from meanwhile(
            partial(draw_training, classes_in(source), self.samples.value(), DEFAULTS.seed)
        )
        layer = yield from workspace.bringing_forward(Role.TRAINING)
        yield
        paint(layer, drawn, where=(drawn > 0) | ~workspace.edited(Role.TRAINING))

    def _undo(self, workspace: Workspace) -> None:
        if (layer := workspace.find(Role.TRAINING)) is not None:
            layer.undo()
            self.refresh()

    def _toggle_pruned(self, workspace: Workspace) -> Stages:
        if (layer := workspace.find(Role.PRUNED)) is None or not layer.data.any():
            self.host.status.say("No pixel has been pruned. Classify with one of the papers' solvers first.")
        else:
            layer.visible = not layer.visible
            if layer.visible:
                yield from workspace.bringing_forward(Role.TRAINING)
        self.refresh()


def _clear(workspace: Workspace) -> Stages:
    return workspace.clearing(Role.TRAINING)


def _give_brush(label: int, workspace: Workspace) -> Stages:
    layer = yield from workspace.bringing_forward(Role.TRAINING)
    layer.selected_label, layer.mode = label, "paint"
