"""The case that is open, the cell that is shown, and every change to it."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import napari
from napari.layers import Layer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_mfish.errors import InputError, UnclearChannels
from napari_mfish.gui.arrivals import are_arriving
from napari_mfish.gui.docks import held_still
from napari_mfish.gui.runner import Runner
from napari_mfish.gui.spread.autosave import Autosave
from napari_mfish.gui.spread.choice import Choice
from napari_mfish.gui.spread.filling import fill_cell, fill_result
from napari_mfish.gui.spread.intake import Newcomers, load_cell
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.watch import Watch
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import PAUSE, Stages, meanwhile, run_through
from napari_mfish.io.cases import Listed, list_cells
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.result import Result
from napari_mfish.review.changes import carry_over
from napari_mfish.review.strokes import repaint
from napari_mfish.spread.spread import Spread

_DRAWN = 150  # ms
_KEPT_LOADED = 12  # cells, with their undo history


class Session(QObject):
    listed = Signal()  # the cells, or what is known of one of them
    turned = Signal()  # to another cell, or to none
    changed = Signal()  # the result
    chosen = Signal(bool)  # whether to find the choice in the spread
    layers_changed = Signal()
    channels_unclear = Signal(object, str)  # the cell, and why
    brought_forward = Signal()  # the result, over whatever else was shown

    def __init__(self, parent: QObject, viewer: napari.Viewer, status: WorkStatus) -> None:
        super().__init__(parent)
        self.viewer, self.status = viewer, status
        self.cells: list[OpenCell] = []
        self.cell: OpenCell | None = None
        self.seen: OpenCell | None = None  # the one in the views, which lags while the layers are filled
        self.workspace: Workspace | None = None
        self.choice = Choice()
        self.autosave = Autosave(self)
        self.autosave.moved.connect(status.say)
        self._asked: OpenCell | None = None
        self._recent: deque[OpenCell] = deque()
        self.preparations: list[Callable[[Result], Stages]] = []  # what views do before they are told
        self._watch = Watch(self, viewer, self.undo, self.redo)
        self._watch.due.connect(self._look_when_free)
        # The confidence layer is mostly hidden, so it follows a correction once that has been drawn.
        self._once_drawn = QTimer(self, singleShot=True, interval=_DRAWN)
        self._once_drawn.timeout.connect(self._follow_with_confidence)
        self._aside = Runner(self)

    @property
    def result(self) -> Result | None:
        return self.cell.result if self.cell else None

    @property
    def labels_layer(self) -> Layer | None:
        """The one that shows the result."""
        return self.workspace.find(Role.LABELS) if self.workspace and self.result else None

    def open(self, paths: Sequence[Path]) -> None:
        """Make the spreads and results in `paths` the case."""

        def show(found: tuple[list[Listed], list[str]]) -> None:
            cells, messages = found
            if not cells and not messages:
                messages = [f"There is no spread and no result in {', '.join(map(str, paths))}."]
            if cells:
                known = {(cell.key, cell.folder): cell for cell in self.cells}
                opened = [known.get(((c.name, c.fingerprint), c.folder)) or OpenCell(c) for c in cells]
                self._list(opened, beside=not any(path.is_dir() for path in paths))
                self.show(opened[0], messages, otherwise=opened[1:])
            else:
                self.status.say("\n".join(messages))

        self.when_caught_up(partial(self.status.run, partial(list_cells, paths), show))

    def show(self, cell: OpenCell, messages: Sequence[str] = (), otherwise: Sequence[OpenCell] = ()) -> None:
        """Turn to `cell`, or if it cannot be read to the first of `otherwise` that can."""
        said = list(messages)

        def load(_: object) -> OpenCell | None:
            for candidate in (cell, *otherwise):
                try:
                    load_cell(candidate)
                except InputError as error:
                    said.append(str(error))
                    if isinstance(error, UnclearChannels):
                        self.channels_unclear.emit(candidate, str(error))
                        break
                else:
                    return candidate
            return None

        def arrive(loaded: OpenCell | None) -> Stages:
            if loaded:
                yield from self._turn_to(loaded)
            self.listed.emit()
            self.status.say("\n".join(said))

        def start() -> None:
            self._asked = cell
            self.status.run(load, arrive)

        self.when_caught_up(start)

    def use_spread(self, cell: OpenCell, spread: Spread, then: Callable[[], object]) -> None:
        """The `cell`'s images, read again with other names for their channels."""

        def turning() -> Stages:
            cell.spread = spread
            yield from meanwhile(partial(load_cell, cell))
            yield from self._turn_to(cell)
            then()

        self.when_caught_up(partial(self.status.in_stages, turning()))

    def step(self, by: int) -> None:
        """To the next cell or the one before, passing one that could not be read."""

        def go() -> None:
            start = self._asked if self._asked in self.cells else self.cell
            if start and 0 <= (place := self.cells.index(start) + by) < len(self.cells):
                self.show(self.cells[place])

        self.when_caught_up(go)

    def correct(
        self, correction: Callable[[Result], Result], then: Callable[[], object] = lambda: None
    ) -> None:
        """Apply a correction to the current cell and `then` go on, or say why it cannot be done."""

        def correcting() -> Stages:
            if (yield from self._correcting(correction)):
                then()

        self.for_this_cell(partial(self.status.in_stages, correcting()))

    def put_analysis(self, cell: OpenCell, result: Result) -> Stages:
        if old := cell.result:
            result = yield from meanwhile(partial(carry_over, old, result))
        cell.do(result)
        yield from self.committing(cell)
        if cell is self.cell:
            yield from self.coming_forward()

    def undo(self) -> None:
        self._travel(redo=False)

    def redo(self) -> None:
        self._travel(redo=True)

    def choose(self, choice: Choice, *, find: bool = False) -> None:
        def take() -> None:
            gone = choice.chromosome and not (self.result and choice.chromosome in self.result.chromosomes)
            self.choice = Choice() if gone else choice
            self.chosen.emit(find)

        self.for_this_cell(take)

    def bring_forward(self) -> None:
        def bringing() -> Stages:
            if self.workspace and self.result:
                yield from self.workspace.bringing_forward(Role.LABELS)
                self.brought_forward.emit()

        self.when_caught_up(partial(self.status.in_stages, bringing()))

    def show_whole_spread(self) -> None:
        if self.workspace and self.result:
            self.workspace.zoom_to(self.result.labels > 0)
        else:
            self.viewer.reset_view()

    def committing(self, cell: OpenCell) -> Stages:
        """Save and show a change to `cell`."""
        self.autosave.save(cell)
        if cell is self.cell and (workspace := self.workspace):
            yield from meanwhile(partial(_work_out, cell.result))
            if not workspace.shows_analysis_of(cell.result):
                yield from self._fill(fill_result(workspace, cell.result))
            yield from self._showing_result()
        self.listed.emit()

    def coming_forward(self) -> Stages:
        yield
        if self.workspace and self.result:
            yield from self.workspace.bringing_forward(Role.LABELS)
            yield PAUSE
            self.brought_forward.emit()
            yield
        self.show_whole_spread()

    def keep_edits(self) -> None:
        """Save the mask, the training pixels, the region and the nudges as the layers have them."""
        if self.cell and self.workspace and (edits := self.workspace.edits()).differs(self.cell.edits):
            self.cell.edits = edits
            self.autosave.save(self.cell)

    def when_caught_up(self, action: Callable[[], object]) -> None:
        """Once the layers are filled, and what was done to them is taken in: strokes, edits, and drops."""

        def look_first() -> None:
            if self._watch.is_due:
                self._look_at_layers()
            self.status.when_free(action)

        self.status.when_free(look_first)

    def for_this_cell(self, action: Callable[[], object]) -> None:
        """Like `when_caught_up`, but not if another cell has come meanwhile: the user has not seen that."""
        seen = self.seen
        self.when_caught_up(lambda: self.cell is seen and action())

    def _look_when_free(self) -> None:
        (self._watch.look_soon if self.status.staging else self._look_at_layers)()

    def _look_at_layers(self) -> None:
        if are_arriving():
            return self._watch.look_soon()
        if (workspace := self.workspace) and not workspace.layers():
            self.cell = self.workspace = None
            run_through(self._showing_result())
            self.turned.emit()
            self.listed.emit()
        if any(painted := self._watch.take()):
            self.status.in_stages(self._taking_in_painting(*painted))
        if newcomers := Newcomers.take(self.viewer, workspace.spread if workspace else None):
            self.status.in_stages(self._taking_in(newcomers))
        self.layers_changed.emit()

    def _taking_in(self, newcomers: Newcomers) -> Stages:
        with held_still(self.viewer), self._watch.looking_away():
            cells = yield from newcomers.adopting(self.cells, self.status.say)
        if cells:
            self._list(cells, beside=True)
            yield from self._turn_to(cells[-1])
        if newcomers.paths:
            self.open(newcomers.paths)

    def _taking_in_painting(self, strokes: bool, edited: bool) -> Stages:
        if (workspace := self.workspace) and workspace.layers():
            if edited:
                self.keep_edits()
            if strokes and (labels := workspace.take_labels()) is not None:
                yield from self._correcting(partial(repaint, labels=labels))

    def _correcting(self, correction: Callable[[Result], Result]) -> Generator[Any, None, bool]:
        if not ((cell := self.cell) and (old := self.result)):
            return False
        try:
            new = yield from meanwhile(partial(correction, old))
        except InputError as error:
            self.status.say(str(error))
            yield from self._showing_result()
            return False
        if new is not old:
            cell.do(new)
            self.status.forget()
            yield from self.committing(cell)
        return True

    def _travel(self, *, redo: bool) -> None:
        def travelling() -> Stages:
            history = self.cell.history if self.cell else None
            if self.cell and history and (history.can_redo if redo else history.can_undo):
                (history.redo if redo else history.undo)()
                yield from self.committing(self.cell)

        self.for_this_cell(partial(self.status.in_stages, travelling()))

    def _list(self, cells: list[OpenCell], *, beside: bool) -> None:
        """Single files join the open case if they lie with its files. Cells of two people must never mix."""
        folders = {cell.image_folder for cell in self.cells} - {None}
        staying = self.cells if beside and all(cell.image_folder in folders for cell in cells) else []
        self.cells = list({cell.key: cell for cell in (*staying, *cells)}.values())
        self.listed.emit()

    def _turn_to(self, cell: OpenCell) -> Stages:
        yield from self._taking_in_painting(*self._watch.take())
        if cell.spread is None:
            return self.show(cell)
        workspace = self.workspace = self.workspace or Workspace(self.viewer, cell.spread)
        shown = cell is self.cell and workspace.spread is cell.spread and workspace.layers(Role.CHANNEL)
        self.cell = self._asked = cell
        self._recent = deque([*(other for other in self._recent if other is not cell), cell])
        while len(self._recent) > _KEPT_LOADED:
            self._recent.popleft().unload()
        images = () if shown else fill_cell(workspace, cell.spread, cell.truth, cell.edits)
        yield from self._fill(chain(images, fill_result(workspace, cell.result)))
        yield from self._showing_result()
        self.turned.emit()
        self.listed.emit()
        yield from self.coming_forward()

    def _fill(self, stages: Stages) -> Stages:
        self.choice = Choice()
        self.chosen.emit(False)
        before = len(self.viewer.layers)
        with held_still(self.viewer), self._watch.looking_away():
            yield from stages
            yield from self._preparing_views()
        if len(self.viewer.layers) > before:
            yield PAUSE  # drawing them for the first time is enough for one repaint

    def _preparing_views(self) -> Stages:
        if result := self.result:
            for prepare in self.preparations:
                yield from prepare(result)

    def _showing_result(self) -> Stages:
        result, workspace = self.result, self.workspace
        before = workspace.result if workspace else None
        if workspace:
            with self._watch.looking_away():
                yield from fill_result(workspace, result)
        if result is not before or result is None:
            self._once_drawn.start()
            self.choice = self.choice.after(before, result)
        yield
        yield from self._preparing_views()
        self.seen = self.cell
        self.changed.emit()
        yield
        self.chosen.emit(False)

    def _follow_with_confidence(self) -> None:
        if (workspace := self.workspace) and (result := workspace.result):
            self._aside.run(lambda _: result.confidence, lambda _: workspace.show_confidence(result))


def _work_out(result: Result | None) -> None:
    """Its label image and its findings take a while the first time."""
    if result:
        _ = result.labels, result.review_reasons
