"""Homotopy and LARS: follow a pixel's coefficients as the penalty on their L1 norm falls to zero.

Between two knots of the path the residual is a straight line in the penalty, so one pass over the atoms
finds the next knot. The chosen atoms are orthogonalised as they join. That needs no Gram matrix, however
large the dictionary, and stays accurate among the nearly parallel atoms that real pixels give.
"""

from collections.abc import Sized

import numpy as np

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import ZERO, Floats, Indices, unrolled
from napari_mfish.sparse.codes import INDEPENDENT, NEGLIGIBLE, NO_ATOM, Code

INDEX_BITS = (1 << 24) - 1
STEPS_PER_CHANNEL = 50  # only ends a path that cycles among tied atoms; real ones take about two
# What is kept for each chosen atom. Its coefficient is FIT - penalty * DRIFT, and the _BASIS entries give
# the same two on the orthogonal basis.
SIGN, FIT_BASIS, DRIFT_BASIS, FIT, DRIFT = range(5)


def code_along_path(
    signals: Floats,
    atoms: Floats,
    sparsity: int,
    barred: Indices | None = None,
    *,
    drop: bool,
    steps: int | None = None,
) -> Code:
    """Follow the L1 path until the fit is exact, or one atom more than `sparsity` would join.

    Parameters
    ----------
    signals : (signal, 1, channel)
    atoms : (atom, channel)
        Of unit length.
    barred : (signal,), optional
        An atom that each signal may not use.
    drop
        Whether an atom leaves when its coefficient reaches zero (Homotopy), or stays (LARS).
    steps : optional
        Stop at this knot. Knots 1, 2, ... trace the path.

    References
    ----------
    "Classification of M-FISH images with sparse representation", section II.D.
    """
    count, _, channels = signals.shape
    code = Code.blank(signals, sparsity)
    barred = np.full(count, NO_ATOM, np.intp) if barred is None else barred
    steps = STEPS_PER_CHANNEL * channels if steps is None else steps
    columns = atoms.T.copy()  # channel by channel, so that the pass over the atoms vectorises
    # Allocating inside a kernel makes it slow to compile.
    basis, offsets, slopes = np.empty((3, sparsity + 1, channels))
    workspace = basis, offsets, slopes, np.empty((sparsity, sparsity)), np.empty((sparsity, DRIFT + 1))
    _follow_path(signals[:, 0], columns, barred, *code, *workspace, drop, steps, unrolled(channels))
    return code


@kernel
def _ranked(score: float, atom: int) -> int:
    """An integer that sorts as `score` does, and by lowest `atom` among equals.

    The largest of many integers vectorises, where a search for the position of a maximum does not.
    """
    return (np.float64(score).view(np.int64) | INDEX_BITS) - atom  # type: ignore[return-value]


@kernel
def _unranked(rank: int) -> tuple[float, int]:
    return np.int64(rank & ~INDEX_BITS).view(np.float64), ~rank & INDEX_BITS


@kernel
def _dot(left: Floats, i: int, right: Floats, j: int, channels: Sized) -> float:
    total = 0.0
    for c in range(len(channels)):
        total += left[i, c] * right[j, c]
    return total


@kernel
def _orthogonalise(
    columns: Floats,
    atom: int,
    k: int,
    basis: Floats,
    offsets: Floats,
    slopes: Floats,
    triangle: Floats,
    terms: Floats,
    channels: Sized,
) -> None:
    """Make `atom` the chosen one at `k`: extend the basis by Gram-Schmidt, and the residual's line.

    `triangle[k]` gets the atom's parts along the earlier basis vectors, then 1 / its own's squared length.
    """
    for c in range(len(channels)):
        basis[k, c] = columns[c, atom]
    # The slope must come to correlate with each chosen atom by that atom's sign.
    shortfall = terms[k, SIGN] - _dot(basis, k, slopes, k, channels)
    for i in range(k):
        part = triangle[k, i] = _dot(basis, k, basis, i, channels) * triangle[i, i]
        for c in range(len(channels)):
            basis[k, c] -= part * basis[i, c]
    triangle[k, k] = 1 / _dot(basis, k, basis, k, channels)
    fit = terms[k, FIT_BASIS] = triangle[k, k] * _dot(basis, k, offsets, k, channels)
    drift = terms[k, DRIFT_BASIS] = triangle[k, k] * shortfall
    for c in range(len(channels)):
        offsets[k + 1, c] = offsets[k, c] - fit * basis[k, c]
        slopes[k + 1, c] = slopes[k, c] + drift * basis[k, c]


