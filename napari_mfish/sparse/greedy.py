"""Orthogonal matching pursuit (OMP), and its simultaneous form (SOMP) for signals of several columns.

Every signal takes the same steps, so the kernels work on a block of them at once. The signal, or lane,
is the last axis of each array and the innermost loop, which therefore vectorises. The search over the
atoms runs in float32, and all that follows from its choice in float64.
"""

from collections.abc import Sized

import numpy as np
from numpy.typing import NDArray

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import ZERO, Floats, Indices, unrolled
from napari_mfish.sparse.codes import INDEPENDENT, NEGLIGIBLE, NO_ATOM, Code
from napari_mfish.sparse.dictionary import Dictionary

Singles = NDArray[np.float32]

LANES = 128
CACHE_LINE = 64  # bytes; a vector that straddles two lines takes twice as long to load
GROUP = 4  # atoms tried for each load of the signals
# The search keeps all its rows in one flat array, as the compiler then knows that they do not overlap.
ENERGY, ATOM, NEAREST_ENERGY, NEAREST_ATOM, BARRED, SIGNAL = (row * LANES for row in range(6))


def code_greedily(
    signals: Floats,
    atoms: Floats,
    sparsity: int,
    barred: Indices | None = None,
    *,
    nearest: Indices | None = None,
) -> Code:
    """Take the atom most correlated with the residual and refit, `sparsity` times or until the fit is exact.

    Parameters
    ----------
    signals : (signal, column, channel)
    atoms : (atom, channel)
        Of unit length. The first among equals is taken.
    barred : (signal,), optional
        An atom that each signal may not use.
    nearest : (signal,), optional
        From `find_nearest`. It spares the first search.

    References
    ----------
    "An improved sparse representation model with structural information for M-FISH image
    classification", equations 5 and 6, with q = 2.
    """
    count, width, channels = signals.shape
    code = Code.blank(signals, sparsity)
    if nearest is not None:
        code.atoms[:, 0] = nearest
    barred = np.full(count, NO_ATOM, np.intp) if barred is None else barred
    # Allocating inside a kernel makes it slow to compile.
    vectors, triangle = (np.zeros((sparsity + width, size, LANES)) for size in (channels, sparsity))
    workspace = _search_rows(signals), vectors, triangle, np.zeros(LANES), np.zeros(LANES)
    sizes = unrolled(width), unrolled(channels)
    _pursue(
        signals,
        atoms,
        _numbered(atoms),
        barred,
        int(nearest is not None),
        code.atoms,
        code.coefficients,
        *workspace,
        *sizes,
    )
    return code


def find_nearest(signals: Floats, dictionary: Dictionary) -> tuple[Indices, Singles]:
    """Each signal's best single atom, and the share of its energy that each class's best leaves.

    The shares, (class, signal), are the squared sines of the angles between signals and classes.
    """
    by_class = _numbered(dictionary.atoms)[np.argsort(dictionary.owners, kind="stable")]
    bounds = np.concatenate([[0], np.bincount(dictionary.owners).cumsum()])
    nearest = np.empty(len(signals), np.intp)
    distances = np.empty((len(dictionary.classes), len(signals)), np.float32)
    sizes = map(unrolled, signals.shape[1:])
    _fill_nearest(signals, by_class, bounds, _search_rows(signals), nearest, distances, *sizes)
    return nearest, distances


def _numbered(atoms: Floats) -> Singles:
    """The atoms as the search reads them, each followed by its index."""
    return np.hstack([atoms, np.arange(len(atoms))[:, None]], dtype=np.float32)


