"""One metaphase as it was captured."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Spread:
    """DAPI (y, x) and the paints (fluor, y, x), in the camera's grey levels."""

    name: str
    dapi: NDArray[Any]
    paints: NDArray[Any]
    fluors: tuple[str, ...]
    sources: tuple[Path, ...] = ()

    @property
    def shape(self) -> tuple[int, int]:
        return self.dapi.shape[0], self.dapi.shape[1]
