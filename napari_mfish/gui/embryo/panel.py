"""The fly embryo panel."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qtpy.QtCore import QSize
from qtpy.QtWidgets import QFileDialog, QTabWidget, QVBoxLayout, QWidget

from napari_mfish.embryo.corrections import Corrections
from napari_mfish.embryo.examples import Example
from napari_mfish.embryo.folder import Entry, annotate_files
from napari_mfish.embryo.images import SUFFIXES, find_images
from napari_mfish.errors import InputError
from napari_mfish.gui.controls import button, main_button, row
from napari_mfish.gui.docks import BottomDock, join_tabs, unwrapped
from napari_mfish.gui.embryo.current import CurrentEmbryo
from napari_mfish.gui.embryo.models import ModelsView
from napari_mfish.gui.embryo.table import FolderTable, first_of
from napari_mfish.gui.runner import end_work_with, wait_for
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import PAUSE, Stages
from napari_mfish.runtime import Progress


class EmbryoPanel(QWidget):
    """Stages and annotates one embryo or a folder, takes corrections, and trains on them."""

    def __init__(self, napari_viewer: Any) -> None:
        super().__init__()
        viewer = unwrapped(napari_viewer)
        self.status = WorkStatus()  # for folders and training, which looking at an embryo must not cancel
        self.corrections = Corrections()
        self.models = ModelsView(self.status, self._training_examples)
        self.current = CurrentEmbryo(viewer, self.corrections, lambda: self.models.model)
        self.table = FolderTable(self.status)
        self._dock = BottomDock(viewer, self, self.table, "Ranked embryos", 0.4)
        self.annotate_button = main_button(
            "Annotate", "Stage and annotate the selected image layer.", self.current.open_layer
        )
        self.open_buttons = (
            button("Open images…", "Annotate one or more image files.", self._ask_images),
            button("Open folder…", "Annotate and rank a folder and its subfolders.", self._ask_folder),
        )
        self.tabs = QTabWidget()
        self.tabs.addTab(self.current, "Embryo")
        self.tabs.addTab(self.models, "Models and training")
        self.tabs.setTabToolTip(0, "The embryo on show, and your corrections to it.")
        self.tabs.setTabToolTip(1, "Choose a model, or make one from your corrections.")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 0)
        layout.setSpacing(4)
        layout.addLayout(row(*self.open_buttons))
        layout.addWidget(self.annotate_button)
        layout.addWidget(self.tabs, stretch=1)
        for status in (self.current.status, self.status):
            layout.addWidget(status)
        self.status.busy_changed.connect(self._set_busy)
        self.current.changed.connect(self.table.update_entry)
        self.current.unsaved.connect(self.status.say)
        self.current.terms.threshold_changed.connect(self._set_threshold)
        self.table.image_chosen.connect(self.current.open_file)
        self.models.model_changed.connect(self._use_model)
        with self.status.reporting():
            wait_for(self.corrections.load, "Reading your corrections…")
        self.setMinimumHeight(60)  # or the window would grow, in the moment before the docks are tabbed
        end_work_with(viewer, self)
        join_tabs(self, self._follow_dock)

    def sizeHint(self) -> QSize:
        """As narrow as the controls allow, which leaves the room to the canvas and the table."""
        return QSize(self.minimumSizeHint().width(), 640)

    def open_paths(self, paths: Sequence[Path]) -> None:
        """Annotate files and folders, and show them as a ranked table."""
        self._annotate_all(paths, show_first=True)

    def _annotate_all(self, paths: Sequence[Path], *, show_first: bool) -> None:
        model = self.models.model

        def work(progress: Progress) -> list[Entry]:
            images = find_images(paths)
            if not images:
                raise InputError(f"No JPEG, PNG, TIFF or BMP image in {', '.join(map(str, paths))}.")
            return annotate_files([self.corrections.of(image) for image in images], model, progress)

        def show(entries: list[Entry]) -> Stages:
            self.table.fill(
                [replace(one, known=self.corrections.of(one.known.image)) for one in entries], model
            )
            yield
            if len(entries) > 1:
                yield from self._dock.showing()
            yield PAUSE
            if show_first:
                self.tabs.setCurrentWidget(self.current)
                self.table.view.selectRow(0)
            yield PAUSE
            done = sum(entry.reading is not None for entry in entries)
            unreadable = first_of([entry.notes[0] for entry in entries if entry.embryo is None])
            self.status.say(f"Annotated {done} of {len(entries)} images. {unreadable}")

        self.status.run(work, show)

    def _follow_dock(self, visible: bool) -> None:
        if not visible:
            self._dock.hide()
        elif len(self.table.entries) > 1:
            self.status.in_stages(self._dock.showing())

    def _set_busy(self, busy: bool) -> None:
        """One long job at a time: a second would cancel the first."""
        for control in (*self.open_buttons, self.models, *self.table.buttons):
            control.setEnabled(not busy)

    def _set_threshold(self) -> None:
        self.table.set_threshold(self.current.terms.threshold)

    def _use_model(self) -> None:
        self.current.reanalyse()
        if self.table.entries:
            self._annotate_all(list(self.table.entries), show_first=False)

    def _training_examples(self) -> list[Example]:
        existing = self.table.existing or {}
        return self.corrections.training_examples(
            [replace(one, image=image) for image, one in existing.items()]
        )

    def _ask_images(self) -> None:
        patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in SUFFIXES)
        if names := QFileDialog.getOpenFileNames(self, "Embryo images", "", f"Images ({patterns})")[0]:
            self.open_paths([Path(name) for name in names])

    def _ask_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "A folder of embryo images"):
            self.open_paths([Path(name)])
