"""Starting napari with the M-FISH panel docked."""

from collections.abc import Sequence
from pathlib import Path

import napari

from napari_mfish.errors import InputError
from napari_mfish.gui.spread.reader import layers_of
from napari_mfish.gui.spread.samples import simulated_spread
from napari_mfish.io.images import find_spreads

_MOST_AT_ONCE = 20


def open_panel(viewer: napari.Viewer, paths: Sequence[Path]) -> None:
    """Dock the panel, and open the spreads in `paths`, or else the sample."""
    _, panel = viewer.window.add_plugin_dock_widget("napari-mfish", "Karyotype")
    files, problems = find_spreads(paths), []
    if len(files) > _MOST_AT_ONCE:
        problems.append(f"Opened the first {_MOST_AT_ONCE} of {len(files)} spreads.")
    if paths and not files:
        problems.append(f"There is no TIFF image in {', '.join(map(str, paths))}.")
    layers = [] if paths else simulated_spread()
    for file in files[:_MOST_AT_ONCE]:
        try:
            layers += layers_of(file.resolve())
        except InputError as error:
            problems.append(str(error))
    for data, options, kind in layers:
        getattr(viewer, f"add_{kind}")(data, **options)
    panel.status.say("\n".join(problems))


def run_viewer(paths: Sequence[Path]) -> None:
    open_panel(napari.Viewer(title="napari-mfish"), paths)
    napari.run()
