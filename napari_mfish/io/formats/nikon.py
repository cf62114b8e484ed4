"""ND2."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import nd2
import numpy as np

from napari_mfish.io.formats.scene import Image, Stack


@contextmanager
def open_stacks(path: Path) -> Iterator[list[Stack]]:
    with nd2.ND2File(path) as file:
        sizes = {axis: size for axis, size in file.sizes.items() if axis not in "YXS"}
        loops = [axis for axis in sizes if axis != "C"]
        channels = file.metadata.channels or []
        voxel, calibrated = file.voxel_size(), bool(channels) and channels[0].volume.axesCalibrated[0]

        def plane(at: Mapping[str, int]) -> Image:
            place = np.ravel_multi_index([at[a] for a in loops], [sizes[a] for a in loops]) if loops else 0
            frame = file.read_frame(place)
            return np.array(frame[at["C"]] if "C" in at else frame)  # a copy, as the frame maps the file

        names = tuple(channel.channel.name for channel in channels)
        shape = file.sizes["Y"], file.sizes["X"]
        yield [Stack("", sizes, shape, plane, names, (voxel.y, voxel.x) if calibrated else None)]
