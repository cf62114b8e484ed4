"""Where napari finds the panels and samples. They take seconds to load, so a worker thread loads them."""

from functools import cache, partial
from importlib import import_module
from typing import Any

from napari_mfish.gui.docks import prepare_layers
from napari_mfish.gui.runner import wait_for

_HOMES = {
    "SpreadPanel": "spread.panel",
    "ComparePanel": "compare.panel",
    "EmbryoPanel": "embryo.panel",
    **dict.fromkeys(
        ("simulated_spread", "vysis_male", "vysis_translocation", "asi_male", "psi_male"), "spread.samples"
    ),
    **dict.fromkeys(("simulated_embryo", "real_embryos"), "embryo.samples"),
}


@cache
def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return wait_for(partial(_load, name), "Loading napari-mfish…")


def _load(name: str) -> Any:
    prepare_layers()
    if name == "EmbryoPanel":
        from napari_mfish.gui.embryo.models import shipped_models

        shipped_models()
    return getattr(import_module(f"{__package__}.{_HOMES[name]}"), name)
