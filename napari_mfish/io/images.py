"""Finding spreads among files, and reading them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.io.source import Source
from napari_mfish.spread.counterstain import evident_dapi
from napari_mfish.spread.fluors import DAPI, FLUORS, find_fluor, is_unnamed, unnamed_channel
from napari_mfish.spread.spread import Spread

SUFFIXES = (".tif", ".tiff")
TRUTH_LETTER = "K"
LARGEST_PLANE = 100_000_000  # pixels; the largest microscope cameras have 65 million
MOST_CHANNELS = 16
_FEWEST_CHANNELS = 4
_LETTERS = {fluor.letter: fluor for fluor in FLUORS if fluor.letter}


def find_spreads(paths: Iterable[Path]) -> list[Source]:
    """Each spread that is in `paths`, or in a folder among them."""
    files = (
        file
        for path in paths
        for file in (_images_under(path) if path.is_dir() else [path])
        if not (path.is_dir() and is_truth(file))
    )
    return list(dict.fromkeys(_source_at(file.resolve()) for file in files))


def _source_at(path: Path) -> Source:
    if planes := _lettered_planes(path):
        return Source(path.stem[:-1], tuple(planes.values()))
    return Source(path.stem.removesuffix(".ome"), (path,))


def is_truth(path: Path) -> bool:
    return (path.stem.upper().endswith(TRUTH_LETTER) and bool(_lettered_planes(path))) or path.stem.endswith(
        "_truth"
    )


def is_spread(path: Path) -> bool:
    """Whether `path` is one plane of a set, or has as many planes as a spread, going by headers alone."""
    shape = _shape_of(path)
    return bool(_lettered_planes(path)) or (
        len(shape) == 3 and _FEWEST_CHANNELS < min(shape) <= MOST_CHANNELS
    )


def truth_file(source: Source) -> Path | None:
    """The label image that lies beside a spread, under its name and `K` or `_truth`."""
    endings = (TRUTH_LETTER, TRUTH_LETTER.lower(), "_truth")
    files = (
        source.files[0].with_name(f"{source.name}{end}{suffix}") for end in endings for suffix in SUFFIXES
    )
    return next(filter(Path.is_file, files), None)


def read_spread(path: str | Path) -> Spread:
    """Read a multichannel TIFF, or the set of one-plane files that `path` belongs to."""
    return read_source(_source_at(Path(path)))


def read_source(source: Source) -> Spread:
    if len(source.files) > 1:
        names = [_LETTERS[file.stem[-1].upper()].name for file in source.files]
        channels = [_read_plane(file) for file in source.files]
        for file, channel in zip(source.files, channels, strict=True):
            if channel.shape != channels[0].shape:
                raise InputError(f"{file}: its size differs from that of {source.files[0].name}.")
    else:
        stack, names = _read_channels(source.files[0])
        channels = list(stack)
    return _assemble(source, channels, names)


def read_labels(path: str | Path) -> NDArray[np.uint8]:
    """Read a label image: 0 background, a chromosome's label, or 255 where chromosomes cross."""
    plane = _read_plane(Path(path))
    labels = np.where(plane == -1, 255, plane) if plane.dtype.kind == "i" else plane
    if not np.isin(labels, np.arange(256)).all():
        raise InputError(f"{path}: not a label image, whose values are whole numbers from 0 to 255.")
    return labels.astype(np.uint8)


def _images_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not (path / "result.json").exists():
            yield from _images_under(path)
        elif path.suffix.lower() in SUFFIXES:
            yield path


def _lettered_planes(path: Path) -> dict[str, Path]:
    """The files of the set whose names differ from `path` in a last letter, as in the ADIR database."""
    if path.stem[-1:].upper() not in (*_LETTERS, TRUTH_LETTER):
        return {}
    planes = {letter: file for letter in _LETTERS if (file := _sibling(path, letter)).is_file()}
    # Numbered stacks such as cell3, cell5 and cell6 are no set.
    return planes if len(planes) > 1 and len(_shape_of(next(iter(planes.values())))) <= 2 else {}


def _sibling(path: Path, letter: str) -> Path:
    return path.with_stem(path.stem[:-1] + (letter.lower() if path.stem.islower() else letter))


def _shape_of(path: Path) -> tuple[int, ...]:
    """Empty for an unreadable file, which is reported when it is read."""
    try:
        with tifffile.TiffFile(path) as file:
            return file.series[0].shape
    except Exception:
        return ()


def _read_plane(path: Path) -> NDArray[Any]:
    channels, _ = _read_channels(path)
    if len(channels) != 1:
        raise InputError(f"{path}: it has {len(channels)} planes where one was expected.")
    return channels[0]


def _read_channels(path: Path) -> tuple[NDArray[Any], list[str]]:
    """(channel, y, x) and the channels' names."""
    try:
        with tifffile.TiffFile(path) as file:
            series = file.series[0]
            sizes = dict(zip(series.axes, series.shape, strict=True))
            if series.ndim > 3:
                raise InputError(f"{path}: it has the axes {series.axes}. Save one stack of channels.")
            if series.size > LARGEST_PLANE * MOST_CHANNELS or sizes["Y"] * sizes["X"] > LARGEST_PLANE:
                raise InputError(f"{path}: larger than {LARGEST_PLANE // 10**6} megapixels a plane.")
            stack, names = np.atleast_3d(series.asarray().T).T, _channel_names(file)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except Exception as error:  # the codecs raise errors of many kinds on a damaged file
        raise InputError(f"{path}: not a readable TIFF image ({error}).") from error
    stack = np.squeeze(stack)[None] if series.ndim == 2 else np.moveaxis(stack, np.argmin(stack.shape), 0)
    return stack, names if len(names) == len(stack) else [""] * len(stack)


def _channel_names(file: tifffile.TiffFile) -> list[str]:
    if file.ome_metadata:
        channels = ElementTree.fromstring(file.ome_metadata).findall("./{*}Image[1]//{*}Channel")
        return [channel.get("Name", "") for channel in channels]
    return list((file.imagej_metadata or {}).get("Labels", []))


def _assemble(source: Source, channels: list[NDArray[Any]], names: list[str]) -> Spread:
    path = source.files[0]
    if not _FEWEST_CHANNELS <= len(channels) <= MOST_CHANNELS:
        raise InputError(f"{path}: found {len(channels)} plane(s). M-FISH needs DAPI and 3 to 15 paints.")
    names = [unnamed_channel(index) if is_unnamed(name) else name for index, name in enumerate(names)]
    fluors = [find_fluor(name) for name in names]
    dapi = fluors.index(DAPI) if DAPI in fluors else None
    if dapi is None and all(map(is_unnamed, names)):
        dapi = evident_dapi(channels)
    if dapi is None:
        raise InputError(f"{path}: none of its planes ({', '.join(names)}) is evidently DAPI.")
    paints = [index for index in range(len(channels)) if index != dapi]
    return Spread(
        source.name,
        channels[dapi],
        np.stack([channels[index] for index in paints]),
        tuple(fluor.name if (fluor := fluors[index]) else names[index] for index in paints),
        source.files,
    )
