"""The M-FISH dock: Analyse, the karyotype, and under them the review, the case and the steps."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import napari
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFormLayout, QTabWidget, QVBoxLayout, QWidget
from superqt import QCollapsible

from napari_mfish.analysis import analyse
from napari_mfish.errors import InputError, UnclearChannels
from napari_mfish.gui.controls import collapsible, column, main_button, scrolling, warning_label
from napari_mfish.gui.desk.case_tab import CaseTab
from napari_mfish.gui.desk.desk import Desk
from napari_mfish.gui.desk.review_tab import ReviewTab
from napari_mfish.gui.docks import join_tabs, unwrapped
from napari_mfish.gui.runner import end_work_with
from napari_mfish.gui.spread.cell_chooser import CellChooser
from napari_mfish.gui.spread.channels import ChannelDialog
from napari_mfish.gui.spread.classify_step import ClassifyStep
from napari_mfish.gui.spread.file_menu import take_spreads_first
from napari_mfish.gui.spread.kit_chooser import KitChooser
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.mask_step import MaskStep
from napari_mfish.gui.spread.planes_step import PlanesStep
from napari_mfish.gui.spread.session import Session
from napari_mfish.gui.spread.summary import Summary
from napari_mfish.gui.spread.training_step import TrainingStep
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import Stages, meanwhile
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.result import Result
from napari_mfish.review.learning import taught_training
from napari_mfish.runtime import Progress
from napari_mfish.settings import Settings
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.steps import Steps

T = TypeVar("T")
NO_SPREAD = "Drop an M-FISH image on the viewer, press Open, or choose one under File > Open Sample."


class SpreadPanel(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        self.viewer = unwrapped(napari_viewer)
        self.status, self.unsaved = WorkStatus(), warning_label()
        self.session = Session(self, self.viewer, self.status)
        self.cells, self.kits = CellChooser(self.session), KitChooser(self.session)
        self.analyse_button = main_button(
            "Analyse", "Find, colour and count the chromosomes. Your corrections are kept.", self.analyse
        )
        self.summary = Summary(self.session)
        self.desk = Desk(self.session, self)
        self.review = ReviewTab(self.desk, self.learn, self.kits.teach)
        self.case = CaseTab(self.desk, self.settings)
        self.planes_step, self.mask_step = PlanesStep(self), MaskStep(self)
        self.training_step, self.classify_step = TrainingStep(self), ClassifyStep(self)
        self._steps = {
            "Channels and shifts": self.planes_step,
            "Mask": self.mask_step,
            "Training pixels": self.training_step,
            "Classify": self.classify_step,
        }
        self.sections: dict[str, QCollapsible] = {
            title: collapsible(title, step, "Analyse does this step for you.")
            for title, step in self._steps.items()
        }
        self.tabs = QTabWidget()
        self._lay_out()
        for signal in (self.session.layers_changed, self.session.turned, self.tabs.currentChanged):
            signal.connect(self._refresh_steps)
        self.session.turned.connect(self._say_what_to_do)
        self.tabs.currentChanged.connect(self._give_review_the_keys)
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.desk.keys.listen(self.cells)
        self.session.autosave.failed.connect(self._warn_unsaved)
        self.channel_dialog: ChannelDialog | None = None
        self.session.channels_unclear.connect(self._ask_for_channels)
        take_spreads_first(self.session)
        self._warn_unsaved("")
        self._say_what_to_do()
        end_work_with(self.viewer, self)
        join_tabs(self, self.desk.show_dock)

    @property
    def workspace(self) -> Workspace | None:
        return self.session.workspace

    def with_workspace(self, action: Callable[[Workspace], Stages | None]) -> None:
        """Once the layers are ready. If there are none, say how to get some."""

        def start() -> None:
            if self.workspace is None:
                self.status.say(NO_SPREAD)
            elif stages := action(self.workspace):
                self.status.in_stages(stages)

        self.session.when_caught_up(start)

    def settings(self) -> Settings:
        nudged = dict(self.workspace.nudged) if self.workspace else {}
        samples = self.training_step.samples.value()
        return Settings(kit=self.kits.name, samples=samples, shifts=nudged, **self.classify_step.choices())

    def open(self, paths: Sequence[Path]) -> None:
        self.session.open(paths)

    def analyse(self) -> None:
        self.with_workspace(partial(self._run, analyse, self._show_analysis))

    def classify(self) -> None:
        def start(workspace: Workspace) -> None:
            training = workspace.data(Role.TRAINING)
            if training is None or not training.any():
                raise InputError("Classify needs training pixels. Pick some, or let the kit find them.")
            self._run(analyse, self._show_analysis, workspace, training=training)

        self.with_workspace(start)

    def learn(self) -> None:
        def starting(workspace: Workspace) -> Stages:
            if result := self.session.result:
                training = yield from meanwhile(partial(taught_training, result))
                self._run(analyse, self._show_analysis, workspace, training=training)

        self.with_workspace(starting)

    def name_channels(self) -> None:
        def ask(_: Workspace) -> None:
            if self.session.cell:
                self._ask_for_channels(self.session.cell, "")

        self.with_workspace(ask)

    def run_step(self, work: Callable[[Steps], T], then: Callable[[Workspace, T], Stages | None]) -> None:
        def step(*arguments: Any, **layers: Any) -> T:
            with arguments[0].named_in_errors():
                return work(Steps(*arguments, **layers))

        def show(cell: OpenCell, outcome: T) -> Stages:
            if cell is self.session.cell and self.workspace:
                yield from then(self.workspace, outcome) or ()
                self._refresh_steps()

        self.with_workspace(partial(self._run, step, show))

    def _run(
        self,
        work: Callable[..., T],
        then: Callable[[OpenCell, T], Stages | None],
        workspace: Workspace,
        **more: Any,
    ) -> None:
        """Call `work` like `analyse`, off the GUI thread, on what the layers hold now."""
        if not (cell := self.session.cell):
            return
        self.session.keep_edits()
        spread, settings = workspace.spread, self.settings()
        layers = {
            "region": workspace.region(),
            "mask": workspace.edited_mask(),
            "picks": workspace.picks(),
            **more,
        }

        def compute(progress: Progress) -> T:
            try:
                return work(spread, settings, progress=progress, **layers)
            except UnclearChannels as error:
                self.session.channels_unclear.emit(cell, str(error))
                raise

        self.status.run(compute, lambda outcome: then(cell, outcome))

    def _show_analysis(self, cell: OpenCell, result: Result) -> Stages:
        yield from self.session.put_analysis(cell, result)
        self._refresh_steps()
        if cell is self.session.cell:
            self._give_review_the_keys()

    def _give_review_the_keys(self) -> None:
        if self.review.isVisible():
            self.review.queue.setFocus()

    def _ask_for_channels(self, cell: OpenCell, why: str) -> None:
        def use(spread: Spread) -> None:
            self.session.use_spread(cell, spread, then=self.analyse)

        if source := cell.as_viewed().source:
            self.channel_dialog = ChannelDialog(self, source, why)
            self.channel_dialog.named.connect(use)
            self.channel_dialog.open()

    def _lay_out(self) -> None:
        top = QFormLayout()
        top.setVerticalSpacing(3)
        top.addRow("Cell", self.cells)
        top.addRow("Kit", self.kits)
        self.tabs.addTab(scrolling(self.review), "Review")
        self.tabs.addTab(self.case, "Case")
        self.tabs.addTab(scrolling(column(*self.sections.values(), stretch=True)), "Steps")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 0)
        layout.setSpacing(3)
        layout.addLayout(top)
        for widget in (self.analyse_button, self.status, self.unsaved, self.summary):
            layout.addWidget(widget)
        layout.addWidget(self.tabs, 1)
        self.setMinimumSize(330, 200)

    def _refresh_steps(self) -> None:
        if self.tabs.currentIndex() == self.tabs.count() - 1:
            for step in self._steps.values():
                step.refresh()

    def _say_what_to_do(self) -> None:
        if self.workspace is None:
            self.status.say(NO_SPREAD)
        elif self.status.message.text() == NO_SPREAD:
            self.status.say("")

    def _warn_unsaved(self, text: str) -> None:
        self.unsaved.setText(text)
        self.unsaved.setVisible(bool(text))
