"""LIF. Each image of the project, and each tile of a tile scan, is a scene."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import liffile

from napari_mfish.io.formats.scene import Image, Stack

_WAVELENGTHS = ("λ", "Λ")  # of emission, and of excitation


@contextmanager
def open_stacks(path: Path) -> Iterator[list[Stack]]:
    with liffile.LifFile(path) as file:
        # The reader's own list keeps only the last of several images with one name.
        elements = file.xml_element.iterfind(".//Element/Data/Image/../..")
        images = (liffile.LifImage(file, element, element.attrib["Name"]) for element in elements)
        yield [_stack(image) for image in images if {"Y", "X"} <= image.sizes.keys()]


def _stack(image: Any) -> Stack:
    channel_axis = next((axis for axis in ("C", *_WAVELENGTHS) if axis in image.sizes), "C")
    own = {"C" if axis == channel_axis else axis: axis for axis in image.sizes if axis not in ("Y", "X", "S")}
    if channel_axis == "C":
        names = _channel_names(image.xml_element, image.sizes.get("C", 1))
    else:
        names = tuple(f"{1e9 * wavelength:.0f} nm" for wavelength in image.coords[channel_axis])

    def plane(at: Mapping[str, int]) -> Image:
        return image.frame(**{own[axis]: index for axis, index in at.items()})

    y, x = (1e6 * abs(float(c[1] - c[0])) for c in (image.coords.get(axis, (0, 0)) for axis in "YX"))
    sizes = {axis: image.sizes[theirs] for axis, theirs in own.items()}
    return Stack(image.name, sizes, (image.sizes["Y"], image.sizes["X"]), plane, names, (y, x))


def _channel_names(element: Any, count: int) -> tuple[str, ...]:
    """A widefield microscope's filter cubes, or the dyes. A LUT's name is only a colour, and never used."""
    cubes = [
        info.get("UserDefName") or info.get("FluoCubeName", "")
        for info in element.iterfind("Data/Image/Attachment/ATLCameraSettingDefinition//WideFieldChannelInfo")
    ]
    dyes = [
        told.findtext("Value") or ""
        for told in element.iterfind(
            "Data/Image/ImageDescription/Channels/ChannelDescription/ChannelProperty"
        )
        if told.findtext("Key") == "DyeName"
    ]
    return next((tuple(names) for names in (cubes, dyes) if len(names) == count), ())
