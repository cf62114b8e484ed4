"""Redraw the manual's pictures from the simulated samples. It needs a display, or xvfb-run."""

import os
import tempfile
import time
from pathlib import Path

import napari
import numpy as np
import tifffile
from PIL import Image
from qtpy.QtWidgets import QApplication, QWidget

from napari_mfish.gui.launch import start_viewer
from napari_mfish.gui.runner import any_work
from napari_mfish.karyotype.karyogram import draw_karyogram
from napari_mfish.samples.embryo import simulate_collection
from napari_mfish.samples.spread import simulate_spread

IMAGES = Path(__file__).parents[1] / "docs" / "images"
KARYOTYPES = ["46,XY,t(9;22)", "46,XY,t(9;22)", "46,XY", "45,XY,-7,t(9;22)"]


def settle() -> None:
    quiet_rounds = 0
    while quiet_rounds < 50:
        QApplication.processEvents()
        time.sleep(0.01)
        quiet_rounds = 0 if any_work() else quiet_rounds + 1


def save(widget: QWidget, name: str) -> None:
    settle()
    widget.grab().save(str(path := IMAGES / f"{name}.png"))
    Image.open(path).convert("RGB").save(path, optimize=True)


def spreads(scratch: Path) -> None:
    (slide := scratch / "slide").mkdir()
    for number, karyotype in enumerate(KARYOTYPES, 1):
        cell = simulate_spread(karyotype=karyotype, seed=2 + number)
        told = {"axes": "CYX", "Channel": {"Name": ["DAPI", *cell.spread.fluors]}}
        tifffile.imwrite(
            slide / f"cell {number}.ome.tif", np.stack([cell.spread.dapi, *cell.spread.paints]), metadata=told
        )
        tifffile.imwrite(slide / f"cell {number}_truth.tif", cell.truth)
    viewer, panel = start_viewer()
    viewer.window.resize(1366, 720)
    for step in (lambda: panel.open([slide]), panel.analyse):
        step()
        settle()
    panel.desk.commands.step(-1)
    save(panel.window(), "correcting")
    panel.session.show_whole_spread()
    save(panel.window(), "karyotype")
    result = panel.session.result
    Image.fromarray(draw_karyogram(result.cell, result.spread, result.shifts, title=result.verdict)).save(
        IMAGES / "karyogram.png"
    )

    panel.tabs.setCurrentWidget(panel.case)
    panel.case.analyse_rest()
    settle()
    save(panel.window(), "case")
    panel.name_channels()
    settle()
    save(panel.channel_dialog, "channels")
    panel.channel_dialog.close()
    panel.kits.teach()
    settle()
    save(panel.kits.editor, "kit")
    panel.kits.editor.close()

    compare = viewer.window.add_plugin_dock_widget("napari-mfish", "Compare")[1]
    settle()
    compare.compare()
    settle()
    compare.grid.clicked.emit(1, *result.chromosomes[6].point_at(0.7).astype(int).tolist())
    settle()
    save(panel.window(), "comparing")
    viewer.close()


def embryos(scratch: Path) -> None:
    viewer = napari.Viewer()
    viewer.window.resize(1366, 720)
    panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Embryos")[1]
    viewer.open_sample("napari-mfish", "embryo")
    panel.annotate_button.click()
    settle()
    save(panel.window(), "embryo-panel")
    panel.open_paths([simulate_collection(scratch / "embryos", 24).parent])
    settle()
    save(panel.window(), "embryo-folder")
    viewer.close()


with tempfile.TemporaryDirectory() as folder:
    for name in ("RESULTS", "KITS", "CORRECTIONS"):
        os.environ[f"NAPARI_MFISH_{name}"] = str(Path(folder, name))
    spreads(Path(folder))
    embryos(Path(folder))