@kernel
def _next_to_join(
    columns: Floats, offsets: Floats, slopes: Floats, count: int, floor: float, barred: int, channels: Sized
) -> tuple[float, int]:
    """The largest penalty at which another atom's correlation equals the penalty, and that atom.

    Atoms in the span of the chosen ones, their duplicates among them, do not correlate with the
    residual's offset, and so never join.
    """
    best = 0
    for atom in range(columns.shape[1]):
        offset = slope = 0.0
        for c in range(len(channels)):
            offset += columns[c, atom] * offsets[count, c]
            slope += columns[c, atom] * slopes[count, c]
        gap = 1 - slope if offset > 0 else 1 + slope
        penalty = abs(offset / gap) if (abs(offset) > floor) & (atom != barred) else 0.0
        best = max(best, _ranked(penalty, atom))
    return _unranked(best)


@kernel
def _follow_path(
    pixels: Floats,
    columns: Floats,
    barred: Indices,
    used: Indices,
    coefficients: Floats,
    basis: Floats,
    offsets: Floats,
    slopes: Floats,
    triangle: Floats,
    terms: Floats,
    drop: bool,
    steps: int,
    channels: Sized,
) -> None:
    """With the first k chosen atoms, the residual at a penalty is `offsets[k] + penalty * slopes[k]`."""
    for n in range(len(pixels)):
        for c in range(len(channels)):
            offsets[0, c], slopes[0, c] = pixels[n, c], 0.0
        floor = NEGLIGIBLE * np.sqrt(_dot(pixels, n, pixels, n, channels))
        count = changed = ZERO
        penalty = np.inf
        for step in range(steps + 1):
            for k in range(changed, count):
                _orthogonalise(columns, used[n, k], k, basis, offsets, slopes, triangle, terms, channels)
            for k in range(count - 1, -1, -1):
                fit, drift = terms[k, FIT_BASIS], terms[k, DRIFT_BASIS]
                for later in range(k + 1, count):
                    fit -= triangle[later, k] * terms[later, FIT]
                    drift -= triangle[later, k] * terms[later, DRIFT]
                terms[k, FIT], terms[k, DRIFT] = fit, drift

            knot, joining, leaving = 0.0, NO_ATOM, NO_ATOM
            if count < len(channels):
                least = max(floor, INDEPENDENT * np.sqrt(_dot(offsets, count, offsets, count, channels)))
                knot, joining = _next_to_join(columns, offsets, slopes, count, least, barred[n], channels)
                knot = min(knot, penalty)
            for k in range(count if drop else 0):
                if terms[k, SIGN] * terms[k, FIT] < -floor:
                    crossing = abs(terms[k, FIT] / terms[k, DRIFT])
                    if crossing >= knot:
                        knot, leaving = crossing, k
            penalty = min(knot, penalty)

            if penalty == 0 or step == steps or (leaving == NO_ATOM and count == used.shape[1]):
                break
            if leaving == NO_ATOM:
                correlation = 0.0
                for c in range(len(channels)):
                    correlation += columns[c, joining] * offsets[count, c]
                used[n, count], terms[count, SIGN] = joining, 1.0 if correlation > 0 else -1.0
                changed, count = count, count + 1
            else:
                changed, count = leaving, count - 1
                for k in range(leaving, count):
                    used[n, k], terms[k, SIGN] = used[n, k + 1], terms[k + 1, SIGN]
                used[n, count] = NO_ATOM
        for k in range(count):
            coefficients[n, k, 0] = terms[k, FIT] - penalty * terms[k, DRIFT]
