"""The M-FISH dock: Analyse, what it found, and the steps underneath."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import napari
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QComboBox, QFileDialog, QFormLayout, QFrame, QScrollArea, QVBoxLayout, QWidget
from superqt import QCollapsible

from napari_mfish.analysis import analyse
from napari_mfish.errors import InputError
from napari_mfish.gui.controls import button, collapsible, row, tipped
from napari_mfish.gui.spread.classify_step import ClassifyStep
from napari_mfish.gui.spread.kit_editor import KitEditor
from napari_mfish.gui.spread.layer_data import LayerData, Role
from napari_mfish.gui.spread.mask_step import MaskStep
from napari_mfish.gui.spread.planes_step import PlanesStep
from napari_mfish.gui.spread.reader import not_yet_shown, read_all
from napari_mfish.gui.spread.summary import Summary
from napari_mfish.gui.spread.training_step import TrainingStep
from napari_mfish.gui.spread.workspace import Workspace, tag_of
from napari_mfish.gui.work import WorkStatus
from napari_mfish.runtime import Progress
from napari_mfish.settings import Settings
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import built_in_kits, known_kits
from napari_mfish.spread.steps import Steps

T = TypeVar("T")
_NO_SPREAD = "Drop an M-FISH image on the viewer, press Open, or choose one under File > Open Sample."


class SpreadPanel(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self.viewer = napari_viewer
        self._workspaces: list[Workspace] = []
        self.status = WorkStatus()
        self.spreads = tipped(QComboBox(), "The spread to work on. Drop a file on the viewer to add one.")
        self.open_button = button(
            "Open…", "Open a multichannel TIFF, or any one plane of a set.", self._ask_for_files
        )
        self.kits = tipped(QComboBox(), "The probe kit that the slide was painted with.")
        self.kit_button = button(
            "Edit…", "Change the chosen kit, or with none chosen enter a new one.", self._edit_kit
        )
        self.analyse_button = button(
            "Analyse", "Find, colour and count the chromosomes. Your edits are kept.", self.analyse
        )
        self.analyse_button.setStyleSheet("font-size: 13pt; font-weight: bold; padding: 8px")
        self.summary = Summary(self)
        self.planes_step, self.mask_step = PlanesStep(self), MaskStep(self)
        self.training_step, self.classify_step = TrainingStep(self), ClassifyStep(self)
        self._steps = {
            "Plane shifts": self.planes_step,
            "Mask": self.mask_step,
            "Training pixels": self.training_step,
            "Classify": self.classify_step,
        }
        self.sections: dict[str, QCollapsible] = {}
        self.kit_editor: KitEditor | None = None
        self._lay_out()

        # Painting announces itself before the pixels change, so the panel looks a moment later.
        self._soon = QTimer(self, singleShot=True, interval=50)
        self._soon.timeout.connect(self._refresh)
        self.viewer.layers.events.inserted.connect(self._follow_layers)
        self.viewer.layers.events.removed.connect(self._follow_layers)
        self.spreads.activated.connect(self._switch_spread)
        self.kits.activated.connect(self._follow_kit)
        self._list_kits()
        self._follow_layers()

    @property
    def workspace(self) -> Workspace | None:
        return self._workspaces[self.spreads.currentIndex()] if self._workspaces else None

    def need_workspace(self) -> Workspace | None:
        if self.workspace is None:
            self.status.say(_NO_SPREAD)
        return self.workspace

    def settings(self) -> Settings:
        nudged = dict(self.workspace.nudged) if self.workspace else {}
        samples = self.training_step.samples.value()
        return Settings(
            kit=self.kits.currentData(), samples=samples, shifts=nudged, **self.classify_step.choices()
        )

    def open(self, paths: Sequence[Path]) -> None:
        def show(read: tuple[list[LayerData], list[str]]) -> None:
            for data, options, kind in not_yet_shown(read[0], self.viewer):
                getattr(self.viewer, f"add_{kind}")(data, **options)
            self.status.say("\n".join(read[1]))

        self.status.run(partial(read_all, paths), show)

    def _ask_for_files(self) -> None:
        if files := QFileDialog.getOpenFileNames(self, "Open spreads", "", "TIFF images (*.tif *.tiff)")[0]:
            self.open(list(map(Path, files)))

    def analyse(self) -> None:
        self._run(analyse, Workspace.show_result)

    def classify(self) -> None:
        if workspace := self.need_workspace():
            training = workspace.data(Role.TRAINING)
            if training is None or not training.any():
                self.status.say("Classify needs training pixels. Pick some, or let the kit find them.")
            else:
                self._run(analyse, Workspace.show_result, training=training)

    def run_step(self, work: Callable[[Steps], T], then: Callable[[Workspace, T], None]) -> None:
        def step(*arguments: Any, **layers: Any) -> T:
            with arguments[0].named_in_errors():
                return work(Steps(*arguments, **layers))

        self._run(step, then)

    def _run(self, work: Callable[..., T], then: Callable[[Workspace, T], None], **more: Any) -> None:
        """Call `work` like `analyse`, off the GUI thread, on what the layers hold now."""
        if not (workspace := self.need_workspace()):
            return
        settings = self.settings()
        layers = {
            "region": workspace.region(),
            "mask": workspace.edited_mask(),
            "picks": workspace.picks(),
            **more,
        }

        def compute(progress: Progress) -> T:
            return work(workspace.spread, settings, progress=progress, **layers)

        def show(outcome: T) -> None:
            if workspace.layers():
                then(workspace, outcome)
                self._refresh()

        self.status.run(compute, show)

    def _lay_out(self) -> None:
        top = QFormLayout()
        for title, box, beside in (
            ("Spread", self.spreads, self.open_button),
            ("Kit", self.kits, self.kit_button),
        ):
            both = row(box, beside)
            both.setStretch(0, 1)
            top.addRow(title, both)
        top.addRow(self.analyse_button)
        top.addRow(self.status)
        content = QWidget()
        column = QVBoxLayout(content)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.summary)
        for title, step in self._steps.items():
            section = self.sections[title] = collapsible(title, step, "Analyse does this step for you.")
            column.addWidget(section)
        column.addStretch()
        scroll = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame)
        scroll.setWidget(content)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(scroll, 1)
        for box in (self.spreads, self.kits, self.training_step.source):
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(320)

    def _follow_layers(self, _: object = None) -> None:
        """Keep a workspace for each spread that has a layer, and turn to one that is new."""
        for layer in self.viewer.layers:
            for name in ("name", "visible", "paint", "set_data"):
                if name in layer.events:
                    layer.events[name].connect(self._refresh_soon)
        current, known = self.workspace, {workspace.spread: workspace for workspace in self._workspaces}
        spreads = dict.fromkeys(tag.spread for layer in self.viewer.layers if (tag := tag_of(layer)))
        self._workspaces = [known.get(spread) or Workspace(self.viewer, spread) for spread in spreads]
        self.spreads.clear()
        self.spreads.addItems([spread.name for spread in spreads])
        if spreads.keys() <= known.keys() and current in self._workspaces:
            self.spreads.setCurrentIndex(self._workspaces.index(current))
        else:
            self.spreads.setCurrentIndex(len(spreads) - 1)
            self._switch_spread()
        self._refresh_soon()

    def _switch_spread(self) -> None:
        for workspace in self._workspaces:
            workspace.set_shown(workspace is self.workspace)
        if not self.status.busy:
            self.status.say("" if self.workspace else _NO_SPREAD)
        self._follow_kit()

    def _refresh_soon(self, _: object = None) -> None:
        self._soon.start()

    def _refresh(self) -> None:
        for step in (self.summary, *self._steps.values()):
            step.refresh()

    def _list_kits(self, chosen: str | None = None) -> None:
        try:
            self._kits = known_kits()
        except InputError as error:
            self._kits = built_in_kits()
            self.status.say(str(error))
        self.kits.clear()
        self.kits.addItem("Automatic", None)
        for name in self._kits:
            self.kits.addItem(name, name)
        self.kits.setCurrentIndex(max(self.kits.findData(chosen), 0))
        self._follow_kit()

    def _chosen_kit(self) -> Kit | None:
        return self._kits.get(self.kits.currentData())

    def _follow_kit(self) -> None:
        kit = self._chosen_kit()
        self.kit_button.setText("Edit…" if kit else "New…")
        if kit and self.workspace:
            self.workspace.set_species(kit.chromosomes)
        self._refresh()

    def _edit_kit(self) -> None:
        self.kit_editor = KitEditor(self, self._chosen_kit(), self.workspace)
        self.kit_editor.saved.connect(self._list_kits)
        self.kit_editor.open()
