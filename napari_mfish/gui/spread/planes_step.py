"""The step that shows each paint's shift against DAPI, and lets the user nudge it."""

from functools import partial

from qtpy.QtWidgets import QDoubleSpinBox, QFormLayout, QWidget
from superqt.utils import signals_blocked

from napari_mfish.gui.controls import button, plain_label, row
from napari_mfish.gui.spread.step import Host, Step
from napari_mfish.gui.spread.workspace import Workspace
from napari_mfish.gui.turns import Stages


class PlanesStep(Step):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.boxes: dict[str, tuple[QDoubleSpinBox, QDoubleSpinBox]] = {}
        self.measure_button = button(
            "Measure the shifts",
            "Find how far each paint lies off DAPI, and forget your nudges.",
            self._measure,
        )
        self.channels_button = button(
            "Name the channels…", "Say which channel is which fluor.", host.name_channels
        )
        self._table = QWidget()
        self._rows = QFormLayout(self._table)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self.form.addRow(self._table)
        self.form.addRow(row(self.channels_button, self.measure_button))

    def refresh(self) -> None:
        workspace = self.host.workspace
        fluors = workspace.spread.fluors if workspace else ()
        if tuple(self.boxes) != fluors:
            self._build(fluors)
        for fluor, boxes in self.boxes.items():
            for box, value in zip(
                boxes, workspace.shifts.get(fluor, (0, 0)) if workspace else (), strict=False
            ):
                if box.value() != round(value, 1):
                    with signals_blocked(box):
                        box.setValue(value)

    def _build(self, fluors: tuple[str, ...]) -> None:
        while self._rows.rowCount():
            self._rows.removeRow(0)
        self.boxes = {
            fluor: (self._box(fluor, "↓ ", "below"), self._box(fluor, "→ ", "to the right of"))
            for fluor in fluors
        }
        for fluor, boxes in self.boxes.items():
            self._rows.addRow(plain_label(fluor), row(*boxes))

    def _box(self, fluor: str, arrow: str, where: str) -> QDoubleSpinBox:
        box = QDoubleSpinBox(
            minimum=-500, maximum=500, singleStep=0.5, decimals=1, prefix=arrow, keyboardTracking=False
        )
        box.setToolTip(f"How many pixels this paint lies {where} DAPI. The next analysis uses what you set.")
        box.valueChanged.connect(lambda: self._nudge(fluor))
        return box

    def _nudge(self, fluor: str) -> None:
        session, (down, right) = self.host.session, (box.value() for box in self.boxes[fluor])

        def moving() -> Stages:
            if workspace := session.workspace:
                workspace.nudged[fluor] = down, right
                yield from workspace.register(workspace.shifts | workspace.nudged)
                session.keep_edits()

        session.for_this_cell(partial(session.status.in_stages, moving()))

    def _measure(self) -> None:
        self.host.with_workspace(lambda workspace: workspace.nudged.clear())
        self.host.run_step(lambda steps: steps.shifts, Workspace.register)