def _search_rows(signals: Floats) -> Singles:
    _, width, channels = signals.shape
    spare = np.zeros(SIGNAL + (width * channels + 1) * LANES, np.float32)
    rows = spare[-spare.ctypes.data % CACHE_LINE // spare.itemsize :]
    rows[BARRED:SIGNAL] = NO_ATOM
    return rows


@kernel
def _search(atoms: Singles, first: int, end: int, rows: Singles, width: Sized, channels: Sized) -> None:
    """Find each lane's largest sum of squared correlations among the atoms from `first` to `end`."""
    for p in range(LANES):
        rows[ENERGY + p], rows[ATOM + p] = 0, NO_ATOM
    size = GROUP if len(width) == 1 else 1  # a longer body would not be unrolled, and so not vectorise
    for group in range(first, end, size):
        for p in range(LANES):
            best, choice = rows[ENERGY + p], rows[ATOM + p]
            for member in range(size):
                atom = min(group + member, end - 1)
                energy = np.float32(0)
                for w in range(len(width)):
                    correlation = np.float32(0)
                    for c in range(len(channels)):
                        correlation += atoms[atom, c] * rows[SIGNAL + (w * len(channels) + c) * LANES + p]
                    energy += correlation * correlation
                index = atoms[atom, len(channels)]
                better = (energy > best) & (index != rows[BARRED + p])
                best, choice = (energy, index) if better else (best, choice)
            rows[ENERGY + p], rows[ATOM + p] = best, choice


@kernel
def _load(signals: Floats, n: int, rows: Singles, p: int, width: Sized, channels: Sized) -> float:
    """Put signal `n` in lane `p` at unit length, safely inside float32's range; give the scale applied."""
    energy = 0.0
    for w in range(len(width)):
        for c in range(len(channels)):
            energy += signals[n, w, c] * signals[n, w, c]
    scale = 1 / np.sqrt(energy) if energy > 0 else 0.0
    for w in range(len(width)):
        for c in range(len(channels)):
            rows[SIGNAL + (w * len(channels) + c) * LANES + p] = scale * signals[n, w, c]
    return scale


@kernel
def _fill_nearest(
    signals: Floats,
    atoms: Singles,
    bounds: Indices,
    rows: Singles,
    nearest: Indices,
    distances: Singles,
    width: Sized,
    channels: Sized,
) -> None:
    for start in range(0, len(signals), LANES):
        lanes = min(LANES, len(signals) - start)
        for p in range(lanes):
            _load(signals, start + p, rows, p, width, channels)
            rows[NEAREST_ENERGY + p], rows[NEAREST_ATOM + p] = 0, NO_ATOM
        for k in range(len(distances)):
            _search(atoms, bounds[k], bounds[k + 1], rows, width, channels)
            for p in range(LANES):
                energy, atom = rows[ENERGY + p], rows[ATOM + p]
                best, choice = rows[NEAREST_ENERGY + p], rows[NEAREST_ATOM + p]
                better = (energy > best) | ((energy == best) & (atom < choice))
                rows[NEAREST_ENERGY + p], rows[NEAREST_ATOM + p] = (
                    (energy, atom) if better else (best, choice)
                )
            for p in range(lanes):
                distances[k, np.uintp(start + p)] = np.float32(1) - rows[ENERGY + p]
        for p in range(lanes):
            nearest[start + p] = rows[NEAREST_ATOM + p]


@kernel
def _project(vectors: Floats, i: int, j: int, triangle: Floats) -> None:
    """Set `triangle[i, j]` to the dot product of vectors `i` and `j`."""
    for p in range(LANES):
        triangle[i, j, p] = 0.0
    for c in range(vectors.shape[1]):
        for p in range(LANES):
            triangle[i, j, p] += vectors[i, c, p] * vectors[j, c, p]


@kernel
def _remove(vectors: Floats, i: int, j: int, triangle: Floats) -> None:
    """Take from vector `i` its part along the unit vector `j`, and note its size in `triangle`."""
    _project(vectors, i, j, triangle)
    for c in range(vectors.shape[1]):
        for p in range(LANES):
            vectors[i, c, p] -= triangle[i, j, p] * vectors[j, c, p]


@kernel
def _pursue(
    signals: Floats,
    atoms: Floats,
    rough_atoms: Singles,
    barred: Indices,
    given: int,
    used: Indices,
    coefficients: Floats,
    rows: Singles,
    vectors: Floats,
    triangle: Floats,
    scales: Floats,
    floors: Floats,
    width: Sized,
    channels: Sized,
) -> None:
    """Gram-Schmidt on `vectors`: the chosen atoms, then the signal's columns, which become residuals.

    `triangle[i, j]` is the part of vector i along vector j, and its diagonal holds 1 / each length. The
    first `given` slots of `used` are already chosen.
    """
    sparsity = used.shape[1]
    for start in range(0, len(signals), LANES):
        lanes = min(LANES, len(signals) - start)
        for p in range(lanes):
            scales[p] = _load(signals, start + p, rows, p, width, channels)
            floors[p] = (NEGLIGIBLE / scales[p]) * (NEGLIGIBLE / scales[p])
            rows[BARRED + p] = barred[start + p]
            for w in range(len(width)):
                for c in range(len(channels)):
                    vectors[sparsity + w, c, p] = signals[start + p, w, c]

        for slot in range(sparsity):
            if slot >= given:
                _search(rough_atoms, ZERO, len(atoms), rows, width, channels)
            for p in range(lanes):
                atom = int(rows[ATOM + p]) if slot >= given else used[start + p, slot]
                energy = left = 0.0
                for w in range(len(width)):
                    correlation = 0.0
                    for c in range(len(channels)):
                        residual = vectors[sparsity + w, c, p]
                        correlation += atoms[atom, c] * residual
                        left += residual * residual
                    energy += correlation * correlation
                # In float32, an atom that adds nothing can still seem to.
                useful = (atom != NO_ATOM) & (energy > INDEPENDENT**2 * left + floors[p])
                used[start + p, slot] = atom if useful else NO_ATOM
                for c in range(len(channels)):
                    vectors[slot, c, p] = atoms[atom, c] * useful

            for earlier in range(slot):
                _remove(vectors, slot, earlier, triangle)
            _project(vectors, slot, slot, triangle)
            for p in range(LANES):
                square = triangle[slot, slot, p]
                triangle[slot, slot, p] = 1 / np.sqrt(square) if square > 0 else 0.0
            for c in range(vectors.shape[1]):
                for p in range(LANES):
                    vectors[slot, c, p] *= triangle[slot, slot, p]

            for w in range(len(width)):
                _remove(vectors, sparsity + w, slot, triangle)
                for c in range(vectors.shape[1]):
                    for p in range(LANES):
                        residual = vectors[sparsity + w, c, p] * scales[p]
                        rows[SIGNAL + (w * len(channels) + c) * LANES + p] = residual

        for w in range(len(width)):  # back-substitution
            for slot in range(sparsity - 1, -1, -1):
                for p in range(lanes):
                    value = triangle[sparsity + w, slot, p]
                    for later in range(slot + 1, sparsity):
                        value -= triangle[later, slot, p] * coefficients[start + p, later, w]
                    coefficients[start + p, slot, w] = value * triangle[slot, slot, p]
