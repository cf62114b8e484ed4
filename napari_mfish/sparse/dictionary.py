"""The labelled atoms that pixels are compared with."""

from collections.abc import Sized
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from napari_mfish.errors import InputError
from napari_mfish.sparse.arrays import Floats, Indices, finite_floats, numeric_array, unit_rows


@dataclass(frozen=True)
class Dictionary:
    """Atoms of unit length, and their classes.

    Attributes
    ----------
    atoms : (atom, channel)
        An all-zero atom stays zero, and is never chosen.
    owners : (atom,)
        Each atom's class, as an index into `classes`.
    classes : (class,)
        The distinct classes, in rising order.
    """

    atoms: Floats
    owners: Indices
    classes: NDArray[np.integer[Any]]

    @classmethod
    def of(cls, atoms: ArrayLike, classes: ArrayLike) -> Self:
        """Check and scale `atoms` (atom, channel), which have one of `classes` each."""
        if isinstance(atoms, Sized) and not len(atoms):
            raise InputError("The dictionary is empty: give at least one training pixel.")
        atoms = finite_floats(numeric_array(atoms, "atoms", ("atom", "channel")), "atoms")
        if not atoms.size:
            raise InputError("The atoms have no channels.")
        classes = numeric_array(classes, "classes", ("atom",))
        if classes.dtype.kind not in "iu":
            raise InputError(f"The classes must be integers, not {classes.dtype}.")
        if len(classes) != len(atoms):
            raise InputError(f"There are {len(atoms)} atoms but {len(classes)} classes: give one for each.")
        distinct, owners = np.unique(classes, return_inverse=True)
        return cls(unit_rows(atoms), owners, distinct)
