"""The flow from a spread to its karyotype."""

from dataclasses import replace

import numpy as np

from napari_mfish.errors import UnclearChannels
from napari_mfish.karyotype.describe import describe_chromosomes
from napari_mfish.result import Painting, Result
from napari_mfish.runtime import Progress, silent, within
from napari_mfish.settings import DEFAULTS, Settings
from napari_mfish.spread.fluors import is_unnamed
from napari_mfish.spread.mask import Mask
from napari_mfish.spread.readings import Readings
from napari_mfish.spread.spread import Spread
from napari_mfish.spread.steps import Steps
from napari_mfish.spread.tidy import tidy
from napari_mfish.spread.training import Labels

_MAY_BELONG = 0.15


def analyse(
    spread: Spread,
    settings: Settings = DEFAULTS,
    *,
    region: Mask | None = None,
    mask: Mask | None = None,
    training: Labels | None = None,
    picks: Labels | None = None,
    progress: Progress = silent,
) -> Result:
    """Classify the pixels of a spread, and find its chromosomes and its karyotype.

    Parameters
    ----------
    region
        Confines the analysis to one metaphase.
    mask
        The chromosomes' pixels, in place of those found.
    training
        A label image of training pixels, in place of the automatic ones.
    picks
        Training pixels that the user vouches for. They join the others, and their class is never changed.
    """
    with spread.named_in_errors():
        early = within(progress, 0, 0.7)
        return complete(
            Steps(spread, settings, region=region, mask=mask, training=training, picks=picks, progress=early),
            progress,
        )


def complete(steps: Steps, progress: Progress = silent) -> Result:
    """Solve, tidy and karyotype."""
    spread, settings = steps.spread, steps.settings
    if steps.problems and all(map(is_unnamed, spread.fluors)):
        raise UnclearChannels(
            f"its channels have no names, and fit no kit in this order. {steps.problems[0]}"
        )
    solved = steps.solve()
    pruned = np.zeros(spread.shape, bool)
    pruned[steps.training > 0] = ~solved.kept
    result = Result(
        spread,
        settings,
        steps.kit,
        steps.species,
        steps.mask,
        steps.training,
        steps.picks,
        pruned,
        steps.shifts,
        Readings.blank(len(spread.fluors), spread.shape)
        if settings.paper
        else Readings.of(steps.maps, spread.shape),
        chromosomes=(),
        misfits=steps.problems,
        kit_doubts=tuple(steps.doubts),
    )
    if settings.paper or not settings.tidy:
        labels = steps.image(steps.labels_of(solved.kinds))
        return replace(result, untidied=Painting(labels, steps.image(solved.confidence)))
    progress(0.7, "Tidying")
    tidied = tidy(steps.pixels, solved.evidence, steps.species, steps.picked_kinds)
    progress(0.9, "Karyotyping")
    doubtful = (one.rows for one in tidied.objects if _MAY_BELONG < one.belongs <= 0.5)
    return replace(
        result,
        chromosomes=describe_chromosomes(tidied, steps.pixels, steps.framing, steps.species),
        left_out=tuple(filter(len, map(steps.framing.places_of, doubtful))),
    )
