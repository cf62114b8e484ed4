"""The reader. napari asks it about every picture that anyone opens, so it imports little until it is used."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import napari

from napari_mfish.gui.layer_tuples import LayerData
from napari_mfish.io.finding import find_spreads, holds_cells
from napari_mfish.io.formats import module_of

T = TypeVar("T")
_NOTHING_TO_ADD = [(None,)]
_NAPARI_READS = ("tiff", "bitmap")


def get_reader(path: str | list[str]) -> Callable[[str | list[str]], list[Any]] | None:
    """Other pictures and folders are left to other readers."""
    ours = (module_of(p) not in ("", *_NAPARI_READS) or holds_cells(p) for p in _listed(path))
    return _read if _aside(lambda: all(ours), "Looking…") else None


def _aside(work: Callable[[], T], text: str) -> T:
    if napari.current_viewer() is None:
        return work()
    from napari_mfish.gui.runner import wait_for  # it needs Qt, which a napari without a window may lack

    return wait_for(work, text)


def _listed(path: str | list[str]) -> list[Path]:
    return [Path(file).absolute() for file in ([path] if isinstance(path, str) else path)]


def _layers_by_spread(path: str | list[str]) -> list[list[LayerData]]:
    from napari_mfish.gui.spread.file_layers import layers_of

    paths = {frozenset(find_spreads([p])) if p.is_file() else p: p for p in _listed(path)}.values()
    return list(map(layers_of, paths))


def _read(path: str | list[str]) -> list[Any]:
    if (viewer := napari.current_viewer()) is None:
        return list(chain(*_layers_by_spread(path))) or _NOTHING_TO_ADD
    from napari_mfish.gui.arrivals import paced
    from napari_mfish.gui.docks import prepare_layers

    def read() -> list[list[LayerData]]:
        prepare_layers()
        return _layers_by_spread(path)

    found = _aside(read, "Reading…")
    from napari_mfish.gui.spread.file_layers import not_yet_shown

    return paced([layer for layers in found for layer in not_yet_shown(layers, viewer)]) or _NOTHING_TO_ADD
