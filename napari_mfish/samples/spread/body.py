"""One chromosome's shape and staining along its axis. Distances are in pixels at scale 1."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_mfish.errors import InputError
from napari_mfish.samples.spread.breakpoints import Blueprint, Piece
from napari_mfish.samples.spread.chromatin import SHARES, Chromatin, Floats

Points = NDArray[np.complexfloating]
"""Positions as x + iy, which makes turning them a multiplication."""


@dataclass(frozen=True, eq=False)
class Body:
    """The arrays are sampled evenly from the short arm's end. `rows` are the kit's rows of origin."""

    axis: Points
    along: Floats
    radius: Floats
    bands: Floats
    uptake: Floats
    rows: NDArray[np.intp]
    segments: tuple[tuple[int, float], ...]
    centromeres: tuple[float, ...]
    ring: bool
    crossed: bool = False

    @property
    def length(self) -> float:
        return float(self.along[-1])

    def at(self, share: float) -> tuple[complex, complex]:
        """The point that far along the axis, and the unit direction there."""
        index = min(int(share * len(self.axis)), len(self.axis) - 2)
        step = self.axis[index + 1] - self.axis[index]
        return self.axis[index], step / abs(step)

    def moved(self, origin: complex, turn: complex, target: complex) -> "Body":
        return replace(self, axis=(self.axis - origin) * turn + target)


def build_body(blueprint: Blueprint, chromatin: Chromatin, rng: np.random.Generator) -> Body:
    pieces = list(blueprint.pieces)
    lengths, centromeres = _measure(pieces, chromatin)
    if centromeres and centromeres[0] > lengths.sum() - centromeres[-1]:
        pieces = [piece.inverted() for piece in reversed(pieces)]
        lengths, centromeres = _measure(pieces, chromatin)
    if pieces == [Piece(pieces[0].name)]:
        # Homologues never condense quite alike.
        stretch = rng.uniform(0.95, 1.05)
        lengths, centromeres = lengths * stretch, [centromere * stretch for centromere in centromeres]

    ends = np.cumsum(lengths)
    along = np.linspace(0, ends[-1], int(2 * ends[-1]) + 3)
    bands, uptake, rows = np.empty_like(along), np.empty_like(along), np.empty(len(along), np.intp)
    segments: list[tuple[int, float]] = []
    for piece, length, end in zip(pieces, lengths.tolist(), ends, strict=True):
        homologue = chromatin.homologues[piece.name]
        onward = along >= end - length - 1e-6
        shares = np.interp(along[onward], (end - length, end), (piece.start, piece.end))
        bands[onward] = np.interp(shares, SHARES, homologue.bands)
        uptake[onward] = np.interp(shares, SHARES, homologue.uptake) * blueprint.painted
        rows[onward] = homologue.row
        joined = segments.pop()[1] if segments and segments[-1][0] == homologue.label else 0
        segments.append((homologue.label, joined + length))

    radius = chromatin.width / 2 * rng.uniform(0.94, 1.06) * (1 + 0.035 * _wave(along, 16, rng))
    for centromere in centromeres:
        radius *= 1 - chromatin.constriction * np.exp(-(((along - centromere) / chromatin.width / 0.35) ** 2))
    if blueprint.ring:
        # A ring's chromatids lie one on the other, which leaves a hole in all but the smallest.
        radius *= 0.75
        axis = ends[-1] / (2 * np.pi) * np.exp(2j * np.pi * along / ends[-1])
    else:
        radius *= 1 - 0.25 * np.exp(-np.minimum(along, along[::-1]) / (0.2 * chromatin.width))
        curvature = np.clip(chromatin.bend * (0.6 * rng.normal() + _wave(along, 80, rng)), -0.06, 0.06)
        # No more than a U, so that a long one never curls back onto itself.
        heading = np.cumsum(curvature) * along[1]
        axis = np.cumsum(np.exp(1j * heading / max(1, np.ptp(heading) / 2.6))) * along[1]
    return Body(axis, along, radius, bands, uptake, rows, tuple(segments), tuple(centromeres), blueprint.ring)


def _measure(pieces: list[Piece], chromatin: Chromatin) -> tuple[Floats, list[float]]:
    """Each piece's length, and how far along the whole the centromeres lie."""
    if not pieces:
        raise InputError("A chromosome needs at least one piece.")
    lengths: list[float] = []
    centromeres = []
    for name, start, end, widths in pieces:
        if name not in chromatin.homologues:
            raise InputError(f"The kit has no chromosome '{name}'.")
        if not 0 <= min(start, end) < max(start, end) <= 1 or (widths is not None and widths <= 0):
            raise InputError(f"A piece of chromosome {name} needs a length, and ends between 0 and 1.")
        homologue = chromatin.homologues[name]
        length = widths * chromatin.width if widths else abs(end - start) * homologue.length
        if min(start, end) < homologue.centromere <= max(start, end):
            centromeres.append(sum(lengths) + length * (homologue.centromere - start) / (end - start))
        lengths.append(length)
    return np.array(lengths), centromeres


def _wave(along: Floats, wavelength: float, rng: np.random.Generator) -> Floats:
    """A smooth random wave of about unit size."""
    phases = np.outer(along, rng.uniform(0.5, 1.5, 2) / wavelength) + rng.random(2)
    return np.sin(2 * np.pi * phases).sum(axis=1)
