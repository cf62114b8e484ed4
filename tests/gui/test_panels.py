import subprocess
import sys

import numpy as np
import pytest
import tifffile
from npe2 import PluginManifest
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QApplication, QFileDialog, QLineEdit, QWidget

from napari_mfish.gui import entries
from napari_mfish.gui.controls import ask_where_to_save


def test_finding_a_panel_loads_nothing_slow_on_the_gui_thread():
    script = (
        "import sys, napari_mfish.gui.entries; print({'cv2', 'napari_mfish.analysis'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_reader_works_where_there_is_no_qt(sample, save_planes, tmp_path):
    script = (
        "import sys; sys.modules['qtpy'] = None; from napari_mfish.gui.spread.reader import get_reader; "
        "print(len(get_reader(sys.argv[1])(sys.argv[1])))"
    )
    dapi = save_planes(sample, tmp_path)
    assert int(subprocess.check_output([sys.executable, "-c", script, dapi])) >= 6


def test_only_panels_are_found(qapp):
    assert entries.EmbryoPanel.__name__ == "EmbryoPanel"
    with pytest.raises(AttributeError):
        entries.Missing  # noqa: B018


def test_the_menu_and_python_give_a_dock_one_name():
    """Or the menu would open a second main panel on the same layers."""
    manifest = PluginManifest.from_distribution("napari-mfish")
    assert manifest.display_name == manifest.name


def test_a_saved_name_gets_its_suffix_and_replaces_no_file_unasked(qtbot, tmp_path):
    (tmp_path / "old.pdf").touch()
    typed, offered = ["old", "new"], []

    def answer():
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog) and typed:
            box = dialog.findChild(QLineEdit, "fileNameEdit")
            offered.append(box.text())
            box.setText(typed.pop(0))
            dialog.accept()

    qtbot.addWidget(parent := QWidget())
    timer = QTimer(parent, interval=50)
    timer.timeout.connect(answer)
    timer.start()
    assert (
        ask_where_to_save(parent, "Save", str(tmp_path / "case.pdf"), "PDF (*.pdf)") == tmp_path / "new.pdf"
    )
    assert offered == ["case.pdf", "old.pdf"]


def test_asking_the_reader_about_another_picture_loads_nothing_slow(tmp_path):
    tifffile.imwrite(picture := tmp_path / "cat.tif", np.zeros((8, 8), np.uint8))
    script = (
        "import sys; from napari_mfish.gui.spread.reader import get_reader; "
        "print(get_reader(sys.argv[1]), {'cv2', 'pandas', 'napari_mfish.result'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, picture], text=True).strip() == "None set()"
