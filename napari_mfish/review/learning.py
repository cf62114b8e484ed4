"""Classifying a cell again with what a person has confirmed in it."""

import numpy as np

from napari_mfish.errors import InputError
from napari_mfish.result import Result
from napari_mfish.spread.training import Labels, draw_training


def taught_training(result: Result) -> Labels:
    """Training pixels from the confirmed chromosomes, and the former ones for every other class."""
    taught = np.zeros(result.spread.shape, np.uint8)
    for chromosome in result.chromosomes:
        if chromosome.confirmed and chromosome.painted and chromosome.centromeres:
            taught[chromosome.where] = result.labels[chromosome.where]
    # A rim takes on its neighbour's colour.
    taught *= result.readings.chromatin(0.9) | ~result.readings.planes[0].any()
    drawn = draw_training(taught, result.settings.samples, result.settings.seed)
    if not drawn.any():
        raise InputError("There is nothing to learn from yet. Correct or accept some chromosomes first.")
    stale = np.isin(result.training, drawn[drawn > 0]) | result.settled
    return np.where(drawn > 0, drawn, result.training * ~stale)
