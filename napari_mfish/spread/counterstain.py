"""Telling DAPI from the paints when the channels have no names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from napari_mfish.spread.scale import WIDTH, blob_response, chromosome_width, resize, typical_peak

_CLEAR_LEAD = 1.25
_FAINTEST = 0.3  # of a typical chromosome


def evident_dapi(channels: Sequence[NDArray[Any]]) -> int | None:
    """The channel that shows every chromosome, where each paint shows only some; None if unclear."""
    planes = [channel.astype(np.float32) for channel in channels]
    zoom = WIDTH / 2 / chromosome_width(np.sum([plane / max(plane.std(), 1e-9) for plane in planes], axis=0))
    shape = round(planes[0].shape[0] * zoom), round(planes[0].shape[1] * zoom)
    responses = [blob_response(resize(plane, shape), WIDTH / 2) for plane in planes]
    shown = np.clip([response / max(typical_peak(response), 1e-9) for response in responses], 0, 1)
    chromosomes = shown[:, np.sort(shown, axis=0)[-2] > 0.5]
    if not chromosomes.size:
        return None
    faintest = np.quantile(chromosomes, 0.2, axis=1)
    runner_up, best = np.argsort(faintest)[-2:]
    return int(best) if faintest[best] > max(_CLEAR_LEAD * faintest[runner_up], _FAINTEST) else None
