"""Learning a kit's table from a spread whose labels are right."""

import numpy as np
from numpy.typing import NDArray
from skimage.segmentation import watershed

from napari_mfish.settings import DEFAULTS
from napari_mfish.spread.genome import genome
from napari_mfish.spread.homologues import Floats
from napari_mfish.spread.kit import usual_levels
from napari_mfish.spread.scale import resize_labels
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.training import Labels, classes_only


def measure_levels(spread: Spread, labels: Labels, classes: int) -> Floats:
    """How plainly each fluor shows on each class, as (class, fluor); NaN for a class that is not there."""
    with spread.named_in_errors():
        maps = Steps(spread, DEFAULTS, training=labels).maps
    on_grid = resize_labels(classes_only(labels), maps.chromosome.shape)
    # One dab may lie on a centromere or a speck, so it speaks for its chromosome as far as the next contact.
    inside = (maps.chromosome > 1) & (maps.contact < -1)
    on_grid = np.where(on_grid, on_grid, watershed(maps.contact, on_grid * inside, mask=inside))
    levels = np.full((classes, len(maps.colours)), np.nan)
    for row, kind in zip(levels, genome(classes - 2), strict=True):
        if (own := on_grid == kind.label).any():
            row[:] = maps.colours[:, own].mean(axis=1)
    return levels


def learn_table(spread: Spread, labels: Labels, codes: NDArray[np.bool_]) -> tuple[NDArray[np.bool_], Floats]:
    """The codes and levels of a `Kit`, from a first guess at the (class, fluor) `codes`, which may be blank.

    The guess stands for a class that the spread lacks, and for a fluor that is neither plainly on nor off.
    """
    levels = measure_levels(spread, labels, len(codes))
    guessed = codes.any(axis=1, keepdims=True)
    unclear = np.isnan(levels) | (guessed & (levels > 0.12) & (levels < 0.68))
    learned = np.where(unclear, codes, levels > 0.4)
    return learned, np.where(np.isnan(levels), usual_levels(learned), levels)
