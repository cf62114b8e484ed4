"""The row in which the kit is chosen."""

from qtpy.QtWidgets import QComboBox, QWidget

from napari_mfish.errors import InputError
from napari_mfish.gui.controls import button, narrow, row, tipped
from napari_mfish.gui.spread.kit_editor import KitEditor
from napari_mfish.gui.spread.session import Session
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.kit_table import built_in_kits, known_kits


class KitChooser(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._kits: dict[str, Kit] = {}
        self.box = tipped(narrow(QComboBox()), "The probe kit that the slide was painted with.")
        self.edit_button = button(
            "Edit…", "Change the chosen kit, or with none chosen enter a new one.", self._edit
        )
        self.editor: KitEditor | None = None
        self.setLayout(layout := row(self.box, self.edit_button))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setStretch(0, 1)
        self.box.activated.connect(self._follow)
        session.turned.connect(self._follow)
        session.changed.connect(self._name_recognised)
        self._list()

    @property
    def name(self) -> str | None:
        return self.box.currentData()

    def teach(self) -> None:
        """Open the cell's own kit, with its table learned from the cell as it has been corrected."""
        session = self._session
        session.for_this_cell(lambda: self._open(session.result.kit if session.result else None).learn())

    def _edit(self) -> None:
        self._open(self._kits.get(self.name or ""))

    def _open(self, kit: Kit | None) -> KitEditor:
        self.editor = KitEditor(self, kit, self._session.workspace)
        self.editor.saved.connect(self._list)
        self.editor.open()
        return self.editor

    def _list(self, chosen: str | None = None) -> None:
        try:
            self._kits = known_kits()
        except InputError as error:
            self._kits = built_in_kits()
            self._session.status.say(str(error))
        self.box.clear()
        self.box.addItem("Automatic", None)
        for name in self._kits:
            self.box.addItem(name, name)
        self.box.setCurrentIndex(max(self.box.findData(chosen), 0))
        self._follow()

    def _follow(self) -> None:
        kit, workspace = self._kits.get(self.name or ""), self._session.workspace
        self.edit_button.setText("Edit…" if kit else "New…")
        if kit and workspace and not workspace.result:
            workspace.set_species(kit.chromosomes)
            self._session.layers_changed.emit()
        self._name_recognised()

    def _name_recognised(self) -> None:
        result = self._session.result
        self.box.setItemText(
            0, f"Automatic ({result.kit.name} here)" if result and result.kit else "Automatic"
        )
