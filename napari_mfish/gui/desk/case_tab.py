"""The tab of the whole case: its cells, its karyotype, and its report."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from qtpy.QtCore import Qt, QTimer, Signal
from qtpy.QtWidgets import QFileDialog, QHeaderView, QListView, QSplitter, QTableView, QVBoxLayout, QWidget

from napari_mfish.gui.controls import (
    ask_where_to_save,
    button,
    column,
    plain_label,
    row,
    tipped,
    warning_label,
)
from napari_mfish.gui.desk.case_models import CellList, FindingsByCell
from napari_mfish.gui.desk.desk import Desk
from napari_mfish.gui.runner import Runner
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import Stages, meanwhile
from napari_mfish.io.batch import Task, classify_files
from napari_mfish.io.cases import by_name, case_of
from napari_mfish.io.folders import Folders
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.karyotype.case import Case
from napari_mfish.runtime import Progress
from napari_mfish.settings import Settings

# napari's themes leave a list's tick black on black.
_LIST_STYLE = """
QListView {background: transparent}
QListView::indicator {width: 9px; height: 9px; border: 2px solid #0078d4; border-radius: 2px}
QListView::indicator:checked {background: #0078d4}
"""


class CaseTab(QWidget):
    _analysed = Signal(object, str)

    def __init__(self, desk: Desk, settings: Callable[[], Settings]) -> None:
        super().__init__()
        self._session, self._settings = desk.session, settings
        self.background, self.status, self._summing = WorkStatus(), WorkStatus(), Runner(self)
        self.model, self.findings = CellList(self._session), FindingsByCell(self)
        self.cells = tipped(
            QListView(uniformItemSizes=True), "Click a cell to review it. Untick it to leave it out."
        )
        self.cells.setModel(self.model)
        self.cells.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cells.setStyleSheet(_LIST_STYLE)
        self.table = tipped(QTableView(), "Which cells show which finding. A question mark is doubt.")
        self.table.setModel(self.findings)
        self.table.verticalHeader().setDefaultSectionSize(18)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.horizontalHeader().setResizeContentsPrecision(0)
        self.karyotype, self.counts = plain_label(), plain_label()
        self.warning = warning_label()
        self.warning.hide()
        self.karyotype.setStyleSheet("font-weight: bold")
        self.rest_button = button(
            "Analyse the rest", "Analyse the other cells while you review.", self.analyse_rest
        )
        self.save_button = button(
            "Save…", "Choose the folder in which the results are kept.", self._ask_to_save
        )
        self.report_button = button("Report…", "Write the case's report as a PDF.", self._ask_to_report)

        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.cells)
        splitter.addWidget(column(self.karyotype, self.warning, self.counts, self.table))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 2)
        layout.setSpacing(3)
        layout.addLayout(row(self.rest_button, self.save_button, self.report_button))
        for widget in (self.background, self.status):
            layout.addWidget(widget)
        layout.addWidget(splitter, 1)

        self._soon = QTimer(self, singleShot=True, interval=100)
        self._soon.timeout.connect(self._sum_up)
        self._session.listed.connect(self._refresh)
        self.background.busy_changed.connect(self._refresh)
        self.cells.clicked.connect(lambda index: self._session.show(self._session.cells[index.row()]))
        self.table.clicked.connect(lambda index: self._show_named(self.findings.names[index.row()]))
        self.table.verticalHeader().sectionClicked.connect(
            lambda place: self._show_named(self.findings.names[place])
        )
        self.model.ticked.connect(self._count_in)
        self._analysed.connect(self._take)
        desk.keys.listen(self)
        self._refresh()

    def analyse_rest(self) -> None:
        settings = replace(self._settings(), shifts={})
        waiting = {cell.folder: cell for cell in self._waiting()}

        def work(progress: Progress) -> int:
            tasks = [
                Task(s, folder, settings) for folder, c in waiting.items() if (s := c.as_viewed().source)
            ]
            failed = 0
            with closing(classify_files(tasks, aside=True)) as outcomes:
                for done, outcome in enumerate(outcomes, 1):
                    waiting[outcome.folder].notice_result()
                    self._analysed.emit(waiting[outcome.folder], outcome.note if outcome.failed else "")
                    failed += outcome.failed
                    progress(done / len(tasks), f"Analysed {done} of {len(tasks)}")
            return failed

        def report(failed: int) -> None:
            self.background.say("\n".join(list(self.model.failures.values())[:5]) if failed else "")

        self.background.run(work, report)

    def save(self, parent: Path) -> None:
        """Move the results under `parent`. Later changes are saved there too."""
        self.background.cancel()
        cells = list(self._session.cells)

        def work(progress: Progress) -> None:
            folders = Folders(parent)
            for done, cell in enumerate(cells):
                progress(done / len(cells), f"Saving {cell.key[0]}")
                cell.move(folders)

        self._write(work, f"Saved in {parent}. Changes go there from now on.")

    def report(self, path: Path) -> None:
        cells = list(self._session.cells)

        def work(progress: Progress) -> None:
            from napari_mfish.io.report import write_report  # slow to import

            for cell in cells:
                cell.save()
            write_report([cell.listed for cell in cells], path, progress=progress)

        self._write(work, f"Wrote {path}.")

    def showEvent(self, _: object) -> None:
        self._refresh()

    def _write(self, work: Callable[[Progress], None], done: str) -> None:
        """With all corrections that have been asked for."""
        self._session.when_caught_up(partial(self.status.run, work, lambda _: self.status.say(done)))

    def _waiting(self) -> list[OpenCell]:
        return [cell for cell in self._session.cells if not cell.analysed]

    def _take(self, cell: OpenCell, failure: str) -> None:
        self.model.failures.pop(cell, None)
        if failure:
            self.model.failures[cell] = failure
        self.model.redraw(cell)
        self._session.status.in_stages(self._showing_if_awaited(cell))
        self._refresh()

    def _showing_if_awaited(self, cell: OpenCell) -> Stages:
        session = self._session
        if cell is session.cell and cell.result and session.workspace and session.workspace.result is None:
            yield from session.committing(cell)
            yield from session.coming_forward()

    def _count_in(self, cell: OpenCell, counted: bool) -> None:
        def applying() -> Stages:
            yield from meanwhile(cell.load)
            if cell.result:
                cell.do(cell.result.with_review(excluded=not counted))
                yield from self._session.committing(cell)

        self._session.when_caught_up(partial(self._session.status.in_stages, applying()))

    def _show_named(self, name: str) -> None:
        cells = self._session.cells
        self._session.show(cells[list(by_name(cell.listed for cell in cells)).index(name)])

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        cells, cell, waiting = self._session.cells, self._session.cell, len(self._waiting())
        if cell in cells:
            self.cells.setCurrentIndex(self.model.index(cells.index(cell)))
        self.rest_button.setEnabled(bool(waiting) and not self.background.busy)
        self.save_button.setEnabled(bool(cells))
        self.report_button.setEnabled(waiting < len(cells))
        if not self._soon.isActive():
            self._soon.start()

    def _sum_up(self) -> None:
        cells = list(self._session.cells)

        def work(_: object) -> tuple[Case, str, str, str]:
            case = case_of(cell.listed for cell in cells)
            return case, case.iscn, case.warning, case.aberrations.in_words

        def show(summed: tuple[Case, str, str, str]) -> None:
            case, iscn, warning, aberrations = summed
            self.warning.setText(warning)
            self.warning.setVisible(bool(warning))
            # A zero-width space lets a long karyotype wrap after its commas.
            self.karyotype.setText(iscn if len(iscn) < 36 else iscn.replace(",", ",\u200b"))
            self.counts.setText(
                f"From {len(case.included)} of {len(cells)} cells. Hover for aberration counts."
            )
            self.counts.setToolTip(aberrations.replace(". ", ".\n"))
            self.findings.show_case(case)

        self._summing.run(work, show)

    def _ask_to_save(self) -> None:
        if parent := QFileDialog.getExistingDirectory(self, "Where to keep the result folders"):
            self.save(Path(parent))

    def _ask_to_report(self) -> None:
        folder = self._session.cells[0].image_folder
        name = f"{folder.name if folder else 'case'}.pdf"
        if path := ask_where_to_save(self, "Write the report", name, "PDF (*.pdf)"):
            self.report(path)
