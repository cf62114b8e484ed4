"""Write signals as sums of a few atoms: greedily (OMP, SOMP) or along the L1 path (Homotopy, LARS).

A signal is a (column, channel) matrix whose columns share their atoms: one column for a pixel,
several for a window. Every solver keeps the pseudo-inverse of its chosen atoms, one row an atom, so
that least squares is a dot product and no Gram matrix is needed, however large the dictionary.
"""

from collections.abc import Sized
from typing import NamedTuple

import numpy as np

from napari_mfish.compiled import kernel
from napari_mfish.sparse.arrays import Floats, Indices

NO_ATOM = -1
NEGLIGIBLE = 1e-9  # a correlation below this share of the signal's length is rounding error
MOST_UNROLLED = 16
INDEX_BITS = (1 << 24) - 1
STEPS_PER_CHANNEL = 50  # only ends a path that cycles among tied atoms; real ones take two or three


class Code(NamedTuple):
    """The atoms that each signal uses, with `NO_ATOM` in spare slots, and their coefficients."""

    atoms: Indices  # (signal, slot)
    coefficients: Floats  # (signal, slot, column)


def code_greedily(signals: Floats, columns: Floats, sparsity: int) -> Code:
    """Orthogonal matching pursuit; simultaneous where a signal has several columns."""
    code = _blank_code(signals, sparsity)
    _, width, channels = signals.shape
    _pursue(
        signals, columns, *code, *_workspace(sparsity, channels, width), unrolled(width), unrolled(channels)
    )
    return code


def code_along_path(
    signals: Floats, columns: Floats, sparsity: int, *, drop: bool, steps: int | None = None
) -> Code:
    """Follow the L1 path until the fit is exact, or one atom more than `sparsity` would join.

    With `drop` an atom leaves when its coefficient reaches zero (Homotopy); without, it stays (LARS).
    `steps` stops the path at that knot.
    """
    code = _blank_code(signals, sparsity)
    channels = signals.shape[2]
    steps = STEPS_PER_CHANNEL * channels if steps is None else steps
    _follow_path(signals, columns, *code, *_workspace(sparsity, channels, 2), drop, steps, unrolled(channels))
    return code


def unrolled(count: int) -> Sized:
    """An object of length `count`. A tuple's length is part of its type, so loops over it unroll."""
    return (0,) * count if count <= MOST_UNROLLED else np.empty(count)


def _blank_code(signals: Floats, sparsity: int) -> Code:
    count, width, _ = signals.shape
    return Code(np.full((count, sparsity), NO_ATOM, np.intp), np.zeros((count, sparsity, width)))


def _workspace(sparsity: int, channels: int, vectors: int) -> list[Floats]:
    # Allocating inside a kernel would double the time it takes to compile.
    return [np.empty((rows, channels)) for rows in (sparsity, sparsity, vectors)] + [np.empty(sparsity)]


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
def _best_match(columns: Floats, residual: Floats, width: Sized, channels: Sized) -> tuple[float, int]:
    """The largest sum of squared correlations with the residual's columns, and the atom that has it."""
    best = 0
    for atom in range(columns.shape[1]):
        energy = 0.0
        for w in range(len(width)):
            correlation = 0.0
            for c in range(len(channels)):
                correlation += columns[c, atom] * residual[w, c]
            energy += correlation * correlation
        best = max(best, _ranked(energy, atom))
    return _unranked(best)


@kernel
def _pursue(
    signals: Floats,
    columns: Floats,
    atoms: Indices,
    coefficients: Floats,
    chosen: Floats,
    inverse: Floats,
    residual: Floats,
    _: Floats,
    width: Sized,
    channels: Sized,
) -> None:
    for n in range(len(signals)):
        floor = 0.0
        for w in range(len(width)):
            for c in range(len(channels)):
                residual[w, c] = signals[n, w, c]
            floor += NEGLIGIBLE**2 * _dot(residual, w, residual, w, channels)
        for slot in range(atoms.shape[1]):
            energy, atom = _best_match(columns, residual, width, channels)
            if energy <= floor:
                break
            atoms[n, slot] = atom
            _join(columns, atom, chosen, inverse, slot, channels)
            for w in range(len(width)):
                for i in range(slot + 1):
                    change = _dot(inverse, i, residual, w, channels)
                    coefficients[n, i, w] += change
                    _add(residual, w, -change, chosen, i, channels)


@kernel
def _next_to_join(columns: Floats, line: Floats, floor: float, channels: Sized) -> tuple[float, int]:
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
        penalty = abs(offset) / abs(gap) if abs(offset) > floor else 0.0
        best = max(best, _ranked(penalty, atom))
    return _unranked(best)


@kernel
def _follow_path(
    signals: Floats,
    columns: Floats,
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
    pixels = signals[:, 0]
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
                penalty, joining = _next_to_join(columns, line, floor, channels)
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
