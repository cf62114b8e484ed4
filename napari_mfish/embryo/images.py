"""Reading micrographs, and bringing any of them to 8-bit grey or colour."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

from napari_mfish.errors import InputError

Pixels = NDArray[np.uint8]
"""Grey (y, x) or colour (y, x, 3)."""

TIFF_SUFFIXES = (".tif", ".tiff")
SUFFIXES = (".jpg", ".jpeg", ".jpe", ".png", ".bmp", *TIFF_SUFFIXES)
MOST_PIXELS = 80_000_000
SHORTEST_SIDE = 16
_STRIP = 500_000  # pixels
_TOO_LARGE = f"larger than {MOST_PIXELS // 10**6} megapixels. Crop it to the embryo, or shrink it"


def find_images(paths: Iterable[Path]) -> list[Path]:
    """The files among `paths`, and the images in the folders among them and in their subfolders."""
    found = []
    for path in paths:
        if path.is_dir():
            images = [file for file in sorted(path.rglob("*")) if _is_visible_image(file, path)]
            found.extend(images)
        else:
            found.append(path)
    return list(dict.fromkeys(map(absolute, found)))


def absolute(path: Path) -> Path:
    """`path` in full, with links left as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def _is_visible_image(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not hidden and not file.is_dir()


def read_image(path: Path) -> Pixels:
    """The pixels of a JPEG, PNG, BMP or TIFF file."""
    try:
        return as_pixels(_read_tiff(path) if path.suffix.lower() in TIFF_SUFFIXES else _read_other(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except Image.DecompressionBombError as error:
        raise InputError(f"{path}: {_TOO_LARGE}.") from error
    except Exception as error:  # each decoder has errors of its own
        cause = getattr(error, "strerror", None) or "damaged, or not a JPEG, PNG, TIFF or BMP image"
        raise InputError(f"{path}: {cause}.") from error


def _read_other(path: Path) -> NDArray[Any]:
    with Image.open(path, formats=("JPEG", "PNG", "BMP", "TIFF")) as image:
        check_shape((image.height, image.width))
        image.load()  # which may turn a TIFF
        mode = image.mode if image.mode in ("L", "RGB", "F") or image.mode.startswith("I") else "RGBA"
        return _in_strips(
            image.size[::-1], lambda rows: image.crop((0, rows.start, image.width, rows.stop)).convert(mode)
        )


def _read_tiff(path: Path) -> NDArray[Any]:
    with tifffile.TiffFile(path) as file:
        series = file.series[0]
        if tifffile.PHOTOMETRIC(series.keyframe.photometric).name in ("PALETTE", "MINISWHITE", "SEPARATED"):
            return _read_other(path)
        planar = len(series.shape) == 3 and series.axes[0] in "SC"
        check_shape((*series.shape[1:], series.shape[0]) if planar else series.shape)
        return np.moveaxis(series.asarray(), 0, -1) if planar else series.asarray()


def check_shape(shape: tuple[int, ...]) -> None:
    """Refuse what is not one grey or colour picture of a workable size."""
    if len(shape) != 2 and not (len(shape) == 3 and shape[2] <= 4):
        size = " × ".join(map(str, shape))
        raise InputError(f"not one grey or colour picture but {size} values. Save one plane by itself.")
    if shape[0] * shape[1] > MOST_PIXELS:
        raise InputError(f"{_TOO_LARGE}.")
    if min(shape[:2]) < SHORTEST_SIDE:
        raise InputError(f"only {shape[1]} × {shape[0]} pixels, too small to show an embryo.")


def as_pixels(image: NDArray[Any]) -> Pixels:
    """Any grey or colour array in 8 bits, with white behind what is transparent."""
    check_shape(image.shape)
    if image.ndim == 3 and image.shape[2] in (2, 4):
        colour, opacity = _eight_bits(image[..., :-1]), _eight_bits(image[..., -1:])
        image = (255 - (255 - colour).astype(np.uint16) * opacity // 255).astype(np.uint8)
    image = _eight_bits(image)
    return np.ascontiguousarray(image[..., 0] if image.shape[2:] == (1,) else image)


def _eight_bits(image: NDArray[Any]) -> Pixels:
    if image.dtype == np.uint8:
        return image
    # Cameras keep 12 or 14 bits in 16, so white is what is brightest, short of a few hot pixels.
    values = np.nan_to_num(image.astype(np.float32), posinf=0, neginf=0)
    white = float(np.percentile(values, 99.9)) or 1.0
    return np.rint(np.clip(values / white, 0, 1) * 255).astype(np.uint8)


def resized(pixels: Pixels, shape: tuple[int, int]) -> Pixels:
    """Antialiased and bicubic, as the images that the shipped models learnt from were."""
    if pixels.ndim == 3 and pixels.size > _STRIP:  # Pillow would copy it whole, but takes a plane as it is
        return np.dstack([resized(pixels[..., colour].copy(), shape) for colour in range(3)])
    return np.asarray(Image.fromarray(pixels).resize(shape[::-1], Image.Resampling.BICUBIC))


def grey(pixels: Pixels) -> Pixels:
    return _in_strips(pixels.shape, lambda rows: Image.fromarray(pixels[rows]).convert("L"))


def _in_strips(shape: tuple[int, ...], strip: Callable[[slice], Image.Image]) -> NDArray[Any]:
    """Pillow holds up all threads, the window's too, for as long as it copies pixels."""
    height, step = shape[0], max(1, _STRIP // shape[1])
    return np.concatenate([strip(slice(top, min(top + step, height))) for top in range(0, height, step)])


def network_input(images: Iterable[Pixels]) -> NDArray[np.float32]:
    """Grey images of one size as (image, 1, y, x), from 0 to 1."""
    return np.stack(list(images))[:, None].astype(np.float32) / np.float32(255)
