"""Image files as scenes. Each format has a module whose `open_stacks` reads its headers alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from napari_mfish.errors import InputError
from napari_mfish.io.formats.scene import Scene

# By suffix, the module and the format's name. Of one plane in several formats, the first is read.
FORMATS = {
    **dict.fromkeys((".tif", ".tiff"), ("tiff", "TIFF")),
    ".png": ("bitmap", "PNG"),
    ".bmp": ("bitmap", "BMP"),
    **dict.fromkeys((".jpg", ".jpeg"), ("bitmap", "JPEG")),
    ".czi": ("zeiss", "CZI"),
    ".nd2": ("nikon", "ND2"),
    ".lif": ("leica", "LIF"),
}
SUFFIXES = tuple(FORMATS)


def module_of(path: Path) -> str:
    return FORMATS.get(path.suffix.lower(), ("", ""))[0]


@contextmanager
def open_scenes(path: Path, *, one_channel: bool = False, raw: bool = False) -> Iterator[list[Scene]]:
    """The file's scenes, whose pixels can be read inside the block.

    `one_channel` says that the file's name gives its channel, so that its pages are a Z-stack. `raw`
    gives a palette's indices.
    """
    try:
        if path.is_dir():
            next(path.iterdir(), None)
        if not path.stat().st_size:
            raise InputError("the file is empty.")
        if not module_of(path):
            raise InputError(f"not an image that opens. These do: {', '.join(SUFFIXES)}.")
        with import_module(f"{__name__}.{module_of(path)}").open_stacks(path) as stacks:
            yield [
                scene
                for stack in stacks
                for scene in (replace(stack, palette=None) if raw else stack).scenes(one_channel)
            ]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except Exception as error:  # the readers and codecs raise errors of many kinds on a damaged file
        kind = FORMATS.get(path.suffix.lower(), ("", ""))[1]
        cause = (
            getattr(error, "strerror", None) or f"not a readable {kind} image; it may be cut short ({error})"
        )
        raise InputError(f"{path}: {cause}.") from error
