"""One metaphase as it was captured."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.spread.source import Source

_SMALLEST_SIDE = 64


@dataclass(frozen=True, eq=False)
class Spread:
    """DAPI (y, x) and the paints (fluor, y, x), in the camera's grey levels."""

    name: str
    dapi: NDArray[Any]
    paints: NDArray[Any]
    fluors: tuple[str, ...]
    source: Source | None = None
    pixel_size: tuple[float, float] | None = None  # its height and width in µm

    @property
    def sources(self) -> tuple[Path, ...]:
        return self.source.files if self.source else ()

    @property
    def fingerprint(self) -> str:
        return (
            self.source.fingerprint if self.source else hashlib.sha256(self.dapi.tobytes()).hexdigest()[:20]
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.dapi.shape[0], self.dapi.shape[1]

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Put the spread's file in front of any message about it."""
        try:
            yield
        except InputError as error:
            raise type(error)(f"{self.source or self.name}: {error}") from error

    def check_planes(self) -> None:
        """Refuse planes that nothing can be made of."""
        if self.paints.shape != (len(self.fluors), *self.dapi.shape) or min(self.shape) < _SMALLEST_SIDE:
            raise InputError(f"its planes must be of one size, and at least {_SMALLEST_SIDE} pixels a side.")
        for name, plane in zip(("DAPI", *self.fluors), (self.dapi, *self.paints), strict=True):
            low, high = plane.min(), plane.max()
            if not np.isfinite([low, high]).all():
                raise InputError(f"the {name} plane has pixels that are not numbers.")
            if low == high:
                raise InputError(f"the {name} plane is blank.")
