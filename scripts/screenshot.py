"""Redraw the pictures of the README and of docs/karyotyping.md from the simulated sample."""

import time
from pathlib import Path

import napari
from PIL import Image
from qtpy.QtWidgets import QApplication

from napari_mfish.gui.launch import open_panel
from napari_mfish.karyotype.karyogram import draw_karyogram

IMAGES = Path(__file__).parents[1] / "docs" / "images"

viewer = napari.Viewer()
viewer.window.resize(1366, 740)
open_panel(viewer, [])
_, panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")
panel.analyse()
idle_rounds = 0
while idle_rounds < 50:
    QApplication.processEvents()
    time.sleep(0.01)
    idle_rounds += not panel.status.busy
viewer.reset_view()
viewer.window.screenshot(IMAGES / "karyotype.png", flash=False)
result = panel.workspace.result
karyogram = draw_karyogram(result.cell, result.spread, result.shifts, title=result.verdict)
Image.fromarray(karyogram).save(IMAGES / "karyogram.png")
