"""Why a solver gave one pixel its class."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.sparse.arrays import Floats, Indices
from napari_mfish.sparse.classify import fuzzy_classifier
from napari_mfish.sparse.codes import NO_ATOM, Code, class_residuals, concentration
from napari_mfish.sparse.dictionary import Dictionary
from napari_mfish.sparse.path import STEPS_PER_CHANNEL, code_along_path
from napari_mfish.sparse.solvers import CODERS, checked_sparsity


@dataclass(frozen=True, eq=False)
class Explanation:
    """FCM and AFCM choose no atoms, and have only `residuals`.

    Attributes
    ----------
    residuals
        For each of the dictionary's classes, the length of what it leaves of the pixel or window, as a share
        of its length; or the distance to the class's centre. The least wins.
    atoms, coefficients
        The chosen atoms' positions in the dictionary, and their coefficients for the pixel itself.
    path
        For Homotopy and LARS: by atom, its coefficient at each knot, from the empty solution on.
    window
        For SOMP: (channel, y, x) around the pixel, with NaN where a neighbour does not count.
    """

    residuals: Floats
    atoms: Indices
    coefficients: Floats
    sci: float | None = None
    path: dict[int, Floats] | None = None
    window: Floats | None = None


def explain_pixel(
    features: NDArray[np.floating],
    mask: NDArray[np.bool_],
    dictionary: Dictionary,
    place: tuple[int, int],
    *,
    solver: str,
    sparsity: int | None = None,
    window: int = 3,
) -> Explanation:
    """What `classify_pixels` works out at the (y, x) `place`, which lies in the `mask`."""
    sparsity = checked_sparsity(solver, sparsity, len(features))
    if solver not in CODERS:
        places = np.flatnonzero(mask)
        classifier = fuzzy_classifier(
            features[:, mask].T.astype(float), places, mask.shape, dictionary, adaptive=solver == "afcm"
        )
        row = int(places.searchsorted(np.ravel_multi_index(place, mask.shape)))
        distances = classifier(slice(row, row + 1))[1][:, 0]
        return Explanation(np.sqrt(np.maximum(distances, 0)), np.empty(0, np.intp), np.empty(0))

    patch = _patch(features, mask, place, window // 2 if solver == "somp" else 0)
    counted = ~np.isnan(patch[0]).ravel()
    signal = np.ascontiguousarray(patch.reshape(len(patch), -1).T[counted])
    # As in `classify_pixels`, a matrix with the same product stands in for the window.
    compact = np.zeros((1, len(features) if patch[0].size > 1 else 1, len(features)))
    factor = np.linalg.qr(signal, mode="r") if patch[0].size > 1 else signal
    compact[0, : len(factor)] = factor
    code = CODERS[solver](compact, dictionary.atoms, sparsity)
    used = code.atoms[0] != NO_ATOM
    atoms, coefficients = code.atoms[0, used], code.coefficients[0, used, 0]
    if patch[0].size > 1:
        coefficients = np.linalg.lstsq(dictionary.atoms[atoms].T, features[:, *place].astype(float))[0]
    return Explanation(
        np.sqrt(class_residuals(compact, code, dictionary)[0]),
        atoms,
        coefficients,
        float(concentration(code, dictionary)[0]),
        _path(compact, dictionary, sparsity, code, drop=solver == "homotopy")
        if solver in ("homotopy", "lars")
        else None,
        patch if solver == "somp" else None,
    )


def _patch(
    features: NDArray[np.floating], mask: NDArray[np.bool_], place: tuple[int, int], reach: int
) -> Floats:
    y, x = np.indices((2 * reach + 1,) * 2) - reach + np.reshape(place, (2, 1, 1))
    inside = (y >= 0) & (y < mask.shape[0]) & (x >= 0) & (x < mask.shape[1])
    y, x = y * inside, x * inside
    return np.where(inside & mask[y, x], features[:, y, x].astype(float), np.nan)


def _path(
    signal: Floats, dictionary: Dictionary, sparsity: int, end: Code, *, drop: bool
) -> dict[int, Floats]:
    knots: list[dict[int, float]] = [{}]
    for step in range(1, STEPS_PER_CHANNEL * signal.shape[2] + 1):
        code = code_along_path(signal, dictionary.atoms, sparsity, drop=drop, steps=step)
        knots.append(dict(zip(code.atoms[0].tolist(), code.coefficients[0, :, 0], strict=True)))
        if all(map(np.array_equal, code, end)):
            break
    atoms = dict.fromkeys(atom for knot in knots for atom in knot if atom != NO_ATOM)
    return {atom: np.array([knot.get(atom, 0) for knot in knots]) for atom in atoms}
