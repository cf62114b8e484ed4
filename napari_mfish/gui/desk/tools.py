"""What the mouse does in the spread."""

from collections.abc import Iterator
from enum import Enum
from functools import partial
from typing import Any

import numpy as np
from qtpy.QtCore import QObject, Signal

from napari_mfish.gui.desk.spotlight import Spotlight
from napari_mfish.gui.spread.choice import Choice
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.spread.session import Session
from napari_mfish.result import Result
from napari_mfish.review import outlines
from napari_mfish.spread.axis import Points

_CLICK = 4  # px on the screen that the mouse may slip


class Tool(Enum):
    """Each with its name, its key, the mode of napari's layer, and how it is used."""

    SELECT = "Select", "", "pan_zoom", "Click a chromosome in the spread to inspect it."
    SPLIT = "Split", "S", "pan_zoom", "Draw a line in the spread where two chromosomes meet."
    JOIN = "Join", "J", "pan_zoom", "Drag in the spread from one piece of a chromosome to the other."
    UNTANGLE = "Untangle", "U", "pan_zoom", "Draw along one chromosome from tip to tip, through its crossing."
    ADD = "Add", "M", "pan_zoom", "Click a chromosome that was missed, or draw along it."
    BRUSH = "Brush", "B", "paint", "Paint in the spread with the colour that you click in the panel."
    FILL = (
        "Fill",
        "",
        "fill",
        "Click a patch in the spread to give it the colour that you click in the panel.",
    )
    ERASE = "Erase", "E", "erase", "Rub out pixels in the spread."

    def __init__(self, title: str, key: str, mode: str, hint: str) -> None:
        self.title, self.key, self.mode, self.hint = title, key, mode, hint

    @property
    def draws(self) -> bool:
        return self.mode == "pan_zoom" and self is not Tool.SELECT


class Tools(QObject):
    picked = Signal()
    clicked = Signal()  # in the spread, which has taken the keyboard

    def __init__(self, session: Session, spotlight: Spotlight) -> None:
        super().__init__(session)
        self._session, self._spotlight = session, spotlight
        self.tool = Tool.SELECT
        callbacks, drag = session.viewer.mouse_drag_callbacks, self._drag
        callbacks.append(drag)
        self.destroyed.connect(lambda: drag in callbacks and callbacks.remove(drag))
        session.changed.connect(self._watch_mode)
        session.turned.connect(partial(self._pick, Tool.SELECT))  # or the first click could change the cell

    def pick(self, tool: Tool) -> None:
        self._session.bring_forward()
        self._session.when_caught_up(partial(self._pick, tool))

    def _pick(self, tool: Tool) -> None:
        workspace, usable = self._session.workspace, self._session.result or tool is Tool.SELECT
        for layer in workspace.layers(Role.LABELS) if workspace and usable else ():
            layer.mode = tool.mode
            layer.mouse_pan = tool is Tool.SELECT
            if tool in (Tool.BRUSH, Tool.FILL) and (chromosome := self._session.choice.chromosome):
                layer.selected_label = chromosome.label
            self.tool = tool
        self.picked.emit()

    def _watch_mode(self) -> None:
        if (layer := self._session.labels_layer) is not None:
            layer.events.mode.connect(self._follow_mode)
            layer.bind_key("Escape", lambda _: self.pick(Tool.SELECT), overwrite=True)

    def _follow_mode(self, event: Any) -> None:
        """napari's own buttons and keys choose tools too."""
        self.tool = next((tool for tool in Tool if tool.mode == event.mode), Tool.SELECT)
        self.picked.emit()

    def _drag(self, viewer: Any, event: Any) -> Iterator[None]:
        layer, active = self._session.labels_layer, viewer.layers.selection.active
        if layer is None or not layer.visible or event.button != 1 or (active and active.mode != "pan_zoom"):
            return
        tool = self.tool if active is layer else Tool.SELECT
        start, slipped, line = np.array(event.pos), False, [layer.world_to_data(event.position)]
        yield
        while event.type == "mouse_move":
            slipped |= np.hypot(*(event.pos - start)) > _CLICK
            line.append(layer.world_to_data(event.position))
            if tool.draws:
                self._spotlight.draw(np.array(line))
            yield
        slipped |= np.hypot(*(event.pos - start)) > _CLICK
        line.append(layer.world_to_data(event.position))
        if tool.draws:
            self._apply(tool, np.array(line if slipped else line[:1], float))
        elif not slipped:
            self._select(np.array(line[0], float))
        self.clicked.emit()

    def _select(self, point: Points) -> None:
        """A second click on a crossing chooses the other chromosome."""
        under = outlines.chromosome_at(result, point) if (result := self._session.result) else []
        others = [c for c in under if c is not self._session.choice.chromosome]
        self._session.choose(Choice(next(iter(others or under), None)))

    def _apply(self, tool: Tool, line: Points) -> None:
        self._session.correct(partial(self._corrected, tool, line), then=partial(self.pick, Tool.SELECT))

    def _corrected(self, tool: Tool, line: Points, result: Result) -> Result:
        if tool is Tool.SPLIT:
            return outlines.split(result, line)
        if tool is Tool.JOIN:
            ends = [c for point in line[[0, -1]] for c in outlines.chromosome_at(result, point)[:1]]
            chosen = self._session.choice.chromosome
            return outlines.join(result, [chosen, *ends[:1]] if len(line) == 1 and chosen else ends)
        return (
            outlines.add(result, line[0])
            if tool is Tool.ADD and len(line) == 1
            else outlines.trace(result, line)
        )
