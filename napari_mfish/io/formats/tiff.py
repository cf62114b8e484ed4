"""TIFF: OME, ImageJ's, and plain."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile

from napari_mfish.errors import InputError
from napari_mfish.io.formats.scene import (
    LARGEST_PLANE,
    MOST_CHANNELS,
    TOO_LARGE,
    UNKNOWN,
    Image,
    PixelSize,
    Stack,
)

_MICROMETRES = {"nm": 1e-3, "mm": 1e3, "cm": 1e4, "m": 1e6} | dict.fromkeys(
    ("µm", "μm", "um", "micron", "microns", "\\u00B5m"), 1.0
)


@contextmanager
def open_stacks(path: Path) -> Iterator[list[Stack]]:
    with tifffile.TiffFile(path) as file:
        images = ElementTree.fromstring(file.ome_metadata).findall("{*}Image") if file.ome_metadata else []
        stacks = [
            _described(_stack(series), file, series, images[index] if index < len(images) else None)
            for index, series in enumerate(file.series)
            # An image that spans several files is listed in each, and counts in its first.
            if not series.is_multifile or getattr(series[0], "parent", None) is file
        ]
        largest = max((math.prod(stack.shape) for stack in stacks), default=0)
        stacks = [
            stack for stack in stacks if file.is_ome or math.prod(stack.shape) > largest / 16
        ]  # no thumbnails
        flat = all(
            math.prod(stack.sizes.values()) == 1 and stack.shape == stacks[0].shape for stack in stacks
        )
        yield [_as_channels(stacks)] if flat and len(stacks) > 1 else stacks


def _stack(series: Any) -> Stack:
    page, shape = series.keyframe, series.shape
    axes = [f"{UNKNOWN}{place}" if axis in "QI" else axis for place, axis in enumerate(series.axes)]
    if "S" in axes and (
        page.samplesperpixel > 4 or (page.samplesperpixel == 4 and page.planarconfig == 2 and len(axes) == 3)
    ):
        axes[axes.index("S")] = "C" if "C" not in axes else UNKNOWN
    elif len(shape) == 3 and "S" not in axes and shape[2] <= MOST_CHANNELS < min(shape[:2]):
        axes = ["Y", "X", "C"]  # channels last, written as many narrow pages
    outer = len(shape) - len(page.shape)
    paged = (
        shape[outer:] == page.shape and len(series) == math.prod(shape[:outer]) and "Y" not in axes[:outer]
    )

    @cache
    def whole() -> Image:
        if series.size > LARGEST_PLANE * MOST_CHANNELS:
            raise InputError(TOO_LARGE)
        return series.asarray()

    def plane(at: Mapping[str, int]) -> Image:
        index = tuple(at.get(axis, slice(None)) for axis in axes)
        if paged and outer:
            pixels = series[
                int(np.ravel_multi_index([at[axis] for axis in axes[:outer]], shape[:outer]))
            ].asarray()[index[outer:]]
        else:
            pixels = whole()[index]
        return np.moveaxis(pixels, 0, -1) if "S" in axes[:-1] else pixels

    sizes = dict(zip(axes, shape, strict=True))
    return Stack(
        "",
        {a: n for a, n in sizes.items() if a not in ("Y", "X", "S")},
        (sizes["Y"], sizes["X"]),
        plane,
        palette=_palette(page),
    )


def _palette(page: Any) -> Image | None:
    if page.photometric != tifffile.PHOTOMETRIC.PALETTE or page.dtype != np.uint8:
        return None
    return (page.colormap.T >> (8 if page.colormap.max() > 255 else 0)).astype(np.uint8)


def _described(stack: Stack, file: Any, series: Any, image: ElementTree.Element | None) -> Stack:
    if image is not None and (pixels := image.find("{*}Pixels")) is not None:
        names = tuple(c.get("Name") or c.get("Fluor", "") for c in pixels.findall("{*}Channel"))
        y, x = (
            float(pixels.get(f"PhysicalSize{axis}", 0))
            * _MICROMETRES.get(pixels.get(f"PhysicalSize{axis}Unit", "µm"), 0)
            for axis in "YX"
        )
        return replace(stack, name=image.get("Name", ""), channels=names, pixel_size=(y, x))
    told = file.imagej_metadata or {}
    labels = told.get("Labels") or (_page_name(page) for page in series[:MOST_CHANNELS])
    names = tuple(label.partition("\n")[0] for label in ([labels] if isinstance(labels, str) else labels))
    return replace(stack, channels=names, pixel_size=_resolution(series.keyframe, told.get("unit")))


def _page_name(page: Any) -> str:
    return str(page.aspage().tags.valueof("PageName", ""))


def _resolution(page: Any, unit: str | None) -> PixelSize | None:
    across, down = page.resolution
    length = _MICROMETRES.get(unit or ("cm" if page.resolutionunit == tifffile.RESUNIT.CENTIMETER else ""))
    return (length / down, length / across) if length and across and down else None


def _as_channels(stacks: list[Stack]) -> Stack:
    """Planes that were written one after the other, each as an image of its own."""
    names = tuple(next(iter(stack.channels), "") or stack.name for stack in stacks)

    def plane(at: Mapping[str, int]) -> Image:
        stack = stacks[at[UNKNOWN]]
        return stack.plane(dict.fromkeys(stack.sizes, 0))

    return Stack(
        "", {UNKNOWN: len(stacks)}, stacks[0].shape, plane, names, stacks[0].pixel_size, stacks[0].palette
    )
