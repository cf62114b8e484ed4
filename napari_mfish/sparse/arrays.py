"""The kinds of array that the solvers pass around, and the check that input is one."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MOST_UNROLLED = 12


def unrolled(count: int) -> Sized:
    """An object of length `count`. A tuple's length is part of its type, so a kernel's loops over it unroll."""
    return (0,) * count if count <= MOST_UNROLLED else np.empty(count)


def numeric_array(values: ArrayLike, name: str, axes: tuple[str, ...]) -> NDArray[Any]:
    """`values` as an array of real numbers with one dimension for each of `axes`."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The {name} must be real numbers, not {array.dtype}.")
    if array.ndim != len(axes):
        raise InputError(f"The {name} must have the shape ({', '.join(axes)}), not {array.shape}.")
    return array


def check_finite(values: NDArray[Any], name: str) -> None:
    if not np.isfinite(values).all():
        raise InputError(f"There are NaN or infinite values in the {name}.")


def finite_floats(values: NDArray[Any], name: str) -> Floats:
    """A copy of `values` in the one layout that the kernels are compiled for."""
    check_finite(values, name)
    return np.array(values, np.float64, order="C")


def unit_rows(rows: Floats) -> Floats:
    """`rows` scaled to length 1. An all-zero row stays zero."""
    lengths = np.hypot.reduce(rows, axis=1, initial=0, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def even_sample(count: int, most: int) -> slice:
    """Evenly spaced items, at `most` that many out of `count`."""
    return slice(None, None, max(-(-count // most), 1))
