"""SOMP's signals: the window around each pixel, at a cost that does not grow with the window.

SOMP's choice of atoms and its residuals depend on a window Y only through the small matrix YYᵀ. So
any matrix with the same product can stand in for Y, and the Cholesky factor has only as many columns
as there are channels.
"""

from collections.abc import Sized

import numpy as np

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import ZERO, Floats, Indices, unrolled

ROUNDING = 1e-13  # a pivot below this share of the window's energy is rounding error


def window_signals(pixels: Floats, places: Indices, row_length: int, chunk: slice, reach: int) -> Floats:
    """Stand-ins (pixel, channel, channel) for the windows around a `chunk` of the pixels.

    `pixels` (pixel, channel) lie at the rising flat indices `places` of an image. Only they count in a
    window, which extends `reach` pixels each way.
    """
    count, channels = pixels[chunk].shape
    top, bottom = places[chunk][[0, -1]] // row_length
    first, end = places.searchsorted([(top - reach) * row_length, (bottom + reach + 1) * row_length])
    ys, xs = np.divmod(places[first:end], row_length)
    strips = np.zeros((row_length, channels**2 + 1))
    signals = np.zeros((count, channels, channels))
    total = np.empty(channels**2)
    _fill_signals(
        pixels[first:end], ys, xs, chunk.start - first, reach, strips, total, signals, unrolled(channels)
    )
    return signals


@kernel
def _tally(strips: Floats, x: int, pixels: Floats, n: int, sign: float, channels: Sized) -> None:
    """Add a pixel's channel products to the strip at `x`, or take them away."""
    size = len(channels)
    lit = False
    for i in range(size):
        lit |= pixels[n, i] != 0
        for j in range(size):
            strips[x, i * size + j] += sign * pixels[n, i] * pixels[n, j]
    # The last entry counts the pixels that are not all zero. With none, what is left is rounding error.
    strips[x, size * size] += sign * lit
    if strips[x, size * size] == 0:
        for i in range(size * size):
            strips[x, i] = 0.0


@kernel
def _factorise(products: Floats, signals: Floats, n: int, channels: Sized) -> None:
    """Cholesky's factorisation, which leaves a column zero where the window has no spread left."""
    size = len(channels)
    floor = 0.0
    for i in range(size):
        floor += ROUNDING * abs(products[i * size + i])
    for i in range(size):
        if products[i * size + i] > floor:
            scale = 1 / np.sqrt(products[i * size + i])
            for j in range(i, size):
                signals[n, i, j] = scale * products[i * size + j]
            for j in range(i + 1, size):
                for k in range(j, size):
                    products[j * size + k] -= signals[n, i, j] * signals[n, i, k]


@kernel
def _fill_signals(
    pixels: Floats,
    ys: Indices,
    xs: Indices,
    start: int,
    reach: int,
    strips: Floats,
    total: Floats,
    signals: Floats,
    channels: Sized,
) -> None:
    """Keep, for each x, the sum over a strip as tall as the window, and slide it down the rows."""
    products = len(channels) * len(channels)
    entering = leaving = ZERO
    for n in range(len(signals)):
        y, x = ys[start + n], xs[start + n]
        while entering < len(ys) and ys[entering] <= y + reach:
            _tally(strips, xs[entering], pixels, entering, 1.0, channels)
            entering += 1
        while ys[leaving] < y - reach:
            _tally(strips, xs[leaving], pixels, leaving, -1.0, channels)
            leaving += 1
        for i in range(products):
            total[i] = 0.0
        for strip in range(max(x - reach, 0), min(x + reach + 1, len(strips))):
            for i in range(products):
                total[i] += strips[strip, i]
        _factorise(total, signals, n, channels)
