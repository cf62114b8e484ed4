"""The embryo on show: its picture, stage and terms, and the user's corrections to them."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QLabel, QVBoxLayout, QWidget

from napari_mfish.embryo.align import PICTURE, Embryo, align, check_outline
from napari_mfish.embryo.annotate import Reading, annotate
from napari_mfish.embryo.corrections import Corrections
from napari_mfish.embryo.evidence import Evidence, enlarged, evidence
from napari_mfish.embryo.examples import Example
from napari_mfish.embryo.folder import Entry, entry_of
from napari_mfish.embryo.images import Pixels, as_pixels, check_shape, read_image, resized
from napari_mfish.embryo.model import Model
from napari_mfish.embryo.polygons import Polygon
from napari_mfish.embryo.pose import Flip
from napari_mfish.embryo.stages import range_of
from napari_mfish.errors import InputError
from napari_mfish.gui.controls import button, pixmap, plain_label, row, warning_label
from napari_mfish.gui.docks import held_still
from napari_mfish.gui.embryo.controls import in_colour
from napari_mfish.gui.embryo.layers import EVIDENCE_COLOUR, EVIDENCE_OPACITY, EmbryoLayers
from napari_mfish.gui.embryo.staging import StagingView
from napari_mfish.gui.embryo.terms import TermsView
from napari_mfish.gui.runner import Runner
from napari_mfish.gui.shapes import prepare_shapes
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import PAUSE, Stages
from napari_mfish.runtime import Progress

_PREVIEW = (96, 240)


@dataclass(frozen=True, eq=False)
class Shown:
    image: Path
    frame: Pixels
    model: Model
    embryo: Embryo
    reading: Reading | None


class CurrentEmbryo(QWidget):
    changed = Signal(object, object)  # the entry, and the model that it came from
    unsaved = Signal(str)  # why a correction could not be written

    def __init__(self, viewer: Any, corrections: Corrections, model: Callable[[], Model]) -> None:
        super().__init__()
        self._viewer, self._corrections, self._model = viewer, corrections, model
        self.layers = EmbryoLayers(viewer, self._set_outline)
        self.shown: Shown | None = None
        self._name = ""
        self.status, self.evidence_runner = WorkStatus(), Runner(self)
        self._evidence: Evidence = {}
        self.picture = QLabel()
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setFixedHeight(_PREVIEW[0])
        self.picture.setToolTip("The aligned embryo: anterior should be left, and dorsal up.")
        self.title, self.notes = plain_label(), warning_label()
        self.staging, self.terms = StagingView(), TermsView()
        self.mirror = button("Flip ↔", "Swap anterior and posterior.", lambda: self._flip(Flip.LEFT_RIGHT))
        self.invert = button("Flip ↕", "Swap dorsal and ventral.", lambda: self._flip(Flip.UP_DOWN))
        self.draw = button("Outline", "Draw the embryo's outline yourself.", self._start_drawing)
        self.confirm = button("Confirm", "Keep this stage and these terms for training.", self._confirm)
        self.reset = button("Reset", "Forget your corrections to this image.", self._reset)
        self.staging.range_chosen.connect(self._set_range)
        self.staging.stage_chosen.connect(
            lambda stage: self._correct(stage=stage, stage_range=range_of(stage))
        )
        self.staging.gene_typed.connect(lambda gene: self._correct(gene=gene))
        self.terms.terms_chosen.connect(self._set_terms)
        self.terms.term_selected.connect(self._show_evidence)
        self.terms.threshold_changed.connect(self._refresh)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 4, 2, 2)
        layout.setSpacing(4)
        for widget in (self.title, self.picture, self.notes):
            layout.addWidget(widget)
        layout.addLayout(row(self.mirror, self.invert, self.draw, self.confirm, self.reset))
        layout.addWidget(self.staging)
        layout.addWidget(self.terms, stretch=1)
        self._refresh()

    @property
    def entry(self) -> Entry | None:
        shown = self.shown
        return (
            entry_of(self._corrections.of(shown.image), shown.embryo, shown.reading, shown.model)
            if shown
            else None
        )

    def open_layer(self) -> None:
        """Annotate the selected image layer."""
        try:
            layer = self.layers.chosen_image()
        except InputError as error:
            self.status.say(str(error))
            return
        data, name = layer.data[0] if layer.multiscale else layer.data, layer.name
        source = layer.metadata.get("path") or layer.source.path

        def load() -> tuple[Path, Pixels]:
            try:
                check_shape(tuple(size for size in data.shape if size > 1))
                frame = as_pixels(np.asarray(data).squeeze())
            except InputError as error:
                raise InputError(f"{name}: {error}") from error
            return self._corrections.file_for(frame, Path(source) if source else None), frame

        self._analyse(load, name, layer)

    def open_file(self, path: Path) -> None:
        self._analyse(lambda: (path, read_image(path)), path.name)

    def reanalyse(self) -> None:
        def start() -> None:
            if shown := self.shown:
                self._analyse(lambda: (shown.image, shown.frame))

        self.status.when_free(start)

    def _analyse(
        self, load: Callable[[], tuple[Path, Pixels]], name: str | None = None, layer: Any = None
    ) -> None:
        """An image that is not on show yet has a `name`, and a `layer` if it is in the viewer already."""
        model = self._model()

        def work(progress: Progress) -> Shown:
            progress(0, "Getting ready to draw outlines")
            prepare_shapes()
            progress(0, "Annotating")
            image, frame = load()
            known = self._corrections.of(image)
            embryo = align(frame, outline=np.array(known.outline) if known.outline else None, flip=known.flip)
            (reading,) = annotate([embryo], model)
            return Shown(image, frame, model, embryo, reading)

        def show(shown: Shown) -> Stages:
            with held_still(self._viewer):
                if name is not None:
                    yield PAUSE
                    self._name = name
                    source = layer or (yield from self.layers.showing_micrograph(shown.frame, shown.image))
                    self.layers.follow(source)
                    yield
                    if source in self._viewer.layers:
                        self._viewer.layers.selection.active = source
                yield from self.layers.show(shown.embryo)
                yield
                if name is not None:
                    self.layers.zoom()
                    yield
            yield PAUSE
            self.shown, self._evidence = shown, {}
            self._refresh()
            if shown.reading:  # it takes far longer than the answer, which need not wait for it
                self.evidence_runner.run(partial(evidence, shown.embryo, model), self._take_evidence)

        def start() -> None:
            self.evidence_runner.cancel()
            if name is not None:  # the last answer must not stand beside another image, or be corrected
                self.shown = None
                self._refresh()
            self.status.run(work, show)

        self.status.when_free(start)

    def _refresh(self) -> None:
        entry, shown = self.entry, self.shown
        corrected = entry is not None and entry.known != Example(entry.known.image)
        self.title.setText(self._name + (", with your corrections" if corrected else "") if entry else "")
        self.notes.setText(" ".join(entry.notes) if entry else "")
        self.notes.setVisible(bool(self.notes.text()))
        for control in (self.mirror, self.invert, self.confirm):
            control.setEnabled(entry is not None and entry.reading is not None)
        self.draw.setEnabled(entry is not None)
        self.reset.setEnabled(corrected)
        self.staging.display(entry)
        self.terms.display(entry, shown.model if shown else None)
        self._show_evidence()
        if shown:
            self.changed.emit(entry, shown.model)

    def _take_evidence(self, maps: Evidence) -> None:
        self._evidence = maps
        self._show_evidence()

    def _show_evidence(self) -> None:
        entry, term = self.entry, self.terms.selected or ""
        if not (self.shown and entry and entry.annotation):
            self.picture.setText("" if entry else "Open an embryo image, then press Annotate.")
            self.status.in_stages(self.layers.showing_evidence(None))
            return
        coarse = self._evidence.get((entry.annotation.stage_range, term))
        heat = None if coarse is None else enlarged(coarse)
        picture = in_colour(resized(self.shown.embryo.picture, PICTURE))
        if heat is not None:
            tint = EVIDENCE_OPACITY * heat[..., None]
            picture = (picture * (1 - tint) + tint * np.multiply(EVIDENCE_COLOUR, 255)).astype(np.uint8)
        self.picture.setPixmap(pixmap(resized(picture, _PREVIEW)))
        self.status.in_stages(self.layers.showing_evidence(heat, term))

    def _correct(self, **changes: Any) -> None:
        if not self.shown:
            return
        before = self._corrections.of(self.shown.image)
        after = replace(before, **changes)
        if after != before:
            self._corrections.set(after, self.shown.frame).add_done_callback(self._tell_if_unsaved)
        self._refresh()
        if (after.flip, after.outline) != (before.flip, before.outline):
            self.reanalyse()

    def _tell_if_unsaved(self, writing: Future[None]) -> None:
        if error := writing.exception():
            with suppress(RuntimeError):  # the window has been closed
                self.unsaved.emit(str(error))

    def _set_range(self, stage_range: str) -> None:
        stage = self.entry.known.stage if self.entry else None
        self._correct(
            stage_range=stage_range, stage=stage if stage and range_of(stage) == stage_range else None
        )

    def _set_terms(self, terms: tuple[str, ...]) -> None:
        if self.entry and self.entry.annotation:
            self._correct(terms=terms, stage_range=self.entry.annotation.stage_range)

    def _confirm(self) -> None:
        if (entry := self.entry) and entry.annotation:
            terms = tuple(entry.terms(self.terms.threshold))
            self._correct(stage_range=entry.annotation.stage_range, stage=entry.stage, terms=terms)

    def _reset(self) -> None:
        self._correct(gene="", stage_range=None, stage=None, terms=None, flip=None, outline=None)

    def _flip(self, flip: Flip) -> None:
        if self.shown and self.entry:
            self._correct(flip=(self.entry.known.flip or self.shown.embryo.flip).then(flip))

    def _start_drawing(self) -> None:
        self.status.in_stages(self.layers.starting_to_draw())
        self.status.say("Click around the embryo in the viewer, and double-click to finish.")

    def _set_outline(self, outline: Polygon) -> None:
        if not self.shown:
            return
        try:
            check_outline(outline, self.shown.frame)
        except InputError as error:
            self.status.say(str(error))
        else:
            self._correct(outline=tuple((y, x) for y, x in outline.round(1).tolist()))
