"""Starting napari with the M-FISH panel docked."""

from collections.abc import Sequence
from pathlib import Path

import napari

from napari_mfish.gui.spread.panel import SpreadPanel


def start_viewer() -> tuple[napari.Viewer, SpreadPanel]:
    viewer = napari.Viewer(title="napari-mfish")
    _, panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")
    return viewer, panel


def run_viewer(paths: Sequence[Path]) -> None:
    """Open the spreads in `paths`, or else the sample."""
    viewer, panel = start_viewer()
    if paths:
        panel.open(paths)
    else:
        viewer.open_sample("napari-mfish", "spread")
    napari.run()
