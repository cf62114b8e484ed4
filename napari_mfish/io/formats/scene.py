"""What an image's axes mean: which holds the channels, which is projected, and which count spreads."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError

LARGEST_PLANE = 100_000_000  # pixels; the largest microscope cameras have 65 million
FEWEST_CHANNELS, MOST_CHANNELS = 4, 16
MOST_SLICES, MOST_SCENES = 500, 200_000
TOO_LARGE = f"larger than {LARGEST_PLANE // 10**6} megapixels a plane."
UNKNOWN = "?"
_PIXEL_SIZES = 0.005, 5  # µm; anything else is a program's default, such as 72 dpi

Image = NDArray[Any]
PixelSize = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Stack:
    """An image as its format has it.

    Attributes
    ----------
    sizes
        Of its axes besides Y, X and colour: `C`, `Z`, `T`, any other letter, or `UNKNOWN` and a number.
    plane
        Reads the (y, x) or (y, x, colour) plane at a position on each axis.
    """

    name: str
    sizes: Mapping[str, int]
    shape: tuple[int, int]
    plane: Callable[[Mapping[str, int]], Image]
    channels: tuple[str, ...] = ()
    pixel_size: PixelSize | None = None
    palette: Image | None = None  # (index, RGB)

    def scenes(self, one_channel: bool) -> list["Scene"]:
        sizes = {axis: size for axis, size in self.sizes.items() if size > 1}
        unknown = [axis for axis in sizes if axis.startswith(UNKNOWN)]
        # Programs that know nothing of channels save them as slices, frames or pages.
        channel_axis = next(iter(sizes)) if len(sizes) == 1 and not one_channel else "C"
        if not one_channel and (vague := [sizes[axis] for axis in unknown if axis != channel_axis]):
            raise InputError(f"it does not say what its axis of {vague[0]} planes is. Save it as OME-TIFF.")
        depth = tuple(axis for axis in ("Z", *unknown) if axis in sizes and axis != channel_axis)
        others = [axis for axis in sizes if axis not in (channel_axis, *depth)]
        if math.prod(sizes[axis] for axis in others) > MOST_SCENES:
            raise InputError(f"it has more than {MOST_SCENES:,} scenes.")
        places = product(*(range(sizes[axis]) for axis in others))
        return [Scene(self, channel_axis, depth, dict(zip(others, place, strict=True))) for place in places]


@dataclass(frozen=True)
class Scene:
    """One field of view at one time."""

    stack: Stack
    channel_axis: str
    depth_axes: tuple[str, ...]
    place: Mapping[str, int]

    @property
    def name(self) -> str:
        return " ".join(
            [self.stack.name, *(f"{axis}{index + 1}" for axis, index in self.place.items())]
        ).strip()

    @property
    def channels(self) -> tuple[str, ...]:
        """Empty where a channel has no name."""
        count = self.stack.sizes.get(self.channel_axis, 1)
        return self.stack.channels[:count] if len(self.stack.channels) >= count else ("",) * count

    @property
    def pixel_size(self) -> PixelSize | None:
        size = self.stack.pixel_size
        return size if size and _PIXEL_SIZES[0] <= min(size) <= max(size) <= _PIXEL_SIZES[1] else None

    def check_size(self) -> None:
        if math.prod(self.stack.shape) > LARGEST_PLANE:
            raise InputError(TOO_LARGE)
        if math.prod(self.stack.sizes[axis] for axis in self.depth_axes) > MOST_SLICES:
            raise InputError(f"it has more than {MOST_SLICES} slices in Z.")

    def read(self, channel: int) -> Image:
        """Each pixel at its brightest: in any slice and, if grey was saved in colour, in any colour."""
        self.check_size()
        sizes, fixed = self.stack.sizes, {**self.place, self.channel_axis: channel}

        def grey(depth: tuple[int, ...]) -> Image:
            wanted = fixed | dict(zip(self.depth_axes, depth, strict=True))
            plane = self.stack.plane({axis: wanted.get(axis, 0) for axis in sizes})
            if self.stack.palette is not None and plane.ndim == 2:
                return _through_palette(plane, self.stack.palette)
            return plane if plane.ndim == 2 else plane[..., : 3 if plane.shape[2] > 2 else 1].max(axis=2)

        return reduce(np.maximum, map(grey, product(*(range(sizes[axis]) for axis in self.depth_axes))))


def _through_palette(indices: Image, palette: Image) -> Image:
    """A grey `palette` holds the intensities. A coloured or inverted one only shows them."""
    if (
        np.ptp(palette, axis=1).any()
        or np.array_equal(palette[:, 0], np.arange(256))
        or indices.max() >= len(palette)
    ):
        return indices
    greys = palette[:, 0][indices]
    inverted = np.array_equal(palette[:, 0], np.arange(256)[::-1]) and np.median(greys) > 127
    return indices if inverted else greys
