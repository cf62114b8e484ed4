"""Where napari finds the panels. What they build on takes seconds to load, so a worker thread loads it."""

from functools import cache, partial
from importlib import import_module
from typing import Any

from napari_mfish.gui.docks import prepare_layers
from napari_mfish.gui.work import wait_for

_PACKAGES = {"SpreadPanel": "spread", "ComparePanel": "compare", "EmbryoPanel": "embryo"}


@cache
def __getattr__(name: str) -> Any:
    if name not in _PACKAGES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return wait_for(partial(_load, name), "Loading the panel…")


def _load(name: str) -> Any:
    prepare_layers()
    if name == "EmbryoPanel":
        from napari_mfish.gui.embryo.models import shipped_models

        shipped_models()
    return getattr(import_module(f"{__package__}.{_PACKAGES[name]}.panel"), name)
