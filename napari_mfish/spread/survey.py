"""A first look at a cell through a kit: the chromosomes, their colours, and how well the kit fits."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.assembly import assemble
from napari_mfish.spread.homologues import Floats, Sizes, class_probabilities
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.mixture import (
    MOTTLED,
    PLAINLY_ON,
    Evidence,
    colour_evidence,
    colour_likelihood,
    drawn_toward,
    mean_of_rows,
    mottling,
    stretch_centres,
)
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.strays import signs_of_belonging

_ROUNDS = 3
_ONE_FLUOR, _HALF_A_FLUOR = 0.85, 0.35  # in evidence


@dataclass(frozen=True, eq=False)
class Survey:
    """One entry for each chromosome found."""

    kit: Kit
    rows: list[Rows]
    areas: Floats
    colours: Floats  # (chromosome, fluor)
    plainness: Floats  # near 1 for one of a single colour, as against a derivative, a tangle or debris
    probabilities: Floats  # (chromosome, class)
    alike: NDArray[np.bool_]  # likewise: whether its colour allows that class

    def agreement(self, kit: Kit) -> float:
        """The share of the cell that has both the colour and the size of one of the `kit`'s classes."""
        evidence, misfit = self._against(kit)
        fits = np.exp(-0.5 * (evidence / 0.4) ** 2 - 0.5 * (misfit / 2.5) ** 2)
        return float(np.average(fits.max(axis=1), weights=self.areas * self.belongs))

    def size_support(self, kit: Kit) -> float:
        """The log likelihood of the sizes, for the classes that the `kit` gives the colours.

        It tells apart kits that differ only in two classes of like size, as Vysis and PSI do in 7 and 9.
        """
        evidence, misfit = self._against(replace(kit, levels=None))
        own = misfit[np.arange(len(misfit)), evidence.argmax(axis=1)]
        return float(-0.5 * np.minimum(own**2, 12) @ (self.plainness * self.belongs))

    @property
    def belongs(self) -> Floats:
        return self.probabilities.sum(axis=1)

    def _against(self, kit: Kit) -> tuple[Evidence, Floats]:
        evidence = colour_evidence(self.colours, kit.colours)
        sizes = Sizes.fit(kit.chromosomes, self.areas, evidence.argmax(axis=1))
        return evidence, sizes.misfit(self.areas[:, None])


def survey_cell(pixels: Pixels, kit: Kit) -> Survey:
    evidence = colour_evidence(pixels.colours, kit.colours)
    found, sizes = assemble(pixels, evidence, kit.chromosomes)
    belonging = np.array([own.odds for own in signs_of_belonging(found, pixels, evidence, sizes)])
    rows = [chromosome.rows for chromosome in found]
    areas = np.array([chromosome.area for chromosome in found])
    colours = np.array([mean_of_rows(pixels.colours[own]) for own in rows], float)
    plainness = np.exp(-((np.array([mottling(pixels.colours[own]) for own in rows]) / MOTTLED) ** 2))
    plainness *= colours.max(axis=1) > PLAINLY_ON
    by_size = np.array([sizes.likelihood(c.area, partial=pixels.at_edge(c.rows)) for c in found])

    centres, alike = kit.colours, _gaps(colours, kit.colours) < _ONE_FLUOR
    for _ in range(_ROUNDS):
        by_colour = colour_likelihood(colour_evidence(colours, centres), areas)
        probabilities = class_probabilities(by_colour + by_size, belonging)
        weights = probabilities * alike * plainness[:, None] * np.exp(by_size / 3)
        totals = weights.sum(axis=0) + 1e-9
        seen = weights.T @ colours / totals[:, None]
        stretched = stretch_centres(kit.colours, seen, totals)
        centres = drawn_toward(stretched, seen, totals)
        # Size and count can give a deleted chromosome the place of a lost one, which must not learn its
        # colour. A fluor may be missing from it only if that fluor is weak in the whole cell.
        alike = _gaps(colours, stretched) < _HALF_A_FLUOR
    return Survey(kit, rows, areas, colours, plainness, probabilities, alike)


def _gaps(colours: Floats, centres: Floats) -> Evidence:
    evidence = colour_evidence(colours, centres)
    return evidence.max(axis=1, keepdims=True) - evidence


def trustworthy_classes(survey: Survey, pixels: Pixels) -> NDArray[np.uint8]:
    """A label for the pixels that are fit to train on: of a chromosome's own colour, and clear of others."""
    labels = np.zeros(len(pixels), np.uint8)
    chances = survey.probabilities * survey.alike
    for rows, colour, plainness, probabilities in zip(
        survey.rows, survey.colours, survey.plainness, chances, strict=True
    ):
        if probabilities.max() > 0.7 and plainness > 0.4:
            typical = np.square(pixels.colours[rows] - colour).sum(axis=1) < 0.25
            labels[rows[typical & (pixels.contact[rows] < 0)]] = survey.kit.chromosomes[
                probabilities.argmax()
            ].label
    return labels
