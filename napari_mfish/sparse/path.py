"""Homotopy and LARS: follow a pixel's coefficients as the penalty on their L1 norm falls to zero.

Between two knots of the path the residual is a straight line in the penalty, so one pass over the atoms
finds the next knot. The chosen atoms' pseudo-inverse is kept up to date, one row an atom, which makes
least squares a dot product and needs no Gram matrix, however large the dictionary.
"""

from collections.abc import Sized

import numpy as np

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import Floats, Indices, unrolled
from napari_mfish.sparse.codes import NEGLIGIBLE, NO_ATOM, Code

INDEX_BITS = (1 << 24) - 1
STEPS_PER_CHANNEL = 50  # only ends a path that cycles among tied atoms; real ones take two or three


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
    Efron, Hastie, Johnstone and Tibshirani, "Least angle regression", for LARS and its lasso form, as used
    by Cao et al., "Classification of M-FISH images with sparse representation", section II.D.
    """
    count, _, channels = signals.shape
    code = Code.blank(signals, sparsity)
    barred = np.full(count, NO_ATOM, np.intp) if barred is None else barred
    steps = STEPS_PER_CHANNEL * channels if steps is None else steps
    columns = atoms.T.copy()  # channel by channel, so that the pass over the atoms vectorises
    # Allocating inside a kernel makes it slow to compile.
    workspace = *np.empty((2, sparsity, channels)), np.empty((2, channels)), np.empty(sparsity)
    _follow_path(
        signals.reshape(count, channels), columns, barred, *code, *workspace, drop, steps, unrolled(channels)
    )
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
def _add(target: Floats, i: int, weight: float, source: Floats, j: int, channels: Sized) -> None:
    for c in range(len(channels)):
        target[i, c] += weight * source[j, c]


@kernel
def _join(columns: Floats, atom: int, chosen: Floats, inverse: Floats, slot: int, channels: Sized) -> None:
    """Put `atom` in `slot` of the chosen atoms, and update their pseudo-inverse (Greville)."""
    for c in range(len(channels)):
        chosen[slot, c] = inverse[slot, c] = columns[c, atom]
    for _ in range(2):  # once leaves too much error when the atoms are nearly parallel
        for i in range(slot):
            _add(inverse, slot, -_dot(inverse, i, inverse, slot, channels), chosen, i, channels)
    scale = 1 / _dot(inverse, slot, inverse, slot, channels)
    for c in range(len(channels)):
        inverse[slot, c] *= scale
    for i in range(slot):
        _add(inverse, i, -_dot(inverse, i, chosen, slot, channels), inverse, slot, channels)


@kernel
def _leave(slot: int, chosen: Floats, inverse: Floats, last: int, channels: Sized) -> None:
    """Take the atom in `slot` out of the pseudo-inverse, and move the `last` one into its place."""
    scale = 1 / _dot(inverse, slot, inverse, slot, channels)
    for i in range(last + 1):
        if i != slot:
            _add(inverse, i, -scale * _dot(inverse, i, inverse, slot, channels), inverse, slot, channels)
    for c in range(len(channels)):
        chosen[slot, c] = chosen[last, c]
        inverse[slot, c] = inverse[last, c]


@kernel
def _next_to_join(
    columns: Floats, line: Floats, floor: float, barred: int, channels: Sized
) -> tuple[float, int]:
    """The largest penalty at which another atom's correlation equals the penalty, and that atom.

    The residual at a penalty is `line[0] + penalty * line[1]`. Atoms in the span of the chosen ones,
    their duplicates among them, do not correlate with `line[0]`, and so never join.
    """
    best = 0
    for atom in range(columns.shape[1]):
        offset = slope = 0.0
        for c in range(len(channels)):
            offset += columns[c, atom] * line[0, c]
            slope += columns[c, atom] * line[1, c]
        gap = 1 - slope if offset > 0 else 1 + slope
        penalty = abs(offset) / abs(gap) if (abs(offset) > floor) & (atom != barred) else 0.0
        best = max(best, _ranked(penalty, atom))
    return _unranked(best)


@kernel
def _follow_path(
    pixels: Floats,
    columns: Floats,
    barred: Indices,
    atoms: Indices,
    coefficients: Floats,
    chosen: Floats,
    inverse: Floats,
    line: Floats,
    signs: Floats,
    drop: bool,
    steps: int,
    channels: Sized,
) -> None:
    for n in range(len(pixels)):
        floor = NEGLIGIBLE * np.sqrt(_dot(pixels, n, pixels, n, channels))
        count = np.intp(0)
        for step in range(steps + 1):
            for c in range(len(channels)):
                line[0, c] = pixels[n, c]
                line[1, c] = 0.0
            for i in range(count):
                fit = _dot(inverse, i, line, 0, channels)
                coefficients[n, i, 0] = fit
                _add(line, 0, -fit, chosen, i, channels)
                _add(line, 1, signs[i], inverse, i, channels)

            penalty, joining, leaving = 0.0, NO_ATOM, NO_ATOM
            if count < len(channels):
                penalty, joining = _next_to_join(columns, line, floor, barred[n], channels)
            for i in range(count if drop else 0):
                fit = coefficients[n, i, 0]
                if signs[i] * fit < -floor:
                    crossing = abs(fit / _dot(inverse, i, line, 1, channels))
                    if crossing >= penalty:
                        penalty, leaving = crossing, i

            if penalty == 0 or step == steps or (leaving == NO_ATOM and count == atoms.shape[1]):
                for i in range(count):
                    coefficients[n, i, 0] -= penalty * _dot(inverse, i, line, 1, channels)
                break
            if leaving == NO_ATOM:
                _join(columns, joining, chosen, inverse, count, channels)
                atoms[n, count] = joining
                signs[count] = 1.0 if _dot(chosen, count, line, 0, channels) > 0 else -1.0
                count += 1
            else:
                count -= 1
                _leave(leaving, chosen, inverse, count, channels)
                atoms[n, leaving], signs[leaving] = atoms[n, count], signs[count]
                atoms[n, count], coefficients[n, count, 0] = NO_ATOM, 0.0
