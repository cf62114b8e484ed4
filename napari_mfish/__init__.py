"""M-FISH karyotyping. The names load on first use, so that napari and the command line start at once."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from napari_mfish._version import __version__
from napari_mfish.errors import InputError

if TYPE_CHECKING:
    from napari_mfish.analysis import analyse
    from napari_mfish.io.images import read_labels, read_spread
    from napari_mfish.io.results import read_result, write_result
    from napari_mfish.result import Result
    from napari_mfish.settings import Settings
    from napari_mfish.spread.spread import Spread

__all__ = [
    "InputError",
    "Result",
    "Settings",
    "Spread",
    "__version__",
    "analyse",
    "read_labels",
    "read_result",
    "read_spread",
    "write_result",
]

_HOMES = {
    "Result": "result",
    "Settings": "settings",
    "Spread": "spread.spread",
    "analyse": "analysis",
    "read_labels": "io.images",
    "read_result": "io.results",
    "read_spread": "io.images",
    "write_result": "io.results",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
