"""From a sparse code to a class: the one whose atoms alone leave the least residual."""

from collections.abc import Sized

import numpy as np

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import Floats, Indices
from napari_mfish.sparse.coding import NO_ATOM, Code, unrolled
from napari_mfish.sparse.dictionary import Dictionary


def class_residuals(signals: Floats, code: Code, dictionary: Dictionary) -> Floats:
    """What each class's atoms leave of each signal, (signal, class), as a share of its squared length."""
    residuals = np.ones((len(signals), len(dictionary.classes)))
    channels = len(dictionary.columns)
    _fill_residuals(
        signals,
        *code,
        dictionary.columns,
        dictionary.owners,
        residuals,
        np.empty(channels),
        unrolled(channels),
    )
    return residuals


def decide(residuals: Floats) -> tuple[Indices, Floats]:
    """The class with the least residual, the first among equals, and its lead over the next, 0 to 1."""
    winners, leads = np.empty(len(residuals), np.intp), np.empty(len(residuals))
    _fill_winners(residuals, winners, leads)
    return winners, leads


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
    atoms: Indices,
    coefficients: Floats,
    columns: Floats,
    owners: Indices,
    residuals: Floats,
    left: Floats,
    channels: Sized,
) -> None:
    for n in range(len(signals)):
        for slot in range(atoms.shape[1]):
            if atoms[n, slot] == NO_ATOM:
                break
            owner = owners[atoms[n, slot]]
            whole = unexplained = 0.0
            for w in range(signals.shape[1]):
                for c in range(len(channels)):
                    left[c] = signals[n, w, c]
                    whole += left[c] * left[c]
                for i in range(atoms.shape[1]):
                    atom = atoms[n, i]
                    weight = coefficients[n, i, w] * (owners[atom] == owner)
                    for c in range(len(channels)):
                        left[c] -= weight * columns[c, atom]
                for c in range(len(channels)):
                    unexplained += left[c] * left[c]
            residuals[n, owner] = unexplained / whole


@kernel
def _fill_winners(residuals: Floats, winners: Indices, leads: Floats) -> None:
    for n in range(len(residuals)):
        winner, least, second = 0, np.inf, np.inf
        for k in range(residuals.shape[1]):
            residual = residuals[n, k]
            second = min(second, max(least, residual))
            winner = k if residual < least else winner
            least = min(least, residual)
        winners[n] = winner
        leads[n] = 1 - np.sqrt(least / second) if second > 0 else 0.0
