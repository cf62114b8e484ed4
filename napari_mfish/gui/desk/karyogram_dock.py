"""The dock under the spread: the tools, and the karyogram."""

from functools import partial
from pathlib import Path

from qtpy.QtWidgets import QButtonGroup, QCheckBox, QComboBox, QPushButton, QVBoxLayout, QWidget

from napari_mfish.gui.controls import ask_where_to_save, button, elided_label, row, tipped
from napari_mfish.gui.desk.commands import Commands
from napari_mfish.gui.desk.karyogram_view import KaryogramView
from napari_mfish.gui.desk.pictures import Pictures
from napari_mfish.gui.desk.tools import Tool, Tools
from napari_mfish.gui.spread.layer_data import Role
from napari_mfish.gui.turns import PAUSE, Stages
from napari_mfish.io.exports import export_karyogram
from napari_mfish.karyotype.tiles import STYLES
from napari_mfish.review import classes

_IN_KARYOGRAM = "Drag to another class, or right-click."


class KaryogramDock(QWidget):
    def __init__(self, commands: Commands, tools: Tools, pictures: Pictures) -> None:
        super().__init__()
        self._session, self._tools = commands.session, tools
        self.view = KaryogramView(commands, pictures)
        self.tool_buttons: dict[Tool, QPushButton] = {}
        group = QButtonGroup(self)
        for tool in Tool:
            made = button(
                tool.title, f"{tool.hint} ({tool.key})" if tool.key else tool.hint, partial(tools.pick, tool)
            )
            made.setCheckable(True)
            group.addButton(made)
            self.tool_buttons[tool] = made
        self.flip_button = button(
            "Flip", "Turn the chosen chromosome upside down (F).", partial(commands.on_choice, classes.flip)
        )
        self.delete_button = button(
            "Delete", "Remove the chosen object as debris.", partial(commands.on_choice, classes.delete)
        )
        self.undo_button = button("Undo", "Take back the last correction (Ctrl+Z).", self._session.undo)
        self.redo_button = button("Redo", "Do it again (Ctrl+Shift+Z).", self._session.redo)
        self.hint = elided_label()
        self.look = tipped(QComboBox(), "How the chromosomes are coloured, here and in the spread.")
        for style, title in STYLES.items():
            self.look.addItem(title, style)
        self.straighten = tipped(QCheckBox("Straighten"), "Unbend each chromosome along its axis.")
        self.export_button = button("PNG…", "Export this karyogram at 300 dpi.", self._ask_to_export)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(2, 2, 2, 0)
        layout.setSpacing(2)
        edits = self.flip_button, self.delete_button, self.undo_button, self.redo_button
        for each in (*self.tool_buttons.values(), *edits):
            each.setMinimumWidth(36)
        layout.addLayout(row(*self.tool_buttons.values(), *edits))
        layout.addWidget(self.view, 1)
        layout.addLayout(foot := row(self.hint, self.look, self.straighten, self.export_button))
        foot.setStretch(0, 1)
        self.setStyleSheet("QPushButton:checked {background: #0078d4; color: white}")
        self.look.activated.connect(self._restyle)
        self.straighten.clicked.connect(self._restyle)
        for signal in (tools.picked, self._session.changed):
            signal.connect(self._refresh)
        self._refresh()

    def export(self, path: Path) -> None:
        result, status = self._session.result, self._session.status
        style, straighten = self.view.style_name, self.view.straighten
        if result and result.cell:
            status.run(
                lambda _: export_karyogram(result, path, style=style, straighten=straighten),
                lambda _: status.say(f"Saved {path}."),
            )

    def _ask_to_export(self) -> None:
        name = f"{self._session.cell.key[0]}.png" if self._session.cell else ""
        if path := ask_where_to_save(self, "Export the karyogram", name, "PNG (*.png)"):
            self.export(path)

    def _restyle(self) -> None:
        self._session.status.in_stages(self._restyling())

    def _restyling(self) -> Stages:
        self.view.style_name, self.view.straighten = self.look.currentData(), self.straighten.isChecked()
        self.view.setFocus()
        if result := self._session.result:
            yield from self.view.cut_tiles(result)
        self.view.refresh()
        yield PAUSE
        if workspace := self._session.workspace:
            for layer in workspace.layers(Role.LABELS):
                layer.contour = int(self.view.style_name != "pseudocolour")

    def _refresh(self) -> None:
        tool, cell = self._tools.tool, self._session.cell
        history = cell.history if cell else None
        self.tool_buttons[tool].setChecked(True)
        last = history.current.review.corrections[-1:] if history else ()
        self.hint.setText(tool.hint if tool is not Tool.SELECT else f"{last[0]}." if last else _IN_KARYOGRAM)
        self.undo_button.setEnabled(bool(history and history.can_undo))
        self.redo_button.setEnabled(bool(history and history.can_redo))
        self.export_button.setEnabled(bool(history and history.current.cell))
