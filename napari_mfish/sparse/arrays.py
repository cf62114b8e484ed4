"""The kinds of array that the solvers pass around, and the check that input is one."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def numeric_array(values: ArrayLike, name: str, axes: tuple[str, ...]) -> NDArray[Any]:
    """`values` as an array of real numbers with one dimension for each of `axes`."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The {name} must be real numbers, not {array.dtype}.")
    if array.ndim != len(axes):
        raise InputError(f"The {name} must have the shape ({', '.join(axes)}), not {array.shape}.")
    return array


def finite_floats(values: NDArray[Any], name: str) -> Floats:
    """A copy of `values` in the one layout that the kernels are compiled for."""
    if not np.isfinite(values).all():
        raise InputError(f"There are NaN or infinite values in the {name}.")
    return np.array(values, np.float64, order="C")
