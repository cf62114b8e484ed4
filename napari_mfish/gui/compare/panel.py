"""The Compare dock. It works on the Karyotype panel's cell, and sits behind it as a tab."""

from dataclasses import replace
from functools import partial

import napari
import numpy as np
from qtpy.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from napari_mfish.analysis import complete
from napari_mfish.comparison.study import Study
from napari_mfish.comparison.trial import run_trial
from napari_mfish.gui.compare.choices import Choices
from napari_mfish.gui.compare.confusion import ConfusionView
from napari_mfish.gui.compare.grid import Grid
from napari_mfish.gui.compare.judging import Judging
from napari_mfish.gui.compare.pixel_tab import PixelTab
from napari_mfish.gui.compare.study_tab import StudyTab
from napari_mfish.gui.controls import TextTable, button, column, main_button, scrolling, tipped
from napari_mfish.gui.docks import BottomDock, join_tabs, unwrapped
from napari_mfish.gui.runner import end_work_with
from napari_mfish.gui.spread.cell_chooser import CellChooser
from napari_mfish.gui.spread.layer_data import ERROR_COLOURS, Role
from napari_mfish.gui.spread.panel import NO_SPREAD
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import Stages
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.result import Result
from napari_mfish.runtime import Progress, within
from napari_mfish.settings import Settings
from napari_mfish.spread.genome import class_names
from napari_mfish.spread.palette import PSEUDOCOLOURS
from napari_mfish.spread.steps import Steps


