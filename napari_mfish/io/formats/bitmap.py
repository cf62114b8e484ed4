"""PNG, BMP and JPEG, which hold one plane."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import imagecodecs
import numpy as np
from PIL import Image as Bitmap

from napari_mfish.errors import InputError
from napari_mfish.io.formats.scene import LARGEST_PLANE, TOO_LARGE, Image, Stack


@contextmanager
def open_stacks(path: Path) -> Iterator[list[Stack]]:
    try:
        with warnings.catch_warnings(action="ignore", category=Bitmap.DecompressionBombWarning):
            bitmap = Bitmap.open(path, formats=("PNG", "BMP", "JPEG"))
    except Bitmap.DecompressionBombError as error:
        raise InputError(TOO_LARGE) from error

    def plane(_: object) -> Image:
        if bitmap.format == "PNG" and bitmap.mode in ("RGB", "RGBA"):
            return imagecodecs.png_decode(path.read_bytes())  # Pillow would cut 16 bits to 8
        return np.array(bitmap.convert("RGB") if bitmap.mode == "CMYK" else bitmap)

    with bitmap:
        if bitmap.height * bitmap.width > LARGEST_PLANE:  # asking for the palette reads the pixels
            raise InputError(TOO_LARGE)
        palette = np.array(bitmap.getpalette(), np.uint8).reshape(-1, 3) if bitmap.mode == "P" else None
        yield [Stack("", {}, (bitmap.height, bitmap.width), plane, palette=palette)]
