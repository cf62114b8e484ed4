"""The kinds of array that the solvers pass around, and the check that input is one."""

from collections.abc import Sized
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MOST_UNROLLED = 16
# Given a plain 0, numba would compile the kernel that receives it a second time, for that very value.
ZERO = cast(int, np.intp(0))


def unrolled(count: int) -> Sized:
    """An object of length `count`. A tuple's length is part of its type, so loops over it unroll."""
    return (0,) * count if count <= MOST_UNROLLED else np.empty(count)


def numeric_array(values: ArrayLike, name: str, axes: tuple[str, ...]) -> NDArray[Any]:
    """`values` as an array of real numbers with one dimension for each of `axes`."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(
            f"The {name} must have the shape ({', '.join(axes)}), with rows of one length."
        ) from None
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


def some_of(places: Indices, most: int) -> Indices:
    """At `most` that many of `places`, always the same ones. A fixed stride could hit only a few columns."""
    return places if len(places) <= most else np.random.default_rng(0).choice(places, most, replace=False)
