"""`napari-mfish [PATH...]`: the viewer."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from napari_mfish.errors import InputError


def view(
    paths: Annotated[list[Path] | None, typer.Argument(help="Spreads, or folders of them.")] = None,
) -> None:
    """Open the viewer with the panel docked: on the given spreads, or on a simulated one."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        if paths:
            raise InputError("There is no display for the viewer. `napari-mfish classify` works without one.")
        return _classify_sample()
    if not any(find_spec(binding) for binding in ("PySide6", "PyQt6", "PyQt5")):
        raise InputError("The viewer needs Qt. Install it with: pip install 'napari-mfish[app]'")
    from napari_mfish.gui.launch import run_viewer

    run_viewer(paths or [])


def _classify_sample() -> None:
    from napari_mfish.analysis import analyse
    from napari_mfish.io.results import holds_work, write_result
    from napari_mfish.samples.spread import built_in_sample

    typer.echo("There is no display, so the simulated sample is analysed here.")
    result, folder = analyse(built_in_sample().spread), Path("out", "sample").resolve()
    if not holds_work(folder):
        write_result(result, folder)
    typer.echo(f"{result.iscn}\nThe pictures are {folder / 'preview.png'} and {folder / 'karyogram.png'}.")
