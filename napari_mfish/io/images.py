"""Reading spreads and label images."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError, UnclearChannels
from napari_mfish.io.finding import find_spreads
from napari_mfish.io.formats import open_scenes
from napari_mfish.io.formats.scene import FEWEST_CHANNELS, MOST_CHANNELS, Image, PixelSize
from napari_mfish.runtime import in_parallel
from napari_mfish.spread.counterstain import evident_dapi
from napari_mfish.spread.fluors import (
    DAPI,
    FLUORS,
    IGNORED,
    is_unnamed,
    own_spelling,
    unnamed_channel,
)
from napari_mfish.spread.source import Source
from napari_mfish.spread.spread import Spread
from napari_mfish.words import counted


@dataclass(frozen=True, eq=False)
class Channels:
    """A source's planes as they are stored, with the names that it gives them."""

    names: tuple[str, ...]
    planes: list[Image]
    pixel_size: PixelSize | None


def read_spread(path: str | Path, *, scene: int | None = None, channels: Sequence[str] = ()) -> Spread:
    """Read a multichannel file, or the set of one-plane files that `path` belongs to.

    Parameters
    ----------
    scene
        Counted from 0, in a file that has several scenes or time points.
    channels
        A name for each channel in the order in which they are stored, or "-" to leave one out.
    """
    sources = find_spreads([Path(path)])
    if not (len(sources) == 1 if scene is None else 0 <= scene < len(sources)):
        if sources and not Path(path).is_dir():
            read_channels(sources[0])  # what is wrong with all of them goes first
        raise InputError(f"{path}: it holds {len(sources)} spreads. Choose one with scene=0, 1 and so on.")
    return read_source(replace(sources[scene or 0], channels=tuple(channels)))


def read_source(source: Source) -> Spread:
    stored = read_channels(source)
    names = _names(source, stored)
    used = [index for index, name in enumerate(names) if name != IGNORED]
    counterstains = [index for index in used if names[index] == DAPI.name]
    if not counterstains and all(is_unnamed(names[index]) for index in used):
        evident = evident_dapi([stored.planes[index] for index in used])
        counterstains = [] if evident is None else [used[evident]]
    if len(counterstains) != 1:
        what = "more than one is DAPI" if counterstains else "none is evidently DAPI, which may be missing"
        raise UnclearChannels(f"{source}: of its channels ({', '.join(names)}), {what}.")
    if len({names[index] for index in used}) < len(used):
        raise UnclearChannels(f"{source}: two of its channels ({', '.join(names)}) are the same fluor.")
    paints, order = [index for index in used if index not in counterstains], [fluor.name for fluor in FLUORS]
    if all(names[index] in order for index in paints):  # so that the stored order makes no difference
        paints.sort(key=lambda index: order.index(names[index]))
    return Spread(
        source.name,
        stored.planes[counterstains[0]],
        np.stack([stored.planes[index] for index in paints]),
        tuple(names[index] for index in paints),
        source,
        stored.pixel_size,
    )


def read_channels(source: Source) -> Channels:
    if source.planes:
        return _read_set(source)
    with open_scenes(source.files[0]) as scenes:
        scene = scenes[source.scene]
        scene.check_size()
        _check_count(scene.channels)
        return Channels(scene.channels, list(map(scene.read, range(len(scene.channels)))), scene.pixel_size)


def read_labels(path: str | Path) -> NDArray[np.uint8]:
    """Read a label image: 0 background, a chromosome's label, or 255 where chromosomes cross."""
    with open_scenes(Path(path), raw=True) as scenes:
        if len(scenes) > 1 or len(scenes[0].channels) > 1:
            raise InputError("it has several planes, where a label image has one.")
        plane = scenes[0].read(0)
    labels = np.where(plane == -1, 255, plane) if plane.dtype.kind == "i" else plane
    if labels.dtype != np.uint8 and not np.isin(labels, np.arange(256)).all():
        raise InputError(f"{path}: not a label image, whose values are whole numbers from 0 to 255.")
    return labels.astype(np.uint8)


def _read_set(source: Source) -> Channels:
    names = tuple(dict.fromkeys(source.planes))
    numbers = [int(re.sub(r"\D", "", name)) for name in names if is_unnamed(name)]
    try:
        if len(numbers) == len(names) and (gaps := sorted(set(range(1, numbers[-1])) - set(numbers))):
            raise InputError(f"the file of channel {gaps[0]} is missing.")
        _check_count(names)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    planes: dict[str, Image] = {}
    for start in range(0, len(source.files), MOST_CHANNELS):  # so that slices are projected as they come
        files = source.files[start : start + MOST_CHANNELS]
        for file, name, (plane, size) in zip(
            files, source.planes[start:], in_parallel(_read_plane, files), strict=False
        ):
            if planes and plane.shape != planes[names[0]].shape:
                raise InputError(f"{file}: its size differs from that of {source.files[0].name}.")
            planes[name], pixel_size = np.maximum(planes[name], plane) if name in planes else plane, size
    return Channels(names, list(planes.values()), pixel_size)


def _read_plane(file: Path) -> tuple[Image, PixelSize | None]:
    with open_scenes(file, one_channel=True) as scenes:
        if len(scenes) > 1 or len(scenes[0].channels) > 1:
            raise InputError("it has several channels or time points, where one plane was expected.")
        return scenes[0].read(0), scenes[0].pixel_size


def _check_count(names: Sequence[str]) -> None:
    if not FEWEST_CHANNELS <= len(names) <= MOST_CHANNELS:
        listed = f" ({', '.join(names)})" if all(names) and len(names) < FEWEST_CHANNELS else ""
        raise InputError(
            f"found {counted(len(names), 'channel')}{listed}. M-FISH needs DAPI and 3 to 15 paints."
        )


def _names(source: Source, stored: Channels) -> list[str]:
    """In our own spelling, where the fluor is known."""
    if source.channels and len(source.channels) != len(stored.names):
        raise InputError(
            f"{source}: it has {len(stored.names)} channels, but {len(source.channels)} were named."
        )

    given = source.channels or stored.names
    names = [own_spelling(name) or unnamed_channel(index) for index, name in enumerate(given)]
    if len(names) - names.count(IGNORED) < FEWEST_CHANNELS:
        raise InputError(
            f"{source}: too few of its channels are fluors. M-FISH needs DAPI and 3 to 15 paints."
        )
    return names
