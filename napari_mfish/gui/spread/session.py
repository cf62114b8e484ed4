"""The case that is open, the cell that is shown, and every change to it."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from time import perf_counter
from typing import Any

import napari
from napari.layers import Layer
from qtpy.QtCore import QObject, QTimer, Signal

from napari_mfish.errors import InputError, UnclearChannels
from napari_mfish.gui.arrivals import are_arriving
from napari_mfish.gui.docks import held_still, prepare_shapes, remove_layers
from napari_mfish.gui.spread.autosave import Autosave
from napari_mfish.gui.spread.filling import fill_cell, fill_result
from napari_mfish.gui.spread.layer_data import TO_OPEN, Role, Tag
from napari_mfish.gui.spread.watch import Watch
from napari_mfish.gui.spread.workspace import Workspace, tag_of
from napari_mfish.gui.status import WorkStatus
from napari_mfish.gui.turns import PAUSE, Stages, meanwhile, run_through, turn
from napari_mfish.io.cases import Listed, list_cells
from napari_mfish.io.open_cell import OpenCell
from napari_mfish.karyotype.chromosome import Chromosome, Places
from napari_mfish.result import Result
from napari_mfish.review.changes import carry_over
from napari_mfish.review.queue import Doubt
from napari_mfish.review.rereading import rehearse
from napari_mfish.review.strokes import repaint
from napari_mfish.spread.spread import Spread

_DRAWN = 150  # ms
_SLOW = 0.035  # seconds
_KEPT_LOADED = 12  # cells, with their undo history


@dataclass(frozen=True, eq=False)
class Choice:
    """What the user is looking at: a stretch of a chromosome, and the question that led there, if any.

    A question about something that is no chromosome yet comes with its `patch`.
    """

    chromosome: Chromosome | None = None
    start: float = 0
    stop: float = 1
    doubt: Doubt | None = None
    patch: Places | None = None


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
        self._once_drawn.timeout.connect(lambda: self.workspace and self.workspace.show_confidence())

    @property
    def result(self) -> Result | None:
        return self.cell.result if self.cell else None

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
                    _load(candidate)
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

        self._asked = cell
        self.status.run(load, arrive)

    def use_spread(self, cell: OpenCell, spread: Spread) -> None:
        """The `cell`'s images, read again with other names for their channels."""
        self.catch_up()
        cell.spread = spread
        cell.load()
        run_through(self._turn_to(cell))

    def step(self, by: int) -> None:
        """To the next cell or the one before, passing one that could not be read."""
        start = self._asked if self._asked in self.cells else self.cell
        if start and 0 <= (place := self.cells.index(start) + by) < len(self.cells):
            self.show(self.cells[place])

    def correct(self, correction: Callable[[Result], Result]) -> bool:
        """Apply a correction to the current cell, or say why it cannot be done."""
        self.catch_up()
        return self._correct(correction)

    def put_analysis(self, cell: OpenCell, result: Result) -> Stages:
        self.catch_up()
        cell.do(carry_over(cell.result, result) if cell.result else result)
        if cell is self.cell and self.workspace:
            yield from self._fill(fill_result(self.workspace, cell.result))
        self.autosave.save(cell)
        if cell is self.cell:
            self._take_result()
        yield
        yield from self._telling(cell, later=False)
        if cell is self.cell:
            yield from self._come_forward()

    def undo(self) -> None:
        self._travel(redo=False)

    def redo(self) -> None:
        self._travel(redo=True)

    def choose(self, choice: Choice, *, find: bool = False) -> None:
        self.status.finish_stages()
        gone = choice.chromosome and not (self.result and choice.chromosome in self.result.chromosomes)
        self.choice = Choice() if gone else choice
        self.chosen.emit(find)

    def bring_forward(self) -> None:
        if self.workspace and self.result:
            self.brought_forward.emit()
            self.workspace.bring_forward(self.workspace.label_layer(Role.LABELS))

    def show_whole_spread(self) -> None:
        if self.workspace and self.result:
            self.workspace.zoom_to(self.result.labels > 0)
        else:
            self.viewer.reset_view()

    def commit(self, cell: OpenCell, *, took: float = 0) -> None:
        """Save and show a change to `cell`, which it `took` so many seconds to work out."""
        began = perf_counter() - took
        with turn():
            self.status.finish_stages()
            self.autosave.save(cell)
            if cell is self.cell:
                self._take_result()
            self.status.in_stages(self._telling(cell, later=perf_counter() - began > _SLOW))

    def keep_edits(self) -> None:
        """Save the mask, the training pixels, the region and the nudges as the layers have them."""
        self.status.finish_stages()
        if self.cell and self.workspace and (edits := self.workspace.edits()).differs(self.cell.edits):
            self.cell.edits = edits
            self.autosave.save(self.cell)

    def catch_up(self) -> None:
        """Take in what was done to the layers: strokes, edits, and spreads that were dropped or removed."""
        self._look_at_layers()
        self.status.finish_stages()

    def when_caught_up(self, action: Callable[[], object]) -> None:
        """Like `catch_up` and then `action`, but layers that are being filled may take their time."""
        self.status.when_free(self._look_at_layers)
        self.status.when_free(partial(self.status.when_free, action))

    def _look_when_free(self) -> None:
        """Looking finishes the layers that are being filled, which would make one long stall of it."""
        (self._watch.look_soon if self.status.staging else self._look_at_layers)()

    def _look_at_layers(self) -> None:
        if are_arriving():
            return self._watch.look_soon()
        self.status.finish_stages()
        self._take_in_painting()
        if (workspace := self.workspace) and not workspace.layers():
            self.cell = self.workspace = None
            self._show_result()
            self.turned.emit()
            self.listed.emit()
        own = workspace.spread if workspace else None
        tags = {
            tag.spread: tag
            for layer in self.viewer.layers
            if (tag := tag_of(layer)) and tag.spread is not own
        }
        more = {
            layer: layer.metadata.pop(TO_OPEN) for layer in self.viewer.layers if TO_OPEN in layer.metadata
        }
        if tags or more:
            self.status.in_stages(self._take_in_arrivals(list(tags.values()), more))
        self.layers_changed.emit()

    def _take_in_arrivals(self, tags: list[Tag], more: dict[Layer, Path]) -> Stages:
        """`more` are the layers that show only the beginning of a file or a folder."""
        with held_still(self.viewer), self._watch.looking_away():
            yield from remove_layers(self.viewer, [layer for layer in more if not tag_of(layer)])
            cell = (yield from self._adopt(tags)) if tags else None
        if cell:
            yield from self._turn_to(cell)
        if more:
            self.open(list(dict.fromkeys(more.values())))

    def _take_in_painting(self) -> None:
        workspace, (strokes, edited) = self.workspace, self._watch.take()
        if workspace and workspace.layers():
            if edited:
                self.keep_edits()
            labels = workspace.data(Role.LABELS) if strokes else None
            if labels is not None and labels.shape == workspace.spread.shape:
                self._correct(partial(repaint, labels=labels))

    def _correct(self, correction: Callable[[Result], Result]) -> bool:
        if not (self.cell and (old := self.result)):
            return False
        began = perf_counter()
        try:
            new = correction(old)
        except InputError as error:
            self.status.say(str(error))
            self._show_result()
            return False
        if new is not old:
            self.cell.do(new)
            if not self.status.busy:
                self.status.say("")
            self.commit(self.cell, took=perf_counter() - began)
        return True

    def _travel(self, *, redo: bool) -> None:
        self.catch_up()
        if self.cell and (history := self.cell.history) and (history.can_redo if redo else history.can_undo):
            (history.redo if redo else history.undo)()
            self.commit(self.cell)

    def _adopt(self, tags: list[Tag]) -> Generator[Any, None, OpenCell]:
        """Spreads whose layers napari has added. The last is shown, and the others wait in the list."""
        known, cells = {cell.key: cell for cell in self.cells}, []
        for tag in tags:
            layers = Workspace(self.viewer, tag.spread)
            cell = yield from meanwhile(partial(OpenCell.of, tag.spread))
            cells.append(cell := known.get(cell.key, cell))
            cell.spread = cell.spread or tag.spread
            cell.truth = next((layer.data for layer in layers.layers(Role.TRUTH)), cell.truth)
            if tag is tags[-1]:
                try:
                    yield from meanwhile(partial(_load, cell))
                except InputError as error:
                    self.status.say(str(error))
                    cell.start_afresh()
            if tag is not tags[-1] or cell.spread is not tag.spread:
                yield from remove_layers(self.viewer, layers.layers())
        self._list(cells, beside=True)
        return cells[-1]

    def _list(self, cells: list[OpenCell], *, beside: bool) -> None:
        """Single files join the open case if they lie with its files. Cells of two people must never mix."""
        folders = {cell.image_folder for cell in self.cells} - {None}
        staying = self.cells if beside and all(cell.image_folder in folders for cell in cells) else []
        self.cells = list({cell.key: cell for cell in (*staying, *cells)}.values())
        self.listed.emit()

    def _turn_to(self, cell: OpenCell) -> Stages:
        self._take_in_painting()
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
        self._show_result()
        self.turned.emit()
        self.listed.emit()
        yield from self._come_forward()

    def _come_forward(self) -> Stages:
        yield
        if self.workspace and self.result:
            self.workspace.bring_forward(self.workspace.label_layer(Role.LABELS))
            yield PAUSE
            self.brought_forward.emit()
            yield
        self.show_whole_spread()

    def _fill(self, stages: Stages) -> Stages:
        self.choice = Choice()
        self.chosen.emit(False)
        with held_still(self.viewer), self._watch.looking_away():
            yield from stages
            if result := self.result:
                yield from chain.from_iterable(prepare(result) for prepare in self.preparations)
        yield

    def _telling(self, cell: OpenCell, *, later: bool) -> Stages:
        """The layers cannot wait, or a stroke could be painted over. The other views can."""
        if later:
            yield PAUSE
        if cell is self.cell:
            self._tell()
        self.listed.emit()

    def _show_result(self) -> None:
        self._take_result()
        self._tell()

    def _tell(self) -> None:
        self.changed.emit()
        self.chosen.emit(False)

    def _take_result(self) -> None:
        result, workspace = self.result, self.workspace
        before = workspace.result if workspace else None
        if workspace:
            with self._watch.looking_away():
                run_through(fill_result(workspace, result))
        if result is not before or result is None:
            self._once_drawn.start()
            new = [c for c in result.chromosomes if c not in before.chromosomes] if result and before else []
            stays = result is not None and self.choice.chromosome in result.chromosomes
            self.choice = Choice(new[0] if 0 < len(new) < 5 else self.choice.chromosome if stays else None)


def _load(cell: OpenCell) -> None:
    """With the compiled code that showing and correcting it will need."""
    cell.load()
    if cell.result:
        rehearse(cell.result)
    if cell.edits.region:
        prepare_shapes()
