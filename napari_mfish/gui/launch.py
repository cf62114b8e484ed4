"""Starting napari with the M-FISH panel docked."""

from collections.abc import Sequence
from pathlib import Path

import napari


def open_panel(viewer: napari.Viewer, paths: Sequence[Path]) -> None:
    """Dock the panel, and open the spreads in `paths`, or else the sample."""
    _, panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")
    if paths:
        panel.open(paths)
    else:
        viewer.open_sample("napari-mfish", "spread")


def run_viewer(paths: Sequence[Path]) -> None:
    open_panel(napari.Viewer(title="napari-mfish"), paths)
    napari.run()
