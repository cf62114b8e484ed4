"""A sparse code, and what it says about a signal's class.

A signal is a (column, channel) matrix whose columns share their atoms: one column for a pixel, several
for a window.
"""

from collections.abc import Sized
from typing import NamedTuple, Self

import numpy as np

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import Floats, Indices, unrolled
from napari_mfish.sparse.dictionary import Dictionary

NO_ATOM = -1
NEGLIGIBLE = 1e-9  # a correlation below this share of the signal's length is rounding error
INDEPENDENT = (
    1e-6  # a unit atom nearer than this to the span of others lies in it, but for float32's rounding
)


class Code(NamedTuple):
    """The atoms that each signal uses, and their coefficients. Spare slots come last, and hold `NO_ATOM`."""

    atoms: Indices  # (signal, slot)
    coefficients: Floats  # (signal, slot, column)

    @classmethod
    def blank(cls, signals: Floats, sparsity: int) -> Self:
        """The code that uses no atom."""
        count, width, _ = signals.shape
        return cls(np.full((count, sparsity), NO_ATOM, np.intp), np.zeros((count, sparsity, width)))


def class_residuals(signals: Floats, code: Code, dictionary: Dictionary) -> Floats:
    """What each class's atoms leave of each signal, (signal, class), as a share of its squared length.

    The signal belongs to the class with the least.
    """
    residuals = np.ones((len(signals), len(dictionary.classes)))
    width, channels = map(unrolled, signals.shape[1:])
    parts = np.empty(residuals.shape[1:] + signals.shape[1:])
    _fill_residuals(signals, *code, dictionary.atoms, dictionary.owners, parts, residuals, width, channels)
    return residuals


def concentration(code: Code, dictionary: Dictionary) -> Floats:
    """The sparsity concentration index (SCI): 1 if one class holds all of a code, 0 if all hold the same."""
    weights = np.linalg.norm(code.coefficients, axis=2)
    owners = dictionary.owners[code.atoms]  # a spare slot gets some class, but has no weight
    class_weights = np.einsum("nij,nj->ni", owners[:, :, None] == owners[:, None, :], weights)
    total = weights.sum(axis=1)
    share = class_weights.max(axis=1) / np.where(total > 0, total, 1)
    count = len(dictionary.classes)
    return share if count == 1 else np.maximum((count * share - 1) / (count - 1), 0)


@kernel
def _fill_residuals(
    signals: Floats,
    used: Indices,
    coefficients: Floats,
    atoms: Floats,
    owners: Indices,
    parts: Floats,
    residuals: Floats,
    width: Sized,
    channels: Sized,
) -> None:
    for n in range(len(signals)):
        whole = 0.0
        for w in range(len(width)):
            for c in range(len(channels)):
                whole += signals[n, w, c] * signals[n, w, c]
        for slot in range(used.shape[1]):
            owner = owners[used[n, slot]]
            for w in range(len(width)):
                for c in range(len(channels)):
                    parts[owner, w, c] = signals[n, w, c]
        for slot in range(used.shape[1]):
            atom = used[n, slot]
            if atom != NO_ATOM:
                owner, left = owners[atom], 0.0
                for w in range(len(width)):
                    for c in range(len(channels)):
                        part = parts[owner, w, c] - coefficients[n, slot, w] * atoms[atom, c]
                        parts[owner, w, c] = part
                        left += part * part
                residuals[n, owner] = left / whole
