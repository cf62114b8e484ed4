"""A first look at a cell through a kit: its chromosomes, their colours, and how well the kit explains them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.assembly import assemble
from napari_mfish.spread.homologues import Floats, Sizes, class_probabilities
from napari_mfish.spread.kit import Kit
from napari_mfish.spread.mixture import adapt_centres, colour_evidence, colour_likelihood
from napari_mfish.spread.pixels import Pixels, Rows
from napari_mfish.spread.tune import T

_ROUNDS = 3
_MOTTLED = 0.15  # the variance of colour above which a chromosome is hardly of one class


@dataclass(frozen=True, eq=False)
class Survey:
    """One entry for each chromosome found."""

    kit: Kit
    rows: list[Rows]
    areas: Floats
    colours: Floats  # (chromosome, fluor)
    plainness: Floats  # near 1 for one of a single colour, as against a derivative or a tangle
    probabilities: Floats  # (chromosome, class)

    def agreement(self, centres: Floats | None = None) -> float:
        """The share of the cell that has both the colour and the size of one class.

        `centres` stand in for the kit's colours, to try out a change to it.
        """
        evidence = colour_evidence(self.colours, self.kit.colours if centres is None else centres)
        sizes = Sizes.fit(self.kit.chromosomes, self.areas, evidence.argmax(axis=1))
        size = np.array([np.exp(-0.5 * (sizes.misfit(area) / 2.5) ** 2) for area in self.areas])
        fits = np.exp(-0.5 * (evidence / 0.4) ** 2) * size
        return float(np.average(fits.max(axis=1), weights=self.areas))


def survey_cell(pixels: Pixels, kit: Kit) -> Survey:
    found, sizes = assemble(pixels, colour_evidence(pixels.colours, kit.colours), kit.chromosomes)
    rows = [chromosome.rows for chromosome in found]
    areas = np.array([chromosome.area for chromosome in found])
    colours = np.array([pixels.colours[own].mean(axis=0) for own in rows], float)
    plainness = np.exp(-((np.array([pixels.colours[own].var(axis=0).sum() for own in rows]) / _MOTTLED) ** 2))
    by_size = np.array([sizes.likelihood(c.area, partial=pixels.at_edge(c.rows)) for c in found])

    centres = kit.colours
    for _ in range(_ROUNDS):
        by_colour = colour_likelihood(colour_evidence(colours, centres), areas)
        probabilities = class_probabilities(by_colour + by_size)
        weights = probabilities * plainness[:, None] * np.exp(by_size / 3)
        totals = weights.sum(axis=0) + 1e-9
        centres = adapt_centres(kit.colours, weights.T @ colours / totals[:, None], totals)
    return Survey(kit, rows, areas, colours, plainness, probabilities)


def trustworthy_classes(survey: Survey, pixels: Pixels) -> NDArray[np.uint8]:
    """A label for the pixels that are fit to train on: of a chromosome's own colour, and clear of others."""
    labels = np.zeros(len(pixels), np.uint8)
    for rows, colour, plainness, probabilities in zip(
        survey.rows, survey.colours, survey.plainness, survey.probabilities, strict=True
    ):
        if probabilities.max() > 0.7 and plainness > 0.4:
            typical = np.square(pixels.colours[rows] - colour).sum(axis=1) < 0.25
            labels[rows[typical & (pixels.contact[rows] < 0)]] = survey.kit.chromosomes[
                probabilities.argmax()
            ].label
    return labels
