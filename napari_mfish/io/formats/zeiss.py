"""CZI, through Zeiss's own reader. It stitches a mosaic's tiles."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from pylibCZIrw import czi

from napari_mfish.io.formats.scene import Image, Stack
from napari_mfish.spread.fluors import find_fluor


@contextmanager
def open_stacks(path: Path) -> Iterator[list[Stack]]:
    with czi.open_czi(str(path)) as file:
        bounds = {axis: span for axis, span in file.total_bounding_box_no_pyramid.items() if axis not in "XY"}
        told = ElementTree.fromstring(file.raw_metadata or "<none/>")
        dimensions = "Metadata/Information/Image/Dimensions"
        channels = tuple(map(_name, told.findall(f"{dimensions}/Channels/Channel")))
        names = {
            scene.get("Index"): scene.get("Name", "")
            for scene in told.findall(f"{dimensions}/S/Scenes/Scene")
        }
        y, x = (
            1e6 * float(told.findtext(f"Metadata/Scaling/Items/Distance[@Id='{a}']/Value") or 0) for a in "YX"
        )

        def plane(scene: int | None, box: czi.Rectangle, at: Mapping[str, int]) -> Image:
            return file.read(roi=box, scene=scene, plane={axis: bounds[axis][0] + at[axis] for axis in at})

        boxes = file.scenes_bounding_rectangle_no_pyramid or {None: file.total_bounding_rectangle_no_pyramid}
        sizes = {axis: end - start for axis, (start, end) in bounds.items()}
        yield [
            Stack(
                names.get(str(scene), ""), sizes, (box.h, box.w), partial(plane, scene, box), channels, (y, x)
            )
            for scene, box in boxes.items()
        ]


def _name(channel: ElementTree.Element) -> str:
    """The channel's own name, unless only its dye is one that kits use."""
    name, dye = channel.get("Name", ""), channel.findtext("Fluor") or ""
    known = find_fluor(dye)
    return dye if not name or (known and known.letter and not find_fluor(name)) else name
