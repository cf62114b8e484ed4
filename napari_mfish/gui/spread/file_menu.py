"""Files that are dropped on the viewer, or chosen in its File menu, while the panel is open."""

from pathlib import Path
from typing import Any

from napari_mfish.gui.docks import canvas_of
from napari_mfish.gui.runner import wait_for
from napari_mfish.gui.spread.session import Session
from napari_mfish.io.finding import holds_cells


def take_spreads_first(session: Session) -> None:
    """napari would ask for a reader, and add new layers, which takes three times as long as refilling ours.

    It has no public hook for this. `viewer.open` is left as it is, and so is Open with Plugin.
    """
    canvas = canvas_of(session.viewer)

    def open_files(filenames: list[str], *more: Any, **options: Any) -> None:
        paths = [path for path in map(Path, filenames) if path.exists() and path.name != "Thumbs.db"]
        if not options.get("choose_plugin") and wait_for(lambda: any(map(holds_cells, paths)), "Looking…"):
            session.open(paths)
        else:
            type(canvas)._qt_open(canvas, filenames, *more, **options)

    canvas._qt_open = open_files
    session.destroyed.connect(lambda: vars(canvas).pop("_qt_open", None))