class ComparePanel(QWidget):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        super().__init__()
        window = unwrapped(napari_viewer).window
        self._main_dock, self.main = window.add_plugin_dock_widget("napari-mfish", "Karyotype")
        self.session, self.status = self.main.session, WorkStatus()
        self.judging: Judging | None = None
        self._cell: OpenCell | None = None
        self.grid, self.choices = Grid(self.session), Choices(self.session)
        self.dock = BottomDock(self.session.viewer, self, self.grid, "Solvers", 0.6)
        self.compare_button = main_button(
            "Compare", "Run the ticked solvers, and show them side by side.", self.compare
        )
        self.solvers = tipped(TextTable(), "Click a solver to see its errors, and its account of a pixel.")
        self.use_button = button(
            "Use this solver's output",
            "Make it the cell's result, with a karyotype unless run as in the papers. Undo takes it back.",
            self.use,
        )
        self.confusion, self.classes, self.agreement = ConfusionView(), TextTable(), TextTable()
        self.pixel, self.study = PixelTab(), StudyTab(self.session, self._new_study)
        self.tabs = QTabWidget()
        self._lay_out()
        self.solvers.itemSelectionChanged.connect(self._show_solver)
        self.confusion.chosen.connect(self._show_errors)
        self.grid.clicked.connect(self._explain)
        self.pixel.explained.connect(self._list_solvers)
        self.choices.truth_changed.connect(self._judge_again)
        self.session.turned.connect(self._forget)
        self.session.brought_forward.connect(self.dock.hide)
        self._show_tables()
        end_work_with(self.session.viewer, self)
        join_tabs(self, self._follow_dock)

    def compare(self) -> None:
        self.session.when_caught_up(self._compare)

    def _compare(self) -> None:
        if not (workspace := self.session.workspace):
            return self.status.say(NO_SPREAD)
        with self.status.reporting():
            entrants, truth, settings = self.choices.entrants(), self.choices.truth_labels(), self._settings()
            training = self.choices.training_labels(workspace, settings.samples)
            spread, cell = workspace.spread, self.session.cell
            layers = {"region": workspace.region(), "mask": workspace.edited_mask(), "training": training}

            def work(progress: Progress) -> Judging:
                with spread.named_in_errors():
                    steps = Steps(spread, settings, progress=within(progress, 0, 0.4), **layers)
                return Judging(run_trial(steps, entrants, within(progress, 0.4, 1)), truth)

            self.status.run(work, partial(self._show, cell))

    def use(self) -> None:
        if self.judging and (cell := self._cell):
            steps = self.judging.outputs[self._index].steps

            def show(result: Result) -> Stages:
                yield from self.session.put_analysis(cell, result)
                self._main_dock.raise_()

            self.main.status.run(lambda progress: complete(steps, progress), show)

    @property
    def _index(self) -> int:
        return max(self.solvers.currentRow(), 0)

    def _settings(self) -> Settings:
        shared = {"paper": self.choices.paper.isChecked(), "prune": self.choices.prune.isChecked()}
        return replace(self.main.settings(), solver=None, tidy=True, **shared)

    def _new_study(self, with_sweeps: bool) -> Study:
        return Study(self.choices.entrants(), replace(self._settings(), shifts={}), with_sweeps)

    def _lay_out(self) -> None:
        self.tabs.addTab(column(self.choices, stretch=True), "Choose")
        self.tabs.addTab(self.confusion, "Errors")
        self.tabs.addTab(column(self.classes, self.agreement), "Tables")
        self.tabs.addTab(self.pixel, "Pixel")
        self.tabs.addTab(scrolling(self.study), "Study")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 2, 4, 0)
        layout.setSpacing(3)
        for widget in (
            CellChooser(self.session),
            self.compare_button,
            self.status,
            self.solvers,
            self.use_button,
        ):
            layout.addWidget(widget)
        layout.addWidget(self.tabs, 1)
        self.setMinimumSize(330, 60)  # or the window would grow, in the moment before the docks are tabbed

    def _follow_dock(self, visible: bool) -> None:
        if visible and self.judging:
            self.session.status.in_stages(self._showing_grid())
        elif not visible and self.dock.shown:
            self.dock.hide()
            self.session.bring_forward()

    def _show(self, cell: OpenCell | None, judging: Judging) -> None:
        """In the session's own turn, so that the cell cannot change half-way."""
        self.session.status.in_stages(self._showing(cell, judging))

    def _showing(self, cell: OpenCell | None, judging: Judging) -> Stages:
        if cell is self.session.cell and (workspace := self.session.workspace):
            yield from workspace.adding(Role.ERRORS)
            self.judging, self._cell = judging, cell
            self.confusion.cell = self.grid.point = None
            self._show_tables()
            yield
            self._show_solver()
            yield
            yield from self._showing_grid()

    def _showing_grid(self) -> Stages:
        if not self.dock.shown and (judging := self.judging) and (workspace := self.session.workspace):
            yield from workspace.bringing_forward(Role.ERRORS)
            yield from self.dock.showing()
            workspace.zoom_to(judging.judged)

    def _explain(self, view: int, y: int, x: int) -> None:
        if 0 < view <= self.solvers.rowCount():
            self.solvers.selectRow(view - 1)
        self.tabs.setCurrentWidget(self.pixel)
        self.grid.point = y, x
        self.grid.update()
        self.pixel.explain((y, x))

    def _judge_again(self) -> None:
        with self.status.reporting():
            if self.judging:
                outputs, truth = self.judging.outputs, self.choices.truth_labels()
                self.status.run(lambda _: Judging(outputs, truth), partial(self._show, self._cell))

    def _forget(self) -> None:
        if self.judging and self.session.cell is not self._cell:
            self.judging = None
            self.dock.hide()
            self._show_tables()
            self._show_solver()

    def _show_tables(self) -> None:
        judging = self.judging
        for widget in (self.solvers, self.use_button):
            widget.setVisible(judging is not None)
        for place in range(1, 4):
            self.tabs.setTabEnabled(place, judging is not None)
        if judging:
            self.pixel.show_output(judging.outputs, 0)
            self._list_solvers()
            titles = [output.entrant.title for output in judging.outputs]
            ratios = np.transpose([confusion.by_class for confusion in judging.confusions])
            self.classes.fill(
                ["Class", *titles],
                [[k.name, *map(_per_cent, r)] for k, r in zip(judging.species, ratios, strict=True)],
            )
            self.agreement.fill(
                ["Agree", *titles],
                [[t, *map(_per_cent, r)] for t, r in zip(titles, judging.agreement, strict=True)],
            )

    def _list_solvers(self) -> None:
        if not (judging := self.judging):
            return
        names = class_names(judging.species)
        rows = [
            [output.entrant.title, f"{ratio:.1%}", f"{1000 * output.seconds:.0f} ms", "", ""]
            for output, ratio in zip(judging.outputs, judging.ratios, strict=True)
        ]
        for line, account in zip(rows, self.pixel.accounts, strict=False):
            line[3:] = (
                names[account.label],
                "" if account.explanation.sci is None else f"{account.explanation.sci:.2f}",
            )
        self.solvers.fill(
            ["Solver", "Agrees" if judging.truth is None else "Right", "Time", "Pixel", "SCI"],
            rows,
            most_rows=7,
        )

    def _show_solver(self) -> None:
        if judging := self.judging:
            self.confusion.show_confusion(judging.confusions[self._index], judging.species)
            self.pixel.show_output(judging.outputs, self._index)
            self._show_errors()
        else:
            self.confusion.show_confusion(None)
            self.pixel.show_output([], 0)

    def _show_errors(self) -> None:
        if (judging := self.judging) and (workspace := self.session.workspace):
            what = (
                "Highlight" if self.confusion.cell else "Disagreements" if judging.truth is None else "Errors"
            )
            marks = judging.errors(self._index, self.confusion.cell)
            for layer in workspace.layers(Role.ERRORS):
                workspace.refill(layer, marks)
            self.grid.chosen = self._index + 1
            self.grid.show_views(
                [
                    ("Majority" if judging.truth is None else "Truth", judging.reference, PSEUDOCOLOURS),
                    *(
                        (judging.title(i), output.labels, PSEUDOCOLOURS)
                        for i, output in enumerate(judging.outputs)
                    ),
                    (f"{what}: {judging.outputs[self._index].entrant.title}", marks, ERROR_COLOURS),
                ]
            )


def _per_cent(ratio: float) -> str:
    return "" if np.isnan(ratio) else f"{100 * ratio:.0f}"
